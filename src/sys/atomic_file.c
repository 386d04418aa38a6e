// Writing a file without a name, or under a hidden and locked one, and then renaming it into place.
#include "sys/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

// Missing from the headers of glibc 2.17; the kernel decides whether it works.
#ifndef O_TMPFILE
#define O_TMPFILE (020000000 | O_DIRECTORY)
#endif

static void directory_of(const char *path, char directory[PATH_MAX]) {
    const char *slash = strrchr(path, '/');
    if (slash)
        snprintf(directory, PATH_MAX, "%.*s", slash == path ? 1 : (int)(slash - path), path);
    else
        snprintf(directory, PATH_MAX, ".");
}

// The name follows from the final one, so that a later run finds a leftover without listing the directory.
// It holds a hash (FNV-1a), since the final name may leave no room for more.
static char *temporary_name(const char *path, unsigned attempt) {
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
    uint32_t hash = 2166136261U;
    for (const char *c = base; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 16777619U;
    char *name;
    int length = asprintf(&name, "%.*s.pkgrun-%08" PRIx32 "-%u.tmp", (int)(base - path), path, hash, attempt);
    return length < 0 ? NULL : name;
}

bool atomic_file_is_temporary_name(const char *name) {
    return name[0] == '.' && fnmatch(".pkgrun-*.tmp", name, 0) == 0;
}

static bool is_named(int fd, const char *name) {
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && lstat(name, &named) == 0 && opened.st_ino == named.st_ino &&
           opened.st_dev == named.st_dev;
}

// A file is locked for as long as its writer lives, and only the lock's holder may rename or remove it.
static bool remove_if_abandoned(const char *name) {
    const int flags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int fd = open(name, O_RDWR | flags); // NFS locks only what is open for writing
    if (fd < 0)
        fd = open(name, O_RDONLY | flags);
    if (fd < 0)
        return false;
    bool removed = flock(fd, LOCK_EX | LOCK_NB) == 0 && is_named(fd, name) && unlink(name) == 0;
    close(fd);
    return removed;
}

// Fails with EEXIST if another process has the name, or took the new file for an abandoned one.
static bool create_locked(AtomicFile *file, const char *name) {
    int fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    struct stat status;
    bool is_taken = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_taken && (fstat(fd, &status) != 0 || status.st_nlink > 0 || is_named(fd, name))) {
        file->fd = fd;
        return true;
    }
    close(fd);
    errno = EEXIST;
    return false;
}

static bool link_locked(const AtomicFile *file, const char *name) {
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", file->fd);
    (void)flock(file->fd, LOCK_EX | LOCK_NB); // where there are no locks, nothing counts as abandoned
    return linkat(AT_FDCWD, unnamed, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

// Gives the file a hidden name beside its final one, creating the file if there is none yet.
static bool name_temporary(AtomicFile *file, Error *error) {
    for (unsigned attempt = 0;;) {
        char *name = temporary_name(file->path, attempt);
        if (!name)
            return fail_memory(error);
        if (file->fd >= 0 ? link_locked(file, name) : create_locked(file, name)) {
            file->temporary = name;
            return true;
        }
        error_cannot(error, "write", file->path);
        if (error->code == EEXIST && !remove_if_abandoned(name))
            attempt++;
        free(name);
        if (error->code != EEXIST)
            return false;
    }
}

// A file with no name vanishes with its process, so even SIGKILL leaves nothing. NFS has no such files.
static bool create(AtomicFile *file, const char *directory, Error *error) {
    if (access("/proc/self/fd", X_OK) == 0)
        file->fd = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    return file->fd >= 0 || name_temporary(file, error);
}

// A replacement keeps the old file's owner where the system allows that. Where it does not, it must not be
// set-user-ID under another one.
static bool set_owner_and_mode(const AtomicFile *file, mode_t mode, Error *error) {
    struct stat old;
    bool is_kept =
        lstat(file->path, &old) == 0 && S_ISREG(old.st_mode) && fchown(file->fd, old.st_uid, old.st_gid) == 0;
    return fchmod(file->fd, is_kept ? mode : mode & ~(mode_t)(S_ISUID | S_ISGID)) == 0 ||
           fail_to(error, "write", file->path);
}

bool atomic_file_open(AtomicFile *file, const char *path, mode_t mode, Error *error) {
    *file = (AtomicFile){.fd = -1, .path = strdup(path)};
    if (!file->path)
        return fail_memory(error);
    char directory[PATH_MAX];
    directory_of(path, directory);
    if (file_make_directories(directory, error) && create(file, directory, error) &&
        set_owner_and_mode(file, mode, error))
        return true;
    atomic_file_discard(file);
    return false;
}

const char *atomic_file_scratch_directory(void) {
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : P_tmpdir;
}

bool atomic_file_open_scratch(const char *directory, int *fd, Error *error) {
    AtomicFile file = {.fd = -1};
    if (asprintf(&file.path, "%s/scratch", directory) < 0)
        return fail_memory(error);
    bool ok = create(&file, directory, error);
    *fd = file.fd;
    file.fd = -1;
    atomic_file_discard(&file);
    if (ok || error->code == 0)
        return ok;
    errno = error->code;
    return fail_errno(error, "cannot make a temporary file in %s (TMPDIR chooses the place)", directory);
}

static bool publish(AtomicFile *file, Error *error) {
    if (!file->temporary && !name_temporary(file, error))
        return false;
    // A network file system reports a full disk only at close. Closing a copy keeps the lock.
    int copy = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
    if (copy < 0 || close(copy) != 0 || rename(file->temporary, file->path) != 0)
        return fail_to(error, "write", file->path);
    free(file->temporary);
    file->temporary = NULL;
    return true;
}

bool atomic_file_commit(AtomicFile *file, Error *error) {
    bool ok = publish(file, error);
    atomic_file_discard(file);
    return ok;
}

void atomic_file_discard(AtomicFile *file) {
    if (!file->path)
        return;
    if (file->temporary)
        unlink(file->temporary);
    if (file->fd >= 0)
        close(file->fd);
    free(file->temporary);
    free(file->path);
    *file = (AtomicFile){0};
}
