// Inflates or copies a member, and counts and sums its bytes on their way to the receiver.
#include "zip/inflate.h"

#include "sys/relay.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// With fewer bytes to go, a second thread would not pay.
enum { LEAST_FOR_RELAY = 4 << 20 };
enum { CLOSEST_BOUNDARIES = 4 << 10, MOST_BOUNDARIES = 1 << 16 };

typedef struct {
    const Content *archive;
    const Entry *entry;
    Receiver receiver;
    Relay *relay; // may be NULL
    uint64_t produced;
    uint64_t next_boundary; // the least offset that is worth noting
    uint32_t crc;
} Reading;

static bool damaged(const Reading *reading, const char *how, Error *error) {
    return fail(error, "%s: %s is damaged: %s", reading->archive->path, reading->entry->name, how);
}

static bool hand_over(void *context, const Block *block, Error *error) {
    const Receiver *receiver = context;
    return receiver->take(receiver->context, block->bytes, block->size, error);
}

// One core must inflate all of a member, so the receiver's work goes to another as soon as that is idle.
static bool wants_relay(const Reading *reading) {
    const Receiver *receiver = &reading->receiver;
    return !reading->relay && receiver->has_idle_core && *receiver->has_idle_core &&
           reading->entry->size - reading->produced >= LEAST_FOR_RELAY;
}

static bool deliver(void *context, const void *bytes, size_t size, Error *error) {
    Reading *reading = context;
    const Receiver *receiver = &reading->receiver;
    if (size > reading->entry->size - reading->produced)
        return damaged(reading, "it is longer than the archive says", error);
    reading->produced += size;
    reading->crc = libdeflate_crc32(reading->crc, bytes, size);
    if (receiver->meter)
        meter_add(receiver->meter, size, receiver->worker);
    if (wants_relay(reading))
        reading->relay = relay_start(DECODER_STEP, hand_over, &reading->receiver);
    if (!reading->relay)
        return receiver->take(receiver->context, bytes, size, error);
    Block *block = relay_next(reading->relay, error);
    if (!block)
        return false;
    block->size = size;
    memcpy(block->bytes, bytes, size);
    return relay_send(reading->relay, error);
}

static void note_boundary(void *context, Boundary boundary) {
    Reading *reading = context;
    if (!reading->receiver.boundaries || boundary.offset < reading->next_boundary)
        return;
    buffer_append(reading->receiver.boundaries, &boundary, sizeof boundary);
    reading->next_boundary =
        boundary.offset + MAX(CLOSEST_BOUNDARIES, reading->entry->size / MOST_BOUNDARIES);
}

static bool decode(Inflater *inflater, Reading *reading, Error *error) {
    const Entry *entry = reading->entry;
    if (!inflater->decoder && !(inflater->decoder = decoder_new()))
        return fail_memory(error);
    Decoding decoding = {reading->archive, entry->offset, entry->compressed_size,
                         deliver,          note_boundary, reading};
    DecodeResult result = decoder_run(inflater->decoder, &decoding, error);
    if (result == DECODE_INVALID)
        return damaged(reading, "its compressed data is not valid", error);
    return result == DECODED;
}

static bool read_data(Inflater *inflater, Reading *reading, Error *error) {
    const Entry *entry = reading->entry;
    if (!entry->deflated || entry->compressed_size == 0)
        return content_stream(reading->archive, entry->offset, entry->offset + entry->compressed_size,
                              deliver, reading, error);
    return decode(inflater, reading, error);
}

bool inflate_entry(Inflater *inflater, const Content *archive, const Entry *entry, Receiver receiver,
                   Error *error) {
    Reading reading = {.archive = archive, .entry = entry, .receiver = receiver};
    bool ok = read_data(inflater, &reading, error) && (!reading.relay || relay_finish(reading.relay, error));
    relay_stop(reading.relay);
    if (!ok)
        return false;
    if (receiver.boundaries && receiver.boundaries->failed)
        return fail_memory(error);
    if (reading.produced != entry->size)
        return damaged(&reading, "it is shorter than the archive says", error);
    return reading.crc == entry->crc || damaged(&reading, "its CRC is wrong", error);
}

void inflater_free(Inflater *inflater) {
    free(inflater->decoder);
    *inflater = (Inflater){0};
}
