// A ring of blocks between the caller, who fills them, and the thread that writes them.
#include "zip/drain.h"

#include "sys/threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_COUNT = 128 };

typedef struct {
    uint64_t offset;
    size_t size;
    unsigned char bytes[DRAIN_BLOCK];
} Block;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t given, written; // blocks
    bool stopping, failed;
} Shared;

struct Drain {
    int fd;
    const char *path;
    bool has_thread;
    pthread_t thread;
    Shared shared;
    Error failure;
    Block blocks[BLOCK_COUNT];
};

static void *write_blocks(void *argument) {
    Drain *drain = argument;
    Shared *shared = &drain->shared;
    pthread_mutex_lock(&shared->lock);
    while (!shared->stopping && !shared->failed) {
        if (shared->written == shared->given) {
            pthread_cond_wait(&shared->changed, &shared->lock);
            continue;
        }
        const Block *block = &drain->blocks[shared->written % BLOCK_COUNT];
        pthread_mutex_unlock(&shared->lock);
        bool ok =
            file_write_at(drain->fd, drain->path, block->offset, block->bytes, block->size, &drain->failure);
        pthread_mutex_lock(&shared->lock);
        shared->failed = !ok;
        shared->written++;
        pthread_cond_signal(&shared->changed);
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

Drain *drain_start(int fd, const char *path) {
    Drain *drain = malloc(sizeof *drain);
    if (!drain)
        return NULL;
    drain->fd = fd;
    drain->path = path;
    drain->shared = (Shared){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    // A thread that cannot start costs only time.
    drain->has_thread = threads_count() > 1 && pthread_create(&drain->thread, NULL, write_blocks, drain) == 0;
    return drain;
}

// Waits until no more than this many blocks are left to write.
static bool await(Drain *drain, size_t most, Error *error) {
    Shared *shared = &drain->shared;
    pthread_mutex_lock(&shared->lock);
    while (shared->given - shared->written > most && !shared->failed)
        pthread_cond_wait(&shared->changed, &shared->lock);
    bool ok = !shared->failed;
    pthread_mutex_unlock(&shared->lock);
    if (!ok)
        *error = drain->failure;
    return ok;
}

bool drain_write(Drain *drain, uint64_t offset, const void *bytes, size_t size, Error *error) {
    if (!drain->has_thread)
        return file_write_at(drain->fd, drain->path, offset, bytes, size, error);
    if (!await(drain, BLOCK_COUNT - 1, error))
        return false;
    Shared *shared = &drain->shared;
    Block *block = &drain->blocks[shared->given % BLOCK_COUNT];
    block->offset = offset;
    block->size = size;
    memcpy(block->bytes, bytes, size);
    pthread_mutex_lock(&shared->lock);
    shared->given++;
    pthread_cond_signal(&shared->changed);
    pthread_mutex_unlock(&shared->lock);
    return true;
}

bool drain_flush(Drain *drain, Error *error) {
    return await(drain, 0, error);
}

void drain_stop(Drain *drain) {
    if (drain && drain->has_thread) {
        pthread_mutex_lock(&drain->shared.lock);
        drain->shared.stopping = true;
        pthread_cond_signal(&drain->shared.changed);
        pthread_mutex_unlock(&drain->shared.lock);
        pthread_join(drain->thread, NULL);
    }
    free(drain);
}
