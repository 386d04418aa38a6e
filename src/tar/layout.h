// Where each header and each file lies in a tar archive, so that any thread can read any range of it.
#ifndef PKGRUN_TAR_LAYOUT_H
#define PKGRUN_TAR_LAYOUT_H

#include "sys/content.h"
#include "tar/header.h"

typedef struct {
    TarHeader header;
    const Content *source; // not open; of the size that the header gives
    uint64_t offset;       // of its bytes in the archive; filled in by planning
} TarMember;

// All zeros may be freed.
typedef struct {
    const TarMember *members;
    size_t count;
    Content frame; // the whole archive, with zeros where the members' bytes go
} TarLayout;

// The members must outlive the layout, which must be freed after a failure too.
bool tar_layout_plan(TarLayout *layout, TarMember *members, size_t count, Error *error);
// Fails if a source is no longer as it was stamped. Thread-safe.
bool tar_layout_read(const TarLayout *layout, uint64_t offset, unsigned char *bytes, size_t size,
                     Error *error);
void tar_layout_free(TarLayout *layout);

#endif
