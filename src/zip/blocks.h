// Finds the last block of a deflate stream, without inflating it.
#ifndef PKGRUN_ZIP_BLOCKS_H
#define PKGRUN_ZIP_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>

// This many bytes past the end of the stream must be readable.
enum { BLOCKS_OVERREAD = 16 };

// In bits, counted from the low end of the first byte.
typedef struct {
    size_t start; // the "final" bit
    size_t end;
} LastBlock;

// False if the blocks do not end in the last byte. This is for a compressor's output: it stays within
// bounds on any input, but does not validate it.
bool blocks_find_last(const unsigned char *stream, size_t size, LastBlock *last);

#endif
