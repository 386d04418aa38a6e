// Choosing the sections that a strip removes, and renumbering the rest.
#include "elf/strip.h"

#include "elf/extent.h"
#include "elf/pack.h"
#include "elf/verify.h"

#include <stdlib.h>
#include <string.h>

static const char LINK_NAME[] = ".gnu_debuglink";

typedef struct {
    const ElfFile *file;
    ElfPlan plan;
    bool *is_dropped; // each of these three is indexed by the old section numbers
    bool *is_packed;
    uint32_t *numbers;
    bool has_debug_data;
    Buffer link; // the contents of a new .gnu_debuglink, if any
    Buffer names;
} Stripper;

bool elf_is_debug_name(const char *name) {
    static const char *const prefixes[] = {".debug",         ".zdebug",           ".stab", ".gdb_index",
                                           ".gnu.debuglto_", ".gnu_debugaltlink", NULL};
    return elf_has_prefix(name, prefixes) || strcmp(name, ".line") == 0;
}

static bool is_droppable(const ElfFile *file, size_t index) {
    return index != 0 && index != file->names_index && !elf_section_is_loaded(&file->sections[index]);
}

// Whatever refers to symbols by number, as relocations do, cannot outlive a change to their table.
static bool depends_on_symbols(const ElfFile *file, const GElf_Shdr *section) {
    return file->sections[section->sh_link].sh_type == SHT_SYMTAB;
}

// Returns whether anything goes.
static bool choose_sections(Stripper *stripper, bool keep_symbols) {
    const ElfFile *file = stripper->file;
    bool drops_any = false;
    for (size_t i = 1; i < file->section_count; i++) {
        const GElf_Shdr *section = &file->sections[i];
        if (!is_droppable(file, i))
            continue;
        bool is_debug = elf_is_debug_name(elf_section_name(file, i));
        bool is_symbols = section->sh_type == SHT_SYMTAB && !keep_symbols;
        if (is_symbols && is_droppable(file, section->sh_link))
            stripper->is_dropped[section->sh_link] = true;
        stripper->is_dropped[i] |= is_debug || is_symbols || depends_on_symbols(file, section);
        stripper->has_debug_data |= is_debug;
        drops_any |= stripper->is_dropped[i];
    }
    return drops_any;
}

// Symbols alone are worth a debug file, but not at the price of the link to a full one.
static bool split_debug(Stripper *stripper, const char *name, Pieces *debug, Error *error) {
    size_t old_link = elf_section_named(stripper->file, LINK_NAME);
    if (!name || (old_link && !stripper->has_debug_data))
        return true;
    stripper->is_dropped[old_link] = is_droppable(stripper->file, old_link);
    return elf_split_debug(stripper->file, name, debug, &stripper->link, error);
}

static void number_sections(Stripper *stripper) {
    uint32_t count = 1;
    for (size_t i = 1; i < stripper->file->section_count; i++)
        stripper->numbers[i] = stripper->is_dropped[i] ? 0 : count++;
}

static bool renumber_dynamic_symbol(GElf_Sym *symbol, void *context) {
    const Stripper *stripper = context;
    uint16_t index = symbol->st_shndx;
    if (index != SHN_UNDEF && index < elf_min(stripper->file->section_count, SHN_LORESERVE))
        symbol->st_shndx = stripper->is_dropped[index] ? SHN_ABS : (uint16_t)stripper->numbers[index];
    return true;
}

typedef struct {
    Stripper *stripper;
    uint32_t seen;
    uint32_t locals; // the old count
    uint32_t kept_locals;
} SymbolCount;

static bool renumber_or_drop_symbol(GElf_Sym *symbol, void *context) {
    SymbolCount *count = context;
    uint16_t index = symbol->st_shndx;
    renumber_dynamic_symbol(symbol, count->stripper);
    bool is_kept = symbol->st_shndx != SHN_ABS || index == SHN_ABS;
    count->kept_locals += count->seen++ < count->locals && is_kept;
    return is_kept;
}

static bool append_symbols(Stripper *stripper, size_t index, Error *error) {
    const ElfFile *file = stripper->file;
    GElf_Shdr *section = &stripper->plan.sections[index];
    Pieces *pieces = &stripper->plan.content.pieces;
    if (file->section_count >= SHN_LORESERVE)
        return fail(error, "it has too many sections to renumber its symbols; strip those too");
    SymbolCount count = {.stripper = stripper, .locals = section->sh_info};
    elf_plan_open_section(&stripper->plan, section);
    if (!elf_filter_symbols(file->content, file->format, &file->sections[index], renumber_or_drop_symbol,
                            &count, pieces, error))
        return false;
    section->sh_size = pieces->size - section->sh_offset;
    section->sh_info = count.kept_locals;
    return true;
}

static bool place_section(Stripper *stripper, size_t index, Error *error) {
    GElf_Shdr *section = &stripper->plan.sections[index];
    if (section->sh_type == SHT_SYMTAB && elf_section_has_bytes(section))
        return append_symbols(stripper, index, error);
    if (!stripper->is_packed[index])
        elf_plan_carry_section(&stripper->plan, section);
    return section->sh_type != SHT_DYNSYM ||
           elf_plan_update_symbols(&stripper->plan, section, renumber_dynamic_symbol, stripper, error);
}

static uint32_t add_name(Stripper *stripper, const char *name) {
    uint32_t offset = (uint32_t)stripper->names.size;
    buffer_append(&stripper->names, name, strlen(name) + 1);
    return offset;
}

// The old table of section names stays if it holds the symbols' names too, or is smaller than a new one.
static bool should_keep_names(const Stripper *stripper) {
    const ElfFile *file = stripper->file;
    uint64_t size = 0;
    for (size_t i = 1; i < file->section_count; i++) {
        if (stripper->is_dropped[i])
            continue;
        size += strlen(elf_section_name(file, i)) + 1;
        if (file->sections[i].sh_link == file->names_index || size > file->section_names.size)
            return true;
    }
    return false;
}

static void renumber_headers(Stripper *stripper) {
    const ElfFile *file = stripper->file;
    ElfPlan *plan = &stripper->plan;
    bool keeps_names = should_keep_names(stripper);
    buffer_append(&stripper->names, keeps_names ? file->section_names.data : "",
                  keeps_names ? file->section_names.size : 1);
    plan->section_count = 1;
    for (size_t i = 1; i < file->section_count; i++) {
        GElf_Shdr section = plan->sections[i];
        if (stripper->is_dropped[i])
            continue;
        bool info_is_section =
            section.sh_type == SHT_REL || section.sh_type == SHT_RELA || section.sh_flags & SHF_INFO_LINK;
        if (info_is_section && section.sh_info < file->section_count)
            section.sh_info = stripper->numbers[section.sh_info];
        section.sh_link = stripper->numbers[section.sh_link];
        if (!keeps_names)
            section.sh_name = add_name(stripper, elf_section_name(file, i));
        plan->sections[plan->section_count++] = section;
    }
    plan->names_index = stripper->numbers[file->names_index];
}

static bool lay_out(Stripper *stripper, Error *error) {
    const ElfFile *file = stripper->file;
    ElfPlan *plan = &stripper->plan;
    number_sections(stripper);
    if (!elf_plan_start(plan, file, error) || !elf_pack_segments(plan, stripper->is_packed, error))
        return false;
    for (size_t i = 1; i < file->section_count; i++)
        if (!stripper->is_dropped[i] && i != file->names_index && !place_section(stripper, i, error))
            return false;
    renumber_headers(stripper);
    if (stripper->link.size > 0 || stripper->link.failed) {
        GElf_Shdr *link = &plan->sections[plan->section_count++];
        *link =
            (GElf_Shdr){.sh_name = add_name(stripper, LINK_NAME), .sh_type = SHT_PROGBITS, .sh_addralign = 4};
        elf_plan_fill_section(plan, link, &stripper->link);
    }
    elf_plan_fill_section(plan, &plan->sections[plan->names_index], &stripper->names);
    elf_plan_append_section_headers(plan);
    return elf_plan_write_headers(plan, error);
}

static bool plan_strip(Stripper *stripper, const ElfStrip *strip, Pieces *stripped, Pieces *debug,
                       Error *error) {
    if (!stripper->is_dropped || !stripper->is_packed || !stripper->numbers)
        return fail_memory(error);
    if (!choose_sections(stripper, strip->keep_symbols))
        return true;
    if (!elf_check_nothing_appended(stripper->file, error) ||
        !split_debug(stripper, strip->debug_name, debug, error) || !lay_out(stripper, error) ||
        !elf_verify_plan(&stripper->plan, &(ElfSlide){0}, NULL, error))
        return false;
    *stripped = elf_plan_take(&stripper->plan);
    return true;
}

bool elf_strip(ElfFile *file, const ElfStrip *strip, Pieces *stripped, Pieces *debug, Error *error) {
    if (!elf_check_changeable(file, error))
        return false;
    if (!file->names_index)
        return true;
    Stripper stripper = {
        .file = file,
        .is_dropped = calloc(file->section_count, sizeof(bool)),
        .is_packed = calloc(file->section_count, sizeof(bool)),
        .numbers = calloc(file->section_count, sizeof(uint32_t)),
    };
    bool ok = plan_strip(&stripper, strip, stripped, debug, error);
    if (!ok)
        pieces_free(debug);
    free(stripper.is_dropped);
    free(stripper.is_packed);
    free(stripper.numbers);
    buffer_free(&stripper.link);
    buffer_free(&stripper.names);
    elf_plan_free(&stripper.plan);
    return ok;
}
