// Stamps paths in batches, then hashes the files whose stamps the cache does not have.
#include "sys/file_states.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { STAT_BATCH = 512, READ_SIZE = 64 * 1024 };

typedef struct {
    const DigestCache *cache;
    const char *sliced_suffix;
    const char *const *paths;
    FileState *states;
    size_t count;
    size_t *unknown; // the positions of the files to hash
    size_t unknown_count;
    Meter meter;
} Scan;

static bool is_file(const FileState *state) {
    return state->kind == FOUND_FILE || state->kind == FOUND_EXECUTABLE;
}

static void look_at(const Scan *scan, const char *path, FileState *state) {
    struct stat status;
    if (lstat(path, &status) != 0) {
        state->kind = errno == ENOENT || errno == ENOTDIR ? FOUND_NOTHING : FOUND_OTHER;
        return;
    }
    state->is_link = S_ISLNK(status.st_mode);
    state->has_stamp = !state->is_link || stat(path, &status) == 0;
    state->stamp = file_stamp(&status);
    if (!state->has_stamp || !S_ISREG(status.st_mode)) {
        state->kind = S_ISDIR(status.st_mode) ? FOUND_DIRECTORY : FOUND_OTHER;
        return;
    }
    state->kind = status.st_mode & 0111 ? FOUND_EXECUTABLE : FOUND_FILE;
    const char *suffix = strrchr(path, '.');
    state->is_sliced = state->stamp.size > DIGEST_SLICE && suffix && strcmp(suffix, scan->sliced_suffix) == 0;
    state->is_cached = digest_cache_find(scan->cache, path, &state->stamp, &state->digest);
}

static bool look_at_batch(void *context, size_t batch, unsigned worker, Error *error) {
    Scan *scan = context;
    (void)worker, (void)error;
    for (size_t i = batch * STAT_BATCH; i < scan->count && i < (batch + 1) * STAT_BATCH; i++)
        look_at(scan, scan->paths[i], &scan->states[i]);
    return true;
}

static bool hash_open_file(Scan *scan, int fd, FileState *state, unsigned worker) {
    char block[READ_SIZE];
    Hasher hasher;
    hasher_start(&hasher);
    uint64_t length = 0;
    ssize_t size;
    while ((size = read(fd, block, sizeof block)) > 0) {
        length += (uint64_t)size;
        hasher_add(&hasher, block, (size_t)size);
        meter_add(&scan->meter, (uint64_t)size, worker);
    }
    struct stat status;
    if (size < 0 || fstat(fd, &status) != 0)
        return false;
    FileStamp after = file_stamp(&status);
    state->digest = hasher_finish(&hasher);
    // Files of /proc and /sys keep their stamps as they change, but their sizes give them away.
    state->is_steady = file_stamp_equal(&state->stamp, &after) && length == after.size;
    return true;
}

static bool hash_in_slices(const Scan *scan, const char *path, int fd, FileState *state, Error *error) {
    Content content = {.path = path, .stamp = state->stamp, .stamped = true, .is_open = true, .fd = fd};
    state->is_settled = digest_cache_settle(fd, &state->stamp);
    pieces_copy(&content.pieces, 0, state->stamp.size);
    bool hashed = content.pieces.failed
                      ? fail_memory(error)
                      : digest_sliced(&content, 1, &state->digest, scan->meter.progress, error);
    pieces_free(&content.pieces);
    state->is_steady = hashed;
    return hashed || !content_verify(&content, error); // that it has changed meanwhile is no error
}

static bool hash_path(Scan *scan, size_t position, unsigned worker, Error *error) {
    const char *path = scan->paths[position];
    FileState *state = &scan->states[position];
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        state->kind = errno == ENOENT ? FOUND_NOTHING : FOUND_OTHER;
        return errno == ENOENT || errno == EACCES || fail_to(error, "read", path);
    }
    bool hashed = state->is_sliced ? hash_in_slices(scan, path, fd, state, error)
                                   : hash_open_file(scan, fd, state, worker) || fail_to(error, "read", path);
    close(fd);
    return hashed;
}

static bool hash_unknown(void *context, size_t index, unsigned worker, Error *error) {
    Scan *scan = context;
    return hash_path(scan, scan->unknown[index], worker, error);
}

static bool hash_all_unknown(Scan *scan, Error *error) {
    for (size_t i = 0; i < scan->count; i++) {
        const FileState *state = &scan->states[i];
        if (!is_file(state) || state->is_cached)
            continue;
        if (!state->is_sliced) {
            scan->unknown[scan->unknown_count++] = i;
            scan->meter.total += state->stamp.size;
        } else if (!hash_path(scan, i, 0, error)) {
            return false;
        }
    }
    if (scan->unknown_count == 0)
        return true;
    bool hashed = threads_for_each(scan->unknown_count, hash_unknown, scan, error);
    meter_finish(&scan->meter);
    return hashed;
}

static void add_link_text(const char *path, FileState *state) {
    char text[PATH_MAX];
    ssize_t size = readlink(path, text, sizeof text);
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add(&hasher, &state->digest, sizeof state->digest);
    hasher_add(&hasher, text, size > 0 ? (size_t)size : 0);
    state->digest = hasher_finish(&hasher);
}

bool file_states_read(DigestCache *cache, const char *sliced_suffix, const char *const *paths, size_t count,
                      FileState *states, Progress progress, Error *error) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t now_ns = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    Scan scan = {cache, sliced_suffix, paths, states, count, .meter = {.progress = progress}};
    scan.unknown = calloc(count + 1, sizeof *scan.unknown);
    if (!scan.unknown)
        return fail_memory(error);
    bool ok = threads_for_each((count + STAT_BATCH - 1) / STAT_BATCH, look_at_batch, &scan, error) &&
              hash_all_unknown(&scan, error);
    free(scan.unknown);
    for (size_t i = 0; ok && i < count; i++) {
        if (states[i].is_steady)
            digest_cache_add(cache, paths[i], &states[i].stamp, &states[i].digest,
                             states[i].is_settled ? INT64_MAX : now_ns);
        if (states[i].is_link)
            add_link_text(paths[i], &states[i]);
    }
    return ok;
}
