// Spreads the members of an archive over the cores, and sends each one's bytes where they are wanted.
#include "zip/unpack.h"

#include "sys/atomic_file.h"
#include "zip/inflate.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

// Smaller members keep the archive's order, in which they are read fastest.
enum { LARGE_MEMBER = 1 << 20 };

typedef struct {
    const Content *archive;
    Unpacked **order;
    Inflater *inflaters; // one for each worker
    Spool *spool;
    pthread_mutex_t spool_lock;
    const char *spool_directory;
    Meter meter;
    unsigned workers;
    _Atomic size_t unfinished; // members
    _Atomic bool has_idle_core;
} Unpacking;

typedef struct {
    Unpacking *unpacking;
    Unpacked *item;
    unsigned worker;
    uint64_t written;
    Hasher hasher;
    AtomicFile file;
} Destination;

static bool spool_open(SpoolFile *spool, const char *directory, Error *error) {
    if (!atomic_file_open_scratch(directory, &spool->fd, error))
        return false;
    (void)snprintf(spool->path, sizeof spool->path, "/proc/self/fd/%d", spool->fd);
    spool->is_open = true;
    return true;
}

void spool_close(Spool *spool) {
    for (size_t i = 0; i < SPOOL_FILES; i++)
        if (spool->files[i].is_open)
            close(spool->files[i].fd);
    *spool = (Spool){0};
}

static bool reserve_in_spool(Unpacking *unpacking, Unpacked *item, unsigned worker, Error *error) {
    SpoolFile *spool = &unpacking->spool->files[item->entry.size >= LARGE_MEMBER ? worker % SPOOL_FILES : 0];
    pthread_mutex_lock(&unpacking->spool_lock);
    if (spool->is_open || spool_open(spool, unpacking->spool_directory, error))
        item->spooled = spool;
    // The kernel takes whole steps at half the cost if they lie at multiples of their size.
    if (item->entry.size >= LARGE_MEMBER)
        spool->size += -spool->size % DECODER_STEP;
    item->spool_offset = spool->size;
    spool->size += item->entry.size;
    pthread_mutex_unlock(&unpacking->spool_lock);
    return item->spooled != NULL;
}

static bool wants_spool(const Unpacked *item, const void *start, size_t size) {
    return item->magic && size >= strlen(item->magic) && memcmp(start, item->magic, strlen(item->magic)) == 0;
}

static bool write_to_spool(const Destination *to, const void *bytes, size_t size, Error *error) {
    const Unpacked *item = to->item;
    int fd = item->spooled->fd;
    uint64_t offset = item->spool_offset + to->written;
    if (item->entry.size >= LARGE_MEMBER && to->written % MOST_RESERVED == 0)
        file_reserve(fd, offset, MIN(item->entry.size - to->written, MOST_RESERVED));
    return file_write_at(fd, to->unpacking->spool_directory, offset, bytes, size, error) ||
           fail_within(error, "cannot unpack %s to temporary space (TMPDIR)", item->entry.name);
}

static bool keep_bytes(Destination *to, const void *bytes, size_t size, Error *error) {
    Unpacked *item = to->item;
    if (item->path)
        return file_write_all(to->file.fd, item->path, bytes, size, error);
    if (to->written == 0 && wants_spool(item, bytes, size) &&
        !reserve_in_spool(to->unpacking, item, to->worker, error))
        return false;
    return !item->spooled || write_to_spool(to, bytes, size, error);
}

static bool take_bytes(void *context, const void *bytes, size_t size, Error *error) {
    Destination *to = context;
    if (!keep_bytes(to, bytes, size, error))
        return false;
    hasher_add(&to->hasher, bytes, size);
    to->written += size;
    return true;
}

static bool unpack_one(void *context, size_t index, unsigned worker, Error *error) {
    Unpacking *unpacking = context;
    Unpacked *item = unpacking->order[index];
    Destination to = {.unpacking = unpacking, .item = item, .worker = worker};
    if (item->path && !atomic_file_open(&to.file, item->path, item->entry.mode, error))
        return false;
    hasher_start(&to.hasher);
    Receiver receiver = {take_bytes,
                         &to,
                         &unpacking->meter,
                         worker,
                         &unpacking->has_idle_core,
                         item->magic ? &item->boundaries : NULL};
    if (!inflate_entry(&unpacking->inflaters[worker], unpacking->archive, &item->entry, receiver, error)) {
        atomic_file_discard(&to.file);
        return false;
    }
    if (--unpacking->unfinished < unpacking->workers)
        unpacking->has_idle_core = true;
    item->digest = hasher_finish(&to.hasher);
    if (!item->spooled)
        buffer_free(&item->boundaries);
    return !item->path || atomic_file_commit(&to.file, error);
}

// Inflating a member cannot be shared between cores, so the largest must not start last.
static int largest_first(const void *left, const void *right) {
    const Unpacked *a = *(Unpacked *const *)left, *b = *(Unpacked *const *)right;
    uint64_t a_rank = a->entry.size / LARGE_MEMBER, b_rank = b->entry.size / LARGE_MEMBER;
    if (a_rank != b_rank)
        return a_rank > b_rank ? -1 : 1;
    return (a > b) - (a < b);
}

static bool unpack_in_order(Unpacking *unpacking, Unpacked *items, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++) {
        unpacking->order[i] = &items[i];
        unpacking->meter.total += items[i].entry.size;
    }
    qsort((void *)unpacking->order, count, sizeof(Unpacked *), largest_first);
    bool ok = threads_for_each(count, unpack_one, unpacking, error);
    meter_finish(&unpacking->meter);
    // An archive that changed meanwhile explains any damage, so that message wins.
    return content_verify(unpacking->archive, error) && ok;
}

bool unpack_entries(const Content *archive, Unpacked *items, size_t count, Spool *spool, Progress progress,
                    Error *error) {
    unsigned workers = threads_count();
    Unpacking unpacking = {
        .archive = archive,
        .order = (Unpacked **)calloc(count + 1, sizeof(Unpacked *)),
        .inflaters = calloc(workers, sizeof(Inflater)),
        .spool = spool,
        .spool_lock = PTHREAD_MUTEX_INITIALIZER,
        .spool_directory = atomic_file_scratch_directory(),
        .meter = {.progress = progress},
        .workers = workers,
        .unfinished = count,
        .has_idle_core = count < workers,
    };
    bool ok = unpacking.order && unpacking.inflaters ? unpack_in_order(&unpacking, items, count, error)
                                                     : fail_memory(error);
    for (unsigned i = 0; unpacking.inflaters && i < workers; i++)
        inflater_free(&unpacking.inflaters[i]);
    free(unpacking.inflaters);
    free((void *)unpacking.order);
    return ok;
}
