// Writes a zip archive in one pass, a batch of members at a time. The bytes depend on the members alone.
#ifndef PKGRUN_ZIP_WRITER_H
#define PKGRUN_ZIP_WRITER_H

#include "zip/headers.h"
#include "zip/output.h"

typedef struct {
    Output output;
    int level;
    Catalogue catalogue;
    Buffer header; // of the member in hand
} Writer;

// Fills a zeroed Writer, which must stay in its place and be discarded, after a failure too. The level is
// from 0 to MAX_LEVEL, and the date in seconds since 1970.
bool writer_open(Writer *writer, const char *path, int level, int64_t date, Error *error);
// The names must be distinct. After a success the members are no longer needed, and after a failure once
// the Writer is discarded.
bool writer_add(Writer *writer, Member *members, size_t count, Progress progress, Error *error);
// Replaces the file by rename, so a failure leaves the old one.
bool writer_finish(Writer *writer, uint64_t max_size, Error *error);
void writer_discard(Writer *writer);

#endif
