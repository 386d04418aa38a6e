// Editing the dynamic string table so that no string that stays in use moves or changes.
//
// Linkers store "lib" as the tail of "/opt/lib", so a string that is no longer wanted may be zeroed only up
// to the first live reference into it, and not at all if a live string runs into it. A new string goes on
// an existing match, else in a hole that zeroing left, else at the end.
#include "elf/tables.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Buffer *text;
    unsigned char *live; // a bit for each offset of the old table: whether something refers to it
    size_t old_size;
} Table;

static void mark_live(Table *table, uint64_t offset) {
    if (offset < table->old_size)
        table->live[offset / 8] |= (unsigned char)(1u << offset % 8);
}

static bool is_live(const Table *table, size_t offset) {
    return offset < table->old_size && table->live[offset / 8] >> offset % 8 & 1;
}

static bool is_free(const Table *table, size_t offset) {
    return table->text->data[offset] == '\0' && !is_live(table, offset);
}

static void release(Table *table, size_t offset) {
    char *text = table->text->data;
    for (size_t i = offset; i > 0 && text[i - 1] != '\0'; i--)
        if (is_live(table, i - 1))
            return;
    for (size_t i = offset; text[i] != '\0' && !is_live(table, i); i++)
        text[i] = '\0';
}

static void release_old_strings(const ElfFile *file, Table *table) {
    for (size_t i = 0; i < file->entry_count; i++)
        if (elf_tag_has_text(file->entries[i].d_tag))
            release(table, (size_t)file->entries[i].d_un.d_val);
    for (size_t i = 0; i < file->need_count; i++) {
        release(table, file->needs[i].library);
        release(table, file->needs[i].name);
    }
    size_t size = table->text->size;
    while (size > 1 && is_free(table, size - 1) && table->text->data[size - 2] == '\0')
        size--;
    buffer_truncate(table->text, size);
}

// A hole starts after the NUL that ends its neighbour. Returns the table's size if there is none.
static size_t find_hole(const Table *table, size_t size) {
    const char *text = table->text->data, *end = text + table->text->size;
    size_t run = 0;
    for (const char *nul = text; (nul = memchr(nul, '\0', (size_t)(end - nul))) && ++nul < end;) {
        size_t next = (size_t)(nul - text);
        run = is_free(table, next) ? run + 1 : 0;
        if (run == size)
            return next + 1 - size;
    }
    return table->text->size;
}

static uint64_t place(Table *table, const char *string) {
    Buffer *text = table->text;
    size_t size = strlen(string) + 1;
    const char *match = memmem(text->data, text->size, string, size);
    if (match)
        return (uint64_t)(match - text->data);
    size_t offset = find_hole(table, size);
    if (offset < text->size)
        memcpy(text->data + offset, string, size);
    else
        buffer_append(text, string, size);
    return offset;
}

static int longest_first(const void *a, const void *b) {
    const char *first = (*(ElfString *const *)a)->text;
    const char *second = (*(ElfString *const *)b)->text;
    size_t first_size = strlen(first), second_size = strlen(second);
    return first_size == second_size ? strcmp(first, second) : first_size < second_size ? 1 : -1;
}

// A string that is already where it says stays there; any other joins the list.
static void keep_or_list(Table *table, ElfString *string, ElfString **homeless, size_t *count) {
    if (!string->text)
        return;
    if (strcmp(table->text->data + string->offset, string->text) == 0)
        mark_live(table, string->offset);
    else
        homeless[(*count)++] = string;
}

static void rebuild(const ElfFile *file, ElfTables *tables, Table *table, ElfString **homeless) {
    size_t count = 0;
    mark_live(table, 0);
    for (size_t i = 0; i < file->symbol_count; i++)
        mark_live(table, file->symbols[i].st_name);
    for (size_t i = 0; i < file->definition_count; i++)
        mark_live(table, file->definitions[i].name);
    for (size_t i = 0; i < tables->entry_count; i++)
        keep_or_list(table, &tables->entries[i].string, homeless, &count);
    for (size_t i = 0; i < tables->need_count; i++) {
        keep_or_list(table, &tables->needs[i].library, homeless, &count);
        mark_live(table, tables->needs[i].name.offset);
    }
    release_old_strings(file, table);
    qsort((void *)homeless, count, sizeof(ElfString *), longest_first);
    for (size_t i = 0; i < count; i++) {
        bool is_repeat = i > 0 && strcmp(homeless[i]->text, homeless[i - 1]->text) == 0;
        homeless[i]->offset = is_repeat ? homeless[i - 1]->offset : place(table, homeless[i]->text);
    }
}

bool elf_edit_strings(const ElfFile *file, ElfTables *tables, Error *error) {
    Table table = {&tables->strings, calloc(file->strings.size / 8 + 1, 1), file->strings.size};
    ElfString **homeless =
        (ElfString **)calloc(tables->entry_count + tables->need_count + 1, sizeof(ElfString *));
    buffer_append(table.text, file->strings.data, file->strings.size);
    bool ok = table.live && homeless && !table.text->failed;
    if (ok)
        rebuild(file, tables, &table, homeless);
    free(table.live);
    free((void *)homeless);
    return (ok && !table.text->failed) || fail_memory(error);
}
