// Reads one member of an archive in bounded memory, and verifies its size and CRC.
#ifndef PKGRUN_ZIP_INFLATE_H
#define PKGRUN_ZIP_INFLATE_H

#include "sys/threads.h"
#include "zip/decoder.h"
#include "zip/directory.h"

// Scratch space for one thread. All zeros is ready for use.
typedef struct {
    Decoder *decoder;
} Inflater;

// Gets a member's bytes in order, in pieces that are never empty. The first has the first four bytes, if
// there are that many. It never gets more than the entry's size, but the CRC is known only at the end.
typedef struct {
    Consumer take; // maybe on another thread
    void *context;
    Meter *meter; // may be NULL
    unsigned worker;
    const _Atomic bool *has_idle_core; // may be NULL
    Buffer *boundaries; // may be NULL; gets some of them, as an array that is at most 1 MiB long
} Receiver;

// `archive` is the whole file, open.
bool inflate_entry(Inflater *inflater, const Content *archive, const Entry *entry, Receiver receiver,
                   Error *error);
void inflater_free(Inflater *inflater);

#endif
