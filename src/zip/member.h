// One member of an archive that is being written.
#ifndef PKGRUN_ZIP_MEMBER_H
#define PKGRUN_ZIP_MEMBER_H

#include "sys/digest.h"

// What to do about the SHA-256 of a member's content.
typedef enum { DIGEST_SKIP, DIGEST_COMPUTE, DIGEST_VERIFY } DigestUse;

typedef struct {
    const char *name;
    bool executable;
    Content content; // not open
    bool raw;        // the content is a finished deflate stream, and is copied as it is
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
