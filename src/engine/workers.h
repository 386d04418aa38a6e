// Forked workers, and the one poll loop that listens to all of them.
//
// A worker writes to standard output and error, and sends messages over a channel of its own. It waits for an
// answer to each, so the parent sees messages and output in the order in which they were made.
#ifndef PKGRUN_ENGINE_WORKERS_H
#define PKGRUN_ENGINE_WORKERS_H

#include "base/buffer.h"
#include "base/error.h"

#include <poll.h>
#include <sys/types.h>

typedef enum { STREAM_CHANNEL, STREAM_OUTPUT, STREAM_ERROR, STREAM_COUNT } Stream;

typedef enum {
    WIRING_SEPARATE, // a pipe each for output and error
    WIRING_MERGED,   // both to STREAM_ERROR, which keeps their order
    WIRING_CONSOLE,  // the parent's own input, output and error
} Wiring;

typedef struct {
    pid_t pid; // 0 when the slot is free
    int fds[STREAM_COUNT];
    Buffer received[STREAM_COUNT]; // by the last workers_wait()
    bool has_ended;
    int status; // as waitpid() gives it
} Worker;

typedef struct {
    Worker *slots;
    size_t count;
    struct pollfd *polled;
    int signal_seen;
    int channel; // in a worker, its end
} Workers;

// Also calls signals_interrupt_run().
bool workers_open(Workers *workers, size_t count, Error *error);
// Forks into a slot, and returns in both processes.
bool workers_fork(Workers *workers, size_t slot, Wiring wiring, bool *in_worker, Error *error);
// Waits for output, a message, a worker's end or a signal, at most `seconds`, and fills `received`. A worker
// has ended when its process has, though a daemon that it started may keep its pipes open. The call after
// the one that reports an end frees the slot, as does a fork into it.
bool workers_wait(Workers *workers, double seconds, Error *error);
// Lets a worker go on after a message.
void workers_answer(const Workers *workers, size_t slot, const void *bytes, size_t size);
// Accepts all zeros.
void workers_close(Workers *workers);

// In a worker: sends bytes to the parent, and waits for its answer.
bool worker_send(const Workers *workers, const void *bytes, size_t size, Buffer *answer, Error *error);
_Noreturn void worker_exit(int status);

#endif
