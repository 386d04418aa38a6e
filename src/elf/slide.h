// Making room for more program headers where they are.
//
// The table cannot move: eu-strip breaks such files, and kernels before 5.18 cannot start them. But linkers
// follow it with tables that only the loader reads, and then with the dynamic strings. Once the strings have
// left for the end of the file, those tables can slide into the gap.
#ifndef PKGRUN_ELF_SLIDE_H
#define PKGRUN_ELF_SLIDE_H

#include "elf/plan.h"

// All zeros slides nothing.
typedef struct {
    ElfPlace range; // from the end of the program headers; empty if there is room already
    uint64_t distance;
    size_t load; // the index of the segment that holds it all
} ElfSlide;

// Leaves `slide` zeroed if room for `count` more headers cannot be made. The dynamic strings count as gone,
// and so does the interpreter if it is leaving too.
bool elf_find_slide(const ElfFile *file, size_t count, bool interpreter_leaves, ElfSlide *slide,
                    Error *error);
// Moves the bytes, and the sections and segments that describe them.
void elf_apply_slide(ElfPlan *plan, const ElfSlide *slide);
// Where an address ends up.
uint64_t elf_slid_address(const ElfSlide *slide, uint64_t address);
// Whether a dynamic entry is the address of a table that may slide.
bool elf_tag_may_slide(int64_t tag);

#endif
