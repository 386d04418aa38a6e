// Starting a program and waiting for it.
#ifndef PKGRUN_SYS_PROCESS_H
#define PKGRUN_SYS_PROCESS_H

#include "base/buffer.h"
#include "base/error.h"

#include <sys/types.h>

typedef struct {
    const char *program; // a path: PATH is not searched
    const char **arguments;
    const char **environment;
    const char *directory; // NULL for the current one
    bool capture_output;
    bool capture_errors;
} Command;

// Output is captured in files, not pipes: nothing has to drain them, and a daemon cannot hold them open.
typedef struct {
    pid_t pid;  // 0 once it has been waited for
    int output; // a descriptor, or 0 or less if it is not captured
    int errors;
    int status; // the exit status, or 128 plus the signal
    int signal; // or 0
    bool timed_out;
} Process;

// Fills a zeroed Process, which needs process_free even after a failure. No other thread may be running.
bool process_start(Process *process, const Command *command, Error *error);
// Seconds since some fixed moment, by the clock that timeouts follow.
double process_clock(void);
// Leaves the process to be waited for.
bool process_ends_within(const Process *process, double timeout);
// Kills the process and its descendants after `timeout` seconds, unless that is 0.
bool process_wait(Process *process, double timeout, Error *error);
bool process_read_capture(int capture, Buffer *text, Error *error);
// Kills the process if it still runs.
void process_free(Process *process);

#endif
