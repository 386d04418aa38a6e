// Sets our decoder beside zlib on arbitrary bytes. What both accept is edited and spliced, and zlib reads
// that.
//
// The input is a Choice and then a stream. Stored blocks go before the stream, so that a short one can refer
// far back, lie across the ends of the decoder's buffers, and be part of a copy.
#include "zip/chunk.h"
#include "zip/splice.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

enum { MOST_INFLATED = 1 << 20, STORED_SIZE = 20000 };

typedef struct {
    uint8_t lead;   // how much goes before the stream
    uint8_t cut[3]; // where the edit is
} Choice;

typedef struct {
    Buffer bytes, boundaries;
} Inflated;

static void require(bool holds) {
    if (!holds)
        abort();
}

static bool by_zlib(const Buffer *stream, Buffer *result) {
    z_stream zlib = {.next_in = (const Bytef *)stream->data, .avail_in = (uInt)stream->size};
    static Bytef output[MOST_INFLATED + 1];
    zlib.next_out = output;
    zlib.avail_out = sizeof output;
    require(inflateInit2(&zlib, -MAX_WBITS) == Z_OK);
    bool ok = inflate(&zlib, Z_FINISH) == Z_STREAM_END && zlib.avail_in == 0 && zlib.avail_out > 0;
    buffer_append(result, output, zlib.total_out);
    inflateEnd(&zlib);
    return ok;
}

static bool take(void *context, const void *bytes, size_t size, Error *error) {
    Inflated *inflated = context;
    buffer_append(&inflated->bytes, bytes, size);
    return inflated->bytes.size <= MOST_INFLATED || fail(error, "too long");
}

static void note(void *context, Boundary boundary) {
    buffer_append(&((Inflated *)context)->boundaries, &boundary, sizeof boundary);
}

static void append_lead(Buffer *stream, unsigned lead) {
    static const size_t SIZES[] = {0, DEFLATE_WINDOW, DECODER_STEP / 2, DECODER_STEP};
    for (size_t left = SIZES[lead % 4] - (lead % 4 ? lead * 4 : 0), size; left > 0; left -= size) {
        size = MIN(left, STORED_SIZE);
        buffer_append(
            stream,
            (uint8_t[]){0, (uint8_t)size, (uint8_t)(size >> 8), (uint8_t)~size, (uint8_t)(~size >> 8)}, 5);
        uint8_t *bytes = buffer_extend(stream, size);
        for (size_t i = 0; i < size; i += 509)
            bytes[i] = (uint8_t)((left - i) % 251);
    }
}

// Lays the stretches end to end, and stores those that are to be deflated.
static void follow(const Splice *splice, const Buffer *original, const Buffer *edited, Buffer *stream) {
    uint64_t start = 0;
    for (const Stretch *at = splice->stretches, *end = at + splice->count; at < end; start = at++->end) {
        buffer_append(stream, at->seam, at->seam_size);
        if (at->is_copied) {
            buffer_append(stream, original->data + at->copy_start, at->copy_size);
            continue;
        }
        size_t before = stream->size, size = at->end - start;
        require(chunk_deflate(&(Deflater){0}, (const uint8_t *)edited->data + start, size, at + 1 == end,
                              buffer_extend(stream, chunk_bound(size)), &size, &(Error){0}));
        buffer_truncate(stream, before + size);
    }
}

// Moves what follows the cut to the front.
static void check_splice(const Content *archive, const Inflated *inflated, size_t cut) {
    const Buffer *plain = &inflated->bytes;
    Pieces pieces = {0};
    Buffer edited = {0}, stream = {0}, result = {0};
    pieces_copy(&pieces, cut, plain->size - cut);
    pieces_copy(&pieces, 0, cut);
    buffer_append(&edited, plain->data + cut, plain->size - cut);
    buffer_append(&edited, plain->data, cut);
    Original original = {archive, 0, 0, (const Boundary *)(void *)inflated->boundaries.data,
                         inflated->boundaries.size / sizeof(Boundary)};
    Splice splice = {0};
    require(splice_plan(&splice, &original, &pieces, &(Error){0}));
    if (splice.count > 0) {
        follow(&splice, &archive->pieces.literals, &edited, &stream);
        require(by_zlib(&stream, &result) && result.size == edited.size &&
                memcmp(result.data, edited.data, edited.size) == 0);
    }
    splice_free(&splice);
    pieces_free(&pieces);
    buffer_free(&edited);
    buffer_free(&stream);
    buffer_free(&result);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Choice choice;
    if (size <= sizeof choice)
        return 0;
    memcpy(&choice, bytes, sizeof choice);
    Buffer stream = {0}, expected = {0};
    append_lead(&stream, choice.lead);
    buffer_append(&stream, bytes + sizeof choice, size - sizeof choice);
    Content archive = {0};
    pieces_bytes(&archive.pieces, stream.data, stream.size);

    Inflated inflated = {0};
    Decoder *decoder = decoder_new();
    bool is_valid = decoder_run(decoder, &(Decoding){&archive, 0, stream.size, take, note, &inflated},
                                &(Error){0}) == DECODED;
    require(is_valid == by_zlib(&stream, &expected));
    if (is_valid && expected.size > 0) {
        require(inflated.bytes.size == expected.size &&
                memcmp(inflated.bytes.data, expected.data, expected.size) == 0);
        check_splice(&archive, &inflated,
                     (size_t)(choice.cut[0] << 16 | choice.cut[1] << 8 | choice.cut[2]) % expected.size);
    }
    free(decoder);
    content_free(&archive);
    buffer_free(&stream);
    buffer_free(&expected);
    buffer_free(&inflated.bytes);
    buffer_free(&inflated.boundaries);
    return 0;
}
