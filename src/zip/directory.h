// The list of what a zip archive holds, and where each member's bytes lie.
//
// libzip parses the archive once. From then on a member is a range of the file, which any thread can read.
#ifndef PKGRUN_ZIP_DIRECTORY_H
#define PKGRUN_ZIP_DIRECTORY_H

#include "sys/file.h"

typedef struct {
    const char *name; // UTF-8, borrowed
    uint64_t offset;  // of the data, past the local header
    uint64_t compressed_size;
    uint64_t size;
    uint32_t crc;
    uint32_t mode; // as in stat(), or 0 when the archive has none
    bool deflated; // otherwise stored
} Entry;

typedef struct {
    Entry *entries; // in the order of the central directory, directories included
    size_t count;
    FileStamp stamp;
    Buffer names; // end to end
} Directory;

// Fills a zeroed Directory, which must be freed after a failure too. Refuses more than `max_entries`,
// encryption, other methods than store and deflate, and data outside the file. Names are not judged.
bool directory_read(Directory *directory, const char *path, uint64_t max_entries, Error *error);
void directory_free(Directory *directory);

#endif
