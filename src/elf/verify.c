// Checking a planned file against the original and against what was asked.
#include "elf/verify.h"

#include "elf/extent.h"
#include "elf/problems.h"
#include "elf/tail.h"

#include <inttypes.h>
#include <string.h>

static bool check_layout(const ElfFile *file, Error *error) {
    ElfProblems problems = elf_find_problems(file);
    for (size_t i = 0; i < problems.count; i++)
        if (problems.items[i].is_fatal)
            return fail(error, "%s", problems.items[i].message);
    return true;
}

bool elf_check_changeable(ElfFile *file, Error *error) {
    if (!file->is_linked)
        return fail(error,
                    "it is not a program or a shared library, but an object file, GPU code, debug data "
                    "or a core dump");
    if (!check_layout(file, error))
        return fail_within(error, "the file is inconsistent");
    return elf_read_symbols(file, error);
}

bool elf_plan_changes_bytes(const ElfPlan *plan) {
    return !pieces_equal(&plan->content.pieces, &plan->file->content->pieces);
}

typedef struct {
    const ElfFile *before;
    const ElfFile *after;
    ElfPlace tables[10]; // the parts of the original that a plan may rewrite
} Comparison;

// No byte is read: it is enough that the plan describes the range with the same pieces. Frees `expected`.
static bool check_mapped(const ElfFile *after, uint64_t address, Pieces *expected, Error *error) {
    ElfPlace place;
    Pieces found = {0};
    bool ok = elf_locate(after, address, expected->size, &place, "some of the code or data", error);
    if (ok)
        pieces_slice(&found, &after->content->pieces, place.offset, place.size);
    if (expected->failed || found.failed)
        ok = fail_memory(error);
    else if (ok && !pieces_equal(expected, &found))
        ok = fail(error, "the code or data at address 0x%" PRIx64 " would change", address);
    pieces_free(expected);
    pieces_free(&found);
    return ok;
}

static bool check_copied(const Comparison *comparison, ElfPlace old, uint64_t address, Error *error) {
    Pieces bytes = {0};
    pieces_slice(&bytes, &comparison->before->content->pieces, old.offset, old.size);
    return check_mapped(comparison->after, address, &bytes, error);
}

// Checks the range piece by piece, stepping over the tables in it.
static bool check_range(const Comparison *comparison, ElfPlace range, uint64_t distance, Error *error) {
    uint64_t end = range.offset + range.size;
    for (uint64_t at = range.offset; at < end;) {
        uint64_t stop = end, resume = at;
        for (size_t i = 0; i < COUNT_OF(comparison->tables); i++) {
            ElfPlace table = comparison->tables[i];
            if (elf_within(at, 1, table.offset, table.size))
                resume = elf_max(resume, table.offset + table.size);
            else if (table.size > 0 && table.offset > at)
                stop = elf_min(stop, table.offset);
        }
        ElfPlace part = {at, range.address + (at - range.offset), stop - at};
        if (resume == at && !check_copied(comparison, part, part.address + distance, error))
            return false;
        at = resume == at ? stop : resume;
    }
    return true;
}

static bool check_sections(const Comparison *comparison, const ElfSlide *slide, Error *error) {
    const ElfFile *file = comparison->before;
    for (size_t i = 1; i < file->section_count; i++) {
        const GElf_Shdr *section = &file->sections[i];
        ElfPlace range = {section->sh_offset, section->sh_addr, section->sh_size};
        if (!elf_section_is_loaded(section) || !elf_section_has_bytes(section) ||
            !elf_load_holding(file, range.address, range.size))
            continue;
        uint64_t distance = elf_slid_address(slide, range.address) - range.address;
        if (!check_range(comparison, range, section->sh_type == SHT_PROGBITS ? 0 : distance, error))
            return false;
    }
    return true;
}

// What the loader cleared must be zeros in the file, as far as the file now covers it.
static bool check_bss(const ElfFile *after, const GElf_Phdr *old, const GElf_Phdr *load, Error *error) {
    uint64_t end = elf_min(load->p_filesz, old->p_memsz);
    if (end <= old->p_filesz)
        return true;
    Pieces zeros = {0};
    pieces_zeros(&zeros, end - old->p_filesz);
    return check_mapped(after, old->p_vaddr + old->p_filesz, &zeros, error);
}

static bool keeps_memory(const GElf_Phdr *old, const GElf_Phdr *load) {
    bool keeps_zeros = old->p_memsz == old->p_filesz || load->p_memsz >= old->p_memsz;
    return load->p_vaddr == old->p_vaddr && keeps_zeros && (load->p_flags & old->p_flags) == old->p_flags &&
           (load->p_flags & PF_X) == (old->p_flags & PF_X);
}

static bool keeps_range(const GElf_Phdr *old, const GElf_Phdr *segment, const ElfSlide *slide) {
    uint64_t address = old->p_filesz > 0 ? elf_slid_address(slide, old->p_vaddr) : old->p_vaddr;
    return segment->p_vaddr == address && segment->p_filesz == old->p_filesz &&
           segment->p_memsz == old->p_memsz;
}

static bool check_segment_kept(const ElfFile *after, const GElf_Phdr *old, const ElfSlide *slide,
                               Error *error) {
    uint32_t type = old->p_type;
    if (type == PT_NULL || type == PT_PHDR || type == PT_DYNAMIC || type == PT_INTERP)
        return true;
    for (size_t i = 0; i < after->segment_count; i++) {
        const GElf_Phdr *segment = &after->segments[i];
        if (segment->p_type == type &&
            (type == PT_LOAD ? keeps_memory(old, segment) : keeps_range(old, segment, slide)))
            return type != PT_LOAD || check_bss(after, old, segment, error);
    }
    return fail(error, "the segment at address 0x%" PRIx64 " would change", old->p_vaddr);
}

// Where there are sections, what lies between them is padding, and a plan may use it.
static bool check_segments(const Comparison *comparison, const ElfSlide *slide, Error *error) {
    const ElfFile *file = comparison->before;
    for (size_t i = 0; i < file->segment_count; i++) {
        const GElf_Phdr *segment = &file->segments[i];
        ElfPlace range = {segment->p_offset, segment->p_vaddr, segment->p_filesz};
        if (!check_segment_kept(comparison->after, segment, slide, error))
            return false;
        bool is_compared = segment->p_type == PT_LOAD ? file->section_count == 0 : segment->p_type == PT_NOTE;
        if (is_compared && elf_load_holding(file, range.address, range.size) &&
            !check_range(comparison, range, elf_slid_address(slide, range.address) - range.address, error))
            return false;
    }
    return true;
}

static bool check_loaded_bytes(const ElfFile *before, const ElfFile *after, const ElfSlide *slide,
                               Error *error) {
    ElfPlace header = {.size = elf_stored_size(before->format, ELF_T_EHDR)};
    Comparison comparison = {
        before,
        after,
        {header, elf_segment_headers_place(before), elf_section_headers_place(before), before->interpreter_at,
         before->dynamic_at, elf_old_dynamic_place(before), before->strings_at, before->needs_at,
         before->symbols_at, before->symbol_versions_at},
    };
    return check_sections(&comparison, slide, error) && check_segments(&comparison, slide, error);
}

// The loader must find the same code to run, and the same relocations to apply.
static bool check_pointers(const ElfFile *before, const ElfFile *after, const ElfSlide *slide, Error *error) {
    static const int64_t tags[] = {DT_INIT,       DT_INIT_ARRAY,   DT_INIT_ARRAYSZ,  DT_FINI,
                                   DT_FINI_ARRAY, DT_FINI_ARRAYSZ, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ,
                                   DT_PLTGOT,     DT_JMPREL,       DT_PLTRELSZ,      DT_RELA,
                                   DT_RELASZ,     DT_REL,          DT_RELSZ,         DT_RELR,
                                   DT_HASH,       DT_GNU_HASH};
    if (after->header.e_entry != before->header.e_entry)
        return fail(error, "the entry point would change");
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        uint64_t value = elf_entry_value(before, tags[i]);
        if (elf_entry_value(after, tags[i]) !=
            (elf_tag_may_slide(tags[i]) ? elf_slid_address(slide, value) : value))
            return fail(error, "the dynamic entry with tag 0x%" PRIx64 " would change", (uint64_t)tags[i]);
    }
    return true;
}

// A symbol that marks one of the loader's tables follows that table.
static bool may_move(const ElfFile *file, const ElfSlide *slide, uint64_t address) {
    const ElfPlace tables[] = {slide->range, file->interpreter_at, file->dynamic_at, file->strings_at};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (tables[i].size > 0 && elf_within(address, 0, tables[i].address, tables[i].size))
            return true;
    return false;
}

static bool check_symbols(const ElfFile *before, const ElfFile *after, const ElfSlide *slide, Error *error) {
    // Without sections the count can be an estimate, which grows when the table after the symbols leaves.
    if (after->symbol_count < before->symbol_count || after->definition_count != before->definition_count)
        return fail(error, "symbols would be lost");
    for (size_t i = 0; i < before->symbol_count; i++) {
        const char *name = before->strings.data + before->symbols[i].st_name;
        if (strcmp(name, after->strings.data + after->symbols[i].st_name) != 0)
            return fail(error, "the symbol %s would be renamed", name);
        uint64_t address = before->symbols[i].st_value;
        if (after->symbols[i].st_value != address && !may_move(before, slide, address))
            return fail(error, "the symbol %s would move", name);
    }
    for (size_t i = 0; i < before->definition_count; i++) {
        const char *name = before->strings.data + before->definitions[i].name;
        if (strcmp(name, after->strings.data + after->definitions[i].name) != 0)
            return fail(error, "the version %s would be renamed", name);
    }
    return true;
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool has_needed(const ElfFile *file, ElfNames needed) {
    size_t count = 0;
    for (size_t i = 0; i < file->entry_count; i++) {
        const GElf_Dyn *entry = &file->entries[i];
        if (entry->d_tag == DT_NEEDED &&
            (count == needed.count ||
             !same_text(file->strings.data + entry->d_un.d_val, needed.items[count++])))
            return false;
    }
    return count == needed.count;
}

static bool check_edit(const ElfFile *before, const ElfFile *after, const ElfEdit *edit, Error *error) {
    const char *interpreter = edit->interpreter ? edit->interpreter : before->interpreter.data;
    bool as_asked = same_text(elf_entry_text(after, DT_SONAME), edit->soname) &&
                    same_text(elf_entry_text(after, DT_RPATH), edit->rpath) &&
                    same_text(elf_entry_text(after, DT_RUNPATH), edit->runpath) &&
                    same_text(after->interpreter.data, interpreter) && has_needed(after, edit->needed);
    return as_asked || fail(error, "it would not read back as asked");
}

bool elf_verify_plan(const ElfPlan *plan, const ElfSlide *slide, const ElfEdit *edit, Error *error) {
    const ElfFile *before = plan->file;
    ElfFile after = {0};
    bool ok = elf_read(&after, &plan->content, error) && elf_read_symbols(&after, error) &&
              check_layout(&after, error) && check_loaded_bytes(before, &after, slide, error) &&
              check_pointers(before, &after, slide, error) && check_symbols(before, &after, slide, error) &&
              (!edit || check_edit(before, &after, edit, error));
    elf_free(&after);
    return ok || fail_within(error, "no safe plan was found for its layout");
}
