// An ELF file's headers and dynamic tables, read from a Content and checked against its bounds.
//
// Tables are found as the loader finds them, through PT_DYNAMIC, so section headers are optional.
#ifndef PKGRUN_ELF_FILE_H
#define PKGRUN_ELF_FILE_H

#include "elf/codec.h"
#include "sys/content.h"

enum {
    ELF_MAX_TABLE_SIZE = 1 << 30,
    ELF_MAX_SECTIONS = 1 << 20,
    ELF_MAX_SEGMENTS = 1024,
    ELF_MAX_ENTRIES = 8192,    // in .dynamic
    ELF_VERSION_MASK = 0x7fff, // the bits of a symbol's version that are its index
    ELF_MAX_VERSIONS = ELF_VERSION_MASK,
    ELF_MAX_NAME_LENGTH = 4095, // of a library or a version
    ELF_MIN_PAGE_SIZE = 4096,
};

// Where something lies, in the file and in memory.
typedef struct {
    uint64_t offset;
    uint64_t address;
    uint64_t size;
} ElfPlace;

// One version that is needed from one library. `library` and `name` are offsets into `strings`.
typedef struct {
    uint32_t library;
    uint32_t name;
    uint32_t hash;
    uint16_t flags;
    uint16_t index;
} ElfVersionNeed;

typedef struct {
    uint32_t name;
    uint16_t index;
    bool names_version; // false for the file's own name, and for the mention of a parent
} ElfVersionDefinition;

typedef struct {
    const char *name;    // NULL for a symbol without a version
    const char *library; // for a version that is needed, not defined
} ElfVersion;

typedef struct {
    const Content *content;
    ElfFormat format;
    GElf_Ehdr header;
    // A program or library for a CPU. Of anything else (an object, a core dump, GPU code, detached debug
    // data) only the ELF header and the sections are read.
    bool is_linked;

    GElf_Phdr *segments;
    size_t segment_count;
    GElf_Shdr *sections;
    size_t section_count;
    size_t names_index;
    Buffer section_names;

    ElfPlace interpreter_at; // a size of 0 means that the file has no such table
    Buffer interpreter;
    ElfPlace dynamic_at;
    GElf_Dyn *entries; // those before DT_NULL
    size_t entry_count;
    ElfPlace strings_at;
    Buffer strings; // every offset in `entries`, `needs`, `definitions` and `symbols` lies within it
    ElfPlace needs_at;
    ElfVersionNeed *needs;
    size_t need_count;
    ElfVersionDefinition *definitions;
    size_t definition_count;

    // Filled by elf_read_symbols.
    ElfPlace symbols_at;
    GElf_Sym *symbols;
    size_t symbol_count;
    ElfPlace symbol_versions_at;
    uint16_t *symbol_versions; // NULL, or one for each symbol
    ElfVersion *versions;      // by the index that those hold
    size_t version_count;
} ElfFile;

// file.c

// Whether an open content starts as an ELF file does.
bool elf_detect(const Content *content, bool *is_elf, Error *error);
// The same for contents that are not open, on all cores.
bool elf_detect_all(const Content *contents, size_t count, bool *is_elf, Error *error);
// The first part of elf_read: all but what PT_DYNAMIC leads to.
bool elf_read_headers(ElfFile *file, const Content *content, Error *error);
void elf_free(ElfFile *file);

// Reads `count` records (see codec.h) into the caller's array.
bool elf_read_records(const Content *content, ElfFormat format, Elf_Type type, uint64_t offset, size_t count,
                      void *records, Error *error);
// The same into a new array, whose address is stored at `records`. `what` names it in messages.
bool elf_load_records(const ElfFile *file, Elf_Type type, uint64_t offset, uint64_t count, void *records,
                      const char *what, Error *error);
bool elf_load_bytes(const ElfFile *file, uint64_t offset, uint64_t size, Buffer *bytes, const char *what,
                    Error *error);

// The last segment of a type, which is the one that loaders obey, or NULL.
const GElf_Phdr *elf_find_segment(const ElfFile *file, uint32_t type);
// The PT_LOAD whose bytes in the file hold all of a range of addresses, or NULL.
const GElf_Phdr *elf_load_holding(const ElfFile *file, uint64_t address, uint64_t size);
// Finds a range of addresses in the file, or fails with a message about `what`.
bool elf_locate(const ElfFile *file, uint64_t address, uint64_t size, ElfPlace *place, const char *what,
                Error *error);
const char *elf_section_name(const ElfFile *file, size_t index);
// The index of a section, or 0.
size_t elf_section_named(const ElfFile *file, const char *name);
size_t elf_section_at(const ElfFile *file, ElfPlace place);

static inline bool elf_section_has_bytes(const GElf_Shdr *section) {
    return section->sh_type != SHT_NULL && section->sh_type != SHT_NOBITS && section->sh_size > 0;
}

static inline bool elf_section_is_loaded(const GElf_Shdr *section) {
    return (section->sh_flags & SHF_ALLOC) != 0;
}

// Whether [start, start + size) lies within [outer_start, outer_start + outer_size). Never overflows.
static inline bool elf_within(uint64_t start, uint64_t size, uint64_t outer_start, uint64_t outer_size) {
    return start >= outer_start && size <= outer_size && start - outer_start <= outer_size - size;
}

static inline uint64_t elf_align(uint64_t value, uint64_t alignment) {
    return alignment > 1 ? (value + alignment - 1) / alignment * alignment : value;
}

static inline uint64_t elf_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t elf_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

// dynamic.c

// Fills a zeroed ElfFile, which borrows the open content. Free it whatever the result.
bool elf_read(ElfFile *file, const Content *content, Error *error);
// The last entry with a tag, which is the one that loaders obey, or NULL.
const GElf_Dyn *elf_find_entry(const ElfFile *file, int64_t tag);
// Its value, or 0.
uint64_t elf_entry_value(const ElfFile *file, int64_t tag);
// Its string, or NULL.
const char *elf_entry_text(const ElfFile *file, int64_t tag);
bool elf_tag_has_text(int64_t tag);
// Whether a DT_NEEDED entry names the library.
bool elf_needs_library(const ElfFile *file, const char *library);
// Whether a name starts with one of a list that ends with NULL. A NULL list is an empty one.
bool elf_has_prefix(const char *name, const char *const *prefixes);
// Whether a file's name is that of one of the C libraries' dynamic loaders.
bool elf_is_loader_name(const char *name);

// symbols.c

// Adds the dynamic symbols and their versions to a file that elf_read has filled.
bool elf_read_symbols(ElfFile *file, Error *error);
// These take the index of one of those symbols.
ElfVersion elf_version_of(const ElfFile *file, size_t symbol);
bool elf_is_import(const ElfFile *file, size_t symbol);
bool elf_is_export(const ElfFile *file, size_t symbol);

#endif
