// Faults in the layout of a file that can be read, most of them left by other editors.
#ifndef PKGRUN_ELF_PROBLEMS_H
#define PKGRUN_ELF_PROBLEMS_H

#include "elf/file.h"

enum { ELF_MAX_PROBLEMS = 8 };

typedef struct {
    char message[256];
    bool is_fatal; // the headers contradict each other, so no edit can be trusted; else some loaders cope
} ElfProblem;

// The first few, always with a fatal one among them if there is any.
typedef struct {
    ElfProblem items[ELF_MAX_PROBLEMS];
    size_t count;
} ElfProblems;

ElfProblems elf_find_problems(const ElfFile *file);

#endif
