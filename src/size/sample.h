// Compresses samples only to learn their sizes.
#ifndef PKGRUN_SIZE_SAMPLE_H
#define PKGRUN_SIZE_SAMPLE_H

#include "zip/chunk.h"

typedef struct {
    const unsigned char *bytes;
    size_t size; // at most CHUNK_SIZE
    size_t deflated_size;
} Sample;

// Sets each `deflated_size`, on all cores.
bool samples_deflate(Sample *samples, size_t count, int level, Error *error);

#endif
