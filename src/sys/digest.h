// SHA-256, and the other digests that a file from elsewhere may ask for.
#ifndef PKGRUN_SYS_DIGEST_H
#define PKGRUN_SYS_DIGEST_H

#include "sys/content.h"
#include "sys/threads.h"

enum { DIGEST_SIZE = 32, DIGEST_HEX_SIZE = 64, DIGEST_MOST_SIZE = 64, DIGEST_SLICE = 2 << 20 };

typedef struct {
    unsigned char bytes[DIGEST_SIZE];
} Digest;

// Room for libcrypto's state. A Hasher owns no memory, so it needs no clean-up and cannot fail.
typedef struct {
    uint64_t state[16];
} Hasher;

void hasher_start(Hasher *hasher);
void hasher_add(Hasher *hasher, const void *bytes, size_t size);
Digest hasher_finish(Hasher *hasher);

// In lower case, and with no NUL after it.
void digest_to_hex(const Digest *digest, char hex[DIGEST_HEX_SIZE]);
// The reverse, from a string. False if that is anything else.
bool digest_from_hex(const char *hex, Digest *digest);

Digest digest_bytes(const void *bytes, size_t size);
// Hashes the contents on all cores, one core for each. They may be open or not, and are left so.
bool digest_contents(const Content *contents, size_t count, Digest *digests, Progress progress, Error *error);
// The same, but a digest is that of the digests of each DIGEST_SLICE bytes, so cores can share one content.
bool digest_sliced(const Content *contents, size_t count, Digest *digests, Progress progress, Error *error);

// Hashes an open content with the algorithm that libcrypto knows by this name, such as "SHA512".
bool digest_named(const char *algorithm, const Content *content, unsigned char digest[DIGEST_MOST_SIZE],
                  unsigned *size, Error *error);

#endif
