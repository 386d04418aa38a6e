#include "sys/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Missing from the headers of glibc 2.17; the kernel decides whether it works.
#ifndef O_TMPFILE
#define O_TMPFILE (020000000 | O_DIRECTORY)
#endif

static int64_t nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec);
}

FileStamp file_stamp(const struct stat *status) {
    return (FileStamp){.size = (uint64_t)status->st_size,
                       .mtime_ns = nanoseconds(status->st_mtim),
                       .ctime_ns = nanoseconds(status->st_ctim),
                       .inode = status->st_ino};
}

bool file_stamp_equal(const FileStamp *a, const FileStamp *b) {
    return a->size == b->size && a->mtime_ns == b->mtime_ns && a->ctime_ns == b->ctime_ns &&
           a->inode == b->inode;
}

static bool stat_regular(int fd, const char *path, struct stat *status, Error *error) {
    if (fstat(fd, status) != 0)
        return fail_errno(error, "cannot read %s", path);
    if (!S_ISREG(status->st_mode))
        return fail(error, "cannot read %s: it is %s", path,
                    S_ISDIR(status->st_mode) ? "a directory" : "not a regular file");
    return true;
}

bool file_open(const char *path, int *fd, struct stat *status, Error *error) {
    int opened = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (opened < 0)
        return fail_errno(error, "cannot read %s", path);
    if (!stat_regular(opened, path, status, error)) {
        close(opened);
        return false;
    }
    *fd = opened;
    return true;
}

bool file_read_at(int fd, const char *path, uint64_t offset, void *bytes, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            return fail(error, "%s shrank while it was being read; run again once nothing writes to it",
                        path);
        else if (errno != EINTR)
            return fail_errno(error, "cannot read %s", path);
    }
    return true;
}

// Reads to the end rather than to the stated size, which is 0 for the files in /proc.
static bool read_to_end(int fd, const char *path, Buffer *contents, Error *error) {
    char block[65536];
    for (;;) {
        ssize_t got = read(fd, block, sizeof block);
        if (got < 0 && errno != EINTR)
            return fail_errno(error, "cannot read %s", path);
        if (got >= 0)
            buffer_append(contents, block, (size_t)got);
        if (contents->failed)
            return fail_memory(error);
        if (got == 0)
            return true;
    }
}

bool file_read_all(const char *path, Buffer *contents, Error *error) {
    int fd;
    struct stat status;
    if (!file_open(path, &fd, &status, error))
        return false;
    bool ok = read_to_end(fd, path, contents, error);
    close(fd);
    return ok;
}

bool file_write_all(int fd, const char *path, const void *bytes, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(fd, (const char *)bytes + done, size - done);
        if (wrote >= 0)
            done += (size_t)wrote;
        else if (errno != EINTR)
            return fail_errno(error, "cannot write %s", path);
    }
    return true;
}

bool file_write_at(int fd, const char *path, uint64_t offset, const void *bytes, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t wrote = pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (wrote >= 0)
            done += (size_t)wrote;
        else if (errno != EINTR)
            return fail_errno(error, "cannot write %s", path);
    }
    return true;
}

static bool make_directory(const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ||
               fail(error, "cannot make the directory %s: a file has that name", path);
    return mkdir(path, 0777) == 0 || errno == EEXIST ||
           fail_errno(error, "cannot make the directory %s", path);
}

bool file_make_directories(const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    char *prefix = strdup(path);
    if (!prefix)
        return fail_memory(error);
    bool ok = true;
    for (char *slash = strchr(prefix, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = slash == prefix || make_directory(prefix, error);
        *slash = '/';
    }
    free(prefix);
    return ok && make_directory(path, error);
}

static void directory_of(const char *path, char directory[PATH_MAX]) {
    const char *slash = strrchr(path, '/');
    if (slash)
        snprintf(directory, PATH_MAX, "%.*s", slash == path ? 1 : (int)(slash - path), path);
    else
        snprintf(directory, PATH_MAX, ".");
}

// Gives the draft a hidden name beside its final one, creating the file if there is none yet.
static bool name_temporary(Draft *draft, Error *error) {
    static atomic_uint serial;
    char directory[PATH_MAX], unnamed[32];
    directory_of(draft->path, directory);
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", draft->fd);
    for (;;) {
        char *name;
        if (asprintf(&name, "%s/.pkgrun-%d-%u.tmp", directory, (int)getpid(), serial++) < 0)
            return fail_memory(error);
        int result = draft->fd >= 0 ? linkat(AT_FDCWD, unnamed, AT_FDCWD, name, AT_SYMLINK_FOLLOW)
                                    : (draft->fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
        if (result >= 0) {
            draft->temporary = name;
            return true;
        }
        error_format_errno(error, "cannot write %s", draft->path);
        free(name);
        if (error->code != EEXIST)
            return false;
    }
}

// A file with no name vanishes with its process, so even SIGKILL leaves nothing. NFS has no such files.
// A replacement keeps the old file's owner where the system allows that. Where it does not, it must not be
// set-user-ID under another one.
static mode_t keep_owner(const Draft *draft, mode_t mode) {
    struct stat old;
    bool is_kept = lstat(draft->path, &old) == 0 && S_ISREG(old.st_mode) &&
                   fchown(draft->fd, old.st_uid, old.st_gid) == 0;
    return is_kept ? mode : mode & ~(mode_t)(S_ISUID | S_ISGID);
}

static bool create_draft(Draft *draft, mode_t mode, Error *error) {
    char directory[PATH_MAX];
    directory_of(draft->path, directory);
    if (!file_make_directories(directory, error))
        return false;
    if (access("/proc/self/fd", X_OK) == 0)
        draft->fd = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (draft->fd < 0 && !name_temporary(draft, error))
        return false;
    return fchmod(draft->fd, keep_owner(draft, mode)) == 0 ||
           fail_errno(error, "cannot write %s", draft->path);
}

bool draft_open(Draft *draft, const char *path, mode_t mode, Error *error) {
    *draft = (Draft){.fd = -1, .path = strdup(path)};
    if (!draft->path)
        return fail_memory(error);
    if (create_draft(draft, mode, error))
        return true;
    draft_discard(draft);
    return false;
}

static bool publish(Draft *draft, Error *error) {
    if (!draft->temporary && !name_temporary(draft, error))
        return false;
    int fd = draft->fd;
    draft->fd = -1;
    // A network file system reports a full disk only at close.
    if (close(fd) != 0 || rename(draft->temporary, draft->path) != 0)
        return fail_errno(error, "cannot write %s", draft->path);
    free(draft->temporary);
    draft->temporary = NULL;
    return true;
}

bool draft_commit(Draft *draft, Error *error) {
    bool ok = publish(draft, error);
    draft_discard(draft);
    return ok;
}

void draft_discard(Draft *draft) {
    if (!draft->path)
        return;
    if (draft->fd >= 0)
        close(draft->fd);
    if (draft->temporary)
        unlink(draft->temporary);
    free(draft->temporary);
    free(draft->path);
    *draft = (Draft){0};
}
