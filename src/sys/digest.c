#include "sys/digest.h"

// The EVP calls allocate, can fail, and load a provider at first use. These run the same assembly.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>
#include <stdatomic.h>

_Static_assert(sizeof(SHA256_CTX) <= sizeof(Hasher), "Hasher must hold libcrypto's state");

void hasher_start(Hasher *hasher) {
    SHA256_Init((SHA256_CTX *)hasher);
}

void hasher_add(Hasher *hasher, const void *bytes, size_t size) {
    SHA256_Update((SHA256_CTX *)hasher, bytes, size);
}

Digest hasher_finish(Hasher *hasher) {
    Digest digest;
    SHA256_Final(digest.bytes, (SHA256_CTX *)hasher);
    return digest;
}

Digest digest_bytes(const void *bytes, size_t size) {
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add(&hasher, bytes, size);
    return hasher_finish(&hasher);
}

typedef struct {
    Content *contents;
    Digest *digests;
    Progress progress;
    uint64_t total;
    _Atomic uint64_t done;
} Hashing;

static bool hash_open_content(Hashing *hashing, size_t index, unsigned worker, Error *error) {
    const Content *content = &hashing->contents[index];
    char block[65536];
    Hasher hasher;
    hasher_start(&hasher);
    for (uint64_t offset = 0; offset < content->pieces.size; offset += sizeof block) {
        uint64_t left = content->pieces.size - offset;
        size_t size = left < sizeof block ? (size_t)left : sizeof block;
        if (!content_read(content, offset, block, size, error))
            return false;
        hasher_add(&hasher, block, size);
        uint64_t done = atomic_fetch_add(&hashing->done, size) + size;
        if (worker == 0 && hashing->progress.report)
            hashing->progress.report(hashing->progress.context, done, hashing->total);
    }
    hashing->digests[index] = hasher_finish(&hasher);
    return content_verify(content, error);
}

static bool hash_content(void *context, size_t index, unsigned worker, Error *error) {
    Hashing *hashing = context;
    Content *content = &hashing->contents[index];
    bool ok = content_open(content, error) && hash_open_content(hashing, index, worker, error);
    content_close(content);
    return ok;
}

bool digest_contents(Content *contents, size_t count, Digest *digests, Progress progress, Error *error) {
    Hashing hashing = {.contents = contents, .digests = digests, .progress = progress};
    for (size_t i = 0; i < count; i++)
        hashing.total += contents[i].pieces.size;
    if (!threads_for_each(count, hash_content, &hashing, error))
        return false;
    if (progress.report)
        progress.report(progress.context, hashing.total, hashing.total);
    return true;
}
