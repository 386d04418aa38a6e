// The dynamic tables as an edit leaves them, before they have a place in the file.
#ifndef PKGRUN_ELF_TABLES_H
#define PKGRUN_ELF_TABLES_H

#include "elf/edit.h"
#include "elf/plan.h"

// Until elf_edit_strings has run, `offset` is where the old file had a string for this purpose.
typedef struct {
    const char *text;
    uint64_t offset;
} ElfString;

typedef struct {
    int64_t tag;
    uint64_t value;
    ElfString string; // instead of `value`, for the tags that have text
} ElfEntry;

typedef struct {
    ElfString library;
    ElfString name;
    const ElfVersionNeed *original;
} ElfNeed;

typedef struct {
    ElfEntry *entries; // without the final DT_NULL
    size_t entry_count;
    ElfNeed *needs;
    size_t need_count;
    size_t need_library_count;
    uint16_t *symbol_versions;
    Buffer strings;
} ElfTables;

// The three run in this order, on zeroed tables.
bool elf_edit_versions(const ElfFile *file, const ElfEdit *edit, ElfTables *tables, Error *error);
bool elf_edit_entries(const ElfFile *file, const ElfEdit *edit, ElfTables *tables, Error *error);
bool elf_edit_strings(const ElfFile *file, ElfTables *tables, Error *error);

// versions.c

// The name by which a library is needed after the edit.
const char *elf_new_name(const ElfEdit *edit, const char *library);
// The version tables never grow, so they are written over the old ones.
bool elf_write_versions(ElfPlan *plan, const ElfTables *tables, Error *error);

// entries.c

ElfEntry *elf_tables_entry(const ElfTables *tables, int64_t tag);
// Frees one slot if the table has a count of relative relocations, which is only a hint.
void elf_drop_hint(ElfTables *tables);
bool elf_write_entries(ElfPlan *plan, const ElfTables *tables, ElfPlace place, Error *error);
// Code finds the linker's table through `_DYNAMIC` even when the loader has been sent to another. This
// brings the entries that such a table has up to date.
bool elf_refresh_old_entries(ElfPlan *plan, const ElfTables *tables, ElfPlace place, Error *error);

#endif
