// One member of an archive that is being written.
#ifndef PKGRUN_ZIP_MEMBER_H
#define PKGRUN_ZIP_MEMBER_H

#include "sys/digest.h"
#include "zip/splice.h"

typedef struct {
    const char *name;
    const Content *source;    // not open; members that are copied from one archive share it
    uint64_t start, length;   // of the member's bytes in the source
    const Stretch *stretches; // if set, the plan by which it is spliced
    const Content *original;  // then the archive that the plan copies from; not open
    bool raw;                 // the bytes are a finished deflate stream, and are copied as they are
    bool is_suspect;          // the raw bytes must prove to have `packed_crc`
    bool needs_digest;
    bool executable;
    Digest digest;
    // Given for a raw member, and otherwise filled in by writing:
    uint32_t crc;
    uint32_t packed_crc; // of the deflate stream, unless that is spliced
    uint64_t size;
    // Filled in by writing:
    uint64_t offset; // of the compressed data in the archive
    uint64_t compressed_size;
} Member;

#endif
