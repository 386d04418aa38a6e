// The checks before and after planning. The second reads the planned file afresh, as any other file is read,
// so a mistake in a planner becomes a refusal and not a broken library.
#ifndef PKGRUN_ELF_VERIFY_H
#define PKGRUN_ELF_VERIFY_H

#include "elf/edit.h"
#include "elf/slide.h"

// Refuses a file that is not linked, or whose headers contradict each other. Reads its symbols.
bool elf_check_changeable(ElfFile *file, Error *error);

bool elf_plan_changes_bytes(const ElfPlan *plan);

// Checks that the layout is sound; that all code and data, .bss included, is the original's at the original
// address; that symbols keep their names and addresses; that the loader is still led to the same code and
// relocations; and that the dynamic table reads back as `edit` asks, unless that is NULL.
bool elf_verify_plan(const ElfPlan *plan, const ElfSlide *slide, const ElfEdit *edit, Error *error);

#endif
