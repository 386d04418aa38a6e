// Checking that segments, sections and dynamic tables agree with each other.
#include "elf/problems.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { FATAL = true, TOLERABLE = false };

PRINTF_LIKE(3) static void report(ElfProblems *problems, bool is_fatal, const char *format, ...) {
    if (problems->count == ELF_MAX_PROBLEMS && !is_fatal)
        return;
    if (problems->count < ELF_MAX_PROBLEMS)
        problems->count++;
    ElfProblem *problem = &problems->items[problems->count - 1];
    problem->is_fatal = is_fatal;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem->message, sizeof problem->message, format, arguments);
    va_end(arguments);
}

static void check_load(const GElf_Phdr *load, size_t index, const GElf_Phdr *previous,
                       ElfProblems *problems) {
    uint64_t distance = load->p_vaddr - load->p_offset;
    if (load->p_align & (load->p_align - 1))
        report(problems, FATAL, "the alignment of segment %zu is not a power of two", index);
    else if (load->p_align > 1 && distance % load->p_align != 0)
        report(problems, distance % ELF_MIN_PAGE_SIZE != 0,
               "the offset and address of segment %zu disagree modulo its alignment, 0x%" PRIx64, index,
               load->p_align);
    if (load->p_filesz > load->p_memsz)
        report(problems, FATAL, "segment %zu is larger in the file than in memory", index);
    if (load->p_vaddr + load->p_memsz < load->p_vaddr)
        report(problems, FATAL, "segment %zu runs past the last address", index);
    if (previous && load->p_vaddr < previous->p_vaddr + previous->p_memsz)
        report(problems, FATAL, "segment %zu overlaps the one before it, or is out of order", index);
}

// Whether the loader would map other bytes than those at `offset`.
static bool is_misplaced(const ElfFile *file, uint64_t offset, uint64_t address, uint64_t size) {
    const GElf_Phdr *load = elf_load_holding(file, address, size);
    return load && offset - load->p_offset != address - load->p_vaddr;
}

static void check_segments(const ElfFile *file, ElfProblems *problems) {
    const GElf_Phdr *previous = NULL;
    for (size_t i = 0; i < file->segment_count; i++) {
        const GElf_Phdr *segment = &file->segments[i];
        bool is_edited = segment->p_type == PT_DYNAMIC || segment->p_type == PT_INTERP;
        if (segment->p_type == PT_LOAD) {
            check_load(segment, i, previous, problems);
            previous = segment;
        } else if (is_edited && segment != elf_find_segment(file, segment->p_type)) {
            report(problems, FATAL, "segment %zu is of a type that may occur only once", i);
        } else if (is_edited && is_misplaced(file, segment->p_offset, segment->p_vaddr, segment->p_filesz)) {
            report(problems, FATAL, "the offset of segment %zu does not match its address", i);
        }
    }
    if (!previous)
        report(problems, FATAL, "no segment is loaded");
}

// Whether a section claims part of one of the loader's tables without being that table.
static bool intrudes(const GElf_Shdr *section, ElfPlace table, uint32_t type) {
    bool overlaps = table.size > 0 && section->sh_offset < table.offset + table.size &&
                    table.offset < section->sh_offset + section->sh_size;
    return overlaps && (section->sh_offset != table.offset || section->sh_type != type);
}

static void check_sections(const ElfFile *file, ElfProblems *problems) {
    for (size_t i = 1; i < file->section_count; i++) {
        const GElf_Shdr *section = &file->sections[i];
        if (section->sh_link >= file->section_count)
            report(problems, FATAL, "section %zu links to a section that does not exist", i);
        if (!elf_section_has_bytes(section))
            continue;
        if (elf_section_is_loaded(section) &&
            is_misplaced(file, section->sh_offset, section->sh_addr, section->sh_size))
            report(problems, FATAL, "the offset of section %zu does not match its address", i);
        else if (intrudes(section, file->strings_at, SHT_STRTAB) ||
                 intrudes(section, file->dynamic_at, SHT_DYNAMIC))
            report(problems, FATAL, "section %zu overlaps the dynamic table or its strings", i);
    }
}

static void check_tables(const ElfFile *file, ElfProblems *problems) {
    if (file->strings.size > 0 && file->strings.data[file->strings.size - 1] != '\0')
        report(problems, FATAL, "the last dynamic string has no end");
    for (size_t i = 0; i < file->need_count; i++) {
        const char *library = file->strings.data + file->needs[i].library;
        bool is_first = i == 0 || file->needs[i].library != file->needs[i - 1].library;
        if (is_first && !elf_needs_library(file, library) && !elf_is_loader_name(library))
            report(problems, TOLERABLE,
                   "it needs symbol versions of %s but not the library, on which glibc's loader may abort",
                   library);
    }
}

ElfProblems elf_find_problems(const ElfFile *file) {
    ElfProblems problems = {0};
    if (file->is_linked) {
        check_segments(file, &problems);
        check_sections(file, &problems);
        check_tables(file, &problems);
    }
    return problems;
}
