// Replacing a file so that a failure or a kill leaves the old one.
#ifndef PKGRUN_SYS_DRAFT_H
#define PKGRUN_SYS_DRAFT_H

#include "sys/file.h"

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

// Whether a file name is one that drafts have on their way into place. If a kill leaves such a file, the next
// draft of the same path removes it.
bool draft_is_temporary_name(const char *name);

// TMPDIR, or the system's default.
const char *draft_scratch_directory(void);
// Opens a private file that no name leads to, so that it goes with the process.
bool draft_open_scratch(const char *directory, int *fd, Error *error);

#endif
