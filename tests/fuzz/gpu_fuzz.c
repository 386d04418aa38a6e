// Feeds arbitrary bytes to the reader of GPU code, and prunes what it finds until nothing is left.
#include "gpu/probe.h"
#include "gpu/prune.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void check_listing(const GpuCode *code, uint64_t file_size) {
    for (size_t i = 0; i < code->container_count; i++) {
        const GpuContainer *container = &code->containers[i];
        ElfPlace place = container->place;
        if (place.size == 0 || !elf_within(place.offset, place.size, 0, file_size))
            abort();
        for (size_t j = container->first; j < container->first + container->count; j++) {
            const GpuEntry *entry = &code->entries[j];
            if (entry->offset && !elf_within(entry->offset, entry->size, place.offset, place.size))
                abort();
        }
    }
}

// Every `step`th entry of the containers that can be pruned.
static size_t choose(const GpuCode *code, size_t step, uint64_t *offsets) {
    size_t count = 0;
    for (size_t i = 0; i < code->container_count; i++) {
        const GpuContainer *container = &code->containers[i];
        if (!container->is_understood || container->section == GPU_SECTION_ROCM)
            continue;
        for (size_t j = container->first; j < container->first + container->count; j++)
            if (j % step == 0)
                offsets[count++] = code->entries[j].offset;
    }
    return count;
}

static void prune(Content *content, size_t step) {
    ElfFile file = {0};
    GpuCode code = {0};
    Pieces result = {0};
    Error error = {0};
    bool is_elf = elf_read(&file, content, &error);
    // Whatever the sections hold, it is listed.
    if (is_elf && !(gpu_read(&code, &file, &error) && gpu_probe(&code, content, &error)))
        abort();
    check_listing(&code, content->pieces.size);
    uint64_t *offsets = calloc(code.entry_count + 1, sizeof *offsets);
    if (is_elf && offsets &&
        gpu_prune(&file, (GpuDropped){offsets, choose(&code, step, offsets)}, &result, &error)) {
        if (result.size != content->pieces.size)
            abort();
        Pieces before = content->pieces;
        content->pieces = result;
        result = before;
    } else if (strstr(error.message, "out of memory")) {
        abort(); // which is how a range outside the file is recorded
    }
    free(offsets);
    pieces_free(&result);
    gpu_free(&code);
    elf_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Content content = {0};
    pieces_bytes(&content.pieces, bytes, size);
    for (size_t step = 3; step > 0; step--)
        prune(&content, step);
    content_free(&content);
    return 0;
}
