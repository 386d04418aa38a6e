// Decodes RFC 1951.
//
// Both buffers have a margin that one turn of the inner loop cannot cross, and zeros follow the stream's last
// byte. So that loop compares two pointers once in a turn, and moves whole words without looking at lengths.
#include "zip/decoder.h"

#include "zip/huffman.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { INPUT_SIZE = 128 << 10, INPUT_MARGIN = 48, OUTPUT_MARGIN = 512 };
enum { STORED_BLOCK, FIXED_BLOCK, DYNAMIC_BLOCK };

typedef struct {
    const unsigned char *next; // the first byte that is not counted in `bits`
    uint64_t bits;             // those above `count` are zeros, or the stream's own
    unsigned count;
} Reader;

struct Decoder {
    const Decoding *decoding;
    Error *error;
    bool failed; // then `error` is filled
    Reader reader;
    const unsigned char *input_end, *input_limit;
    uint64_t fetched;            // bytes of the stream, up to `input_end`
    unsigned char *out;          // where the next byte goes
    const unsigned char *oldest; // the first byte that can be referred to
    uint64_t handed;             // bytes; the last of them stay at the start of `output`, as the window
    bool has_fixed_codes;
    Symbol literals[HUFFMAN_TABLE_SIZE(LITERAL_BITS, LITERAL_SYMBOLS)];
    Symbol distances[HUFFMAN_TABLE_SIZE(DISTANCE_BITS, DISTANCE_SYMBOLS)];
    unsigned char input[INPUT_SIZE + INPUT_MARGIN];
    unsigned char output[DEFLATE_WINDOW + DECODER_STEP + OUTPUT_MARGIN];
};

// Gives the reader at least 56 bits, which is enough for a length and a distance with their extra bits.
static inline void refill(Reader *reader) {
    uint64_t word;
    memcpy(&word, reader->next, sizeof word);
    reader->bits |= le64toh(word) << reader->count;
    reader->next += (63 - reader->count) / 8;
    reader->count |= 56;
}

static inline void skip(Reader *reader, unsigned count) {
    reader->bits >>= count & 63;
    reader->count -= count;
}

static inline unsigned peek(const Reader *reader, unsigned count) {
    return (unsigned)reader->bits & ((1U << count) - 1);
}

static unsigned take_bits(Reader *reader, unsigned count) {
    unsigned value = peek(reader, count);
    skip(reader, count);
    return value;
}

static uint64_t bit_position(const Decoder *decoder) {
    return (decoder->fetched + (uint64_t)(decoder->reader.next - decoder->input_end)) * 8 -
           decoder->reader.count;
}

static void give_back_whole_bytes(Reader *reader) {
    reader->next -= reader->count / 8;
    reader->count %= 8;
    reader->bits = peek(reader, reader->count);
}

// Reads more of the stream into the buffer. False if the reader is past its end.
static bool fetch(Decoder *decoder) {
    const Decoding *decoding = decoder->decoding;
    Reader *reader = &decoder->reader;
    give_back_whole_bytes(reader);
    if (reader->next > decoder->input_end)
        return false;
    size_t kept = (size_t)(decoder->input_end - reader->next);
    size_t size = (size_t)MIN(decoding->length - decoder->fetched, INPUT_SIZE - kept);
    reader->next = memmove(decoder->input, reader->next, kept);
    decoder->failed = !content_read(decoding->source, decoding->start + decoder->fetched,
                                    decoder->input + kept, size, decoder->error);
    decoder->fetched += size;
    decoder->input_end = memset(decoder->input + kept + size, 0, INPUT_MARGIN);
    decoder->input_limit = decoder->input_end + (decoder->fetched < decoding->length ? -INPUT_MARGIN : 8);
    return !decoder->failed;
}

static bool load(Decoder *decoder) {
    if (decoder->reader.next > decoder->input_limit && !fetch(decoder))
        return false;
    refill(&decoder->reader);
    return true;
}

static size_t count_unhanded(const Decoder *decoder) {
    return (size_t)(decoder->out - decoder->output) - DEFLATE_WINDOW;
}

static bool hand_over(Decoder *decoder, size_t size) {
    const Decoding *decoding = decoder->decoding;
    decoder->failed = size > 0 && !decoding->take(decoding->context, decoder->output + DEFLATE_WINDOW, size,
                                                  decoder->error);
    decoder->handed += size;
    return !decoder->failed;
}

static unsigned char *output_limit(Decoder *decoder) {
    return decoder->output + DEFLATE_WINDOW + DECODER_STEP;
}

static bool make_room(Decoder *decoder) {
    if (decoder->out < output_limit(decoder))
        return true;
    if (!hand_over(decoder, DECODER_STEP))
        return false;
    decoder->out -= DECODER_STEP;
    decoder->oldest =
        memcpy(decoder->output, decoder->output + DECODER_STEP, (size_t)(decoder->out - decoder->output));
    return true;
}

static bool copy_stored(Decoder *decoder) {
    Reader *reader = &decoder->reader;
    skip(reader, reader->count % 8);
    unsigned left = take_bits(reader, 16);
    if ((left ^ take_bits(reader, 16)) != UINT16_MAX)
        return false;
    give_back_whole_bytes(reader);
    while (left > 0) {
        if (!make_room(decoder) || (reader->next >= decoder->input_end && !fetch(decoder)))
            return false;
        ptrdiff_t possible = MIN(decoder->input_end - reader->next, output_limit(decoder) - decoder->out);
        unsigned size = MIN(left, (unsigned)possible);
        if (size == 0)
            return false;
        decoder->out = mempcpy(decoder->out, reader->next, size);
        reader->next += size;
        left -= size;
    }
    return true;
}

static bool use_codes(Decoder *decoder, const uint8_t *lengths, unsigned literals, unsigned distances) {
    return lengths[END_OF_BLOCK] > 0 &&
           huffman_build(decoder->literals, ALPHABET_LITERALS, lengths, literals) &&
           huffman_build(decoder->distances, ALPHABET_DISTANCES, lengths + literals, distances);
}

static bool use_fixed_codes(Decoder *decoder) {
    if (decoder->has_fixed_codes)
        return true;
    uint8_t lengths[LITERAL_SYMBOLS + DISTANCE_SYMBOLS];
    memset(lengths, 8, LITERAL_SYMBOLS);
    memset(lengths + 144, 9, 256 - 144);
    memset(lengths + 256, 7, 280 - 256);
    memset(lengths + LITERAL_SYMBOLS, 5, DISTANCE_SYMBOLS);
    decoder->has_fixed_codes = true;
    return use_codes(decoder, lengths, LITERAL_SYMBOLS, DISTANCE_SYMBOLS);
}

static bool read_code_of_lengths(Decoder *decoder, Symbol *table) {
    static const uint8_t ORDER[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    uint8_t lengths[COUNT_OF(ORDER)] = {0};
    unsigned count = 4 + take_bits(&decoder->reader, 4);
    for (unsigned i = 0; i < count; i++) {
        if (!load(decoder))
            return false;
        lengths[ORDER[i]] = (uint8_t)take_bits(&decoder->reader, 3);
    }
    return huffman_build(table, ALPHABET_CODE_LENGTHS, lengths, COUNT_OF(ORDER));
}

static bool read_dynamic_codes(Decoder *decoder) {
    enum { AS_BEFORE = 16, MOST_LITERALS = 286, MOST_DISTANCES = 30 };
    static const struct {
        unsigned fewest, bits;
    } REPEATS[] = {{3, 2}, {3, 3}, {11, 7}}; // of the length before, of a few zeros, and of many
    Reader *reader = &decoder->reader;
    unsigned literals = 257 + take_bits(reader, 5), distances = 1 + take_bits(reader, 5);
    Symbol table[1 << CODE_LENGTH_BITS];
    if (literals > MOST_LITERALS || distances > MOST_DISTANCES || !read_code_of_lengths(decoder, table))
        return false;
    uint8_t lengths[MOST_LITERALS + MOST_DISTANCES] = {0};
    for (unsigned known = 0, total = literals + distances; known < total;) {
        if (!load(decoder))
            return false;
        Symbol symbol = table[peek(reader, CODE_LENGTH_BITS)];
        unsigned value = symbol_base(symbol);
        skip(reader, symbol_bits(symbol));
        if (value < AS_BEFORE) {
            lengths[known++] = (uint8_t)value;
            continue;
        }
        unsigned times =
            REPEATS[value - AS_BEFORE].fewest + take_bits(reader, REPEATS[value - AS_BEFORE].bits);
        if (times > total - known || (value == AS_BEFORE && known == 0))
            return false;
        if (value == AS_BEFORE)
            memset(lengths + known, lengths[known - 1], times);
        known += times;
    }
    decoder->has_fixed_codes = false;
    return use_codes(decoder, lengths, literals, distances);
}

// May write up to 64 bytes more than `length`. A short pattern is first doubled until it fills a step.
static inline void copy_match(unsigned char *out, size_t distance, size_t length) {
    enum { STEP = 16 };
    const unsigned char *from = out - distance, *end = out + length;
    if (distance == 1) {
        for (unsigned char byte = *from; out < end; out += STEP)
            memset(out, byte, STEP);
        return;
    }
    while (out - from < STEP) {
        unsigned char step[STEP];
        memcpy(out, memcpy(step, from, STEP), STEP);
        out += out - from;
        if (out >= end)
            return;
    }
    do {
        memcpy(out, from, STEP);
        memcpy(out + STEP, from + STEP, STEP);
        out += STEP + STEP;
        from += STEP + STEP;
    } while (out < end);
}

static inline Symbol in_subtable(const Symbol *table, Symbol link, const Reader *reader, unsigned bits) {
    return table[symbol_base(link) + (peek(reader, LONGEST_CODE) >> bits)];
}

static inline Symbol put_literal(const Decoder *decoder, Symbol symbol, Reader *reader, unsigned char **out) {
    *(*out)++ = (unsigned char)symbol_base(symbol);
    skip(reader, symbol_bits(symbol));
    return decoder->literals[peek(reader, LITERAL_BITS)];
}

// Decodes until a buffer reaches its limit, which gives 0, or until IS_END or IS_INVALID. Each symbol is
// looked up a step before it is needed, since waiting for the table is what takes the time.
static inline __attribute__((always_inline)) Symbol decode_symbols(Decoder *decoder) {
    Reader reader = decoder->reader;
    unsigned char *out = decoder->out;
    const unsigned char *input_limit = decoder->input_limit, *oldest = decoder->oldest;
    Symbol symbol = decoder->literals[peek(&reader, LITERAL_BITS)], stop = 0;
    do {
        if (symbol & IS_LITERAL) {
            symbol = put_literal(decoder, symbol, &reader, &out);
            if (symbol & IS_LITERAL) {
                symbol = put_literal(decoder, symbol, &reader, &out);
                if (symbol & IS_LITERAL) {
                    symbol = put_literal(decoder, symbol, &reader, &out);
                    refill(&reader);
                    continue;
                }
            }
            refill(&reader);
        }
        if (__builtin_expect(symbol & (IS_SUBTABLE | IS_END | IS_INVALID), 0)) {
            if (symbol & IS_SUBTABLE) {
                symbol = in_subtable(decoder->literals, symbol, &reader, LITERAL_BITS);
                if (symbol & IS_LITERAL) {
                    symbol = put_literal(decoder, symbol, &reader, &out);
                    refill(&reader);
                    continue;
                }
            }
            if ((stop = symbol & (IS_END | IS_INVALID))) {
                skip(&reader, symbol_bits(symbol));
                break;
            }
        }
        size_t length = symbol_value(symbol, reader.bits);
        skip(&reader, symbol_bits(symbol));
        symbol = decoder->distances[peek(&reader, DISTANCE_BITS)];
        if (__builtin_expect(symbol & IS_SUBTABLE, 0))
            symbol = in_subtable(decoder->distances, symbol, &reader, DISTANCE_BITS);
        size_t distance = symbol_value(symbol, reader.bits);
        skip(&reader, symbol_bits(symbol));
        // An invalid symbol has the distance 0.
        if (distance - 1 >= (size_t)(out - oldest)) {
            stop = IS_INVALID;
            break;
        }
        // A refill leaves 64 true bits, of which a match takes at most 48.
        symbol = decoder->literals[peek(&reader, LITERAL_BITS)];
        refill(&reader);
        copy_match(out, distance, length);
        out += length;
    } while (reader.next <= input_limit && out < output_limit(decoder));
    decoder->reader = reader;
    decoder->out = out;
    return stop;
}

#ifdef __x86_64__
// The same loop with the shifts and masks of BMI2, which leave the flags alone and need no fixed register.
__attribute__((target("bmi2"))) static Symbol decode_symbols_with_bmi2(Decoder *decoder) {
    return decode_symbols(decoder);
}
#endif

static Symbol decode_some(Decoder *decoder) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("bmi2"))
        return decode_symbols_with_bmi2(decoder);
#endif
    return decode_symbols(decoder);
}

static bool decode_block(Decoder *decoder, unsigned type) {
    if (type == STORED_BLOCK)
        return copy_stored(decoder);
    if (type == FIXED_BLOCK ? !use_fixed_codes(decoder)
                            : type != DYNAMIC_BLOCK || !read_dynamic_codes(decoder))
        return false;
    Symbol stop = 0;
    while (!stop && load(decoder) && make_room(decoder))
        stop = decode_some(decoder);
    return stop == IS_END;
}

static bool decode_blocks(Decoder *decoder) {
    const Decoding *decoding = decoder->decoding;
    while (load(decoder)) {
        bool is_final = take_bits(&decoder->reader, 1);
        if (!decode_block(decoder, take_bits(&decoder->reader, 2)))
            return false;
        if (is_final)
            return (bit_position(decoder) + 7) / 8 == decoding->length && make_room(decoder) &&
                   hand_over(decoder, count_unhanded(decoder));
        uint64_t offset = decoder->handed + count_unhanded(decoder);
        decoding->note(decoding->context, (Boundary){bit_position(decoder), offset});
    }
    return false;
}

Decoder *decoder_new(void) {
    return malloc(sizeof(Decoder));
}

DecodeResult decoder_run(Decoder *decoder, const Decoding *decoding, Error *error) {
    memset(decoder, 0, offsetof(Decoder, literals));
    decoder->decoding = decoding;
    decoder->error = error;
    decoder->reader.next = decoder->input_end = decoder->input;
    decoder->oldest = decoder->out = decoder->output + DEFLATE_WINDOW;
    if (fetch(decoder) && decode_blocks(decoder))
        return DECODED;
    return decoder->failed ? DECODE_FAILED : DECODE_INVALID;
}
