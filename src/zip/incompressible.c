// Deflate gains from bytes that are more common than others and from repeats, so look for both.
#include "zip/incompressible.h"

#include <stdint.h>
#include <string.h>

enum { SEGMENT_SIZE = 64 << 10, WINDOW_SIZE = 32 << 10 };

// The sum of squared counts is least when all bytes are equally common, and chance adds 0.4% to it. At the
// 2% allowed here, a Huffman code would save under 0.2%.
static bool is_flat(const unsigned char *bytes, size_t size) {
    uint32_t counts[256] = {0};
    for (size_t i = 0; i < size; i++)
        counts[bytes[i]]++;
    uint64_t squares = 0;
    for (size_t value = 0; value < 256; value++)
        squares += (uint64_t)counts[value] * counts[value];
    return squares * 256 * 100 <= (uint64_t)size * size * 102;
}

// Samples the places where one byte value stands, since a repeat of them is sampled too.
static bool has_repeats(const unsigned char *bytes, size_t size) {
    enum { SAMPLED_BYTE = 0x5a, MATCH = 4, TABLE_BITS = 10, SAMPLES_PER_REPEAT = 400 };
    const unsigned char *latest[1 << TABLE_BITS] = {0}, *end = bytes + size - MATCH;
    size_t samples = 0, repeats = 0;
    for (const unsigned char *at = bytes; (at = memchr(at, SAMPLED_BYTE, (size_t)(end - at))); at++) {
        uint32_t word = (uint32_t)at[1] | (uint32_t)at[2] << 8 | (uint32_t)at[3] << 16;
        const unsigned char **slot = &latest[word * 0x9e3779b1U >> (32 - TABLE_BITS)];
        repeats += *slot && at - *slot <= WINDOW_SIZE && memcmp(*slot, at, MATCH) == 0;
        samples++;
        *slot = at;
    }
    return repeats * SAMPLES_PER_REPEAT >= samples;
}

bool looks_incompressible(const unsigned char *bytes, size_t size) {
    if (size < SEGMENT_SIZE)
        return false;
    for (size_t offset = 0; offset < size; offset += SEGMENT_SIZE)
        if (!is_flat(bytes + (size - offset < SEGMENT_SIZE ? size - SEGMENT_SIZE : offset), SEGMENT_SIZE))
            return false;
    return !has_repeats(bytes, size);
}
