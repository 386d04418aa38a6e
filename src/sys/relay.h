// Hands blocks of bytes, in order, to a function that runs on a thread of its own.
//
// It lets two stages of one stream overlap where neither can be shared between cores. With one processor, the
// function runs on the caller's thread.
#ifndef PKGRUN_SYS_RELAY_H
#define PKGRUN_SYS_RELAY_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    unsigned char *bytes;
    size_t size;
    // For a handler that needs them:
    uint64_t offset;
    bool is_order; // the bytes say what to do, and are not the data
} Block;

typedef bool (*BlockHandler)(void *context, const Block *block, Error *error);
typedef struct Relay Relay;

// NULL if there is no memory.
Relay *relay_start(size_t block_size, BlockHandler handle, void *context);
// Waits for a block to fill. NULL once the handler has failed.
Block *relay_next(Relay *relay, Error *error);
// Hands over the block that relay_next() gave. A failure of the handler may show only in a later call.
bool relay_send(Relay *relay, Error *error);
// Waits until every block is handled.
bool relay_finish(Relay *relay, Error *error);
// Abandons what is left, and waits for the thread. Accepts NULL.
void relay_stop(Relay *relay);

#endif
