// What an ELF file says about itself, as the Lua table pkgrun.ElfFacts.
#ifndef PKGRUN_BIND_ELF_FACTS_H
#define PKGRUN_BIND_ELF_FACTS_H

#include "bind/bind.h"
#include "elf/notes.h"

void bind_push_elf_facts(lua_State *L, const ElfFile *file, const ElfNotes *notes);
// Sets `imports` and `exports` in the table on top of the stack, as the table at `wanted` asks with its
// fields `imports` and `export_prefixes`. The file's symbols must have been read.
void bind_set_elf_symbols(lua_State *L, const ElfFile *file, int wanted);

#endif
