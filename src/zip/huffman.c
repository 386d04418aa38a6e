// Builds the table of a canonical Huffman code (RFC 1951, 3.2.2) from the lengths of its codes.
#include "zip/huffman.h"

#include <string.h>

static Symbol ranging_from(unsigned base, unsigned extra_bits) {
    return base << 16 | extra_bits;
}

// The tables of RFC 1951, 3.2.5. The ranges double after every four lengths, and after every two distances.
static Symbol meaning_of(Alphabet alphabet, unsigned index) {
    if (alphabet == ALPHABET_DISTANCES) {
        if (index < 2)
            return ranging_from(1 + index, 0);
        unsigned extra = index / 2 - 1;
        return index < 30 ? ranging_from(1 + ((2 + index % 2) << extra), extra) : IS_INVALID;
    }
    if (index <= END_OF_BLOCK)
        return index == END_OF_BLOCK ? IS_END : index << 16 | IS_LITERAL;
    index -= END_OF_BLOCK + 1;
    if (index < 4)
        return ranging_from(3 + index, 0);
    if (index >= 28)
        return index == 28 ? ranging_from(258, 0) : IS_INVALID;
    unsigned extra = index / 4 - 1;
    return ranging_from(3 + ((4 + index % 4) << extra), extra);
}

// Codes are read from their high end, so they are kept reversed, and the carry runs downwards.
static unsigned next_code(unsigned code, unsigned length) {
    unsigned zeros = ~code & ((1U << length) - 1);
    unsigned highest = 1U << (31 - __builtin_clz(zeros | 1));
    return (code & (highest - 1)) | highest;
}

// Only a code of one symbol, or of none, may leave room.
static bool is_complete_enough(Alphabet alphabet, const unsigned *counts, unsigned count) {
    unsigned taken = 0, used = count - counts[0];
    for (unsigned length = 1; length <= LONGEST_CODE; length++)
        taken += counts[length] << (LONGEST_CODE - length);
    return taken == 1U << LONGEST_CODE ||
           (alphabet != ALPHABET_CODE_LENGTHS && used <= 1 && counts[1] == used);
}

static void sort_by_length(uint16_t *sorted, const unsigned *counts, const uint8_t *lengths, unsigned count) {
    unsigned places[LONGEST_CODE + 1] = {0};
    for (unsigned length = 0; length < LONGEST_CODE; length++)
        places[length + 1] = places[length] + counts[length];
    for (unsigned index = 0; index < count; index++)
        sorted[places[lengths[index]]++] = (uint16_t)index;
}

// The table starts with two entries and is doubled for each further bit, which repeats the shorter codes.
bool huffman_build(Symbol *table, Alphabet alphabet, const uint8_t *lengths, unsigned count) {
    static const unsigned TABLE_BITS[] = {CODE_LENGTH_BITS, LITERAL_BITS, DISTANCE_BITS};
    unsigned counts[LONGEST_CODE + 1] = {0};
    for (unsigned index = 0; index < count; index++)
        counts[lengths[index]]++;
    if (!is_complete_enough(alphabet, counts, count))
        return false;
    uint16_t sorted[LITERAL_SYMBOLS];
    sort_by_length(sorted, counts, lengths, count);

    const uint16_t *next = sorted + counts[0];
    unsigned bits = TABLE_BITS[alphabet], size = 1U << bits, subtable_size = 1U << (LONGEST_CODE - bits);
    unsigned code = 0, unused = size;
    table[0] = IS_INVALID;
    for (unsigned length = 1; length <= LONGEST_CODE; length++) {
        if (length <= bits)
            memcpy(table + (1U << (length - 1)), table, sizeof *table << (length - 1));
        for (unsigned left = counts[length]; left > 0; left--, code = next_code(code, length)) {
            Symbol symbol = meaning_of(alphabet, *next++) + (length << 8) + length;
            if (length <= bits) {
                table[code] = symbol;
                continue;
            }
            Symbol *link = &table[code % size];
            if (!(*link & IS_SUBTABLE)) {
                *link = unused << 16 | IS_SUBTABLE;
                unused += subtable_size;
            }
            for (unsigned rest = code >> bits; rest < subtable_size; rest += 1U << (length - bits))
                table[symbol_base(*link) + rest] = symbol;
        }
    }
    return true;
}
