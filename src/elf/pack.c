// Gathering the segments of a file into runs, and closing the gaps between those.
#include "elf/pack.h"

#include "elf/extent.h"

#include <stdlib.h>

typedef struct {
    uint64_t start;
    uint64_t end;
    uint64_t drop; // how far it moves towards the start of the file
} Run;

static int by_start(const void *a, const void *b) {
    uint64_t first = ((const Run *)a)->start, second = ((const Run *)b)->start;
    return (first > second) - (first < second);
}

static bool holds_unloaded_section(const ElfFile *file, uint64_t start, uint64_t end) {
    for (size_t i = 1; i < file->section_count; i++) {
        const GElf_Shdr *section = &file->sections[i];
        if (!elf_section_is_loaded(section) && elf_section_has_bytes(section) && section->sh_offset < end &&
            section->sh_offset + section->sh_size > start)
            return true;
    }
    return false;
}

// Mere padding does not end a run.
static size_t find_runs(const ElfFile *file, Run *runs) {
    ElfPlace headers = elf_segment_headers_place(file);
    size_t count = 0;
    runs[count++] = (Run){.end = elf_stored_size(file->format, ELF_T_EHDR)};
    runs[count++] = (Run){.start = headers.offset, .end = headers.offset + headers.size};
    for (size_t i = 0; i < file->segment_count; i++) {
        const GElf_Phdr *segment = &file->segments[i];
        if (elf_segment_is_in_file(file, segment))
            runs[count++] = (Run){.start = segment->p_offset, .end = segment->p_offset + segment->p_filesz};
    }
    qsort(runs, count, sizeof *runs, by_start);
    Run *last = runs;
    for (size_t i = 1; i < count; i++) {
        if (runs[i].start > last->end && holds_unloaded_section(file, last->end, runs[i].start))
            *++last = runs[i];
        else
            last->end = elf_max(last->end, runs[i].end);
    }
    return (size_t)(last - runs) + 1;
}

static void copy_runs(ElfPlan *plan, Run *runs, size_t count) {
    uint64_t page = elf_largest_alignment(plan->file);
    elf_plan_resize(plan, 0);
    for (Run *run = runs; run < runs + count; run++) {
        // Kernels before 5.18 take the offset of the program headers for their address.
        if (run->start > plan->header.e_phoff)
            run->drop = (run->start - plan->content.pieces.size) / page * page;
        elf_plan_resize(plan, run->start - run->drop);
        elf_plan_append_original(plan, run->start, run->end - run->start);
    }
}

// The last run that starts at or before an offset.
static const Run *run_at(const Run *runs, size_t count, uint64_t offset) {
    while (count > 1 && runs[count - 1].start > offset)
        count--;
    return &runs[count - 1];
}

bool elf_pack_segments(ElfPlan *plan, bool *is_packed, Error *error) {
    Run *runs = calloc(plan->segment_count + 2, sizeof *runs);
    if (!runs)
        return fail_memory(error);
    size_t count = find_runs(plan->file, runs);
    copy_runs(plan, runs, count);
    for (size_t i = 0; i < plan->segment_count; i++)
        plan->segments[i].p_offset -= run_at(runs, count, plan->segments[i].p_offset)->drop;
    for (size_t i = 1; i < plan->section_count; i++) {
        GElf_Shdr *section = &plan->sections[i];
        const Run *run = run_at(runs, count, section->sh_offset);
        is_packed[i] = elf_section_has_bytes(section) ? elf_within(section->sh_offset, section->sh_size,
                                                                   run->start, run->end - run->start)
                                                      : elf_section_is_loaded(section);
        if (is_packed[i])
            section->sh_offset -= run->drop;
    }
    free(runs);
    return true;
}
