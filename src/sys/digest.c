// Hashing bytes and contents with libcrypto.
#include "sys/digest.h"

// The EVP calls allocate, can fail, and load a provider at first use. These run the same assembly.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdatomic.h>

_Static_assert(sizeof(SHA256_CTX) <= sizeof(Hasher), "Hasher must hold libcrypto's state");
_Static_assert(EVP_MAX_MD_SIZE <= DIGEST_MOST_SIZE, "any digest must fit");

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

typedef bool (*Consumer)(void *context, const void *bytes, size_t size, Error *error);

static bool for_each_block(const Content *content, Consumer consume, void *context, Error *error) {
    char block[65536];
    for (uint64_t offset = 0; offset < content->pieces.size; offset += sizeof block) {
        uint64_t left = content->pieces.size - offset;
        size_t size = left < sizeof block ? (size_t)left : sizeof block;
        if (!content_read(content, offset, block, size, error) || !consume(context, block, size, error))
            return false;
    }
    return content_verify(content, error);
}

typedef struct {
    Content *contents;
    Digest *digests;
    Progress progress;
    uint64_t total;
    _Atomic uint64_t done;
} Hashing;

typedef struct {
    Hashing *hashing;
    unsigned worker;
    Hasher hasher;
} HashingOne;

static bool hash_block(void *context, const void *bytes, size_t size, Error *error) {
    (void)error;
    HashingOne *one = context;
    Hashing *hashing = one->hashing;
    hasher_add(&one->hasher, bytes, size);
    uint64_t done = atomic_fetch_add(&hashing->done, size) + size;
    if (one->worker == 0 && hashing->progress.report)
        hashing->progress.report(hashing->progress.context, done, hashing->total);
    return true;
}

static bool hash_content(void *context, size_t index, unsigned worker, Error *error) {
    Hashing *hashing = context;
    Content *content = &hashing->contents[index];
    HashingOne one = {.hashing = hashing, .worker = worker};
    hasher_start(&one.hasher);
    bool ok = content_open(content, error) && for_each_block(content, hash_block, &one, error);
    hashing->digests[index] = hasher_finish(&one.hasher);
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

static bool update_named(void *context, const void *bytes, size_t size, Error *error) {
    return EVP_DigestUpdate(context, bytes, size) || fail(error, "libcrypto failed while hashing");
}

bool digest_named(const char *algorithm, const Content *content, unsigned char digest[DIGEST_MOST_SIZE],
                  unsigned *size, Error *error) {
    const EVP_MD *kind = EVP_get_digestbyname(algorithm);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = kind && context && EVP_DigestInit_ex(context, kind, NULL)
                  ? for_each_block(content, update_named, context, error)
                  : fail(error, "this libcrypto cannot compute %s", algorithm);
    ok = ok && (EVP_DigestFinal_ex(context, digest, size) || fail(error, "libcrypto failed while hashing"));
    EVP_MD_CTX_free(context);
    return ok;
}
