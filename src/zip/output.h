// The file that libzip writes to: an atomic file behind a buffer.
//
// libzip goes back to correct each member's header. For a small member that happens inside the buffer.
// A thread of its own does the writes, which are the longest task when members are only copied.
#ifndef PKGRUN_ZIP_OUTPUT_H
#define PKGRUN_ZIP_OUTPUT_H

#include "sys/atomic_file.h"
#include "sys/content.h"
#include "sys/relay.h"

#include <zip.h>

typedef struct {
    AtomicFile file;
    Relay *relay;
    uint64_t reserved; // on the disk; only the relay's thread uses it
    uint64_t position; // of the next byte written
    uint64_t size;
    uint64_t flushed;
    unsigned char *buffer; // the bytes from `flushed` to `size`
    bool failed;           // then `error` says more than libzip can
    Error *error;
} Output;

// Fills a zeroed Output, which must be discarded after a failure too.
bool output_open(Output *output, const char *path, Error *error);
// Writes at the position.
bool output_put(Output *output, const unsigned char *bytes, size_t size);
// Appends a range of a content, which is not open, and must last until the Output is discarded. A failure may
// show only in a later call.
bool output_copy(Output *output, const Content *source, uint64_t start, uint64_t size);
// The callback for zip_source_function_create(), with the Output as its state.
zip_int64_t output_command(void *state, void *data, zip_uint64_t length, zip_source_cmd_t command);
// Gives the file its name, after zip_close().
bool output_commit(Output *output);
void output_discard(Output *output);

#endif
