// Finds a deflate stream's last block (RFC 1951), clears its "final" bit, and pads it to a whole byte.
//
// libdeflate can only write finished streams, and a block does not say how long it is. The plain way to the
// last one is to inflate all the others, which adds a quarter to the cost of compressing. So first search
// backwards from the end for bits that look like the header of a final block with its own Huffman codes.
// One is accepted only if inflating from there uses up the stream exactly and gives back the end of the
// input, which chance cannot do. A last block of another kind, or a very short one, is found the plain way.
#include "zip/join.h"

#include <endian.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum { WINDOW_SIZE = 1 << MAX_WBITS };
enum { SHORTEST_PROOF = 1024, LONGEST_BLOCK = 320 << 10, LONGEST_SEARCH = 256 << 10 };
// What inflate() leaves in `data_type`.
enum { UNUSED_BITS = 63, IN_LAST_BLOCK = 64, AT_BLOCK_END = 128 };

typedef struct {
    const unsigned char *stream;
    size_t size;
    const unsigned char *input;
    size_t input_size;
    z_stream zlib;
    unsigned char *scratch; // LONGEST_BLOCK bytes
    size_t start, end;      // of the last block, in bits from the low end of the first byte
} Search;

// Gives at least 57 bits.
static uint64_t bits_at(const unsigned char *stream, size_t position) {
    uint64_t word;
    memcpy(&word, stream + position / 8, sizeof word);
    return le64toh(word) >> position % 8;
}

// A header has 3 bits for "final, dynamic", three counts, and up to 19 lengths that must form a complete
// code. About one position in 2,000 passes.
static bool looks_like_header(const unsigned char *stream, size_t position) {
    static const uint8_t SHARE_OF_LENGTH[8] = {0, 64, 32, 16, 8, 4, 2, 1};
    unsigned count = 4 + (unsigned)(bits_at(stream, position + 13) & 15), total = 0;
    uint64_t lengths = bits_at(stream, position + 17) & ((UINT64_C(1) << 3 * count) - 1);
#pragma GCC unroll 19
    for (unsigned i = 0; i < 19; i++)
        total += SHARE_OF_LENGTH[lengths >> 3 * i & 7];
    return total == 128;
}

static size_t position_of(const Search *search) {
    return (size_t)(search->zlib.next_in - search->stream) * 8 -
           (size_t)(search->zlib.data_type & UNUSED_BITS);
}

static bool seek(Search *search, size_t position) {
    z_stream *zlib = &search->zlib;
    int skipped = (int)(position % 8);
    zlib->next_in = search->stream + position / 8 + 1;
    zlib->avail_in = (uInt)(search->size - position / 8 - 1);
    return inflateReset(zlib) == Z_OK &&
           inflatePrime(zlib, 8 - skipped, zlib->next_in[-1] >> skipped) == Z_OK;
}

static int inflate_block(Search *search) {
    search->zlib.next_out = search->scratch;
    search->zlib.avail_out = LONGEST_BLOCK;
    return inflate(&search->zlib, Z_BLOCK);
}

// Inflates one block as if `preceding` bytes of the input came before it. Returns its length, or 0 unless
// it ends in the stream's last byte.
static size_t try_block(Search *search, size_t position, size_t preceding) {
    uInt window = preceding < WINDOW_SIZE ? (uInt)preceding : WINDOW_SIZE;
    if (!seek(search, position) ||
        inflateSetDictionary(&search->zlib, search->input + preceding - window, window) != Z_OK ||
        inflate_block(search) != Z_OK || !(search->zlib.data_type & AT_BLOCK_END))
        return 0;
    search->start = position;
    search->end = position_of(search);
    return search->size * 8 - search->end < 8 ? LONGEST_BLOCK - search->zlib.avail_out : 0;
}

// The first try, with the wrong window, tells the block's length, and so which window is right.
static bool is_last_block(Search *search, size_t position) {
    size_t length = try_block(search, position, search->input_size);
    if (length < SHORTEST_PROOF || length > search->input_size)
        return false;
    size_t preceding = search->input_size - length;
    return try_block(search, position, preceding) == length &&
           memcmp(search->scratch, search->input + preceding, length) == 0;
}

static bool search_backwards(Search *search) {
    enum { STEP = 48, MARGIN = 12 }; // bits for each load; bytes that a header's loads may reach ahead
    size_t first = search->size > LONGEST_SEARCH ? (search->size - LONGEST_SEARCH) * 8 : 0;
    for (size_t end = search->size > MARGIN ? (search->size - MARGIN) * 8 : 0; end >= first + STEP;
         end -= STEP) {
        uint64_t word = bits_at(search->stream, end - STEP);
        uint64_t starts = word & ~word >> 1 & word >> 2 & ((UINT64_C(1) << STEP) - 1); // of the bits 1, 0, 1
        for (; starts; starts &= starts - 1) {
            size_t position = end - STEP + (size_t)__builtin_ctzll(starts);
            if (looks_like_header(search->stream, position) && is_last_block(search, position))
                return true;
        }
    }
    return false;
}

static bool walk_forwards(Search *search) {
    search->start = 0;
    for (bool ok = seek(search, 0); ok && inflate_block(search) == Z_OK;) {
        if (!(search->zlib.data_type & AT_BLOCK_END))
            continue;
        search->end = position_of(search);
        if (search->zlib.data_type & IN_LAST_BLOCK)
            return true;
        search->start = search->end;
    }
    return false;
}

// The padding is an empty stored block: three zero bits, zeros to the byte's end, and the length twice.
static void reopen(unsigned char *stream, size_t *size, size_t start, size_t end) {
    static const unsigned char NO_LENGTH[] = {0x00, 0x00, 0xff, 0xff};
    stream[start / 8] &= (unsigned char)~(1U << start % 8);
    size_t spare = *size * 8 - end;
    if (spare == 0)
        return;
    stream[*size - 1] &= (unsigned char)(0xffU >> spare);
    if (spare < 3)
        stream[(*size)++] = 0;
    memcpy(stream + *size, NO_LENGTH, sizeof NO_LENGTH);
    *size += sizeof NO_LENGTH;
}

bool join_reopen(unsigned char *stream, size_t *size, const unsigned char *input, size_t input_size,
                 Error *error) {
    Search search = {.stream = stream, .size = *size, .input = input, .input_size = input_size};
    search.scratch = malloc(LONGEST_BLOCK);
    // zlib fails on a compressor's output only for want of memory.
    bool found = search.scratch && inflateInit2(&search.zlib, -MAX_WBITS) == Z_OK &&
                 (search_backwards(&search) || walk_forwards(&search));
    inflateEnd(&search.zlib);
    free(search.scratch);
    if (!found)
        return fail_memory(error);
    reopen(stream, size, search.start, search.end);
    return true;
}
