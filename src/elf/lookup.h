// Looking up the undefined symbols of some files among the symbols of all, by the loader's rules for
// versions.
//
// Only the imports are kept in memory. Each file's own symbols are read, matched against them, and dropped.
#ifndef PKGRUN_ELF_LOOKUP_H
#define PKGRUN_ELF_LOOKUP_H

#include "elf/file.h"

// A name with a version, which any number of files may import.
typedef struct {
    size_t name; // offsets into the lookup's `text`, where 0 is the empty text
    size_t version;
    size_t last_definer; // 1 + an index of `definers`, or 0
    size_t next;         // in its bucket, likewise
} ElfWanted;

typedef struct {
    size_t file;
    size_t previous; // 1 + the index of the one before it for the same symbol, or 0
} ElfDefiner;

typedef struct {
    size_t file;
    size_t wanted;
    size_t library; // in `text`: the one that its version is needed from
    bool is_lazy;   // a loader that binds lazily looks for it only when it is first called
} ElfImport;

// All zeros is an empty lookup.
typedef struct {
    bool ignores_versions; // as musl does
    size_t current_file;   // the one that a failure is about
    Buffer text;
    ElfImport *imports; // file by file: the strong ones that a relocation uses
    size_t import_count, import_capacity;
    ElfWanted *wanted;
    size_t wanted_count, wanted_capacity;
    ElfDefiner *definers;
    size_t definer_count, definer_capacity;
    size_t *buckets;
    size_t bucket_count;
} ElfLookup;

// The first `asking_count` files have their imports looked up. Each content is opened and closed in turn.
// Free the lookup whatever the result.
bool elf_look_up(ElfLookup *lookup, const Content *contents, size_t count, size_t asking_count, Error *error);
void elf_lookup_free(ElfLookup *lookup);

#endif
