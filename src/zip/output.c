// A writable libzip source over a Draft.
#include "zip/output.h"

#include "zip/source.h"

#include <stdlib.h>
#include <string.h>

enum { BUFFER_SIZE = DRAIN_BLOCK };

bool output_open(Output *output, const char *path, Error *error) {
    output->error = error;
    if (!draft_open(&output->draft, path, 0644, error))
        return false;
    output->buffer = malloc(BUFFER_SIZE);
    output->drain = drain_start(output->draft.fd, path);
    return (output->buffer && output->drain) || fail_memory(error);
}

static bool write_at(Output *output, uint64_t offset, const void *bytes, size_t size) {
    output->failed = !drain_write(output->drain, offset, bytes, size, output->error);
    return !output->failed;
}

static bool flush(Output *output) {
    uint64_t start = output->flushed;
    output->flushed = output->size;
    return write_at(output, start, output->buffer, (size_t)(output->size - start));
}

// Takes the first of the bytes, up to the start or the end of the buffer.
static bool put_some(Output *output, const unsigned char *bytes, size_t *size) {
    uint64_t position = output->position;
    bool is_behind = position < output->flushed;
    uint64_t room = output->flushed + (is_behind ? 0 : BUFFER_SIZE) - position;
    room = room < BUFFER_SIZE ? room : BUFFER_SIZE;
    *size = *size < room ? *size : (size_t)room;
    output->position += *size;
    if (is_behind)
        return write_at(output, position, bytes, *size);
    memcpy(output->buffer + (position - output->flushed), bytes, *size);
    if (output->position > output->size)
        output->size = output->position;
    return output->size - output->flushed < BUFFER_SIZE || flush(output);
}

static bool put(Output *output, const unsigned char *bytes, size_t size) {
    for (size_t done = 0, step; done < size; done += step) {
        step = size - done;
        if (!put_some(output, bytes + done, &step))
            return false;
    }
    return true;
}

zip_int64_t output_command(void *state, void *data, zip_uint64_t length, zip_source_cmd_t command) {
    Output *output = state;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_WRITE:
        return put(output, data, (size_t)length) ? (zip_int64_t)length : -1;
    case ZIP_SOURCE_SEEK_WRITE:
        return source_seek(&output->position, output->size, data, length);
    case ZIP_SOURCE_TELL_WRITE:
        return (zip_int64_t)output->position;
    case ZIP_SOURCE_ERROR:
        return source_error(ZIP_ER_INTERNAL, data, length);
    default: // to a reader the file is empty, and the owner commits or discards it
        return 0;
    }
}

bool output_commit(Output *output) {
    return flush(output) && drain_finish(output->drain, output->size, output->error) &&
           draft_commit(&output->draft, output->error);
}

void output_discard(Output *output) {
    drain_stop(output->drain);
    draft_discard(&output->draft);
    free(output->buffer);
    *output = (Output){0};
}
