// The lock that lets one run of a recipe go at a time.
#ifndef PKGRUN_ENGINE_LOCK_H
#define PKGRUN_ENGINE_LOCK_H

#include "base/error.h"

// Takes the lock until this process and its workers have ended, however they end; commands do not inherit it.
// Without `wait`, `*taken` says whether it was free.
bool lock_take(const char *path, bool wait, bool *taken, Error *error);

#endif
