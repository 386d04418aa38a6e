// Remembers files' digests beside their stamps, so that a file that has not changed is not read again.
//
// The cache's file is a journal that several processes may append to. It is only ever a saving: an entry
// that is damaged, or that cannot be read or written, is passed over.
#ifndef PKGRUN_SYS_DIGEST_CACHE_H
#define PKGRUN_SYS_DIGEST_CACHE_H

#include "sys/digest.h"

// A file that changed this recently could change again and keep its stamp, so its digest is not kept.
#define DIGEST_CACHE_SETTLE_NS INT64_C(2000000000)

typedef struct DigestCacheEntry DigestCacheEntry;

// All zeros is a cache without a file.
typedef struct {
    DigestCacheEntry *entries;
    size_t count;
    size_t capacity;
    size_t saved;    // entries before this one are in the journal
    uint32_t *index; // open addressing: an entry's position plus one
    size_t index_size;
    bool has_journal;
    int journal;
    uint64_t journal_read; // in bytes
} DigestCache;

// Opening it for writing may compact the journal, so no other process may have it open for writing.
void digest_cache_open(DigestCache *cache, const char *path, bool writable);
// Thread-safe while nothing is being added.
bool digest_cache_find(const DigestCache *cache, const char *path, const FileStamp *stamp, Digest *digest);
// The same look-up, for a number above 0 that stands for the entry while the cache is open, or else 0.
size_t digest_cache_number(const DigestCache *cache, const char *path, const FileStamp *stamp);
void digest_cache_recall(const DigestCache *cache, size_t number, FileStamp *stamp, Digest *digest);
// For a file that is costly to read again. On a local file system it waits, for at most a tick of the clock,
// until any change would give the file another stamp, and is then true: the digest can be added as of any
// later time.
bool digest_cache_settle(int fd, const FileStamp *stamp);
// `now_ns` is the time of day from before the file was stamped and read.
void digest_cache_add(DigestCache *cache, const char *path, const FileStamp *stamp, const Digest *digest,
                      int64_t now_ns);
// Appends what was added to the journal, and reads what other processes have appended.
void digest_cache_sync(DigestCache *cache);
void digest_cache_close(DigestCache *cache);

#endif
