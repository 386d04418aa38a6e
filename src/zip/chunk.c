// Compresses one chunk with libdeflate, or stores it when that would gain nothing.
#include "zip/chunk.h"

#include "zip/incompressible.h"
#include "zip/join.h"

#include <libdeflate.h>
#include <stdint.h>
#include <string.h>

size_t chunk_bound(size_t size) {
    return libdeflate_deflate_compress_bound(NULL, size) + JOIN_GROWTH;
}

// Writes stored blocks: a byte with the "final" bit, the length and its complement, then the bytes.
static size_t store(const unsigned char *input, size_t size, bool last, unsigned char *output) {
    unsigned char *next = output;
    do {
        size_t length = size < UINT16_MAX ? size : UINT16_MAX;
        size -= length;
        const unsigned char header[] = {last && size == 0, (uint8_t)length, (uint8_t)(length >> 8),
                                        (uint8_t)~length, (uint8_t)(~length >> 8)};
        next = mempcpy(mempcpy(next, header, sizeof header), input, length);
        input += length;
    } while (size > 0);
    return (size_t)(next - output);
}

// The usual level stands for the size that zlib gives at it. On text, libdeflate needs the same level for
// that. On machine code and other binary data one less is enough, and a sixth faster.
static struct libdeflate_compressor *compressor_for(Deflater *deflater, const unsigned char *input,
                                                    size_t size) {
    int level = deflater->level - (deflater->level == USUAL_LEVEL && memchr(input, '\0', size));
    if (!deflater->compressors[level])
        deflater->compressors[level] = libdeflate_alloc_compressor(level);
    return deflater->compressors[level];
}

bool chunk_deflate(Deflater *deflater, const unsigned char *input, size_t size, bool last,
                   unsigned char *output, size_t *output_size, Error *error) {
    if (deflater->level == 0 || (deflater->level <= USUAL_LEVEL && looks_incompressible(input, size))) {
        *output_size = store(input, size, last, output);
        return true;
    }
    struct libdeflate_compressor *compressor = compressor_for(deflater, input, size);
    if (!compressor)
        return fail_memory(error);
    *output_size = libdeflate_deflate_compress(compressor, input, size, output, chunk_bound(size));
    if (*output_size == 0)
        return fail(error, "libdeflate needed more room than it asked for");
    return last || join_reopen(output, output_size, input, size, error);
}

void deflater_free(Deflater *deflater) {
    for (int level = 0; level <= MAX_LEVEL; level++)
        libdeflate_free_compressor(deflater->compressors[level]);
    *deflater = (Deflater){0};
}
