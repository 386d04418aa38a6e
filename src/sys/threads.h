// Spreading work over the processors that this process may use.
#ifndef PKGRUN_SYS_THREADS_H
#define PKGRUN_SYS_THREADS_H

#include "base/error.h"

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

// The processors allowed by affinity and by the cgroup's quota.
unsigned threads_cpus(void);
// threads_cpus(), lowered by PKGRUN_THREADS.
unsigned threads_count(void);

// pthread_create, with a stack of the same size under every C library.
bool threads_start(pthread_t *thread, void *(*run)(void *), void *argument);

// `worker` is below threads_count(), and no two tasks that run at once share it.
typedef bool (*Task)(void *context, size_t index, unsigned worker, Error *error);

// Runs `task` for each index below `count`, starting them in order. The caller is worker 0, and no thread
// outlives the call. After a failure no more tasks start, and the error is that of the lowest index.
bool threads_for_each(size_t count, Task task, void *context, Error *error);

// Long work tells its caller how far it is, in bytes, and only on the caller's own thread.
typedef struct {
    void (*report)(void *context, uint64_t done, uint64_t total); // may be NULL
    void *context;
} Progress;

// The progress of tasks that run side by side.
typedef struct {
    Progress progress;
    uint64_t total;
    _Atomic uint64_t done;
} Meter;

void meter_add(Meter *meter, uint64_t size, unsigned worker);
// Reports that all is done, which the task that ends last may not have been able to.
void meter_finish(const Meter *meter);

#endif
