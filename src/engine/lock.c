// A lock on a file, which the kernel releases.
#include "engine/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

bool lock_take(const char *path, bool wait, bool *taken, Error *error) {
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_to(error, "open", path);
    *taken = flock(fd, wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0;
    if (*taken)
        return true; // the descriptor stays open: it is the lock
    bool busy = errno == EWOULDBLOCK || fail_to(error, "lock", path);
    close(fd);
    return busy;
}
