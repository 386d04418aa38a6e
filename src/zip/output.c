// A writable libzip source over an AtomicFile.
#include "zip/output.h"

#include "zip/source.h"

#include <fcntl.h>
#include <linux/falloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// For larger writes the kernel takes large pages, which a virtual machine must often get from its host first.
enum { BUFFER_SIZE = 32 << 10 };
enum { MOST_RESERVED = 8 << 20 };

// On tmpfs, even to reserve room past `ulimit -f` raises SIGXFSZ.
static bool may_grow_to(uint64_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

// Room is reserved ahead where the file system allows. Otherwise ext4 finds it block by block, and makes a
// rename over an older file wait for that.
static bool write_block(void *context, const Block *block, Error *error) {
    Output *output = context;
    const AtomicFile *file = &output->file;
    if (block->offset + block->size > output->reserved) {
        uint64_t more = BUFFER_SIZE + (output->reserved < MOST_RESERVED ? output->reserved : MOST_RESERVED);
        if (may_grow_to(output->reserved + more))
            (void)fallocate(file->fd, FALLOC_FL_KEEP_SIZE, (off_t)output->reserved, (off_t)more);
        output->reserved += more;
    }
    return file_write_at(file->fd, file->path, block->offset, block->bytes, block->size, error);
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

static bool write_at(Output *output, uint64_t offset, const void *bytes, size_t size) {
    Block *block = relay_next(output->relay, output->error);
    if (block) {
        block->offset = offset;
        block->size = size;
        memcpy(block->bytes, bytes, size);
    }
    output->failed = !block || !relay_send(output->relay, output->error);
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
    return flush(output) && relay_finish(output->relay, output->error) && release_reserve(output) &&
           atomic_file_commit(&output->file, output->error);
}

void output_discard(Output *output) {
    relay_stop(output->relay);
    atomic_file_discard(&output->file);
    free(output->buffer);
    *output = (Output){0};
}
