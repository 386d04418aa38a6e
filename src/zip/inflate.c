// Inflates a member: at once with libdeflate if it fits the buffers, otherwise as a stream with zlib.
#include "zip/inflate.h"

#include "sys/relay.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <zlib.h>

enum { BUFFER_SIZE = 8 << 20, STREAM_STEP = 256 << 10 };

typedef struct {
    Inflater *inflater;
    const Content *archive;
    const Entry *entry;
    Receiver receiver;
    uint64_t consumed; // compressed bytes read
    uint64_t produced;
    uint32_t crc;
} Reading;

static bool damaged(const Reading *reading, const char *how, Error *error) {
    return fail(error, "%s: %s is damaged: %s", reading->archive->path, reading->entry->name, how);
}

static const char INVALID[] = "its compressed data is not valid";
static const char TOO_LONG[] = "it is longer than the archive says";

// Reads up to `limit` more compressed bytes into the input buffer.
static bool fetch(Reading *reading, size_t limit, size_t *size, Error *error) {
    uint64_t left = reading->entry->compressed_size - reading->consumed;
    uint64_t offset = reading->entry->offset + reading->consumed;
    *size = left < limit ? (size_t)left : limit;
    reading->consumed += *size;
    return content_read(reading->archive, offset, reading->inflater->input, *size, error);
}

static bool account(Reading *reading, const void *bytes, size_t size, Error *error) {
    if (size > reading->entry->size - reading->produced)
        return damaged(reading, TOO_LONG, error);
    reading->produced += size;
    reading->crc = libdeflate_crc32(reading->crc, bytes, size);
    if (reading->receiver.meter)
        meter_add(reading->receiver.meter, size, reading->receiver.worker);
    return true;
}

static bool hand_over(void *context, const Block *block, Error *error) {
    const Receiver *receiver = context;
    return block->size == 0 || receiver->take(receiver->context, block->bytes, block->size, error);
}

static bool deliver(Reading *reading, unsigned char *bytes, size_t size, Error *error) {
    return account(reading, bytes, size, error) &&
           hand_over(&reading->receiver, &(Block){.bytes = bytes, .size = size}, error);
}

static bool copy_stored(Reading *reading, Error *error) {
    size_t size;
    while (reading->consumed < reading->entry->compressed_size)
        if (!fetch(reading, STREAM_STEP, &size, error) ||
            !deliver(reading, reading->inflater->input, size, error))
            return false;
    return true;
}

static bool inflate_at_once(Reading *reading, Error *error) {
    Inflater *inflater = reading->inflater;
    size_t size, used, made;
    if (!fetch(reading, BUFFER_SIZE, &size, error))
        return false;
    enum libdeflate_result result = libdeflate_deflate_decompress_ex(
        inflater->decompressor, inflater->input, size, inflater->output, BUFFER_SIZE, &used, &made);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        return damaged(reading, TOO_LONG, error);
    if (result != LIBDEFLATE_SUCCESS || used != size)
        return damaged(reading, INVALID, error);
    return deliver(reading, inflater->output, made, error);
}

// Fills a block, or stops at the stream's end.
static bool inflate_step(Reading *reading, z_stream *stream, Relay *relay, bool *ended, Error *error) {
    Block *block = relay_next(relay, error);
    if (!block)
        return false;
    stream->next_out = block->bytes;
    stream->avail_out = STREAM_STEP;
    while (stream->avail_out > 0 && !*ended) {
        if (stream->avail_in == 0) {
            size_t size;
            if (!fetch(reading, STREAM_STEP, &size, error))
                return false;
            stream->next_in = reading->inflater->input;
            stream->avail_in = (uInt)size;
        }
        int status = inflate(stream, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR)
            return fail_memory(error);
        *ended = status == Z_STREAM_END;
        if (status != Z_OK && !*ended)
            return damaged(reading, INVALID, error);
    }
    block->size = STREAM_STEP - stream->avail_out;
    return account(reading, block->bytes, block->size, error) && relay_send(relay, error);
}

// One core must inflate it all, so the receiver's work goes to another.
static bool inflate_stream(Reading *reading, Error *error) {
    z_stream stream = {0};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return fail_memory(error);
    Relay *relay = relay_start(STREAM_STEP, hand_over, &reading->receiver);
    bool ok = relay || fail_memory(error), ended = false;
    while (ok && !ended)
        ok = inflate_step(reading, &stream, relay, &ended, error);
    if (ok && reading->consumed - stream.avail_in != reading->entry->compressed_size)
        ok = damaged(reading, INVALID, error);
    ok = ok && relay_finish(relay, error);
    relay_stop(relay);
    inflateEnd(&stream);
    return ok;
}

static bool prepare(Inflater *inflater, Error *error) {
    if (!inflater->decompressor)
        inflater->decompressor = libdeflate_alloc_decompressor();
    if (!inflater->input)
        inflater->input = malloc(BUFFER_SIZE);
    if (!inflater->output)
        inflater->output = malloc(BUFFER_SIZE);
    return (inflater->decompressor && inflater->input && inflater->output) || fail_memory(error);
}

static bool read_data(Reading *reading, Error *error) {
    const Entry *entry = reading->entry;
    if (!entry->deflated || entry->compressed_size == 0)
        return copy_stored(reading, error);
    if (entry->size <= BUFFER_SIZE && entry->compressed_size <= BUFFER_SIZE)
        return inflate_at_once(reading, error);
    return inflate_stream(reading, error);
}

bool inflate_entry(Inflater *inflater, const Content *archive, const Entry *entry, Receiver receiver,
                   Error *error) {
    Reading reading = {.inflater = inflater, .archive = archive, .entry = entry, .receiver = receiver};
    if (!prepare(inflater, error) || !read_data(&reading, error))
        return false;
    if (reading.produced != entry->size)
        return damaged(&reading, "it is shorter than the archive says", error);
    return reading.crc == entry->crc || damaged(&reading, "its CRC is wrong", error);
}

void inflater_free(Inflater *inflater) {
    libdeflate_free_decompressor(inflater->decompressor);
    free(inflater->input);
    free(inflater->output);
    *inflater = (Inflater){0};
}
