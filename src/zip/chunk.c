// Compresses one chunk with libdeflate, and reopens the stream that libdeflate insists on finishing.
#include "zip/chunk.h"

#include "zip/blocks.h"

#include <libdeflate.h>
#include <string.h>

// An empty stored block, less its three header bits, which are all zero.
static const unsigned char EMPTY_BLOCK[] = {0x00, 0x00, 0xff, 0xff};
enum { BLOCK_HEADER_BITS = 3 };

size_t chunk_bound(size_t size) {
    return libdeflate_deflate_compress_bound(NULL, size) + 1 + sizeof EMPTY_BLOCK + BLOCKS_OVERREAD;
}

// Clears the last block's "final" bit, and pads to a byte boundary with an empty block.
static bool reopen_stream(unsigned char *stream, size_t *size, Error *error) {
    LastBlock block;
    memset(stream + *size, 0, BLOCKS_OVERREAD);
    if (!blocks_find_last(stream, *size, &block))
        return fail(error, "libdeflate wrote a stream that pkgrun cannot continue");
    stream[block.start / 8] &= (unsigned char)~(1U << block.start % 8);
    size_t spare = *size * 8 - block.end;
    if (spare == 0)
        return true;
    stream[*size - 1] &= (unsigned char)(0xffU >> spare);
    if (spare < BLOCK_HEADER_BITS)
        stream[(*size)++] = 0;
    memcpy(stream + *size, EMPTY_BLOCK, sizeof EMPTY_BLOCK);
    *size += sizeof EMPTY_BLOCK;
    return true;
}

bool chunk_deflate(Deflater *deflater, const unsigned char *input, size_t size, bool last,
                   unsigned char *output, size_t *output_size, Error *error) {
    if (!deflater->compressor)
        deflater->compressor = libdeflate_alloc_compressor(deflater->level);
    if (!deflater->compressor)
        return fail_memory(error);
    *output_size = libdeflate_deflate_compress(deflater->compressor, input, size, output, chunk_bound(size));
    if (*output_size == 0)
        return fail(error, "libdeflate needed more room than it asked for");
    return last || reopen_stream(output, output_size, error);
}

void deflater_free(Deflater *deflater) {
    libdeflate_free_compressor(deflater->compressor);
    deflater->compressor = NULL;
}
