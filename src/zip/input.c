// A seekable libzip source over an open file.
#include "zip/input.h"

#include <string.h>
#include <sys/param.h>

static bool get(Input *input, void *bytes, size_t size) {
    uint64_t at = input->position;
    if (size > sizeof input->window)
        return file_read_at(input->fd, input->path, at, bytes, size, input->error);
    if (at < input->window_start || at + size > input->window_start + input->window_size) {
        input->window_start = at;
        input->window_size = (size_t)MIN(input->size - at, sizeof input->window);
        if (!file_read_at(input->fd, input->path, at, input->window, input->window_size, input->error))
            return false;
    }
    memcpy(bytes, input->window + (at - input->window_start), size);
    return true;
}

static zip_int64_t read_bytes(Input *input, void *bytes, zip_uint64_t length) {
    size_t size = (size_t)MIN(input->size - input->position, length);
    input->failed = input->failed || !get(input, bytes, size);
    input->position += size;
    return input->failed ? -1 : (zip_int64_t)size;
}

static zip_int64_t seek(Input *input, void *data, zip_uint64_t length) {
    zip_int64_t target = zip_source_seek_compute_offset(input->position, input->size, data, length, NULL);
    if (target < 0)
        return -1;
    input->position = (uint64_t)target;
    return 0;
}

static zip_int64_t describe(const Input *input, zip_stat_t *facts) {
    facts->valid |= ZIP_STAT_SIZE;
    facts->size = input->size;
    return sizeof *facts;
}

zip_int64_t input_command(void *state, void *data, zip_uint64_t length, zip_source_cmd_t command) {
    Input *input = state;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_READ:
        return read_bytes(input, data, length);
    case ZIP_SOURCE_SEEK:
        return seek(input, data, length);
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)input->position;
    case ZIP_SOURCE_STAT:
        return describe(input, data);
    case ZIP_SOURCE_ERROR: // short of a failed read, it was sent past the end
        return zip_error_to_data(&(zip_error_t){.zip_err = ZIP_ER_INCONS}, data, length);
    default: // the owner opens and closes it
        return 0;
    }
}
