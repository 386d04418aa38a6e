// What is at each of many paths now: its kind and, for a file, its digest.
#ifndef PKGRUN_SYS_FILE_STATES_H
#define PKGRUN_SYS_FILE_STATES_H

#include "sys/digest_cache.h"

typedef enum {
    FOUND_NOTHING = '-',
    FOUND_FILE = 'f',
    FOUND_EXECUTABLE = 'x',
    FOUND_DIRECTORY = 'd',
    FOUND_OTHER = '?', // a device, a pipe, a dangling link or a file that may not be read
} FileKind;

typedef struct {
    FileKind kind; // of what a link leads to
    bool is_link;
    bool is_sliced; // see digest_sliced()
    Digest digest;  // of the contents and, for a link, of its text too
    bool has_stamp; // it leads somewhere
    FileStamp stamp;
    bool is_cached;
    bool is_steady;  // it kept its stamp while it was read
    bool is_settled; // see digest_cache_settle()
} FileState;

// Fills a zeroed state for each path, on all cores, reading only the files that the cache does not know.
// A file gets a sliced digest if it is over one slice long and `sliced_suffix` starts at its last dot. A
// cache does not record which digests are sliced, so it must always be used with the same suffix.
bool file_states_read(DigestCache *cache, const char *sliced_suffix, const char *const *paths, size_t count,
                      FileState *states, Progress progress, Error *error);

#endif
