// What loading a file asks of the process, and what it does to it, apart from its libraries and symbols.
#ifndef PKGRUN_ELF_STARTUP_H
#define PKGRUN_ELF_STARTUP_H

#include "elf/file.h"

// All zeros is ready to be filled.
typedef struct {
    uint64_t page_size;         // the largest that its segments are aligned for
    uint64_t tls_size;          // of its thread-local variables
    uint64_t tls_align;         // what they are aligned for
    bool has_static_tls;        // it reaches one of those at a fixed offset from the thread pointer
    Buffer tls_imports;         // other files' variables that it reaches so, each name ending in NUL
    bool flushes_to_zero;       // a constructor turns off subnormal numbers, as -ffast-math's does
    bool refuses_dlopen;        // it was linked with -z nodlopen, or as a position-independent program
    bool is_packed_for_android; // it has relocations in a form that only Android's loader applies
} ElfStartup;

// Takes a file that elf_read has filled, and may add its symbols. Free `tls_imports` whatever the result.
bool elf_read_startup(ElfFile *file, ElfStartup *startup, Error *error);

#endif
