// Counting the usable processors, and sharing out tasks among threads.
#include "sys/threads.h"

#include "sys/cgroup.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

// musl would give a thread only 128 kB of stack, and tasks keep blocks of 64 kB there.
enum { MOST_THREADS = 256, STACK_SIZE = 2 << 20 };

unsigned threads_cpus(void) {
    static atomic_uint known;
    if (known == 0) {
        cpu_set_t allowed;
        unsigned cpus =
            sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
        unsigned quota = cgroup_cpus("/proc/self/cgroup", "/sys/fs/cgroup");
        known = quota > 0 && quota < cpus ? quota : cpus;
    }
    return known;
}

unsigned threads_count(void) {
    unsigned cpus = threads_cpus() < MOST_THREADS ? threads_cpus() : MOST_THREADS;
    const char *setting = getenv("PKGRUN_THREADS");
    long wanted = setting ? strtol(setting, NULL, 10) : 0;
    return wanted > 0 && wanted < (long)cpus ? (unsigned)wanted : cpus;
}

bool threads_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t settings;
    if (pthread_attr_init(&settings) != 0)
        return false;
    bool started = pthread_attr_setstacksize(&settings, STACK_SIZE) == 0 &&
                   pthread_create(thread, &settings, run, argument) == 0;
    pthread_attr_destroy(&settings);
    return started;
}

typedef struct {
    Task task;
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_uint next_worker;
    pthread_mutex_t mutex; // guards the two below
    size_t failed_index;
    Error *error;
} Batch;

static void work(Batch *batch, unsigned worker) {
    Error error;
    for (size_t index; (index = batch->next_index++) < batch->count;) {
        if (batch->task(batch->context, index, worker, &error))
            continue;
        batch->next_index = batch->count;
        pthread_mutex_lock(&batch->mutex);
        if (index < batch->failed_index) {
            batch->failed_index = index;
            *batch->error = error;
        }
        pthread_mutex_unlock(&batch->mutex);
    }
}

static void *start_worker(void *argument) {
    Batch *batch = argument;
    work(batch, ++batch->next_worker);
    return NULL;
}

bool threads_for_each(size_t count, Task task, void *context, Error *error) {
    Batch batch = {.task = task,
                   .context = context,
                   .count = count,
                   .mutex = PTHREAD_MUTEX_INITIALIZER,
                   .failed_index = count,
                   .error = error};
    pthread_t threads[MOST_THREADS];
    unsigned started = 0, wanted = threads_count();
    // A thread that cannot start only costs speed.
    while (started + 1 < wanted && started + 1 < count &&
           threads_start(&threads[started], start_worker, &batch))
        started++;
    work(&batch, 0);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return batch.failed_index == count;
}

void meter_add(Meter *meter, uint64_t size, unsigned worker) {
    uint64_t done = atomic_fetch_add(&meter->done, size) + size;
    if (worker == 0 && meter->progress.report && done < meter->total)
        meter->progress.report(meter->progress.context, done, meter->total);
}

void meter_finish(const Meter *meter) {
    if (meter->progress.report)
        meter->progress.report(meter->progress.context, meter->total, meter->total);
}
