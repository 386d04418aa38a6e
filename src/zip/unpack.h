// Inflates many members on all cores: to verify and hash them, to files, or into a spool.
#ifndef PKGRUN_ZIP_UNPACK_H
#define PKGRUN_ZIP_UNPACK_H

#include "sys/digest.h"
#include "zip/directory.h"

// A temporary file that holds inflated members end to end. It has no name, so not even a kill leaves it
// behind.
typedef struct {
    bool is_open;
    int fd;
    uint64_t size;
    char path[32]; // opens it from this process and its forks
} SpoolFile;

// Only one thread at a time can write to a file, so large members are spread over several. However many
// members there are, they take no more descriptors than that. All zeros is a spool not yet made.
enum { SPOOL_FILES = 4 };
typedef struct {
    SpoolFile files[SPOOL_FILES];
} Spool;

void spool_close(Spool *spool);

typedef struct {
    Entry entry;
    const char *path;  // if set, it is written there by rename, with the entry's mode
    const char *magic; // if set, it is spooled when it starts with these bytes, of which there are up to 4
    // Results:
    Digest digest;
    const SpoolFile *spooled; // or NULL
    uint64_t spool_offset;
    Buffer boundaries; // if it is spooled, an array of Boundary; the caller's to free, after a failure too
} Unpacked;

// `archive` is the whole file, open. The spool's files are made when a member needs them.
bool unpack_entries(const Content *archive, Unpacked *items, size_t count, Spool *spool, Progress progress,
                    Error *error);

#endif
