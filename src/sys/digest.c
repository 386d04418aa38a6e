// Hashing bytes and contents with libcrypto.
#include "sys/digest.h"

// The EVP calls allocate, can fail, and load a provider at first use. These run the same assembly.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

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

static const char HEX_DIGITS[] = "0123456789abcdef";

void digest_to_hex(const Digest *digest, char hex[DIGEST_HEX_SIZE]) {
    for (size_t i = 0; i < DIGEST_SIZE; i++) {
        hex[2 * i] = HEX_DIGITS[digest->bytes[i] >> 4];
        hex[2 * i + 1] = HEX_DIGITS[digest->bytes[i] & 15];
    }
}

// Without a branch, since one on a digest's digits is never predicted.
static unsigned value_of(char digit) {
    return ((unsigned)digit & 15) + 9 * ((unsigned)digit >> 6);
}

bool digest_from_hex(const char *hex, Digest *digest) {
    if (strspn(hex, HEX_DIGITS) != DIGEST_HEX_SIZE || hex[DIGEST_HEX_SIZE] != '\0')
        return false;
    for (size_t i = 0; i < DIGEST_SIZE; i++)
        digest->bytes[i] = (unsigned char)(value_of(hex[2 * i]) << 4 | value_of(hex[2 * i + 1]));
    return true;
}

Digest digest_bytes(const void *bytes, size_t size) {
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add(&hasher, bytes, size);
    return hasher_finish(&hasher);
}

typedef struct {
    const Content *content;
    uint64_t start, end;
} Range;

typedef struct {
    Range *ranges;
    size_t count;
    Digest *digests; // one for each range
    Meter meter;
} Hashing;

typedef struct {
    Meter *meter;
    unsigned worker;
    Hasher hasher;
} HashingOne;

static bool hash_block(void *context, const void *bytes, size_t size, Error *error) {
    (void)error;
    HashingOne *one = context;
    hasher_add(&one->hasher, bytes, size);
    meter_add(one->meter, size, one->worker);
    return true;
}

// Other threads may have ranges of the same content, so it is a copy that is opened.
static bool hash_range(void *context, size_t index, unsigned worker, Error *error) {
    Hashing *hashing = context;
    const Range *range = &hashing->ranges[index];
    Content own = *range->content;
    HashingOne one = {.meter = &hashing->meter, .worker = worker};
    hasher_start(&one.hasher);
    bool ok =
        content_open(&own, error) && content_stream(&own, range->start, range->end, hash_block, &one, error);
    hashing->digests[index] = hasher_finish(&one.hasher);
    if (!range->content->is_open)
        content_close(&own);
    return ok;
}

static bool hash_ranges(Hashing *hashing, Error *error) {
    for (size_t i = 0; i < hashing->count; i++)
        hashing->meter.total += hashing->ranges[i].end - hashing->ranges[i].start;
    bool ok = threads_for_each(hashing->count, hash_range, hashing, error);
    meter_finish(&hashing->meter);
    return ok;
}

bool digest_contents(const Content *contents, size_t count, Digest *digests, Progress progress,
                     Error *error) {
    Hashing hashing = {calloc(count + 1, sizeof(Range)), count, digests, {.progress = progress}};
    if (!hashing.ranges)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        hashing.ranges[i] = (Range){&contents[i], 0, contents[i].pieces.size};
    bool ok = hash_ranges(&hashing, error);
    free(hashing.ranges);
    return ok;
}

static size_t count_slices(const Content *content) {
    return (size_t)((content->pieces.size + DIGEST_SLICE - 1) / DIGEST_SLICE);
}

static bool hash_slices(Hashing *hashing, const Content *contents, size_t count, Digest *digests,
                        Error *error) {
    Range *range = hashing->ranges;
    for (const Content *content = contents; content < contents + count; content++)
        for (uint64_t start = 0, size = content->pieces.size; start < size; start += DIGEST_SLICE)
            *range++ = (Range){content, start, size - start < DIGEST_SLICE ? size : start + DIGEST_SLICE};
    if (!hash_ranges(hashing, error))
        return false;
    for (size_t i = 0, first = 0; i < count; first += count_slices(&contents[i++]))
        digests[i] = digest_bytes(&hashing->digests[first], count_slices(&contents[i]) * sizeof(Digest));
    return true;
}

bool digest_sliced(const Content *contents, size_t count, Digest *digests, Progress progress, Error *error) {
    size_t slices = 0;
    for (size_t i = 0; i < count; i++)
        slices += count_slices(&contents[i]);
    Hashing hashing = {calloc(slices + 1, sizeof(Range)),
                       slices,
                       calloc(slices + 1, sizeof(Digest)),
                       {.progress = progress}};
    bool ok = hashing.ranges && hashing.digests ? hash_slices(&hashing, contents, count, digests, error)
                                                : fail_memory(error);
    free(hashing.ranges);
    free(hashing.digests);
    return ok;
}

static bool update_named(void *context, const void *bytes, size_t size, Error *error) {
    return EVP_DigestUpdate(context, bytes, size) || fail(error, "libcrypto failed while hashing");
}

bool digest_named(const char *algorithm, const Content *content, unsigned char digest[DIGEST_MOST_SIZE],
                  unsigned *size, Error *error) {
    const EVP_MD *kind = EVP_get_digestbyname(algorithm);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = kind && context && EVP_DigestInit_ex(context, kind, NULL)
                  ? content_stream(content, 0, content->pieces.size, update_named, context, error)
                  : fail(error, "this libcrypto cannot compute %s", algorithm);
    ok = ok && (EVP_DigestFinal_ex(context, digest, size) || fail(error, "libcrypto failed while hashing"));
    EVP_MD_CTX_free(context);
    return ok;
}
