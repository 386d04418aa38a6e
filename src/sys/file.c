// The system calls on files, repeated until all bytes are through.
#include "sys/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/falloc.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

// The kernel headers that the release is built with lack it.
#ifndef XFS_SUPER_MAGIC
#define XFS_SUPER_MAGIC 0x58465342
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
        return fail_to(error, "read", path);
    if (!S_ISREG(status->st_mode))
        return fail_about(error, path, "cannot read %s: it is %s", path,
                          S_ISDIR(status->st_mode) ? "a directory" : "not a regular file");
    return true;
}

bool file_open(const char *path, int *fd, struct stat *status, Error *error) {
    int opened = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (opened < 0)
        return fail_to(error, "read", path);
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
            return fail_about(error, path,
                              "%s shrank while it was being read; run again once nothing writes to it", path);
        else if (errno != EINTR)
            return fail_to(error, "read", path);
    }
    return true;
}

// Reads to the end rather than to the stated size, which is 0 for the files in /proc.
static bool read_to_end(int fd, const char *path, Buffer *contents, Error *error) {
    char block[65536];
    for (;;) {
        ssize_t got = read(fd, block, sizeof block);
        if (got < 0 && errno != EINTR)
            return fail_to(error, "read", path);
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
            return fail_to(error, "write", path);
    }
    return true;
}

bool file_write_at(int fd, const char *path, uint64_t offset, const void *bytes, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t wrote = pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (wrote >= 0)
            done += (size_t)wrote;
        else if (errno != EINTR)
            return fail_to(error, "write", path);
    }
    return true;
}

// On tmpfs, even to reserve room past `ulimit -f` raises SIGXFSZ.
void file_reserve(int fd, uint64_t offset, uint64_t size) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size <= limit.rlim_cur)
        (void)fallocate(fd, FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size);
}

bool file_append(const char *path, const void *bytes, size_t size, Error *error) {
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (fd < 0)
        return fail_to(error, "write", path);
    bool written = file_write_all(fd, path, bytes, size, error);
    return (close(fd) == 0 || !written || fail_to(error, "write", path)) && written;
}

// statx came with Linux 4.11 and glibc 2.28, so the headers of a release's glibc have none of this.
#if !defined SYS_statx && defined __x86_64__
#define SYS_statx 332
#elif !defined SYS_statx
#define SYS_statx 291
#endif

typedef struct {
    uint32_t mask;
    uint32_t before_links[3];
    uint32_t links;
    uint32_t before_birth[15];
    int64_t birth_seconds;
    uint32_t birth_nanoseconds;
    uint32_t rest[41];
} Statx;
_Static_assert(sizeof(Statx) == 256, "the kernel fills a whole struct statx");

bool file_birth(const char *path, int64_t *birth_ns, uint32_t *links) {
    enum { WANT_LINKS = 0x4, WANT_BIRTH = 0x800 };
    Statx status = {0};
    if (syscall(SYS_statx, AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, WANT_LINKS | WANT_BIRTH, &status) != 0)
        return false;
    *birth_ns = status.birth_seconds * 1000000000 + status.birth_nanoseconds;
    *links = status.links;
    return (status.mask & WANT_BIRTH) != 0 && *birth_ns > 0;
}

static bool make_directory(const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ||
               fail_about(error, path, "cannot make the directory %s: a file has that name", path);
    return mkdir(path, 0777) == 0 || errno == EEXIST || fail_to(error, "make the directory", path);
}

bool file_is_local(int fd) {
    struct statfs system;
    uint32_t type = fstatfs(fd, &system) == 0 ? (uint32_t)system.f_type : 0;
    return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
           type == TMPFS_MAGIC || type == OVERLAYFS_SUPER_MAGIC;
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
