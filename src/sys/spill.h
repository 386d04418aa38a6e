// Bytes that grow at the end and are read once, later. All but the newest wait in temporary space.
#ifndef PKGRUN_SYS_SPILL_H
#define PKGRUN_SYS_SPILL_H

#include "sys/content.h"

// All zeros is empty.
typedef struct {
    Buffer newest; // append to this
    uint64_t spilled;
    int fd;
    char path[32];   // empty until `fd` is open
    bool lacks_room; // the file has failed, and is not tried again
    Content whole;
} Spill;

// Moves the newest bytes to the file, if they are many. Without temporary space they stay in memory.
void spill_settle(Spill *spill);
uint64_t spill_size(const Spill *spill);
// All the bytes so far, as a content that is not open. NULL if memory ran out at any time.
const Content *spill_content(Spill *spill);
void spill_free(Spill *spill);

#endif
