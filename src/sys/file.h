// Opening, reading and writing files, with messages that name them.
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
// Reserves room for a range that is about to be written, where the file system allows, and leaves the size
// alone. Otherwise ext4 finds it block by block. Callers keep at most MOST_RESERVED ahead of what they have
// to write.
enum { MOST_RESERVED = 8 << 20 };
void file_reserve(int fd, uint64_t offset, uint64_t size);
bool file_append(const char *path, const void *bytes, size_t size, Error *error);
// When the file itself was made, which a rename does not change. False if the system does not say.
bool file_birth(const char *path, int64_t *birth_ns, uint32_t *links);
// Whether it is known to lie on a file system that this kernel alone looks after.
bool file_is_local(int fd);
bool file_make_directories(const char *path, Error *error);

#endif
