// A ring of blocks between the caller, who fills them, and the thread that handles them.
#include "sys/relay.h"

#include "sys/threads.h"

#include <pthread.h>
#include <stdlib.h>

enum { RING_SIZE = 4 << 20 };

struct Relay {
    BlockHandler handle;
    void *context;
    size_t block_count;
    bool has_thread;
    pthread_t thread;
    pthread_mutex_t lock; // guards the counts and the flags below
    pthread_cond_t changed;
    size_t sent, handled;
    bool stopping, failed;
    Error failure;
    Block blocks[];
};

static void *handle_blocks(void *argument) {
    Relay *relay = argument;
    pthread_mutex_lock(&relay->lock);
    while (!relay->stopping && !relay->failed) {
        if (relay->handled == relay->sent) {
            pthread_cond_wait(&relay->changed, &relay->lock);
            continue;
        }
        const Block *block = &relay->blocks[relay->handled % relay->block_count];
        pthread_mutex_unlock(&relay->lock);
        bool ok = relay->handle(relay->context, block, &relay->failure);
        pthread_mutex_lock(&relay->lock);
        relay->failed = !ok;
        relay->handled++;
        pthread_cond_signal(&relay->changed);
    }
    pthread_mutex_unlock(&relay->lock);
    return NULL;
}

Relay *relay_start(size_t block_size, BlockHandler handle, void *context) {
    size_t count = RING_SIZE / block_size;
    Relay *relay = malloc(sizeof *relay + count * sizeof(Block) + RING_SIZE);
    if (!relay)
        return NULL;
    *relay = (Relay){.handle = handle,
                     .context = context,
                     .block_count = count,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    unsigned char *ring = (unsigned char *)&relay->blocks[count];
    for (size_t i = 0; i < count; i++)
        relay->blocks[i] = (Block){.bytes = ring + i * block_size};
    // A thread that cannot start costs only time.
    relay->has_thread = threads_count() > 1 && threads_start(&relay->thread, handle_blocks, relay);
    return relay;
}

// Waits until no more than this many blocks are left to handle.
static bool await(Relay *relay, size_t most, Error *error) {
    pthread_mutex_lock(&relay->lock);
    while (relay->sent - relay->handled > most && !relay->failed)
        pthread_cond_wait(&relay->changed, &relay->lock);
    bool ok = !relay->failed;
    pthread_mutex_unlock(&relay->lock);
    if (!ok)
        *error = relay->failure;
    return ok;
}

Block *relay_next(Relay *relay, Error *error) {
    return await(relay, relay->block_count - 1, error) ? &relay->blocks[relay->sent % relay->block_count]
                                                       : NULL;
}

bool relay_send(Relay *relay, Error *error) {
    if (!relay->has_thread)
        return relay->handle(relay->context, &relay->blocks[0], error);
    pthread_mutex_lock(&relay->lock);
    relay->sent++;
    pthread_cond_signal(&relay->changed);
    pthread_mutex_unlock(&relay->lock);
    return true;
}

bool relay_finish(Relay *relay, Error *error) {
    return await(relay, 0, error);
}

void relay_stop(Relay *relay) {
    if (relay && relay->has_thread) {
        pthread_mutex_lock(&relay->lock);
        relay->stopping = true;
        pthread_cond_signal(&relay->changed);
        pthread_mutex_unlock(&relay->lock);
        pthread_join(relay->thread, NULL);
    }
    free(relay);
}
