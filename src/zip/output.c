// A writable libzip source over an AtomicFile.
#include "zip/output.h"

#include "zip/source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

// For larger writes the kernel takes large pages, which a virtual machine must often get from its host first.
enum { BUFFER_SIZE = 32 << 10 };

typedef struct {
    Content source;
    uint64_t start, size;
} Copy;

// Without this, ext4 would also make a rename over an older file wait until it has found the room.
static void reserve(Output *output, uint64_t end) {
    if (end <= output->reserved)
        return;
    uint64_t start = output->reserved;
    output->reserved = end + MIN(start, MOST_RESERVED);
    file_reserve(output->file.fd, start, output->reserved - start);
}

static bool carry_out(Output *output, Copy *copy, uint64_t offset, Error *error) {
    reserve(output, offset + copy->size);
    FilePlace place = {output->file.fd, output->file.path, offset};
    bool ok = content_open(&copy->source, error) &&
              content_write(&copy->source, copy->start, copy->start + copy->size, place, error);
    content_close(&copy->source);
    return ok;
}

static bool write_block(void *context, const Block *block, Error *error) {
    Output *output = context;
    if (block->is_order) {
        Copy copy;
        memcpy(&copy, block->bytes, sizeof copy);
        return carry_out(output, &copy, block->offset, error);
    }
    reserve(output, block->offset + block->size);
    return file_write_at(output->file.fd, output->file.path, block->offset, block->bytes, block->size, error);
}

static bool release_reserve(Output *output) {
    return ftruncate(output->file.fd, (off_t)output->size) == 0 ||
           fail_to(output->error, "write", output->file.path);
}

bool output_open(Output *output, const char *path, Error *error) {
    output->error = error;
    if (!atomic_file_open(&output->file, path, 0644, error))
        return false;
    output->buffer = malloc(BUFFER_SIZE);
    output->relay = relay_start(BUFFER_SIZE, write_block, output);
    return (output->buffer && output->relay) || fail_memory(error);
}

static bool send(Output *output, uint64_t offset, const void *bytes, size_t size, bool is_order) {
    Block *block = relay_next(output->relay, output->error);
    if (block)
        *block = (Block){memcpy(block->bytes, bytes, size), size, offset, is_order};
    output->failed = !block || !relay_send(output->relay, output->error);
    return !output->failed;
}

static bool flush(Output *output) {
    uint64_t start = output->flushed;
    output->flushed = output->size;
    return send(output, start, output->buffer, (size_t)(output->size - start), false);
}

bool output_copy(Output *output, const Content *source, uint64_t start, uint64_t size) {
    if (!flush(output) || !send(output, output->size, &(Copy){*source, start, size}, sizeof(Copy), true))
        return false;
    output->position = output->flushed = output->size += size;
    return true;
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
        return send(output, position, bytes, *size, false);
    memcpy(output->buffer + (position - output->flushed), bytes, *size);
    if (output->position > output->size)
        output->size = output->position;
    return output->size - output->flushed < BUFFER_SIZE || flush(output);
}

bool output_put(Output *output, const unsigned char *bytes, size_t size) {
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
        return output_put(output, data, (size_t)length) ? (zip_int64_t)length : -1;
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
    return flush(output) && relay_finish(output->relay, output->error) && release_reserve(output) &&
           atomic_file_commit(&output->file, output->error);
}

void output_discard(Output *output) {
    relay_stop(output->relay);
    atomic_file_discard(&output->file);
    free(output->buffer);
    *output = (Output){0};
}
