// Writes a zip archive in one pass, in bounded memory. The bytes depend on the request alone.
#ifndef PKGRUN_ZIP_WRITER_H
#define PKGRUN_ZIP_WRITER_H

#include "zip/member.h"

typedef struct {
    const char *path;
    Member *members; // at least one, with distinct names
    size_t count;
    // If set, it gives the last member its source. It is called on the caller's thread, once all others are
    // written and have their digests.
    bool (*fill_late)(void *context, Error *error);
    void *context;
    int level;         // 0 to MAX_LEVEL
    int64_t date;      // of every member, in seconds since 1970; clamped to what the format can hold
    uint64_t max_size; // of the archive
    Progress progress;
} WriteRequest;

// Replaces the file by rename, so a failure leaves the old one. No other thread may be running.
bool writer_write(const WriteRequest *request, Error *error);

#endif
