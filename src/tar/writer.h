// Writes a tar archive, plain or gzipped on all cores. The bytes depend on the request alone.
#ifndef PKGRUN_TAR_WRITER_H
#define PKGRUN_TAR_WRITER_H

#include "sys/threads.h"
#include "tar/layout.h"

typedef struct {
    const char *path;
    TarMember *members;
    size_t count;
    bool gzip;
    int level; // 0 to MAX_LEVEL
    Progress progress;
} TarRequest;

// Replaces the file by rename, so a failure leaves the old one.
bool tar_write(const TarRequest *request, Error *error);

#endif
