// Reading the dynamic symbols, whose number the dynamic table does not state.
#include "elf/file.h"

#include <stdlib.h>
#include <string.h>

static bool read_number(const ElfFile *file, uint64_t address, size_t size, uint64_t *number, Error *error) {
    ElfPlace place;
    char bytes[8];
    if (!elf_locate(file, address, size, &place, "the symbol hash table", error) ||
        !content_read(file->content, place.offset, bytes, size, error))
        return false;
    *number = elf_get(file->format, bytes, size);
    return true;
}

// The table starts with the numbers of buckets and of symbols.
static bool count_by_hash(const ElfFile *file, uint64_t table, uint64_t *count, Error *error) {
    uint16_t machine = file->header.e_machine;
    size_t word = file->format.is_64 && (machine == EM_S390 || machine == EM_ALPHA) ? 8 : 4;
    return read_number(file, table + word, word, count, error);
}

// The last symbol ends the chain of the highest bucket. Gives 0 if no symbol is hashed.
static bool count_by_gnu_hash(const ElfFile *file, uint64_t table, uint64_t *count, Error *error) {
    uint64_t bucket_count, first_hashed, bloom_words;
    if (!read_number(file, table, 4, &bucket_count, error) ||
        !read_number(file, table + 4, 4, &first_hashed, error) ||
        !read_number(file, table + 8, 4, &bloom_words, error))
        return false;
    uint64_t buckets = table + 16 + bloom_words * (file->format.is_64 ? 8 : 4);
    uint64_t last = 0;
    for (uint64_t i = 0, start; i < bucket_count; i++) {
        if (!read_number(file, buckets + 4 * i, 4, &start, error))
            return false;
        last = elf_max(last, start);
    }
    *count = 0;
    if (last == 0 || last < first_hashed)
        return true;
    for (uint64_t hash = 0; !(hash & 1); last++)
        if (!read_number(file, buckets + 4 * (bucket_count + last - first_hashed), 4, &hash, error))
            return false;
    *count = last;
    return true;
}

// A file that exports nothing hashes nothing. Linkers put another table right after the symbols.
static uint64_t count_by_next_table(const ElfFile *file, uint64_t symbols) {
    static const int64_t tags[] = {DT_STRTAB, DT_GNU_HASH, DT_VERSYM, DT_VERNEED, DT_VERDEF,
                                   DT_RELA,   DT_REL,      DT_RELR,   DT_JMPREL};
    uint64_t end = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (elf_entry_value(file, tags[i]) > symbols)
            end = elf_min(end, elf_entry_value(file, tags[i]));
    const GElf_Phdr *load = elf_load_holding(file, symbols, 1);
    end = load ? elf_min(end, load->p_vaddr + load->p_filesz) : symbols;
    return (end - symbols) / elf_stored_size(file->format, ELF_T_SYM);
}

static bool count_symbols(const ElfFile *file, uint64_t symbols, uint64_t *count, Error *error) {
    size_t section = elf_section_at(file, (ElfPlace){.address = symbols, .size = 1});
    if (section) {
        *count = file->sections[section].sh_size / elf_stored_size(file->format, ELF_T_SYM);
        return true;
    }
    if (elf_entry_value(file, DT_HASH))
        return count_by_hash(file, elf_entry_value(file, DT_HASH), count, error);
    uint64_t gnu_hash = elf_entry_value(file, DT_GNU_HASH);
    if (gnu_hash && !count_by_gnu_hash(file, gnu_hash, count, error))
        return false;
    if (*count == 0)
        *count = count_by_next_table(file, symbols);
    return true;
}

static bool load_table(const ElfFile *file, int64_t tag, Elf_Type type, uint64_t count, ElfPlace *place,
                       void *records, Error *error) {
    const char *what = "the dynamic symbols";
    uint64_t size = count * elf_stored_size(file->format, type);
    return elf_locate(file, elf_entry_value(file, tag), size, place, what, error) &&
           elf_load_records(file, type, place->offset, count, records, what, error);
}

// Symbols can share one name, so a small file could otherwise stand for any amount of text.
static bool check_names(const ElfFile *file, size_t count, Error *error) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (file->symbols[i].st_name >= file->strings.size)
            return fail(error, "the file is damaged: a symbol's name lies outside the dynamic string table");
        total += strlen(file->strings.data + file->symbols[i].st_name);
        if (total > ELF_MAX_TABLE_SIZE)
            return fail(error, "the names of its symbols are past the limit of 1 GiB");
    }
    return true;
}

static bool index_versions(ElfFile *file, Error *error) {
    size_t count = 1;
    for (size_t i = 0; i < file->need_count; i++)
        count = (size_t)elf_max(count, (file->needs[i].index & ELF_VERSION_MASK) + 1u);
    for (size_t i = 0; i < file->definition_count; i++)
        count = (size_t)elf_max(count, file->definitions[i].index + 1u);
    file->versions = calloc(count, sizeof *file->versions);
    if (!file->versions)
        return fail_memory(error);
    file->version_count = count;
    const char *strings = file->strings.data;
    for (size_t i = 0; i < file->need_count; i++)
        file->versions[file->needs[i].index & ELF_VERSION_MASK] =
            (ElfVersion){strings + file->needs[i].name, strings + file->needs[i].library};
    for (size_t i = 0; i < file->definition_count; i++)
        if (file->definitions[i].names_version)
            file->versions[file->definitions[i].index] =
                (ElfVersion){strings + file->definitions[i].name, NULL};
    return true;
}

ElfVersion elf_version_of(const ElfFile *file, size_t symbol) {
    size_t index = file->symbol_versions ? file->symbol_versions[symbol] & ELF_VERSION_MASK : 0;
    return index < file->version_count ? file->versions[index] : (ElfVersion){0};
}

static bool is_public(const ElfFile *file, size_t symbol) {
    return file->strings.data[file->symbols[symbol].st_name] &&
           GELF_ST_BIND(file->symbols[symbol].st_info) != STB_LOCAL;
}

// A program has its own copy of a library's variable, and still needs the library's version of it.
bool elf_is_import(const ElfFile *file, size_t symbol) {
    return is_public(file, symbol) &&
           (file->symbols[symbol].st_shndx == SHN_UNDEF || elf_version_of(file, symbol).library);
}

// Linkers add an absolute symbol named after each version, which is no part of the interface.
bool elf_is_export(const ElfFile *file, size_t symbol) {
    const GElf_Sym *entry = &file->symbols[symbol];
    const char *version = elf_version_of(file, symbol).name;
    unsigned visibility = GELF_ST_VISIBILITY(entry->st_other);
    return is_public(file, symbol) && !elf_is_import(file, symbol) &&
           (visibility == STV_DEFAULT || visibility == STV_PROTECTED) &&
           !(entry->st_shndx == SHN_ABS && version &&
             strcmp(file->strings.data + entry->st_name, version) == 0);
}

bool elf_read_symbols(ElfFile *file, Error *error) {
    uint64_t address = elf_entry_value(file, DT_SYMTAB);
    uint64_t count = 0;
    if (!address || file->symbols)
        return true;
    if (!count_symbols(file, address, &count, error) ||
        !load_table(file, DT_SYMTAB, ELF_T_SYM, count, &file->symbols_at, &file->symbols, error))
        return false;
    if (!check_names(file, (size_t)count, error) || !index_versions(file, error))
        return false;
    file->symbol_count = (size_t)count;
    return !elf_entry_value(file, DT_VERSYM) ||
           load_table(file, DT_VERSYM, ELF_T_HALF, count, &file->symbol_versions_at, &file->symbol_versions,
                      error);
}
