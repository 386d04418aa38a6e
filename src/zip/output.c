// Gathers small writes into blocks, and hands those and the copies to a relay.
#include "zip/output.h"

#include "sys/threads.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

// For larger writes the kernel takes large pages, which a virtual machine must often get from its host first.
enum { BUFFER_SIZE = 32 << 10 };
enum { SMALLEST_FREED_APART = 16 << 20 };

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

bool output_open(Output *output, const char *path, Error *error) {
    if (!atomic_file_open(&output->file, path, 0644, error))
        return false;
    output->buffer = malloc(BUFFER_SIZE);
    output->relay = relay_start(BUFFER_SIZE, write_block, output);
    return (output->buffer && output->relay) || fail_memory(error);
}

static bool send(Output *output, uint64_t offset, const void *bytes, size_t size, bool is_order,
                 Error *error) {
    Block *block = relay_next(output->relay, error);
    if (!block)
        return false;
    *block = (Block){memcpy(block->bytes, bytes, size), size, offset, is_order};
    return relay_send(output->relay, error);
}

static bool flush(Output *output, Error *error) {
    uint64_t start = output->flushed;
    output->flushed = output->size;
    return send(output, start, output->buffer, (size_t)(output->size - start), false, error);
}

bool output_copy(Output *output, const Content *source, uint64_t start, uint64_t size, Error *error) {
    if (!flush(output, error) ||
        !send(output, output->size, &(Copy){*source, start, size}, sizeof(Copy), true, error))
        return false;
    output->flushed = output->size += size;
    return true;
}

bool output_await_copies(Output *output, Error *error) {
    return relay_finish(output->relay, error);
}

// Takes the first of the bytes, up to the start or the end of the buffer.
static bool put_some(Output *output, uint64_t position, const void *bytes, size_t *size, Error *error) {
    bool is_behind = position < output->flushed;
    uint64_t room = output->flushed + (is_behind ? 0 : BUFFER_SIZE) - position;
    *size = (size_t)MIN(*size, MIN(room, BUFFER_SIZE));
    if (is_behind)
        return send(output, position, bytes, *size, false, error);
    memcpy(output->buffer + (position - output->flushed), bytes, *size);
    output->size = MAX(output->size, position + *size);
    return output->size - output->flushed < BUFFER_SIZE || flush(output, error);
}

bool output_put(Output *output, uint64_t position, const void *bytes, size_t size, Error *error) {
    for (size_t done = 0, step; done < size; done += step) {
        step = size - done;
        if (!put_some(output, position + done, (const char *)bytes + done, &step, error))
            return false;
    }
    return true;
}

static bool release_reserve(const Output *output, Error *error) {
    return ftruncate(output->file.fd, (off_t)output->size) == 0 || fail_to(error, "write", output->file.path);
}

// Freeing a large file takes a third as long as copying it, and falls to whoever lets go of it last. NFS
// would keep a file that is held under another name.
static int hold_earlier_file(const Output *output) {
    bool is_worth_it = output->size >= SMALLEST_FREED_APART && threads_count() > 1;
    return is_worth_it && file_is_local(output->file.fd)
               ? open(output->file.path, O_PATH | O_NOFOLLOW | O_CLOEXEC)
               : -1;
}

static void *close_held(void *fd) {
    close((int)(intptr_t)fd);
    return NULL;
}

static void let_go(int fd) {
    pthread_t thread;
    if (threads_start(&thread, close_held, (void *)(intptr_t)fd)) // NOLINT(performance-no-int-to-ptr)
        pthread_detach(thread);
    else
        close(fd);
}

bool output_commit(Output *output, Error *error) {
    if (!flush(output, error) || !relay_finish(output->relay, error) || !release_reserve(output, error))
        return false;
    int earlier = hold_earlier_file(output);
    bool ok = atomic_file_commit(&output->file, error);
    if (earlier >= 0)
        let_go(earlier);
    return ok;
}

void output_discard(Output *output) {
    relay_stop(output->relay);
    atomic_file_discard(&output->file);
    free(output->buffer);
    *output = (Output){0};
}
