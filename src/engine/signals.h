// What SIGINT, SIGTERM and SIGHUP do: the first stops every descendant, and a second, or ten seconds, kills
// them. Workers and commands stay in pkgrun's process group, so job control and password prompts work.
#ifndef PKGRUN_ENGINE_SIGNALS_H
#define PKGRUN_ENGINE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

// From now on, a signal stops the descendants and then ends this process.
void signals_end_run(void);

// From now on, a signal stops the descendants and is left for signals_received(), so that the run can report
// before it calls signals_finish(). SIGCHLD is blocked.
void signals_interrupt_run(void);
// The first signal, or 0.
int signals_received(void);
// Blocks the signals, and gives the mask under which ppoll() returns for one of them or for a child's end.
void signals_block(sigset_t *waiting);
void signals_unblock(void);
// If a signal was received, waits for the descendants and ends this process by that signal.
void signals_finish(void);

// For a new child of `parent`, forked under signals_block(). A signal ends it once its commands have ended.
// If `parent` is killed, it kills them at once, so that nothing goes on writing during the next run.
void signals_enter_worker(pid_t parent);

#endif
