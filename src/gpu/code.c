// Walking the sections that hold GPU code.
#include "gpu/code.h"

#include "gpu/bundle.h"
#include "gpu/fatbin.h"
#include "gpu/listing.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    GpuReader read;
} SECTIONS[] = {
    [GPU_SECTION_CUDA] = {".nv_fatbin", gpu_read_fatbin},
    [GPU_SECTION_CUDA_RELOCATABLE] = {"__nv_relfatbin", gpu_read_fatbin},
    [GPU_SECTION_ROCM] = {".hip_fatbin", gpu_read_bundle},
};

static void advance(ElfPlace *place, uint64_t distance) {
    *place = (ElfPlace){place->offset + distance, place->address + distance, place->size - distance};
}

// Mostly there are none, but pruning leaves megabytes. So the reads start small, and grow.
static bool skip_zeros(const Content *content, ElfPlace *rest, Error *error) {
    static const char zeros[1 << 15];
    char block[sizeof zeros];
    for (size_t step = 8; rest->size > 0; step = (size_t)elf_min(step * 8, sizeof block)) {
        size_t size = (size_t)elf_min(step, rest->size), skipped = 0;
        if (!content_read(content, rest->offset, block, size, error))
            return false;
        if (memcmp(block, zeros, size) == 0)
            skipped = size;
        while (skipped < size && block[skipped] == 0)
            skipped++;
        advance(rest, skipped);
        if (skipped < size)
            break;
    }
    return true;
}

// Nothing is sought behind bytes of no known format: a magic number there could be part of any payload.
static bool read_section(GpuCode *code, const Content *content, GpuSection section, ElfPlace rest,
                         Error *error) {
    while (skip_zeros(content, &rest, error)) {
        if (rest.size == 0)
            return true;
        GpuContainer container = {.section = section, .place = rest, .first = code->entry_count};
        bool has_room = code->container_count < GPU_MAX_CONTAINERS && code->entry_count < GPU_MAX_ENTRIES;
        if (has_room && !SECTIONS[section].read(code, content, &container, error))
            return false;
        if (!array_reserve(&code->containers, &code->container_capacity, code->container_count + 1,
                           sizeof container))
            return fail_memory(error);
        code->containers[code->container_count++] = container;
        advance(&rest, container.place.size);
    }
    return false;
}

static int compare_offsets(const void *a, const void *b) {
    uint64_t first = ((const GpuContainer *)a)->place.offset,
             second = ((const GpuContainer *)b)->place.offset;
    return (first > second) - (first < second);
}

bool gpu_read(GpuCode *code, const ElfFile *file, Error *error) {
    for (size_t i = 0; i < COUNT_OF(SECTIONS); i++) {
        size_t index = elf_section_named(file, SECTIONS[i].name);
        if (!index || !elf_section_has_bytes(&file->sections[index]))
            continue;
        const GElf_Shdr *section = &file->sections[index];
        ElfPlace place = {section->sh_offset, section->sh_addr, section->sh_size};
        if (!read_section(code, file->content, (GpuSection)i, place, error))
            return false;
    }
    if (code->container_count > 0)
        qsort(code->containers, code->container_count, sizeof *code->containers, compare_offsets);
    return code->texts.failed ? fail_memory(error) : gpu_mark_linked(code, file, error);
}

void gpu_free(GpuCode *code) {
    free(code->containers);
    free(code->entries);
    buffer_free(&code->texts);
    *code = (GpuCode){0};
}
