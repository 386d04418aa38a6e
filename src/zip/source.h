// What the callbacks of our libzip sources share.
#ifndef PKGRUN_ZIP_SOURCE_H
#define PKGRUN_ZIP_SOURCE_H

#include <zip.h>

// Answers ZIP_SOURCE_SEEK or ZIP_SOURCE_SEEK_WRITE.
static inline zip_int64_t source_seek(uint64_t *position, uint64_t size, void *data, zip_uint64_t length) {
    zip_int64_t target = zip_source_seek_compute_offset(*position, size, data, length, NULL);
    if (target < 0)
        return -1;
    *position = (uint64_t)target;
    return 0;
}

// Answers ZIP_SOURCE_ERROR. A source keeps its real message elsewhere.
static inline zip_int64_t source_error(int code, void *data, zip_uint64_t length) {
    return zip_error_to_data(&(zip_error_t){.zip_err = code}, data, length);
}

#endif
