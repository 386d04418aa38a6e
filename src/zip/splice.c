// A block refers at most 32 KiB back. So it inflates to the same bytes wherever it stands, if those 32 KiB
// stand before it too, and the blocks that lie that far within one copied piece of an edit can be kept.
//
// A block may start at any bit, while a stored one is padded to a byte. Instead of shifting the bits and
// padding anew, a seam of empty blocks leads up to the very bit at which the copy started in the original.
// The copy is then a range of whole bytes that nobody needs to look at. Another empty block returns to a byte
// after it.
#include "zip/splice.h"

#include <stdlib.h>

typedef struct {
    Splice *splice;
    const Original *original;
    Stretch next;       // with the seam so far
    unsigned seam_bits; // its length
    uint64_t planned;   // of the edited bytes
    Error *error;
} Planner;

static void put_bits(Planner *planner, unsigned value, unsigned count) {
    for (unsigned i = 0; i < count; i++, planner->seam_bits++)
        planner->next.seam[planner->seam_bits / 8] |=
            (unsigned char)((value >> i & 1) << planner->seam_bits % 8);
}

// Ends on a byte.
static void put_empty_stored_block(Planner *planner) {
    put_bits(planner, 0, 3);
    put_bits(planner, 0, -planner->seam_bits % 8);
    put_bits(planner, 0xffff0000, 32);
}

// Takes 10 bits.
static void put_empty_fixed_block(Planner *planner) {
    put_bits(planner, 1 << 1, 3);
    put_bits(planner, 0, 7);
}

// Takes 95 bits, which no other kind of block can: an odd number. Some readers refuse a code with room to
// spare, so there are two literals, 0 and the end, and two distances, each with one bit.
static void put_empty_dynamic_block(Planner *planner) {
    enum { LENGTH_ONE = 0, MANY_ZEROS = 1, FEWEST_ZEROS = 11, END = 1 };
    put_bits(planner, 2 << 1, 3);
    put_bits(planner, 257 - 257, 5);
    put_bits(planner, 2 - 1, 5);
    put_bits(planner, 19 - 4, 4);
    for (unsigned place = 0; place < 19; place++)
        put_bits(planner, place == 2 || place == 17, 3); // where the format lists MANY_ZEROS and LENGTH_ONE
    put_bits(planner, LENGTH_ONE, 1);
    put_bits(planner, MANY_ZEROS | (138 - FEWEST_ZEROS) << 1, 8);
    put_bits(planner, MANY_ZEROS | (117 - FEWEST_ZEROS) << 1, 8);
    for (unsigned i = 0; i < 3; i++)
        put_bits(planner, LENGTH_ONE, 1);
    put_bits(planner, END, 1);
}

// The original's bits from `start` to `end`, which lie in one byte.
static bool put_original_bits(Planner *planner, uint64_t start, uint64_t end) {
    const Original *original = planner->original;
    unsigned char byte;
    if (!content_read(original->archive, original->stream_start + start / 8, &byte, 1, planner->error))
        return false;
    put_bits(planner, (unsigned)byte >> start % 8, (unsigned)(end - start));
    return true;
}

static bool lead_in(Planner *planner, uint64_t bit) {
    if (bit % 8 == 0)
        return true;
    if (bit % 2 == 1)
        put_empty_dynamic_block(planner);
    while (planner->seam_bits % 8 != bit % 8)
        put_empty_fixed_block(planner);
    return put_original_bits(planner, bit, bit + 8 - bit % 8);
}

static bool lead_out(Planner *planner, uint64_t bit) {
    if (bit % 8 == 0)
        return true;
    if (!put_original_bits(planner, bit - bit % 8, bit))
        return false;
    put_empty_stored_block(planner);
    return true;
}

static bool end_stretch(Planner *planner, uint64_t end) {
    Splice *splice = planner->splice;
    if (!array_reserve(&splice->stretches, &splice->capacity, splice->count + 1, sizeof(Stretch)))
        return fail_memory(planner->error);
    planner->next.end = planner->planned = end;
    planner->next.seam_size = planner->seam_bits / 8;
    splice->stretches[splice->count++] = planner->next;
    planner->next = (Stretch){0};
    planner->seam_bits = 0;
    return true;
}

// `start` is where the blocks from `first` to `last` go among the edited bytes.
static bool add_copy(Planner *planner, uint64_t start, Boundary first, Boundary last) {
    if ((start > planner->planned && !end_stretch(planner, start)) || !lead_in(planner, first.bit))
        return false;
    uint64_t first_byte = (first.bit + 7) / 8;
    planner->next.is_copied = true;
    planner->next.copy_start = planner->original->stream_start + first_byte;
    planner->next.copy_size = last.bit / 8 - first_byte;
    return end_stretch(planner, start + last.offset - first.offset) && lead_out(planner, last.bit);
}

static size_t count_before(const Original *original, uint64_t offset) {
    size_t low = 0, high = original->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (original->boundaries[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The final block is never copied, as no boundary follows it.
static bool add_piece(Planner *planner, const Piece *piece) {
    const Original *original = planner->original;
    if (piece->kind != PIECE_COPY || piece->from < original->start)
        return true;
    uint64_t from = piece->from - original->start;
    size_t first = count_before(original, from == 0 ? 0 : from + DEFLATE_WINDOW);
    size_t end = count_before(original, from + piece->length + 1);
    if (first >= end)
        return true;
    Boundary start = original->boundaries[first], stop = original->boundaries[end - 1];
    return stop.offset - start.offset < SHORTEST_COPY ||
           add_copy(planner, piece->start + start.offset - from, start, stop);
}

bool splice_plan(Splice *splice, const Original *original, const Pieces *edited, Error *error) {
    Planner planner = {.splice = splice, .original = original, .error = error};
    for (size_t i = 0; i < edited->count; i++)
        if (!add_piece(&planner, &edited->items[i]))
            return false;
    return splice->count == 0 || end_stretch(&planner, edited->size);
}

void splice_free(Splice *splice) {
    free(splice->stretches);
    *splice = (Splice){0};
}
