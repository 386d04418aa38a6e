// Giving tables that have outgrown their places new ones, after all else that is loaded.
//
// The tail holds the dynamic entries, their strings and the interpreter, the first and last only if they must
// move. It is mapped by the first of these that works:
//   1. the last segment, if it holds the strings already. So edits rebuild one tail, and do not pile up.
//   2. a new segment, whose header takes an unused slot or one made by sliding (slide.h).
//   3. the last segment, extended over its .bss, which is written out as zeros.
// Sections that are not loaded follow the tail, or strippers could not cut them off.
#ifndef PKGRUN_ELF_TAIL_H
#define PKGRUN_ELF_TAIL_H

#include "elf/slide.h"

typedef struct {
    ElfPlace dynamic;
    ElfPlace interpreter;
    ElfPlace strings;
    ElfPlace old_dynamic;
    ElfSlide slide;
} ElfLayout;

typedef struct {
    size_t spare_segments; // headers that the caller will add with elf_plan_add_segment
    uint64_t page_size;    // as in ElfEdit
} ElfTailOptions;

// `layout` comes with the tables' old places and their new sizes, and leaves with their new places. The
// caller writes the tables there and points their headers at them.
bool elf_build_tail(ElfPlan *plan, ElfTailOptions options, ElfLayout *layout, Error *error);

// The linker's dynamic table, if an earlier edit sent the loader to another and left a section to mark it.
ElfPlace elf_old_dynamic_place(const ElfFile *file);

#endif
