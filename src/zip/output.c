// A writable libzip source over a Draft.
#include "zip/output.h"

#include <stdlib.h>
#include <string.h>

enum { BUFFER_SIZE = 256 << 10 };

bool output_open(Output *output, const char *path, Error *error) {
    output->error = error;
    output->buffer = malloc(BUFFER_SIZE);
    return output->buffer ? draft_open(&output->draft, path, 0644, error) : fail_memory(error);
}

static bool flush(Output *output) {
    output->failed = !file_write_at(output->draft.fd, output->draft.path, output->buffer_start,
                                    output->buffer, output->buffer_used, output->error);
    output->buffer_start = output->position;
    output->buffer_used = 0;
    return !output->failed;
}

static bool put(Output *output, const unsigned char *bytes, uint64_t size) {
    while (size > 0) {
        uint64_t at = output->position - output->buffer_start; // wraps when the position is before the buffer
        if (at > output->buffer_used || at == BUFFER_SIZE) {
            if (!flush(output))
                return false;
            at = 0;
        }
        size_t length = (size_t)(size < BUFFER_SIZE - at ? size : BUFFER_SIZE - at);
        memcpy(output->buffer + at, bytes, length);
        if (at + length > output->buffer_used)
            output->buffer_used = (size_t)at + length;
        output->position += length;
        bytes += length;
        size -= length;
    }
    if (output->position > output->size)
        output->size = output->position;
    return true;
}

static zip_int64_t seek(Output *output, void *data, zip_uint64_t length) {
    zip_int64_t position = zip_source_seek_compute_offset(output->position, output->size, data, length, NULL);
    if (position < 0)
        return -1;
    output->position = (uint64_t)position;
    return 0;
}

zip_int64_t output_vague_error(void *data, zip_uint64_t length) {
    zip_error_t error = {.zip_err = ZIP_ER_INTERNAL};
    return zip_error_to_data(&error, data, length);
}

zip_int64_t output_command(void *state, void *data, zip_uint64_t length, zip_source_cmd_t command) {
    Output *output = state;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_WRITE:
        return put(output, data, length) ? (zip_int64_t)length : -1;
    case ZIP_SOURCE_SEEK_WRITE:
        return seek(output, data, length);
    case ZIP_SOURCE_TELL_WRITE:
        return (zip_int64_t)output->position;
    case ZIP_SOURCE_ERROR:
        return output_vague_error(data, length);
    default: // to a reader the file is empty, and the owner commits or discards it
        return 0;
    }
}

bool output_commit(Output *output) {
    return flush(output) && draft_commit(&output->draft, output->error);
}

void output_discard(Output *output) {
    draft_discard(&output->draft);
    free(output->buffer);
    output->buffer = NULL;
}
