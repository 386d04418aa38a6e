// Switches the process to UTC and back.
#include "zip/utc.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

bool utc_enter(SavedZone *saved, Error *error) {
    const char *name = getenv("TZ");
    saved->name = name ? strdup(name) : NULL;
    if ((name && !saved->name) || setenv("TZ", "UTC0", 1) != 0) {
        free(saved->name);
        return fail_memory(error);
    }
    tzset();
    return true;
}

void utc_leave(SavedZone *saved) {
    if (saved->name)
        setenv("TZ", saved->name, 1);
    else
        unsetenv("TZ");
    tzset();
    free(saved->name);
}
