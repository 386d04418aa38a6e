// Editing the list of dynamic entries, and writing it.
#include "elf/tables.h"

#include <stdlib.h>
#include <string.h>

enum { OTHER_NEW_ENTRIES = 5 }; // soname, rpath, runpath, flags and debug
static const int64_t TAG_MIPS_RELATIVE_MAP = 0x70000035;

ElfEntry *elf_tables_entry(const ElfTables *tables, int64_t tag) {
    for (size_t i = tables->entry_count; i-- > 0;)
        if (tables->entries[i].tag == tag)
            return &tables->entries[i];
    return NULL;
}

static ElfEntry *insert_entry(ElfTables *tables, size_t index, int64_t tag) {
    ElfEntry *entry = &tables->entries[index];
    memmove(entry + 1, entry, (tables->entry_count++ - index) * sizeof *entry);
    *entry = (ElfEntry){.tag = tag};
    return entry;
}

static ElfEntry *ensure_entry(ElfTables *tables, int64_t tag) {
    ElfEntry *entry = elf_tables_entry(tables, tag);
    return entry ? entry : insert_entry(tables, tables->entry_count, tag);
}

// Removes the entries with a tag, from an index on.
static bool remove_entries(ElfTables *tables, size_t start, int64_t tag) {
    size_t kept = start;
    for (size_t i = start; i < tables->entry_count; i++)
        if (tables->entries[i].tag != tag)
            tables->entries[kept++] = tables->entries[i];
    bool removed = kept < tables->entry_count;
    tables->entry_count = kept;
    return removed;
}

static void set_text(ElfTables *tables, int64_t tag, const char *text) {
    if (text)
        ensure_entry(tables, tag)->string.text = text;
    else
        remove_entries(tables, 0, tag);
}

// An rpath that only changes its kind keeps its entry and its string.
static void set_search_path(ElfTables *tables, int64_t tag, int64_t other_tag, const char *text) {
    ElfEntry *other = elf_tables_entry(tables, other_tag);
    if (other && !elf_tables_entry(tables, tag))
        other->tag = tag;
    set_text(tables, tag, text);
    set_text(tables, other_tag, NULL);
}

static ElfString needed_string(const ElfFile *file, const char *library, uint64_t offset) {
    for (size_t i = 0; i < file->entry_count && strcmp(file->strings.data + offset, library) != 0; i++)
        if (file->entries[i].d_tag == DT_NEEDED)
            offset = file->entries[i].d_un.d_val;
    return (ElfString){library, offset};
}

// The names fill the existing entries in order, and further ones follow the last of those.
static void set_needed(const ElfFile *file, ElfTables *tables, ElfNames needed) {
    size_t next = 0;
    for (size_t i = 0; i < needed.count; i++) {
        size_t slot = next;
        while (slot < tables->entry_count && tables->entries[slot].tag != DT_NEEDED)
            slot++;
        ElfEntry *entry =
            slot < tables->entry_count ? &tables->entries[slot] : insert_entry(tables, next, DT_NEEDED);
        entry->string = needed_string(file, needed.items[i], entry->string.offset);
        next = (size_t)(entry - tables->entries) + 1;
    }
    remove_entries(tables, next, DT_NEEDED);
}

static void follow_versions(const ElfFile *file, ElfTables *tables) {
    ElfEntry *count = elf_tables_entry(tables, DT_VERNEEDNUM);
    if (tables->need_count == file->need_count)
        return;
    if (count)
        count->value = tables->need_library_count;
    if (tables->need_count > 0)
        return;
    remove_entries(tables, 0, DT_VERNEED);
    remove_entries(tables, 0, DT_VERNEEDNUM);
    // glibc crashes on version numbers that have no table to index.
    if (file->definition_count == 0)
        remove_entries(tables, 0, DT_VERSYM);
}

// This MIPS tag counts from its own address. It is absolute while the entries move.
static uint64_t entry_origin(const ElfFile *file, int64_t tag, ElfPlace table, size_t index) {
    bool is_relative = file->header.e_machine == EM_MIPS && tag == TAG_MIPS_RELATIVE_MAP;
    return is_relative ? table.address + index * elf_stored_size(file->format, ELF_T_DYN) : 0;
}

static bool copy_entries(const ElfFile *file, size_t room, ElfTables *tables, Error *error) {
    tables->entries = calloc(file->entry_count + room, sizeof(ElfEntry));
    if (!tables->entries)
        return fail_memory(error);
    for (size_t i = 0; i < file->entry_count; i++) {
        ElfEntry *entry = insert_entry(tables, i, file->entries[i].d_tag);
        uint64_t value = file->entries[i].d_un.d_val;
        if (elf_tag_has_text(entry->tag))
            entry->string = (ElfString){file->strings.data + value, value};
        else
            entry->value = value + entry_origin(file, entry->tag, file->dynamic_at, i);
    }
    return true;
}

bool elf_edit_entries(const ElfFile *file, const ElfEdit *edit, ElfTables *tables, Error *error) {
    if (!copy_entries(file, edit->needed.count + OTHER_NEW_ENTRIES, tables, error))
        return false;
    set_needed(file, tables, edit->needed);
    for (ElfEntry *entry = tables->entries; entry < tables->entries + tables->entry_count; entry++)
        if (entry->tag == DT_FILTER || entry->tag == DT_AUXILIARY)
            entry->string.text = elf_new_name(edit, entry->string.text);
    set_text(tables, DT_SONAME, edit->soname);
    if (edit->rpath && edit->runpath) {
        set_text(tables, DT_RPATH, edit->rpath);
        set_text(tables, DT_RUNPATH, edit->runpath);
    } else if (edit->rpath) {
        set_search_path(tables, DT_RPATH, DT_RUNPATH, edit->rpath);
    } else {
        set_search_path(tables, DT_RUNPATH, DT_RPATH, edit->runpath);
    }
    if (edit->no_default_lib)
        ensure_entry(tables, DT_FLAGS_1)->value |= DF_1_NODEFLIB;
    if (edit->debug_tag)
        ensure_entry(tables, DT_DEBUG);
    follow_versions(file, tables);
    return true;
}

void elf_drop_hint(ElfTables *tables) {
    if (!remove_entries(tables, 0, DT_RELACOUNT))
        remove_entries(tables, 0, DT_RELCOUNT);
}

static void encode_entry(const ElfFile *file, const ElfEntry *entry, ElfPlace table, Buffer *bytes) {
    size_t index = bytes->size / elf_stored_size(file->format, ELF_T_DYN);
    uint64_t value = entry->string.text ? entry->string.offset : entry->value;
    GElf_Dyn record = {entry->tag, {value - entry_origin(file, entry->tag, table, index)}};
    elf_encode(file->format, ELF_T_DYN, &record, 1, bytes);
}

// Ends the table with DT_NULL up to `size`, and frees the bytes.
static bool write_table(ElfPlan *plan, uint64_t offset, uint64_t size, Buffer *bytes, Error *error) {
    buffer_extend(bytes, (size_t)size - bytes->size);
    bool ok = elf_plan_write(plan, offset, bytes, error);
    buffer_free(bytes);
    return ok;
}

bool elf_write_entries(ElfPlan *plan, const ElfTables *tables, ElfPlace place, Error *error) {
    Buffer bytes = {0};
    for (size_t i = 0; i < tables->entry_count; i++)
        encode_entry(plan->file, &tables->entries[i], place, &bytes);
    uint64_t slots = elf_max(tables->entry_count, plan->file->entry_count) + 1;
    uint64_t size = slots * elf_stored_size(plan->file->format, ELF_T_DYN);
    return write_table(plan, place.offset, size, &bytes, error);
}

// Takes one entry with the tag out of the old table, if it has one.
static bool claim_slot(GElf_Dyn *old, size_t count, int64_t tag) {
    bool is_search_path = tag == DT_RPATH || tag == DT_RUNPATH;
    for (size_t i = 0; i < count; i++) {
        if (old[i].d_tag == tag ||
            (is_search_path && (old[i].d_tag == DT_RPATH || old[i].d_tag == DT_RUNPATH))) {
            old[i].d_tag = DT_NULL;
            return true;
        }
    }
    return false;
}

bool elf_refresh_old_entries(ElfPlan *plan, const ElfTables *tables, ElfPlace place, Error *error) {
    const ElfFile *file = plan->file;
    size_t entry_size = elf_stored_size(file->format, ELF_T_DYN);
    size_t slots = (size_t)elf_min(place.size / entry_size, ELF_MAX_ENTRIES);
    GElf_Dyn *old = NULL;
    if (slots == 0)
        return true;
    bool ok = elf_load_records(file, ELF_T_DYN, place.offset, slots, &old, "the old dynamic table", error);
    Buffer bytes = {0};
    for (size_t i = 0; ok && i < tables->entry_count; i++)
        if (claim_slot(old, slots - 1, tables->entries[i].tag))
            encode_entry(file, &tables->entries[i], place, &bytes);
    free(old);
    return ok && write_table(plan, place.offset, slots * entry_size, &bytes, error);
}
