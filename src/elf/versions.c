// Keeping the needed symbol versions in step with the needed libraries.
#include "elf/tables.h"

#include <stdlib.h>
#include <string.h>

static bool names_contain(ElfNames names, const char *name) {
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0)
            return true;
    return false;
}

const char *elf_new_name(const ElfEdit *edit, const char *library) {
    for (size_t i = 0; i + 1 < edit->renamed.count; i += 2)
        if (strcmp(edit->renamed.items[i], library) == 0)
            return edit->renamed.items[i + 1];
    return library;
}

// Versions of a library that the file never listed as needed are left alone.
static bool is_removed(const ElfFile *file, const ElfEdit *edit, const char *library) {
    return elf_needs_library(file, library) && !names_contain(edit->needed, elf_new_name(edit, library));
}

static bool starts_library(const ElfTables *tables, size_t index) {
    return index == 0 || tables->needs[index].original->library != tables->needs[index - 1].original->library;
}

static bool edit_symbol_versions(const ElfFile *file, const ElfEdit *edit, const bool *is_dropped,
                                 ElfTables *tables, Error *error) {
    if (!file->symbol_versions)
        return true;
    tables->symbol_versions = calloc(file->symbol_count + 1, sizeof(uint16_t));
    if (!tables->symbol_versions)
        return fail_memory(error);
    for (size_t i = 0; i < file->symbol_count; i++) {
        uint16_t version = file->symbol_versions[i];
        bool is_cleared = is_dropped[version & ELF_VERSION_MASK] ||
                          names_contain(edit->unversioned, file->strings.data + file->symbols[i].st_name);
        tables->symbol_versions[i] = is_cleared && version > VER_NDX_GLOBAL ? VER_NDX_GLOBAL : version;
    }
    return true;
}

bool elf_edit_versions(const ElfFile *file, const ElfEdit *edit, ElfTables *tables, Error *error) {
    bool is_dropped[ELF_VERSION_MASK + 1] = {0};
    tables->needs = calloc(file->need_count + 1, sizeof(ElfNeed));
    if (!tables->needs)
        return fail_memory(error);
    for (size_t i = 0; i < file->need_count; i++) {
        const ElfVersionNeed *need = &file->needs[i];
        const char *library = file->strings.data + need->library;
        if (is_removed(file, edit, library)) {
            is_dropped[need->index & ELF_VERSION_MASK] = true;
            continue;
        }
        ElfString name = {file->strings.data + need->name, need->name};
        tables->needs[tables->need_count] =
            (ElfNeed){{elf_new_name(edit, library), need->library}, name, need};
        tables->need_library_count += starts_library(tables, tables->need_count++);
    }
    return edit_symbol_versions(file, edit, is_dropped, tables, error);
}

static void encode_library(ElfFormat format, const ElfNeed *needs, size_t count, bool is_last,
                           Buffer *bytes) {
    elf_put(format, VER_NEED_CURRENT, 2, bytes);
    elf_put(format, count, 2, bytes);
    elf_put(format, needs->library.offset, 4, bytes);
    elf_put(format, sizeof(GElf_Verneed), 4, bytes);
    elf_put(format, is_last ? 0 : sizeof(GElf_Verneed) + count * sizeof(GElf_Vernaux), 4, bytes);
    for (size_t i = 0; i < count; i++) {
        elf_put(format, needs[i].original->hash, 4, bytes);
        elf_put(format, needs[i].original->flags, 2, bytes);
        elf_put(format, needs[i].original->index, 2, bytes);
        elf_put(format, needs[i].name.offset, 4, bytes);
        elf_put(format, i + 1 < count ? sizeof(GElf_Vernaux) : 0, 4, bytes);
    }
}

static void encode_needs(ElfFormat format, const ElfTables *tables, Buffer *bytes) {
    for (size_t first = 0, end = 1; first < tables->need_count; first = end++) {
        while (end < tables->need_count && !starts_library(tables, end))
            end++;
        encode_library(format, &tables->needs[first], end - first, end == tables->need_count, bytes);
    }
}

static bool needs_changed(const ElfFile *file, const ElfTables *tables) {
    for (size_t i = 0; i < tables->need_count; i++)
        if (tables->needs[i].library.offset != tables->needs[i].original->library)
            return true;
    return tables->need_count != file->need_count;
}

// Linkers and strip reject an empty version table, and know one by its type or by its name. Sections keep
// their numbers, so this one stays as an empty ".version" or ".version_r".
static void retire_section(ElfPlan *plan, size_t index) {
    static const char prefix[] = ".gnu";
    GElf_Shdr *section = &plan->sections[index];
    if (strncmp(elf_section_name(plan->file, index), prefix, strlen(prefix)) == 0)
        section->sh_name += (uint32_t)strlen(prefix);
    section->sh_type = SHT_PROGBITS;
    section->sh_size = section->sh_entsize = section->sh_link = section->sh_info = 0;
}

static void update_sections(ElfPlan *plan, const ElfTables *tables, uint64_t needs_size) {
    size_t needs = elf_section_at(plan->file, plan->file->needs_at);
    size_t versions = elf_section_at(plan->file, plan->file->symbol_versions_at);
    if (needs && tables->need_count > 0) {
        plan->sections[needs].sh_size = needs_size;
        plan->sections[needs].sh_info = (uint32_t)tables->need_library_count;
    } else if (needs) {
        retire_section(plan, needs);
    }
    if (versions && !elf_tables_entry(tables, DT_VERSYM))
        retire_section(plan, versions);
}

static bool write_needs(ElfPlan *plan, const ElfTables *tables, Error *error) {
    ElfPlace place = plan->file->needs_at;
    Buffer bytes = {0};
    encode_needs(plan->file->format, tables, &bytes);
    update_sections(plan, tables, bytes.size);
    elf_plan_zero(plan, place.offset, place.size);
    bool ok = bytes.size <= place.size ? elf_plan_write(plan, place.offset, &bytes, error)
                                       : fail(error, "the file is damaged: its version needs overlap");
    buffer_free(&bytes);
    return ok;
}

bool elf_write_versions(ElfPlan *plan, const ElfTables *tables, Error *error) {
    const ElfFile *file = plan->file;
    if (needs_changed(file, tables) && !write_needs(plan, tables, error))
        return false;
    return !tables->symbol_versions ||
           elf_plan_write_records(plan, file->symbol_versions_at.offset, ELF_T_HALF, tables->symbol_versions,
                                  file->symbol_count, error);
}
