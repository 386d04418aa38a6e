// Stamps paths in batches, then hashes the files whose stamps the cache does not have.
#include "sys/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { STAT_BATCH = 512, READ_SIZE = 64 * 1024 };

typedef struct {
    const DigestCache *cache;
    const char *const *paths;
    Finding *findings;
    size_t count;
    size_t *unknown; // the positions of the files to hash
    size_t unknown_count;
    Progress progress;
    uint64_t total;
    _Atomic uint64_t done;
} Survey;

static bool is_file(const Finding *finding) {
    return finding->kind == FOUND_FILE || finding->kind == FOUND_EXECUTABLE;
}

// A wheel is the one large file that most steps make, and nothing needs its plain SHA-256.
static bool is_wheel(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix && strcmp(suffix, ".whl") == 0;
}

static void look_at(const DigestCache *cache, const char *path, Finding *finding) {
    struct stat status;
    if (lstat(path, &status) != 0) {
        finding->kind = errno == ENOENT || errno == ENOTDIR ? FOUND_NOTHING : FOUND_OTHER;
        return;
    }
    finding->is_link = S_ISLNK(status.st_mode);
    if ((finding->is_link && stat(path, &status) != 0) || !S_ISREG(status.st_mode)) {
        finding->kind = S_ISDIR(status.st_mode) ? FOUND_DIRECTORY : FOUND_OTHER;
        return;
    }
    finding->kind = status.st_mode & 0111 ? FOUND_EXECUTABLE : FOUND_FILE;
    finding->stamp = file_stamp(&status);
    finding->is_sliced = finding->stamp.size > DIGEST_SLICE && is_wheel(path);
    finding->is_cached = digest_cache_find(cache, path, &finding->stamp, &finding->digest);
}

static bool look_at_batch(void *context, size_t batch, unsigned worker, Error *error) {
    Survey *survey = context;
    (void)worker, (void)error;
    for (size_t i = batch * STAT_BATCH; i < survey->count && i < (batch + 1) * STAT_BATCH; i++)
        look_at(survey->cache, survey->paths[i], &survey->findings[i]);
    return true;
}

static bool hash_open_file(Survey *survey, int fd, Finding *finding, unsigned worker) {
    char block[READ_SIZE];
    Hasher hasher;
    hasher_start(&hasher);
    uint64_t length = 0;
    ssize_t size;
    while ((size = read(fd, block, sizeof block)) > 0) {
        length += (uint64_t)size;
        hasher_add(&hasher, block, (size_t)size);
        uint64_t done = atomic_fetch_add(&survey->done, (uint64_t)size) + (uint64_t)size;
        if (worker == 0 && survey->progress.report && done < survey->total)
            survey->progress.report(survey->progress.context, done, survey->total);
    }
    struct stat status;
    if (size < 0 || fstat(fd, &status) != 0)
        return false;
    FileStamp after = file_stamp(&status);
    finding->digest = hasher_finish(&hasher);
    // Files of /proc and /sys keep their stamps as they change, but their sizes give them away.
    finding->is_steady = file_stamp_equal(&finding->stamp, &after) && length == after.size;
    return true;
}

static bool hash_in_slices(const Survey *survey, const char *path, int fd, Finding *finding, Error *error) {
    Content content = {.path = path, .stamp = finding->stamp, .stamped = true, .is_open = true, .fd = fd};
    pieces_copy(&content.pieces, 0, finding->stamp.size);
    bool hashed = content.pieces.failed
                      ? fail_memory(error)
                      : digest_sliced(&content, 1, &finding->digest, survey->progress, error);
    pieces_free(&content.pieces);
    finding->is_steady = hashed;
    return hashed || !content_verify(&content, error); // that it has changed meanwhile is no error
}

static bool hash_path(Survey *survey, size_t position, unsigned worker, Error *error) {
    const char *path = survey->paths[position];
    Finding *finding = &survey->findings[position];
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        finding->kind = errno == ENOENT ? FOUND_NOTHING : FOUND_OTHER;
        return errno == ENOENT || errno == EACCES || fail_errno(error, "cannot read %s", path);
    }
    bool hashed = finding->is_sliced ? hash_in_slices(survey, path, fd, finding, error)
                                     : hash_open_file(survey, fd, finding, worker) ||
                                           fail_errno(error, "cannot read %s", path);
    close(fd);
    return hashed;
}

static bool hash_unknown(void *context, size_t index, unsigned worker, Error *error) {
    Survey *survey = context;
    return hash_path(survey, survey->unknown[index], worker, error);
}

static bool hash_all_unknown(Survey *survey, Error *error) {
    for (size_t i = 0; i < survey->count; i++) {
        const Finding *finding = &survey->findings[i];
        if (!is_file(finding) || finding->is_cached)
            continue;
        if (!finding->is_sliced) {
            survey->unknown[survey->unknown_count++] = i;
            survey->total += finding->stamp.size;
        } else if (!hash_path(survey, i, 0, error)) {
            return false;
        }
    }
    if (survey->unknown_count == 0)
        return true;
    bool hashed = threads_for_each(survey->unknown_count, hash_unknown, survey, error);
    if (survey->progress.report)
        survey->progress.report(survey->progress.context, survey->total, survey->total);
    return hashed;
}

static void add_link_text(const char *path, Finding *finding) {
    char text[PATH_MAX];
    ssize_t size = readlink(path, text, sizeof text);
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add(&hasher, &finding->digest, sizeof finding->digest);
    hasher_add(&hasher, text, size > 0 ? (size_t)size : 0);
    finding->digest = hasher_finish(&hasher);
}

bool survey_paths(DigestCache *cache, const char *const *paths, size_t count, Finding *findings,
                  Progress progress, Error *error) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t now_ns = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    Survey survey = {
        .cache = cache, .paths = paths, .findings = findings, .count = count, .progress = progress};
    survey.unknown = calloc(count + 1, sizeof *survey.unknown);
    if (!survey.unknown)
        return fail_memory(error);
    bool surveyed = threads_for_each((count + STAT_BATCH - 1) / STAT_BATCH, look_at_batch, &survey, error) &&
                    hash_all_unknown(&survey, error);
    free(survey.unknown);
    for (size_t i = 0; surveyed && i < count; i++) {
        if (findings[i].is_steady)
            digest_cache_add(cache, paths[i], &findings[i].stamp, &findings[i].digest, now_ns);
        if (findings[i].is_link)
            add_link_text(paths[i], &findings[i]);
    }
    return surveyed;
}
