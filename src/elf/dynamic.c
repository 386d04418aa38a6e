// Reading the dynamic entries, their strings, and the versions that a file needs and defines.
#include "elf/file.h"

#include <string.h>

const GElf_Dyn *elf_find_entry(const ElfFile *file, int64_t tag) {
    for (size_t i = file->entry_count; i-- > 0;)
        if (file->entries[i].d_tag == tag)
            return &file->entries[i];
    return NULL;
}

uint64_t elf_entry_value(const ElfFile *file, int64_t tag) {
    const GElf_Dyn *entry = elf_find_entry(file, tag);
    return entry ? entry->d_un.d_val : 0;
}

const char *elf_entry_text(const ElfFile *file, int64_t tag) {
    const GElf_Dyn *entry = elf_find_entry(file, tag);
    return entry ? file->strings.data + entry->d_un.d_val : NULL;
}

bool elf_tag_has_text(int64_t tag) {
    return tag == DT_NEEDED || tag == DT_SONAME || tag == DT_RPATH || tag == DT_RUNPATH ||
           tag == DT_AUXILIARY || tag == DT_FILTER || tag == DT_CONFIG || tag == DT_AUDIT ||
           tag == DT_DEPAUDIT;
}

bool elf_needs_library(const ElfFile *file, const char *library) {
    for (size_t i = 0; i < file->entry_count; i++)
        if (file->entries[i].d_tag == DT_NEEDED &&
            strcmp(file->strings.data + file->entries[i].d_un.d_val, library) == 0)
            return true;
    return false;
}

bool elf_has_prefix(const char *name, const char *const *prefixes) {
    for (; prefixes && *prefixes; prefixes++)
        if (strncmp(name, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

bool elf_is_loader_name(const char *name) {
    static const char *const prefixes[] = {"ld-linux", "ld64.so.", "ld.so.", "ld-musl-", NULL};
    return elf_has_prefix(name, prefixes);
}

static bool check_string(const ElfFile *file, uint64_t offset, Error *error) {
    return offset < file->strings.size ||
           fail(error, "the file is damaged: a name lies outside the dynamic string table");
}

static bool check_name(const ElfFile *file, uint64_t offset, Error *error) {
    return check_string(file, offset, error) &&
           (strnlen(file->strings.data + offset, ELF_MAX_NAME_LENGTH + 1) <= ELF_MAX_NAME_LENGTH ||
            fail(error, "the name of a library or a version is past the limit of %d bytes",
                 ELF_MAX_NAME_LENGTH));
}

static bool read_entries(ElfFile *file, const GElf_Phdr *segment, Error *error) {
    if (!elf_locate(file, segment->p_vaddr, segment->p_filesz, &file->dynamic_at, "the dynamic table", error))
        return false;
    // Some linkers let the segment run on into other sections, and those bytes are not spare entries.
    size_t section = elf_section_at(file, file->dynamic_at);
    if (section)
        file->dynamic_at.size = elf_min(file->dynamic_at.size, file->sections[section].sh_size);
    uint64_t slots =
        elf_min(file->dynamic_at.size / elf_stored_size(file->format, ELF_T_DYN), ELF_MAX_ENTRIES);
    if (!elf_load_records(file, ELF_T_DYN, file->dynamic_at.offset, slots, &file->entries,
                          "the dynamic table", error))
        return false;
    while (file->entry_count < slots && file->entries[file->entry_count].d_tag != DT_NULL)
        file->entry_count++;
    if (file->entry_count == ELF_MAX_ENTRIES)
        return fail(error, "the file is damaged, or past the limit of %d dynamic entries", ELF_MAX_ENTRIES);
    return file->entry_count < slots || fail(error, "the file is damaged: its dynamic table has no end");
}

static bool read_strings(ElfFile *file, Error *error) {
    const char *what = "the dynamic strings";
    uint64_t size = elf_entry_value(file, DT_STRSZ);
    if (size > 0) {
        if (!elf_locate(file, elf_entry_value(file, DT_STRTAB), size, &file->strings_at, what, error) ||
            !elf_load_bytes(file, file->strings_at.offset, size, &file->strings, what, error))
            return false;
    }
    for (const GElf_Dyn *entry = file->entries; entry < file->entries + file->entry_count; entry++) {
        bool is_path = entry->d_tag == DT_RPATH || entry->d_tag == DT_RUNPATH;
        if (elf_tag_has_text(entry->d_tag) &&
            !(is_path ? check_string : check_name)(file, entry->d_un.d_val, error))
            return false;
    }
    return true;
}

static bool read_version_record(const ElfFile *file, uint64_t address, void *bytes, size_t size,
                                Error *error) {
    ElfPlace place;
    if (file->need_count >= ELF_MAX_VERSIONS || file->definition_count >= ELF_MAX_VERSIONS)
        return fail(error, "the file is damaged: it lists more symbol versions than can be numbered");
    return elf_locate(file, address, size, &place, "the symbol versions", error) &&
           content_read(file->content, place.offset, bytes, size, error);
}

// Like the loader, these walks follow the links and ignore the counts.
static bool read_library_needs(ElfFile *file, uint32_t library, uint64_t address, size_t *capacity,
                               Error *error) {
    for (uint64_t step = 1; step; address += step) {
        char bytes[sizeof(GElf_Vernaux)];
        if (!read_version_record(file, address, bytes, sizeof bytes, error))
            return false;
        ElfVersionNeed need = {
            .library = library,
            .name = (uint32_t)ELF_FIELD(file->format, bytes, GElf_Vernaux, vna_name),
            .hash = (uint32_t)ELF_FIELD(file->format, bytes, GElf_Vernaux, vna_hash),
            .flags = (uint16_t)ELF_FIELD(file->format, bytes, GElf_Vernaux, vna_flags),
            .index = (uint16_t)ELF_FIELD(file->format, bytes, GElf_Vernaux, vna_other),
        };
        if (!check_name(file, need.library, error) || !check_name(file, need.name, error))
            return false;
        if (!array_reserve(&file->needs, capacity, file->need_count + 1, sizeof need))
            return fail_memory(error);
        file->needs[file->need_count++] = need;
        file->needs_at.size = elf_max(file->needs_at.size, address + sizeof bytes - file->needs_at.address);
        step = ELF_FIELD(file->format, bytes, GElf_Vernaux, vna_next);
    }
    return true;
}

static bool read_needs(ElfFile *file, uint64_t address, Error *error) {
    size_t capacity = 0;
    file->needs_at.address = address;
    for (uint64_t step = 1; step; address += step) {
        char bytes[sizeof(GElf_Verneed)];
        if (!read_version_record(file, address, bytes, sizeof bytes, error))
            return false;
        uint32_t library = (uint32_t)ELF_FIELD(file->format, bytes, GElf_Verneed, vn_file);
        uint64_t first = address + ELF_FIELD(file->format, bytes, GElf_Verneed, vn_aux);
        if (!read_library_needs(file, library, first, &capacity, error))
            return false;
        step = ELF_FIELD(file->format, bytes, GElf_Verneed, vn_next);
    }
    return elf_locate(file, file->needs_at.address, file->needs_at.size, &file->needs_at,
                      "the symbol versions", error);
}

// The first name is the version's own; any others are its parents'.
static bool read_definition_names(ElfFile *file, ElfVersionDefinition definition, uint64_t address,
                                  size_t *capacity, Error *error) {
    for (uint64_t step = 1; step; address += step) {
        char bytes[sizeof(GElf_Verdaux)];
        if (!read_version_record(file, address, bytes, sizeof bytes, error))
            return false;
        definition.name = (uint32_t)ELF_FIELD(file->format, bytes, GElf_Verdaux, vda_name);
        if (!check_name(file, definition.name, error))
            return false;
        if (!array_reserve(&file->definitions, capacity, file->definition_count + 1, sizeof definition))
            return fail_memory(error);
        file->definitions[file->definition_count++] = definition;
        definition.names_version = false;
        step = ELF_FIELD(file->format, bytes, GElf_Verdaux, vda_next);
    }
    return true;
}

static bool read_definitions(ElfFile *file, uint64_t address, Error *error) {
    size_t capacity = 0;
    for (uint64_t step = 1; step; address += step) {
        char bytes[sizeof(GElf_Verdef)];
        if (!read_version_record(file, address, bytes, sizeof bytes, error))
            return false;
        ElfVersionDefinition definition = {
            .index = (uint16_t)ELF_FIELD(file->format, bytes, GElf_Verdef, vd_ndx),
            .names_version = !(ELF_FIELD(file->format, bytes, GElf_Verdef, vd_flags) & VER_FLG_BASE),
        };
        uint64_t first = address + ELF_FIELD(file->format, bytes, GElf_Verdef, vd_aux);
        if (!read_definition_names(file, definition, first, &capacity, error))
            return false;
        step = ELF_FIELD(file->format, bytes, GElf_Verdef, vd_next);
    }
    return true;
}

bool elf_read(ElfFile *file, const Content *content, Error *error) {
    if (!elf_read_headers(file, content, error))
        return false;
    const GElf_Phdr *segment = elf_find_segment(file, PT_DYNAMIC);
    if (!segment || segment->p_filesz == 0)
        return true;
    if (!read_entries(file, segment, error) || !read_strings(file, error))
        return false;
    uint64_t needs = elf_entry_value(file, DT_VERNEED);
    uint64_t definitions = elf_entry_value(file, DT_VERDEF);
    return (!needs || read_needs(file, needs, error)) &&
           (!definitions || read_definitions(file, definitions, error));
}
