// One member of an archive that is being written.
#ifndef PKGRUN_ZIP_MEMBER_H
#define PKGRUN_ZIP_MEMBER_H

#include "sys/digest.h"

typedef struct {
    const char *name;
    bool executable;
    Content content;   // not open
    bool raw;          // the content is a finished deflate stream, and is copied as it is
    bool wants_digest; // never for a raw member
    // Given for a raw member, and otherwise filled in by writing:
    uint64_t size;
    uint32_t crc;
    // Filled in by writing:
    Digest digest;
    uint64_t offset; // of the compressed data in the archive
    uint64_t compressed_size;
} Member;

#endif
