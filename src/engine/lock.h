// The lock that lets one run of a recipe go at a time.
#ifndef PKGRUN_ENGINE_LOCK_H
#define PKGRUN_ENGINE_LOCK_H

#include "base/error.h"

typedef enum { LOCK_TAKEN, LOCK_BUSY, LOCK_UNSUPPORTED } LockOutcome;

// Takes the lock until this process and its workers have ended, however they end; commands do not inherit it.
// It is busy only without `wait`, and unsupported on a file system such as Lustre, as some mount it.
bool lock_take(const char *path, bool wait, LockOutcome *outcome, Error *error);

#endif
