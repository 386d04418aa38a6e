// Planning changes to what the loader reads, without moving or changing any code or data.
#ifndef PKGRUN_ELF_EDIT_H
#define PKGRUN_ELF_EDIT_H

#include "elf/file.h"

typedef struct {
    const char *const *items;
    size_t count;
} ElfNames;

typedef enum { ELF_STACK_AS_IT_IS, ELF_STACK_EXECUTABLE, ELF_STACK_NOT_EXECUTABLE } ElfStack;

typedef struct {
    // What the result has, whether or not that is a change. NULL is none.
    const char *soname;
    const char *rpath;
    const char *runpath;
    ElfNames needed;

    // Changes. All zeros is none.
    ElfNames renamed; // pairs of libraries, old then new: the versions needed of one are needed of the other
    ElfNames unversioned;    // symbols
    const char *interpreter; // other than the file's
    ElfStack stack;
    bool sets_os_abi;
    uint8_t os_abi;
    bool no_default_lib;
    bool debug_tag;
    uint64_t page_size; // a power of two that a new segment is aligned to, besides the file's own
} ElfEdit;

// Describes the edited file in zeroed `result`, having read it back and checked it. Leaves `result` empty if
// the edit changes nothing.
bool elf_edit(ElfFile *file, const ElfEdit *edit, Pieces *result, Error *error);

#endif
