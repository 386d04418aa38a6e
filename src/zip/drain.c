// A ring of blocks between the caller, who fills them, and the thread that writes them.
#include "zip/drain.h"

#include "sys/threads.h"

#include <fcntl.h>
#include <linux/falloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_COUNT = 128, MOST_RESERVED = 8 << 20 };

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
    uint64_t reserved;
    bool has_thread;
    pthread_t thread;
    Shared shared;
    Error failure;
    Block blocks[BLOCK_COUNT];
};

// Room is reserved ahead where the file system allows. Otherwise ext4 finds it block by block, and makes a
// rename over an older file wait for that.
static bool write_now(Drain *drain, uint64_t offset, const void *bytes, size_t size, Error *error) {
    if (offset + size > drain->reserved) {
        uint64_t more = DRAIN_BLOCK + (drain->reserved < MOST_RESERVED ? drain->reserved : MOST_RESERVED);
        (void)fallocate(drain->fd, FALLOC_FL_KEEP_SIZE, (off_t)drain->reserved, (off_t)more);
        drain->reserved += more;
    }
    return file_write_at(drain->fd, drain->path, offset, bytes, size, error);
}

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
        bool ok = write_now(drain, block->offset, block->bytes, block->size, &drain->failure);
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
    drain->reserved = 0;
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
        return write_now(drain, offset, bytes, size, error);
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

bool drain_finish(Drain *drain, uint64_t size, Error *error) {
    return await(drain, 0, error) &&
           (ftruncate(drain->fd, (off_t)size) == 0 || fail_errno(error, "cannot write %s", drain->path));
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
