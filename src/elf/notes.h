// The notes in an ELF file: who wrote them, the build id and the x86 ISA level.
#ifndef PKGRUN_ELF_NOTES_H
#define PKGRUN_ELF_NOTES_H

#include "elf/file.h"

typedef struct {
    unsigned char build_id[64];
    size_t build_id_size; // 0 when there is none
    int isa_level;        // of x86-64, 1 to 4; 1 when the file does not say
    bool is_android;
} ElfNotes;

bool elf_read_notes(const ElfFile *file, ElfNotes *notes, Error *error);

// Whether a section holds only notes that toolchains write. Those are found through the program headers;
// a program's own note may be found by its address.
bool elf_has_only_toolchain_notes(const ElfFile *file, const GElf_Shdr *section, bool *result, Error *error);

#endif
