// The records around the members' data in an archive that is being written.
#ifndef PKGRUN_ZIP_HEADERS_H
#define PKGRUN_ZIP_HEADERS_H

#include "sys/spill.h"
#include "zip/member.h"

// The central directory so far. Set `date`, and zero the rest.
typedef struct {
    uint32_t date; // of every member
    Spill bytes;
    uint64_t count;
    bool has_zip64;
} Catalogue;

// From seconds since 1970, clamped to what the format can hold.
uint32_t headers_date(int64_t seconds);
// Whether the local header has room for sizes of 4 GiB. That is settled before the data is compressed.
bool headers_is_large(const Member *member);
// Appends the header that goes before a member's data.
void headers_add_local(Buffer *bytes, const Member *member, uint32_t date);
// Enters a member that has been written, with its header at `start`.
void headers_add_central(Catalogue *catalogue, const Member *member, uint64_t start);
// Appends the end records, for a directory that will be written at `start`.
void headers_add_end(Catalogue *catalogue, uint64_t start);

#endif
