// Where the parts of an ELF file end, and whether anything follows them.
#ifndef PKGRUN_ELF_EXTENT_H
#define PKGRUN_ELF_EXTENT_H

#include "elf/file.h"

ElfPlace elf_segment_headers_place(const ElfFile *file);
ElfPlace elf_section_headers_place(const ElfFile *file);

// Whether a segment's offset means something. A PT_LOAD's does even if it has only zeros to map.
bool elf_segment_is_in_file(const ElfFile *file, const GElf_Phdr *segment);
// The end of all that the ELF header and the program headers describe.
uint64_t elf_segments_end(const ElfFile *file);
// The page size that the segments allow for: the largest of their alignments, and 4096 at least.
uint64_t elf_largest_alignment(const ElfFile *file);

// Fails if data has been appended to the file, such as an archive or a signature. Its reader may look for it
// from either end of the file, so no new layout is safe.
bool elf_check_nothing_appended(const ElfFile *file, Error *error);

#endif
