// Reading files, and replacing them so that a failure or a kill leaves the old one.
#ifndef PKGRUN_SYS_FILE_H
#define PKGRUN_SYS_FILE_H

#include "base/buffer.h"
#include "base/error.h"

#include <stdint.h>
#include <sys/stat.h>

// What the system says about a file that changes whenever its contents do.
typedef struct {
    uint64_t size;
    int64_t mtime_ns;
    int64_t ctime_ns;
    uint64_t inode;
} FileStamp;

FileStamp file_stamp(const struct stat *status);
bool file_stamp_equal(const FileStamp *a, const FileStamp *b);

// Opens a regular file. A directory, FIFO or device is refused without blocking.
bool file_open(const char *path, int *fd, struct stat *status, Error *error);
// Reads exactly `size` bytes. Thread-safe. `path` is for the message.
bool file_read_at(int fd, const char *path, uint64_t offset, void *bytes, size_t size, Error *error);
bool file_read_all(const char *path, Buffer *contents, Error *error);
bool file_write_all(int fd, const char *path, const void *bytes, size_t size, Error *error);
// Thread-safe, and leaves the file's position alone.
bool file_write_at(int fd, const char *path, uint64_t offset, const void *bytes, size_t size, Error *error);
bool file_make_directories(const char *path, Error *error);

// A file that is being written. It gets its name only when it is complete.
typedef struct {
    int fd;
    char *path;
    char *temporary;
} Draft;

// Creates the parent directories too. `mode` is exact: the umask does not apply. A file that is
// replaced keeps its owner if the system allows; only then do the set-ID bits count.
bool draft_open(Draft *draft, const char *path, mode_t mode, Error *error);
// Renames the draft into place and releases it, or discards it and fails.
bool draft_commit(Draft *draft, Error *error);
// Does nothing to a draft that is all zeros or already committed.
void draft_discard(Draft *draft);

#endif
