// Signalling a process's descendants, whatever process group or session they have moved to.
//
// Everything here is async-signal-safe. An orphan stays a descendant only after process_tree_adopt_orphans().
#ifndef PKGRUN_SYS_PROCESS_TREE_H
#define PKGRUN_SYS_PROCESS_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

// Makes this process the parent of each descendant whose own parent ends. It must then reap them.
void process_tree_adopt_orphans(void);

bool process_tree_descends_from(pid_t process, pid_t ancestor);

// Signals every live descendant of `ancestor` and counts them. One that ignores the signal, as a shell's
// background job does SIGINT, gets SIGTERM. Members of `signalled_group`, if not 0, have had the signal.
size_t process_tree_signal(pid_t ancestor, int number, pid_t signalled_group);

// Kills this process's descendants, and those that they start meanwhile.
void process_tree_kill(void);

#endif
