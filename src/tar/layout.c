// Describes the headers and the padding as one piece list, and reads the members' bytes over that.
#include "tar/layout.h"

#include <sys/param.h>

// An archive ends with two empty blocks, and is filled up to a whole record.
enum { END_SIZE = 2 * TAR_BLOCK, RECORD_SIZE = 20 * TAR_BLOCK };

bool tar_layout_plan(TarLayout *layout, TarMember *members, size_t count, Error *error) {
    *layout = (TarLayout){.members = members, .count = count};
    Pieces *frame = &layout->frame.pieces;
    Buffer blocks = {0};
    for (TarMember *member = members; member < members + count; member++) {
        tar_header_append(&blocks, &member->header);
        pieces_bytes(frame, blocks.data, blocks.size);
        frame->failed |= blocks.failed;
        buffer_truncate(&blocks, 0);
        member->offset = frame->size;
        pieces_zeros(frame, member->header.size + tar_padding(member->header.size));
    }
    buffer_free(&blocks);
    pieces_zeros(frame, roundup(frame->size + END_SIZE, RECORD_SIZE) - frame->size);
    return !frame->failed || fail_memory(error);
}

static uint64_t end_of(const TarMember *member) {
    return member->offset + member->header.size;
}

static size_t first_ending_after(const TarLayout *layout, uint64_t offset) {
    size_t low = 0, high = layout->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (end_of(&layout->members[middle]) > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

// Through a copy of the Content, which has a descriptor of its own and the same pieces.
static bool read_source(const Content *shared, uint64_t offset, void *bytes, size_t size, Error *error) {
    Content source = *shared;
    bool ok = content_open(&source, error) && content_read(&source, offset, bytes, size, error) &&
              content_verify(&source, error);
    content_close(&source);
    return ok;
}

bool tar_layout_read(const TarLayout *layout, uint64_t offset, unsigned char *bytes, size_t size,
                     Error *error) {
    bool ok = content_read(&layout->frame, offset, bytes, size, error);
    for (size_t i = first_ending_after(layout, offset); ok && i < layout->count; i++) {
        const TarMember *member = &layout->members[i];
        if (member->offset >= offset + size)
            break;
        uint64_t start = MAX(member->offset, offset), end = MIN(end_of(member), offset + size);
        ok = read_source(member->source, start - member->offset, bytes + (start - offset),
                         (size_t)(end - start), error);
    }
    return ok;
}

void tar_layout_free(TarLayout *layout) {
    content_free(&layout->frame);
}
