// A buffer in front of a file without a name.
#include "sys/spill.h"

#include "sys/atomic_file.h"

#include <stdio.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 1 << 20 };

static bool open_file(Spill *spill, Error *error) {
    if (!atomic_file_open_scratch(atomic_file_scratch_directory(), &spill->fd, error))
        return false;
    (void)snprintf(spill->path, sizeof spill->path, "/proc/self/fd/%d", spill->fd);
    return access(spill->path, R_OK) == 0;
}

void spill_settle(Spill *spill) {
    Buffer *newest = &spill->newest;
    if (newest->size <= MOST_IN_MEMORY || spill->lacks_room)
        return;
    Error ignored;
    if ((spill->path[0] || open_file(spill, &ignored)) &&
        file_write_at(spill->fd, spill->path, spill->spilled, newest->data, newest->size, &ignored)) {
        spill->spilled += newest->size;
        buffer_truncate(newest, 0);
    } else {
        spill->lacks_room = true;
    }
}

uint64_t spill_size(const Spill *spill) {
    return spill->spilled + spill->newest.size;
}

const Content *spill_content(Spill *spill) {
    Content *whole = &spill->whole;
    content_free(whole);
    *whole = (Content){.path = spill->spilled > 0 ? spill->path : NULL};
    pieces_copy(&whole->pieces, 0, spill->spilled);
    pieces_bytes(&whole->pieces, spill->newest.data, spill->newest.size);
    return spill->newest.failed || whole->pieces.failed ? NULL : whole;
}

void spill_free(Spill *spill) {
    if (spill->path[0])
        close(spill->fd);
    buffer_free(&spill->newest);
    content_free(&spill->whole);
    *spill = (Spill){0};
}
