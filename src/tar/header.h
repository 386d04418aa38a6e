// The header of a tar member, in the pax format of POSIX.
#ifndef PKGRUN_TAR_HEADER_H
#define PKGRUN_TAR_HEADER_H

#include "base/buffer.h"

#include <stdint.h>

enum { TAR_BLOCK = 512 };

// Every member belongs to user and group 0, which have no names.
typedef struct {
    const char *name; // UTF-8
    const char *link; // the target of a symlink, or NULL for a file
    uint64_t size;
    bool executable;
    int64_t date; // in seconds since 1970; clamped to what the format can hold
} TarHeader;

// Appends whole blocks: one, or more if the name, the target or the size needs an extended header.
void tar_header_append(Buffer *blocks, const TarHeader *header);

// The zeros that fill the last block of `size` bytes.
size_t tar_padding(uint64_t size);

#endif
