// Tables that turn the next bits of a deflate stream into what they stand for, in one or two look-ups.
#ifndef PKGRUN_ZIP_HUFFMAN_H
#define PKGRUN_ZIP_HUFFMAN_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ALPHABET_CODE_LENGTHS, // in a block's header
    ALPHABET_LITERALS,     // with the lengths of matches and the end of the block
    ALPHABET_DISTANCES,
} Alphabet;

enum { LONGEST_CODE = 15, LITERAL_SYMBOLS = 288, DISTANCE_SYMBOLS = 32, END_OF_BLOCK = 256 };
// How many bits index a table. A longer code continues in a subtable, which has two codes or more.
enum { CODE_LENGTH_BITS = 7, LITERAL_BITS = 11, DISTANCE_BITS = 8 };
#define HUFFMAN_TABLE_SIZE(bits, symbols) ((1 << (bits)) + ((symbols) / 2 << (LONGEST_CODE - (bits))))

// From the low end: 8 bits for the length of the code and its extra bits, 4 for that of the code alone, these
// flags, and 16 for the literal, the base of a length or a distance, or the place of a subtable.
typedef uint32_t Symbol;
enum { IS_LITERAL = 1 << 12, IS_SUBTABLE = 1 << 13, IS_END = 1 << 14, IS_INVALID = 1 << 15 };

static inline unsigned symbol_bits(Symbol symbol) {
    return symbol & 0xff;
}

static inline unsigned symbol_base(Symbol symbol) {
    return symbol >> 16;
}

// With the extra bits added. `bits` starts with the symbol's code.
static inline unsigned symbol_value(Symbol symbol, uint64_t bits) {
    return symbol_base(symbol) + (unsigned)((bits & ~(UINT64_MAX << (symbol & 63))) >> (symbol >> 8 & 15));
}

// False for lengths that zlib refuses: those that give too many codes, or too few.
bool huffman_build(Symbol *table, Alphabet alphabet, const uint8_t *lengths, unsigned count);

#endif
