// Walks the blocks of a deflate stream (RFC 1951), skipping each symbol instead of acting on it.
//
// A block does not state its length, so the only way to its end is through its symbols. zlib can stop at
// block boundaries, but it builds the output too, which adds a fifth to the cost of compressing. All that
// is needed here is how many bits each symbol takes, and that is one table look-up.
#include "zip/blocks.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum { STORED, FIXED, DYNAMIC };
enum { MAX_CODE_BITS = 15, FAST_BITS = 11, END_OF_BLOCK = 256 };
enum { LITERAL_CODES = 288, DISTANCE_CODES = 32, HEADER_CODES = 19 };

// What a symbol means to the walk: the bits to skip, extra bits included, and what comes next.
enum { SKIP_MASK = 0x3f, THEN_DISTANCE = 0x40, THEN_STOP = 0x80 };
typedef uint8_t Step;

typedef struct {
    const unsigned char *bytes;
    size_t position;
    size_t end;
} Bits;

typedef struct {
    Step fast[1 << FAST_BITS];          // by the next bits; THEN_STOP alone when the code is longer
    uint16_t counts[MAX_CODE_BITS + 1]; // of codes, by length
    uint16_t symbols[LITERAL_CODES];    // in the order of their codes
} Code;

typedef Step (*StepOf)(unsigned symbol, unsigned length);

// At least 57 bits, enough for a length and a distance with their extra bits.
static uint64_t peek(const Bits *bits) {
    uint64_t word;
    memcpy(&word, bits->bytes + bits->position / 8, sizeof word);
    return le64toh(word) >> bits->position % 8;
}

static unsigned take(Bits *bits, unsigned count) {
    unsigned value = bits->position <= bits->end ? (unsigned)peek(bits) & ((1U << count) - 1) : 0;
    bits->position += count;
    return value;
}

static Step literal_step(unsigned symbol, unsigned length) {
    if (symbol <= END_OF_BLOCK)
        return (Step)(length | (symbol == END_OF_BLOCK ? THEN_STOP : 0));
    unsigned extra = symbol < 265 || symbol >= 285 ? 0 : (symbol - 261) / 4;
    return (Step)((length + extra) | THEN_DISTANCE);
}

static Step distance_step(unsigned symbol, unsigned length) {
    return (Step)(length + (symbol < 4 ? 0 : symbol / 2 - 1));
}

// Codes are stored most significant bit first, so the table is indexed by reversed codes.
static unsigned next_reversed(unsigned code, unsigned length) {
    unsigned bit = 1U << (length - 1);
    while (code & bit)
        bit >>= 1;
    return bit ? (code & (bit - 1)) | bit : 0;
}

static void sort_symbols(Code *code, const uint8_t *lengths, unsigned count) {
    uint16_t next[MAX_CODE_BITS + 1] = {0};
    memset(code->counts, 0, sizeof code->counts);
    for (unsigned symbol = 0; symbol < count; symbol++)
        code->counts[lengths[symbol]]++;
    for (unsigned length = 1; length < MAX_CODE_BITS; length++)
        next[length + 1] = (uint16_t)(next[length] + code->counts[length]);
    for (unsigned symbol = 0; symbol < count; symbol++)
        if (lengths[symbol])
            code->symbols[next[lengths[symbol]]++] = (uint16_t)symbol;
}

static void build_code(Code *code, const uint8_t *lengths, unsigned count, StepOf step_of) {
    sort_symbols(code, lengths, count);
    const uint16_t *symbol = code->symbols;
    unsigned reversed = 0;
    code->fast[0] = THEN_STOP;
    for (unsigned length = 1; length <= FAST_BITS; length++) {
        size_t half = (size_t)1 << (length - 1);
        memcpy(code->fast + half, code->fast, half); // shorter codes ignore the new bit
        for (unsigned i = 0; i < code->counts[length]; i++) {
            code->fast[reversed] = step_of(*symbol++, length);
            reversed = next_reversed(reversed, length);
        }
    }
}

// Decodes a bit at a time. Returns the code's length, or 0 if there is no such code.
static unsigned decode(const Code *code, uint64_t word, unsigned *symbol) {
    unsigned rank = 0, skipped = 0;
    for (unsigned length = 1; length <= MAX_CODE_BITS; length++, word >>= 1) {
        rank = rank * 2 + (unsigned)(word & 1);
        if (rank < code->counts[length]) {
            *symbol = code->symbols[skipped + rank];
            return length;
        }
        rank -= code->counts[length];
        skipped += code->counts[length];
    }
    return 0;
}

static Step rare_step(const Code *code, uint64_t word, StepOf step_of) {
    unsigned symbol, length = decode(code, word, &symbol);
    return length ? step_of(symbol, length) : THEN_STOP;
}

// Literals and matches alternate at random, so the distance is looked up either way: that is cheaper than
// a branch that cannot be predicted.
static bool skip_symbols(Bits *bits, const Code *literals, const Code *distances) {
    enum { FAST_MASK = (1 << FAST_BITS) - 1 };
    while (bits->position < bits->end) {
        uint64_t word = peek(bits);
        unsigned step = literals->fast[word & FAST_MASK];
        if (step & THEN_STOP) {
            step = rare_step(literals, word, literal_step);
            if (step & THEN_STOP) {
                bits->position += step & SKIP_MASK;
                return step != THEN_STOP;
            }
        }
        word >>= step & SKIP_MASK;
        unsigned distance = distances->fast[word & FAST_MASK] & -(step / THEN_DISTANCE);
        if (distance == THEN_STOP && (distance = rare_step(distances, word, distance_step)) == THEN_STOP)
            return false;
        bits->position += (step & SKIP_MASK) + distance;
    }
    return false;
}

// Reads the run-length coded lengths of a dynamic block's two codes.
static bool read_lengths(Bits *bits, unsigned header_count, uint8_t *lengths, unsigned count) {
    static const uint8_t ORDER[HEADER_CODES] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                11, 4,  12, 3, 13, 2, 14, 1, 15};
    enum { REPEAT = 16, FEW_ZEROS, MANY_ZEROS };
    uint8_t header_lengths[HEADER_CODES] = {0};
    for (unsigned i = 0; i < header_count; i++)
        header_lengths[ORDER[i]] = (uint8_t)take(bits, 3);
    Code header;
    sort_symbols(&header, header_lengths, HEADER_CODES);
    for (unsigned done = 0; done < count;) {
        unsigned symbol, length = bits->position < bits->end ? decode(&header, peek(bits), &symbol) : 0;
        if (length == 0 || (symbol == REPEAT && done == 0))
            return false;
        bits->position += length;
        unsigned run = symbol == MANY_ZEROS  ? 11 + take(bits, 7)
                       : symbol == FEW_ZEROS ? 3 + take(bits, 3)
                       : symbol == REPEAT    ? 3 + take(bits, 2)
                                             : 1;
        if (run > count - done)
            return false;
        memset(lengths + done, symbol < REPEAT ? (int)symbol : symbol == REPEAT ? lengths[done - 1] : 0, run);
        done += run;
    }
    return true;
}

static bool skip_coded_block(Bits *bits, bool dynamic) {
    uint8_t lengths[LITERAL_CODES + DISTANCE_CODES];
    unsigned literal_count = LITERAL_CODES, distance_count = DISTANCE_CODES;
    if (dynamic) {
        literal_count = 257 + take(bits, 5);
        distance_count = 1 + take(bits, 5);
        if (!read_lengths(bits, 4 + take(bits, 4), lengths, literal_count + distance_count))
            return false;
    } else {
        memset(lengths, 8, LITERAL_CODES);
        memset(lengths + 144, 9, 256 - 144);
        memset(lengths + 256, 7, 280 - 256);
        memset(lengths + LITERAL_CODES, 5, DISTANCE_CODES);
    }
    Code literals, distances;
    build_code(&literals, lengths, literal_count, literal_step);
    build_code(&distances, lengths + literal_count, distance_count, distance_step);
    return skip_symbols(bits, &literals, &distances);
}

static bool skip_block(Bits *bits) {
    unsigned type = take(bits, 2);
    if (type != STORED)
        return type <= DYNAMIC && skip_coded_block(bits, type == DYNAMIC);
    bits->position = (bits->position + 7) / 8 * 8;
    size_t length = take(bits, 16);
    bits->position += 16 + length * 8;
    return true;
}

bool blocks_find_last(const unsigned char *stream, size_t size, LastBlock *last) {
    Bits bits = {.bytes = stream, .end = size * 8};
    for (bool final = false; !final;) {
        last->start = bits.position;
        final = take(&bits, 1);
        if (!skip_block(&bits) || bits.position > bits.end)
            return false;
    }
    last->end = bits.position;
    return bits.end - bits.position < 8;
}
