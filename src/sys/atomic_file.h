// Replacing a file so that a failure or a kill leaves the old one.
#ifndef PKGRUN_SYS_ATOMIC_FILE_H
#define PKGRUN_SYS_ATOMIC_FILE_H

#include "sys/file.h"

// A file that is being written. It gets its name only when it is complete.
typedef struct {
    int fd;
    char *path;
    char *temporary;
} AtomicFile;

// Creates the parent directories too. `mode` is exact: the umask does not apply. A file that is
// replaced keeps its owner if the system allows; only then do the set-ID bits count.
bool atomic_file_open(AtomicFile *file, const char *path, mode_t mode, Error *error);
// Renames the file into place and releases it, or discards it and fails.
bool atomic_file_commit(AtomicFile *file, Error *error);
// Does nothing to a file that is all zeros or already committed.
void atomic_file_discard(AtomicFile *file);

// Whether a file name is one that files have on their way into place. If a kill leaves such a file, the next
// writer of the same path removes it.
bool atomic_file_is_temporary_name(const char *name);

// TMPDIR, or the system's default.
const char *atomic_file_scratch_directory(void);
// Opens a private file that no name leads to, so that it goes with the process.
bool atomic_file_open_scratch(const char *directory, int *fd, Error *error);

#endif
