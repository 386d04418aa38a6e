// The file that libzip reads from: a descriptor behind a small window.
//
// libzip seeks three times for each member. Here that costs no system call, and tells where the data is.
#ifndef PKGRUN_ZIP_INPUT_H
#define PKGRUN_ZIP_INPUT_H

#include "sys/file.h"

#include <zip.h>

// Set `fd`, `path`, `size` and `error`, and zero the rest.
typedef struct {
    int fd;
    const char *path;
    uint64_t size;
    uint64_t position; // of the next byte read
    uint64_t window_start;
    size_t window_size;
    unsigned char window[4096];
    bool failed; // then `error` says more than libzip can
    Error *error;
} Input;

// The callback for zip_source_function_create(), with the Input as its state.
zip_int64_t input_command(void *state, void *data, zip_uint64_t length, zip_source_cmd_t command);

#endif
