// One member of an archive that is being written.
#ifndef PKGRUN_ZIP_MEMBER_H
#define PKGRUN_ZIP_MEMBER_H

#include "sys/digest.h"

typedef enum {
    DIGEST_SKIP,
    DIGEST_COMPUTE, // the SHA-256 of the member's bytes
    DIGEST_VERIFY,  // the sliced digest of a raw member's bytes
} DigestUse;

typedef struct {
    const char *name;
    const Content *source;  // not open; members that are copied from one archive share it
    uint64_t start, length; // of the member's bytes in the source
    bool raw;               // they are a finished deflate stream, and are copied as they are
    bool executable;
    DigestUse digest_use;
    Digest digest;
    // Given for a raw member, and otherwise filled in by writing:
    uint64_t size;
    uint32_t crc;
    // Filled in by writing:
    uint64_t offset; // of the compressed data in the archive
    uint64_t compressed_size;
} Member;

#endif
