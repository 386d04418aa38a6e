// Writes blocks to a file from a thread of its own, in the order given.
//
// The kernel takes one write to a file at a time, and when members are only copied that is the longest task.
#ifndef PKGRUN_ZIP_DRAIN_H
#define PKGRUN_ZIP_DRAIN_H

#include "sys/file.h"

// For larger writes the kernel takes large pages, which a virtual machine must often get from its host first.
enum { DRAIN_BLOCK = 32 << 10 };

typedef struct Drain Drain;

// `fd` and `path` are borrowed. NULL if there is no memory.
Drain *drain_start(int fd, const char *path);
// Takes a copy of at most DRAIN_BLOCK bytes. A failure may be that of an earlier block.
bool drain_write(Drain *drain, uint64_t offset, const void *bytes, size_t size, Error *error);
// Waits until all is written, and gives back the room that was reserved beyond the file's size.
bool drain_finish(Drain *drain, uint64_t size, Error *error);
// Abandons what is left. Accepts NULL.
void drain_stop(Drain *drain);

#endif
