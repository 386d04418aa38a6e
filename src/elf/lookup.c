#include "elf/lookup.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BUCKETS = 1024,
    HIDDEN_VERSION = 0x8000, // set on every version of a symbol but its default one
    OLDEST_VERSION = 2,
    RELOCATIONS_AT_ONCE = 1024,
};

static size_t *bucket_of(const ElfLookup *lookup, const char *name) {
    return &lookup->buckets[elf_gnu_hash(name) % lookup->bucket_count];
}

static size_t add_text(ElfLookup *lookup, const char *text) {
    size_t offset = lookup->text.size;
    if (!*text)
        return 0;
    buffer_append(&lookup->text, text, strlen(text) + 1);
    return offset;
}

static void link_wanted(ElfLookup *lookup, size_t index) {
    size_t *bucket = bucket_of(lookup, lookup->text.data + lookup->wanted[index].name);
    lookup->wanted[index].next = *bucket;
    *bucket = index + 1;
}

static bool grow_buckets(ElfLookup *lookup) {
    size_t count = lookup->bucket_count ? 2 * lookup->bucket_count : FIRST_BUCKETS;
    size_t *buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return false;
    free(lookup->buckets);
    lookup->buckets = buckets;
    lookup->bucket_count = count;
    for (size_t i = 0; i < lookup->wanted_count; i++)
        link_wanted(lookup, i);
    return true;
}

// Finds a name with a version among the wanted ones, or adds it.
static bool want(ElfLookup *lookup, const char *name, const char *version, size_t *index) {
    for (size_t at = *bucket_of(lookup, name); at; at = lookup->wanted[at - 1].next) {
        *index = at - 1;
        const ElfWanted *known = &lookup->wanted[*index];
        if (strcmp(lookup->text.data + known->name, name) == 0 &&
            strcmp(lookup->text.data + known->version, version) == 0)
            return true;
    }
    ElfWanted added = {.name = add_text(lookup, name)};
    added.version = add_text(lookup, version);
    *index = lookup->wanted_count;
    if (lookup->text.failed ||
        !array_reserve(&lookup->wanted, &lookup->wanted_capacity, *index + 1, sizeof added))
        return false;
    lookup->wanted[lookup->wanted_count++] = added;
    link_wanted(lookup, *index);
    return lookup->wanted_count < lookup->bucket_count || grow_buckets(lookup);
}

// When the loader looks for a symbol. A symbol has the earliest of its relocations.
// A program seems to define a library's variable, but only has room for a copy that is made at load.
typedef enum { NEVER, AT_FIRST_CALL, AT_LOAD, COPIED } Use;

static bool is_copy(const ElfFile *file, uint64_t type) {
    static const struct {
        uint16_t machine, type;
    } known[] = {{EM_X86_64, 5}, {EM_386, 5},  {EM_AARCH64, 1024}, {EM_ARM, 20},
                 {EM_PPC64, 19}, {EM_S390, 9}, {MACHINE_RISCV, 4}, {MACHINE_LOONGARCH, 4}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].type == type && known[i].machine == file->header.e_machine)
            return true;
    return false;
}

typedef struct {
    int64_t address_tag, size_tag;
    int64_t relative_count_tag; // so many at its start have no symbol
    bool has_addends;
    Use use;
} RelocationTable;

static bool mark_relocated(const ElfFile *file, RelocationTable table, Use *uses, Error *error) {
    size_t word = file->format.is_64 ? 8 : 4, size = (table.has_addends ? 3 : 2) * word;
    uint64_t count = elf_entry_value(file, table.size_tag) / size;
    ElfPlace place;
    if (count > 0 && !elf_locate(file, elf_entry_value(file, table.address_tag), count * size, &place,
                                 "the relocations", error))
        return false;
    for (uint64_t at = elf_entry_value(file, table.relative_count_tag); at < count;
         at += RELOCATIONS_AT_ONCE) {
        char bytes[RELOCATIONS_AT_ONCE * sizeof(Elf64_Rela)];
        size_t taken = (size_t)elf_min(count - at, RELOCATIONS_AT_ONCE);
        if (!content_read(file->content, place.offset + at * size, bytes, taken * size, error))
            return false;
        for (size_t i = 0; i < taken; i++) {
            uint64_t info = elf_get(file->format, bytes + i * size + word, word);
            uint64_t symbol = file->format.is_64 ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
            uint64_t type = file->format.is_64 ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info);
            Use use = is_copy(file, type) ? COPIED : table.use;
            if (symbol < file->symbol_count && uses[symbol] < use)
                uses[symbol] = use;
        }
    }
    return true;
}

// The loader looks up what relocations name. Linkers leave other undefined symbols behind, which do no harm.
static bool mark_used(const ElfFile *file, Use *uses, Error *error) {
    bool binds_now = elf_find_entry(file, DT_BIND_NOW) || elf_entry_value(file, DT_FLAGS) & DF_BIND_NOW ||
                     elf_entry_value(file, DT_FLAGS_1) & DF_1_NOW;
    const RelocationTable tables[] = {
        {DT_RELA, DT_RELASZ, DT_RELACOUNT, true, AT_LOAD},
        {DT_REL, DT_RELSZ, DT_RELCOUNT, false, AT_LOAD},
        {DT_JMPREL, DT_PLTRELSZ, DT_NULL, elf_entry_value(file, DT_PLTREL) == DT_RELA,
         binds_now ? AT_LOAD : AT_FIRST_CALL},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (!mark_relocated(file, tables[i], uses, error))
            return false;
    return true;
}

static bool add_import(ElfLookup *lookup, size_t file, const char *name, ElfVersion version, Use use) {
    ElfImport import = {.file = file, .is_lazy = use == AT_FIRST_CALL};
    bool has_version = version.library && !lookup->ignores_versions;
    if (!want(lookup, name, has_version ? version.name : "", &import.wanted) ||
        !array_reserve(&lookup->imports, &lookup->import_capacity, lookup->import_count + 1, sizeof import))
        return false;
    import.library = add_text(lookup, has_version ? version.library : "");
    lookup->imports[lookup->import_count++] = import;
    return !lookup->text.failed;
}

static bool add_imports(ElfLookup *lookup, size_t index, const ElfFile *file, Error *error) {
    Use *uses = calloc(file->symbol_count + 1, sizeof *uses);
    if (!uses)
        return fail_memory(error);
    bool ok = mark_used(file, uses, error);
    for (size_t i = 1; ok && i < file->symbol_count; i++) {
        const GElf_Sym *symbol = &file->symbols[i];
        bool is_sought = uses[i] == COPIED || (uses[i] != NEVER && elf_is_import(file, i));
        if (is_sought && GELF_ST_BIND(symbol->st_info) == STB_GLOBAL)
            ok = add_import(lookup, index, file->strings.data + symbol->st_name, elf_version_of(file, i),
                            uses[i]) ||
                 fail_memory(error);
    }
    free(uses);
    return ok;
}

// Whether a file's definition serves a reference with this version, or with none if it is empty.
static bool serves(const ElfLookup *lookup, const ElfFile *file, size_t symbol, const char *wanted) {
    uint16_t number = file->symbol_versions ? file->symbol_versions[symbol] : VER_NDX_GLOBAL;
    bool is_default = !(number & HIDDEN_VERSION);
    if (!*wanted)
        return is_default || (!lookup->ignores_versions && (number & ELF_VERSION_MASK) <= OLDEST_VERSION);
    const char *defined = elf_version_of(file, symbol).name;
    return defined ? strcmp(defined, wanted) == 0 : is_default;
}

static bool add_definer(ElfLookup *lookup, ElfWanted *wanted, size_t file) {
    if (wanted->last_definer && lookup->definers[wanted->last_definer - 1].file == file)
        return true;
    if (!array_reserve(&lookup->definers, &lookup->definer_capacity, lookup->definer_count + 1,
                       sizeof(ElfDefiner)))
        return false;
    lookup->definers[lookup->definer_count++] = (ElfDefiner){file, wanted->last_definer};
    wanted->last_definer = lookup->definer_count;
    return true;
}

static bool add_definition(ElfLookup *lookup, size_t index, const ElfFile *file, size_t symbol) {
    const char *name = file->strings.data + file->symbols[symbol].st_name;
    for (size_t at = *bucket_of(lookup, name); at; at = lookup->wanted[at - 1].next) {
        ElfWanted *wanted = &lookup->wanted[at - 1];
        if (strcmp(lookup->text.data + wanted->name, name) == 0 &&
            serves(lookup, file, symbol, lookup->text.data + wanted->version) &&
            !add_definer(lookup, wanted, index))
            return false;
    }
    return true;
}

static bool add_definitions(ElfLookup *lookup, size_t index, const ElfFile *file, Error *error) {
    Use *uses = calloc(file->symbol_count + 1, sizeof *uses);
    if (!uses)
        return fail_memory(error);
    bool ok = !elf_find_segment(file, PT_INTERP) || mark_used(file, uses, error); // only programs have copies
    for (size_t i = 1; ok && i < file->symbol_count; i++)
        if (uses[i] != COPIED && elf_is_export(file, i))
            ok = add_definition(lookup, index, file, i) || fail_memory(error);
    free(uses);
    return ok;
}

typedef bool (*Pass)(ElfLookup *lookup, size_t index, const ElfFile *file, Error *error);

static bool run_pass(ElfLookup *lookup, Pass pass, const Content *contents, size_t count, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        Content content = contents[i];
        ElfFile file = {0};
        ok = content_open(&content, error) && elf_read(&file, &content, error) &&
             elf_read_symbols(&file, error) && pass(lookup, i, &file, error);
        lookup->current_file = i;
        elf_free(&file);
        content_close(&content);
    }
    return ok;
}

bool elf_look_up(ElfLookup *lookup, const Content *contents, size_t count, size_t asking_count,
                 Error *error) {
    if (!buffer_extend(&lookup->text, 1) || !grow_buckets(lookup))
        return fail_memory(error);
    return run_pass(lookup, add_imports, contents, asking_count, error) &&
           run_pass(lookup, add_definitions, contents, count, error);
}

void elf_lookup_free(ElfLookup *lookup) {
    buffer_free(&lookup->text);
    free(lookup->imports);
    free(lookup->wanted);
    free(lookup->definers);
    free(lookup->buckets);
}
