// Planning a file without its debug data and symbols, and a second file that keeps them.
#ifndef PKGRUN_ELF_STRIP_H
#define PKGRUN_ELF_STRIP_H

#include "elf/file.h"

typedef struct {
    bool keep_symbols;
    const char *debug_name; // the base name that the debug file will have; NULL discards the data
} ElfStrip;

// Describes the stripped file in zeroed `stripped`, which stays empty if there is nothing to remove.
// `debug` stays empty too if the file's debug data was split off earlier: that link is kept.
bool elf_strip(ElfFile *file, const ElfStrip *strip, Pieces *stripped, Pieces *debug, Error *error);

// debug.c

// Describes the debug file, and gives the contents of the .gnu_debuglink section that leads to it.
bool elf_split_debug(const ElfFile *file, const char *name, Pieces *debug, Buffer *link, Error *error);

// Whether a section of this name holds debug data.
bool elf_is_debug_name(const char *name);

#endif
