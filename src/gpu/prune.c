// Planning and checking a pruned file.
#include "gpu/prune.h"

#include "elf/verify.h"
#include "gpu/fatbin.h"
#include "gpu/listing.h"

#include <inttypes.h>
#include <stdlib.h>

static int compare_offsets(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static bool is_dropped(GpuDropped dropped, const GpuEntry *entry) {
    return dropped.count > 0 &&
           bsearch(&entry->offset, dropped.offsets, dropped.count, sizeof entry->offset, compare_offsets);
}

static bool can_prune(const GpuContainer *container) {
    return container->is_understood && container->section != GPU_SECTION_ROCM;
}

static uint64_t end_of(ElfPlace place) {
    return place.offset + place.size;
}

// Appends the file up to the end of the container.
static void append_pruned(Pieces *result, const Pieces *source, const GpuCode *code,
                          const GpuContainer *container, GpuDropped dropped) {
    uint64_t freed = 0;
    for (size_t i = container->first; i < container->first + container->count; i++)
        if (is_dropped(dropped, &code->entries[i]))
            freed += code->entries[i].size;
    if (freed == 0)
        return;
    Buffer size = {0};
    elf_put(GPU_BYTE_ORDER, container->place.size - FATBIN_HEADER_SIZE - freed, sizeof(uint64_t), &size);
    pieces_slice(result, source, result->size, container->place.offset + FATBIN_SIZE_AT - result->size);
    pieces_bytes(result, size.data, size.size);
    result->failed |= size.failed;
    buffer_free(&size);
    for (size_t i = container->first; i < container->first + container->count; i++)
        if (!is_dropped(dropped, &code->entries[i]))
            pieces_slice(result, source, code->entries[i].offset, code->entries[i].size);
    pieces_zeros(result, freed);
}

static bool plan(const Pieces *source, const GpuCode *code, GpuDropped dropped, Pieces *result,
                 Error *error) {
    for (size_t i = 0; i < code->container_count; i++) {
        const GpuContainer *container = &code->containers[i];
        if (i > 0 && container->place.offset < end_of(container[-1].place))
            return fail(error, "the file is damaged: its sections of GPU code overlap");
        if (can_prune(container))
            append_pruned(result, source, code, container, dropped);
    }
    pieces_slice(result, source, result->size, source->size - result->size);
    return !result->failed || fail_memory(error);
}

typedef struct {
    const Pieces *before;
    const Pieces *after;
} Comparison;

// No byte is read: it is enough that both describe the range with the same pieces.
static bool check_same(Comparison comparison, uint64_t old_offset, uint64_t new_offset, uint64_t size,
                       Error *error) {
    Pieces old = {0}, new = {0};
    pieces_slice(&old, comparison.before, old_offset, size);
    pieces_slice(&new, comparison.after, new_offset, size);
    bool ok = (!old.failed && !new.failed &&pieces_equal(&old, &new)) ||
              fail(error, "the bytes from offset 0x%" PRIx64 " would change", old_offset);
    pieces_free(&old);
    pieces_free(&new);
    return ok;
}

// Adds the entries that are gone to `gone`.
static bool check_entries(Comparison comparison, const GpuCode *before, const GpuCode *after, size_t index,
                          GpuDropped dropped, size_t *gone, Error *error) {
    const GpuContainer *old = &before->containers[index], *new = &after->containers[index];
    size_t kept = 0;
    for (size_t i = old->first; i < old->first + old->count; i++) {
        const GpuEntry *entry = &before->entries[i];
        if (is_dropped(dropped, entry))
            continue;
        if (kept == new->count)
            return fail(error, "the entry at offset 0x%" PRIx64 " would be lost", entry->offset);
        uint64_t new_offset = after->entries[new->first + kept++].offset;
        if (!check_same(comparison, entry->offset, new_offset, entry->size, error))
            return false;
    }
    *gone += old->count - kept;
    return (kept == new->count &&new->is_understood) ||
           fail(error, "the container at offset 0x%" PRIx64 " would not read back as asked",
                old->place.offset);
}

// What a container no longer covers is known to be zeros, or the reader would have found one more there.
static bool check_containers(Comparison comparison, const GpuCode *before, const GpuCode *after,
                             GpuDropped dropped, Error *error) {
    if (after->container_count != before->container_count ||
        comparison.after->size != comparison.before->size)
        return fail(error, "its size or the number of its containers would change");
    uint64_t checked = 0;
    size_t gone = 0;
    for (size_t i = 0; i < before->container_count; i++) {
        ElfPlace old = before->containers[i].place, new = after->containers[i].place;
        if (new.offset != old.offset || new.address != old.address)
            return fail(error, "the container at offset 0x%" PRIx64 " would move", old.offset);
        if (!can_prune(&before->containers[i]))
            continue;
        if (!check_same(comparison, checked, checked, old.offset + FATBIN_SIZE_AT - checked, error) ||
            !check_entries(comparison, before, after, i, dropped, &gone, error))
            return false;
        checked = end_of(old);
    }
    if (gone != dropped.count)
        return fail(error, "an entry that is to go is in no container that can be pruned");
    return check_same(comparison, checked, checked, comparison.before->size - checked, error);
}

bool gpu_verify_pruned(const ElfFile *file, const GpuCode *code, GpuDropped dropped, const Content *planned,
                       Error *error) {
    ElfFile after = {0};
    GpuCode after_code = {0};
    Comparison comparison = {&file->content->pieces, &planned->pieces};
    bool ok = elf_read(&after, planned, error) && elf_check_changeable(&after, error) &&
              gpu_read(&after_code, &after, error) &&
              check_containers(comparison, code, &after_code, dropped, error);
    gpu_free(&after_code);
    elf_free(&after);
    return ok || fail_within(error, "no safe plan was found for pruning it");
}

bool gpu_prune(ElfFile *file, GpuDropped dropped, Pieces *result, Error *error) {
    GpuCode code = {0};
    bool ok = elf_check_changeable(file, error) && gpu_read(&code, file, error) &&
              plan(&file->content->pieces, &code, dropped, result, error);
    Content planned = *file->content;
    planned.pieces = *result;
    ok = ok && gpu_verify_pruned(file, &code, dropped, &planned, error);
    gpu_free(&code);
    return ok;
}
