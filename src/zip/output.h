// The file of an archive that is being written: an atomic file behind a buffer.
//
// The writer goes back to correct each member's header. For a small member that happens inside the buffer.
// A thread of its own does the writes, which are the longest task when members are only copied.
#ifndef PKGRUN_ZIP_OUTPUT_H
#define PKGRUN_ZIP_OUTPUT_H

#include "sys/atomic_file.h"
#include "sys/content.h"
#include "sys/relay.h"

typedef struct {
    AtomicFile file;
    Relay *relay;
    uint64_t reserved; // on the disk; only the relay's thread uses it
    uint64_t size;
    uint64_t flushed;
    unsigned char *buffer; // the bytes from `flushed` to `size`
} Output;

// Fills a zeroed Output, which must be discarded after a failure too.
bool output_open(Output *output, const char *path, Error *error);
// Writes at a position that is not past the end. A failure may show only in a later call.
bool output_put(Output *output, uint64_t position, const void *bytes, size_t size, Error *error);
// Appends a range of a content, which is not open. It must last until the copies have been awaited, or the
// Output is discarded.
bool output_copy(Output *output, const Content *source, uint64_t start, uint64_t size, Error *error);
bool output_await_copies(Output *output, Error *error);
// Gives the file its name.
bool output_commit(Output *output, Error *error);
void output_discard(Output *output);

#endif
