// A hash table of fixed-size entries, and the journal that holds the same entries on disk.
#include "sys/digest_cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_ENTRIES = 2 * 1000 * 1000, SLACK_ENTRIES = 1024, READ_BATCH = 512 };

// Two paths with one key only evict each other: a hit needs the whole stamp, inode included.
struct DigestCacheEntry {
    uint64_t key;
    FileStamp stamp;
    Digest digest;
    uint64_t check;
};

static uint64_t mix(const void *bytes, size_t size) {
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    return hash;
}

static uint64_t check_of(const DigestCacheEntry *entry) {
    return mix(entry, offsetof(DigestCacheEntry, check));
}

static uint32_t *place_of(const DigestCache *cache, uint64_t key) {
    for (size_t at = (size_t)key;; at++) {
        uint32_t *place = &cache->index[at & (cache->index_size - 1)];
        if (*place == 0 || cache->entries[*place - 1].key == key)
            return place;
    }
}

static bool reserve(DigestCache *cache, size_t count) {
    if (!array_reserve(&cache->entries, &cache->capacity, count, sizeof *cache->entries))
        return false;
    if (count * 2 <= cache->index_size)
        return true;
    size_t size = 64;
    while (size < count * 2)
        size *= 2;
    uint32_t *index = calloc(size, sizeof *index);
    if (!index)
        return false;
    free(cache->index);
    cache->index = index;
    cache->index_size = size;
    for (size_t i = 0; i < cache->count; i++)
        *place_of(cache, cache->entries[i].key) = (uint32_t)i + 1;
    return true;
}

// A later entry for a path hides the earlier ones.
static void insert(DigestCache *cache, const DigestCacheEntry *entry) {
    if (!reserve(cache, cache->count + 1))
        return;
    cache->entries[cache->count++] = *entry;
    *place_of(cache, entry->key) = (uint32_t)cache->count;
}

static void read_journal(DigestCache *cache) {
    DigestCacheEntry batch[READ_BATCH];
    ssize_t size;
    while ((size = pread(cache->journal, batch, sizeof batch, (off_t)cache->journal_read)) >=
           (ssize_t)sizeof *batch) {
        size_t count = (size_t)size / sizeof *batch;
        for (size_t i = 0; i < count; i++)
            if (batch[i].check == check_of(&batch[i]))
                insert(cache, &batch[i]);
        cache->journal_read += count * sizeof *batch;
    }
    cache->saved = cache->count;
}

static void append_unsaved(DigestCache *cache) {
    if (cache->saved == cache->count)
        return;
    size_t size = (cache->count - cache->saved) * sizeof *cache->entries;
    if (write(cache->journal, cache->entries + cache->saved, size) == (ssize_t)size &&
        lseek(cache->journal, 0, SEEK_END) == (off_t)(cache->journal_read + size))
        cache->journal_read += size; // no one else has appended, so there is nothing to read back
    cache->saved = cache->count;
}

static bool is_visible(const DigestCache *cache, size_t position) {
    return *place_of(cache, cache->entries[position].key) == position + 1;
}

// Rewrites a journal that is torn, or mostly hidden entries. One past the limit starts again from nothing.
static void compact(DigestCache *cache, uint64_t journal_size) {
    size_t visible = 0;
    for (size_t place = 0; place < cache->index_size; place++)
        visible += cache->index[place] != 0;
    if (journal_size == cache->count * sizeof *cache->entries && cache->count <= 2 * visible + SLACK_ENTRIES)
        return;
    DigestCache fresh = {.has_journal = true, .journal = cache->journal};
    for (size_t i = 0; i < cache->count; i++)
        if (is_visible(cache, i))
            insert(&fresh, &cache->entries[i]);
    cache->has_journal = false;
    digest_cache_close(cache);
    *cache = fresh;
    if (ftruncate(cache->journal, 0) == 0)
        append_unsaved(cache);
}

void digest_cache_open(DigestCache *cache, const char *path, bool writable) {
    int fd = open(path, (writable ? O_RDWR | O_CREAT | O_APPEND : O_RDONLY) | O_CLOEXEC, 0666);
    *cache = (DigestCache){.has_journal = fd >= 0, .journal = fd};
    off_t size = fd >= 0 ? lseek(fd, 0, SEEK_END) : 0;
    if (size <= 0)
        return;
    size_t count = (size_t)size / sizeof *cache->entries;
    if (count <= MOST_ENTRIES && reserve(cache, count))
        read_journal(cache);
    if (writable)
        compact(cache, (uint64_t)size);
}

size_t digest_cache_number(const DigestCache *cache, const char *path, const FileStamp *stamp) {
    uint32_t number = cache->index ? *place_of(cache, mix(path, strlen(path))) : 0;
    return number > 0 && file_stamp_equal(&cache->entries[number - 1].stamp, stamp) ? number : 0;
}

void digest_cache_recall(const DigestCache *cache, size_t number, FileStamp *stamp, Digest *digest) {
    *stamp = cache->entries[number - 1].stamp;
    *digest = cache->entries[number - 1].digest;
}

bool digest_cache_find(const DigestCache *cache, const char *path, const FileStamp *stamp, Digest *digest) {
    size_t number = digest_cache_number(cache, path, stamp);
    if (number > 0)
        *digest = cache->entries[number - 1].digest;
    return number > 0;
}

// The kernel dates a change no earlier than its coarse clock, which lags by up to a tick. Old file systems
// keep whole seconds.
bool digest_cache_settle(int fd, const FileStamp *stamp) {
    enum { MILLISECOND = 1000000, LONGEST_TICK = 10 * MILLISECOND };
    if (stamp->ctime_ns % MILLISECOND == 0 || !file_is_local(fd))
        return false;
    for (int waited = 0; waited <= LONGEST_TICK; waited += MILLISECOND) {
        struct timespec coarse;
        clock_gettime(CLOCK_REALTIME_COARSE, &coarse);
        if ((int64_t)coarse.tv_sec * 1000 * MILLISECOND + coarse.tv_nsec > stamp->ctime_ns)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
    }
    return false;
}

void digest_cache_add(DigestCache *cache, const char *path, const FileStamp *stamp, const Digest *digest,
                      int64_t now_ns) {
    if (stamp->ctime_ns >= now_ns - DIGEST_CACHE_SETTLE_NS)
        return;
    DigestCacheEntry entry = {.key = mix(path, strlen(path)), .stamp = *stamp, .digest = *digest};
    entry.check = check_of(&entry);
    insert(cache, &entry);
}

void digest_cache_sync(DigestCache *cache) {
    if (!cache->has_journal)
        return;
    append_unsaved(cache);
    read_journal(cache);
}

void digest_cache_close(DigestCache *cache) {
    if (cache->has_journal)
        close(cache->journal);
    free(cache->entries);
    free(cache->index);
    *cache = (DigestCache){0};
}
