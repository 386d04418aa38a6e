// Deflates a member in chunks that any core can take, and that form one stream when laid end to end.
#ifndef PKGRUN_ZIP_CHUNK_H
#define PKGRUN_ZIP_CHUNK_H

#include "base/error.h"

#include <stddef.h>

// Chunks start at multiples of this, which is why the bytes do not depend on the number of threads.
enum { CHUNK_SIZE = 2 << 20 };
// Above the level that other tools use, size matters more than time, and no short cut is taken.
enum { USUAL_LEVEL = 6, MAX_LEVEL = 12 };

// Scratch space for one thread. Set `level`, from 0 to MAX_LEVEL, and zero the rest.
typedef struct {
    int level;
    struct libdeflate_compressor *compressors[MAX_LEVEL + 1]; // made when first needed
} Deflater;

// The room that the output of `size` bytes may need.
size_t chunk_bound(size_t size);
// Deflates at most CHUNK_SIZE bytes. Unless the chunk is the `last`, the stream is left open, on a byte
// boundary.
bool chunk_deflate(Deflater *deflater, const unsigned char *input, size_t size, bool last,
                   unsigned char *output, size_t *output_size, Error *error);
void deflater_free(Deflater *deflater);

#endif
