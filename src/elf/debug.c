// Planning a detached debug file: the same sections under the same numbers, less the code and data.
#include "elf/plan.h"
#include "elf/strip.h"

#include <libdeflate.h>
#include <string.h>

// Debuggers match addresses by the segments, so these stay, with nothing in the file behind them.
static void empty_segments(ElfPlan *plan) {
    for (size_t i = 0; i < plan->segment_count; i++) {
        GElf_Phdr *segment = &plan->segments[i];
        segment->p_offset = segment->p_align > 1 ? segment->p_vaddr % segment->p_align : 0;
        segment->p_filesz = 0;
    }
}

static bool lay_out(ElfPlan *plan, Error *error) {
    plan->header.e_phoff = elf_stored_size(plan->file->format, ELF_T_EHDR);
    elf_plan_resize(plan, 0);
    elf_plan_resize(plan, plan->header.e_phoff + plan->segment_count * plan->header.e_phentsize);
    empty_segments(plan);
    for (size_t i = 1; i < plan->section_count; i++) {
        GElf_Shdr *section = &plan->sections[i];
        // Notes stay for the build id, which ties the two files together.
        if (elf_section_is_loaded(section) && section->sh_type != SHT_NOTE && i != plan->names_index)
            section->sh_type = SHT_NOBITS;
        elf_plan_carry_section(plan, section);
    }
    elf_plan_append_section_headers(plan);
    return elf_plan_write_headers(plan, error);
}

static bool add_to_crc(void *context, const void *bytes, size_t size, Error *error) {
    (void)error;
    uint32_t *crc = context;
    *crc = libdeflate_crc32(*crc, bytes, size);
    return true;
}

bool elf_split_debug(const ElfFile *file, const char *name, Pieces *debug, Buffer *link, Error *error) {
    ElfPlan plan;
    uint32_t crc = 0;
    bool ok = elf_plan_start(&plan, file, error) && lay_out(&plan, error) &&
              content_stream(&plan.content, 0, plan.content.pieces.size, add_to_crc, &crc, error);
    if (ok) {
        size_t length = strlen(name);
        buffer_append(link, name, length);
        buffer_extend(link, (size_t)elf_align(length + 1, 4) - length);
        elf_put(file->format, crc, 4, link);
        *debug = elf_plan_take(&plan);
    }
    elf_plan_free(&plan);
    return ok;
}
