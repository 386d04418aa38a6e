// Reopens a finished deflate stream, so that another can be laid after it.
#ifndef PKGRUN_ZIP_JOIN_H
#define PKGRUN_ZIP_JOIN_H

#include "base/error.h"

#include <stddef.h>

// How much a stream can grow.
enum { JOIN_GROWTH = 5 };

// `stream` is `input`, deflated. Afterwards it has no final block, and ends on a byte boundary.
bool join_reopen(unsigned char *stream, size_t *size, const unsigned char *input, size_t input_size,
                 Error *error);

#endif
