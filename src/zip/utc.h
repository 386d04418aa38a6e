// Keeps the time zone away from libzip, which converts every date through local time.
//
// Looking up the local zone costs a system call for each member of an archive that is listed.
#ifndef PKGRUN_ZIP_UTC_H
#define PKGRUN_ZIP_UTC_H

#include "base/error.h"

typedef struct {
    char *name; // NULL when TZ was not set
} SavedZone;

// Both change the environment, so no other thread may be running.
bool utc_enter(SavedZone *saved, Error *error);
void utc_leave(SavedZone *saved);

#endif
