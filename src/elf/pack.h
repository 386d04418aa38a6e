// Copying a file's segments without the sections that lie between and after them.
//
// Linkers put what is not loaded last, but a file that patchelf has edited may hold its debug data between
// two segments. Such a gap is closed by whole pages, so that offsets and addresses still agree.
#ifndef PKGRUN_ELF_PACK_H
#define PKGRUN_ELF_PACK_H

#include "elf/plan.h"

// Rebuilds a fresh plan as its segments alone, and updates the offsets of all that lies in them.
// Sets `is_packed` for each section that needs no other place.
bool elf_pack_segments(ElfPlan *plan, bool *is_packed, Error *error);

#endif
