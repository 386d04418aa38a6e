// Walking directories by descriptor, to match a pattern or to remove them.
#include "sys/walk.h"

#include "sys/atomic_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Each level holds a file descriptor.
enum { MOST_DEPTH = 256 };

typedef struct {
    const char *root;
    const Pattern *pattern;
    WalkOptions options;
    Buffer name; // the path below the root of the entry being visited
    FoundList *found;
    Error *error;
} Walk;

typedef struct Level {
    const struct Level *parent;
    int depth;
    struct stat status;
    PatternState state;
    bool matched; // this directory or one above it
} Level;

static bool walk_directory(Walk *walk, int parent_fd, const char *name, const Level *level);

static bool is_dots(const char *name) {
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

static bool is_passed_over(const Pattern *pattern, const char *name) {
    if (strcmp(name, ".git") != 0 && strcmp(name, ".pkgrun") != 0)
        return is_dots(name) || atomic_file_is_temporary_name(name);
    size_t length = strlen(name);
    for (const PatternPart *part = pattern->parts; part < pattern->parts + pattern->count; part++)
        if ((size_t)(part->end - part->start) == length && memcmp(part->start, name, length) == 0)
            return false;
    return true;
}

static bool closes_circle(const Level *level) {
    for (const Level *above = level->parent; above; above = above->parent)
        if (above->status.st_ino == level->status.st_ino && above->status.st_dev == level->status.st_dev)
            return true;
    return false;
}

static bool unreadable(const Walk *walk) {
    return fail_errno(walk->error, "cannot read %s/%s", walk->root, walk->name.data ? walk->name.data : "");
}

static bool keep(Walk *walk, const struct stat *status) {
    FoundList *found = walk->found;
    char *name = strdup(walk->name.data);
    if (!name || !array_reserve(&found->items, &found->capacity, found->count + 1, sizeof(Found))) {
        free(name);
        return fail_memory(walk->error);
    }
    found->items[found->count++] = (Found){name, status->st_mode, file_stamp(status)};
    return true;
}

static bool visit(Walk *walk, int fd, const struct dirent *entry, const Level *parent) {
    const char *name = entry->d_name;
    Level level = {.parent = parent, .depth = parent->depth + 1};
    level.state = pattern_step(walk->pattern, parent->state, name, strlen(name));
    level.matched = parent->matched || pattern_accepts(walk->pattern, level.state);
    if (!level.matched && (level.state == 0 || entry->d_type == DT_REG))
        return true;
    if (walk->options.names_only && entry->d_type == DT_REG)
        return keep(walk, &level.status);
    int flags = level.matched && walk->options.keep_links ? AT_SYMLINK_NOFOLLOW : 0;
    if (fstatat(fd, name, &level.status, flags) != 0 &&
        fstatat(fd, name, &level.status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT || unreadable(walk);
    if (S_ISDIR(level.status.st_mode) && !(level.matched && walk->options.keep_directories))
        return closes_circle(&level) || walk_directory(walk, fd, name, &level);
    return !level.matched || keep(walk, &level.status);
}

static DIR *open_directory(int parent_fd, const char *name, int flags) {
    int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
    DIR *directory = fd >= 0 ? fdopendir(fd) : NULL;
    if (fd >= 0 && !directory)
        close(fd);
    return directory;
}

// NULL with errno 0 is the end.
static const struct dirent *next_entry(DIR *directory) {
    errno = 0;
    return readdir(directory);
}

static bool walk_directory(Walk *walk, int parent_fd, const char *name, const Level *level) {
    if (level->depth > MOST_DEPTH)
        return fail(walk->error, "the directories below %s nest more than %d deep", walk->root, MOST_DEPTH);
    DIR *directory = open_directory(parent_fd, name, 0);
    if (!directory)
        return errno == ENOENT || errno == ENOTDIR || unreadable(walk);
    size_t length = walk->name.size;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = next_entry(directory));) {
        if (is_passed_over(walk->pattern, entry->d_name))
            continue;
        buffer_append_text(&walk->name, length > 0 ? "/" : "");
        buffer_append_text(&walk->name, entry->d_name);
        ok = walk->name.failed ? fail_memory(walk->error) : visit(walk, dirfd(directory), entry, level);
        buffer_truncate(&walk->name, length);
    }
    ok = ok && (errno == 0 || unreadable(walk));
    closedir(directory);
    return ok;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const Found *)a)->name, ((const Found *)b)->name);
}

bool walk_find(const char *root, const Pattern *pattern, WalkOptions options, FoundList *found,
               Error *error) {
    Walk walk = {root, pattern, options, .found = found, .error = error};
    Level level = {.state = pattern_start(pattern)};
    if (stat(root, &level.status) != 0)
        return errno == ENOENT || errno == ENOTDIR || unreadable(&walk);
    bool ok = walk_directory(&walk, AT_FDCWD, root, &level);
    buffer_free(&walk.name);
    if (ok && found->count > 1)
        qsort(found->items, found->count, sizeof(Found), by_name);
    return ok;
}

void found_free(FoundList *found) {
    for (size_t i = 0; i < found->count; i++)
        free(found->items[i].name);
    free(found->items);
    *found = (FoundList){0};
}

static bool remove_at(int parent_fd, const char *name, int depth, Error *error) {
    if (unlinkat(parent_fd, name, 0) == 0 || errno == ENOENT || errno == ENOTDIR)
        return true;
    if (errno != EISDIR)
        return fail_errno(error, "%s", name);
    if (depth > MOST_DEPTH)
        return fail(error, "directories nest more than %d deep", MOST_DEPTH);
    // A copy of a read-only tree is read-only too. If this fails, what follows says why.
    if (faccessat(parent_fd, name, R_OK | W_OK | X_OK, 0) != 0 && errno == EACCES)
        (void)!fchmodat(parent_fd, name, S_IRWXU, 0);
    DIR *directory = open_directory(parent_fd, name, O_NOFOLLOW);
    if (!directory)
        return fail_errno(error, "%s", name);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(directory));)
        ok = is_dots(entry->d_name) || remove_at(dirfd(directory), entry->d_name, depth + 1, error);
    closedir(directory);
    if (!ok)
        return fail_within(error, "%s", name);
    return unlinkat(parent_fd, name, AT_REMOVEDIR) == 0 || fail_errno(error, "%s", name);
}

bool walk_remove(const char *path, Error *error) {
    if (remove_at(AT_FDCWD, path, 0, error))
        return true;
    const Error cause = *error;
    return fail(error, "cannot remove %s", cause.message);
}
