// Plans the deflate stream of an edited member, so that it takes most of its blocks from the original's.
#ifndef PKGRUN_ZIP_SPLICE_H
#define PKGRUN_ZIP_SPLICE_H

#include "zip/decoder.h"

// To copy fewer bytes saves little time, and what follows a copy is compressed without a window.
enum { SHORTEST_COPY = 64 << 10, LONGEST_SEAM = 24 };

// A member of an opened archive.
typedef struct {
    const Content *archive;     // open
    uint64_t stream_start;      // in the archive
    uint64_t start;             // of the inflated bytes, in the file that the edit copies from
    const Boundary *boundaries; // any of the stream's, in order
    size_t count;
} Original;

// A range of the edited bytes. Its part of the stream is the seam, and then the copy or the bytes deflated.
typedef struct {
    uint64_t end; // it starts where the one before ends
    bool is_copied;
    uint64_t copy_start, copy_size; // in the archive
    unsigned char seam[LONGEST_SEAM];
    size_t seam_size;
} Stretch;

// All zeros is an empty plan.
typedef struct {
    Stretch *stretches;
    size_t count, capacity;
} Splice;

// Leaves the plan empty if nothing can be copied. Otherwise its last stretch is deflated, and ends the
// stream. The plan depends on the arguments alone. It must be freed after a failure too.
bool splice_plan(Splice *splice, const Original *original, const Pieces *edited, Error *error);
void splice_free(Splice *splice);

#endif
