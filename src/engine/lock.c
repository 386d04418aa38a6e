// A lock on a file, which the kernel releases.
#include "engine/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

bool lock_take(const char *path, bool wait, LockOutcome *outcome, Error *error) {
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(error, "cannot open %s", path);
    *outcome = LOCK_TAKEN;
    if (flock(fd, wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0)
        return true; // the descriptor stays open: it is the lock
    bool ok = true;
    if (errno == EWOULDBLOCK)
        *outcome = LOCK_BUSY;
    else if (errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP)
        *outcome = LOCK_UNSUPPORTED;
    else
        ok = fail_errno(error, "cannot lock %s", path);
    close(fd);
    return ok;
}
