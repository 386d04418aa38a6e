// Counting the usable processors, and sharing out tasks among threads.
#include "sys/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_THREADS = 256 };

// Reads up to two numbers from the start of a file; those that are absent are 0.
static void read_numbers(const char *path, long *first, long *second) {
    char line[64] = "", *rest;
    FILE *file = fopen(path, "re");
    if (file && !fgets(line, sizeof line, file))
        line[0] = '\0';
    if (file)
        fclose(file);
    *first = strtol(line, &rest, 10);
    *second = strtol(rest, NULL, 10);
}

// The CPU quota of the container, in processors, or 0 if there is none.
static unsigned cgroup_cpus(void) {
    long quota, period, unused;
    read_numbers("/sys/fs/cgroup/cpu.max", &quota, &period);
    if (quota <= 0) {
        read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", &quota, &unused);
        read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", &period, &unused);
    }
    return quota > 0 && period > 0 ? (unsigned)((quota + period - 1) / period) : 0;
}

unsigned threads_cpus(void) {
    static atomic_uint known;
    if (known == 0) {
        cpu_set_t allowed;
        unsigned cpus =
            sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
        unsigned quota = cgroup_cpus();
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
           pthread_create(&threads[started], NULL, start_worker, &batch) == 0)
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
