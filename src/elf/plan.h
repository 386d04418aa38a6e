// A new ELF file in the making: its headers, and pieces that describe its bytes. Nothing touches the disk.
//
// The calls that return nothing record a failed allocation in the pieces; the next that takes an Error
// reports it.
#ifndef PKGRUN_ELF_PLAN_H
#define PKGRUN_ELF_PLAN_H

#include "elf/file.h"

enum { ELF_PLAN_SPARE_HEADERS = 2 };

typedef struct {
    const ElfFile *file;
    Content content; // shares the open source of `file`, so it can be read at any stage
    GElf_Ehdr header;
    GElf_Phdr *segments; // both arrays have room for ELF_PLAN_SPARE_HEADERS more than the file's
    size_t segment_count;
    GElf_Shdr *sections;
    size_t section_count;
    size_t names_index;
} ElfPlan;

// Starts as a copy of the file. Free the plan whatever the result.
bool elf_plan_start(ElfPlan *plan, const ElfFile *file, Error *error);
void elf_plan_free(ElfPlan *plan);

// These overwrite a range that the plan already has.
void elf_plan_overwrite(ElfPlan *plan, uint64_t offset, const Pieces *patch);
void elf_plan_zero(ElfPlan *plan, uint64_t offset, uint64_t size);
// Only the bytes that differ become pieces, so a large table with one change stays a copy.
bool elf_plan_write(ElfPlan *plan, uint64_t offset, const Buffer *bytes, Error *error);
bool elf_plan_write_records(ElfPlan *plan, uint64_t offset, Elf_Type type, const void *records, size_t count,
                            Error *error);

// Cuts the plan short, or pads it with zeros.
void elf_plan_resize(ElfPlan *plan, uint64_t size);
// Appends a range of the original file.
void elf_plan_append_original(ElfPlan *plan, uint64_t offset, uint64_t size);
// Pads to the section's alignment and points the section there. The caller appends its bytes.
void elf_plan_open_section(ElfPlan *plan, GElf_Shdr *section);
// Appends the bytes that the section has in the original file.
void elf_plan_carry_section(ElfPlan *plan, GElf_Shdr *section);
// Appends new bytes as the section's.
void elf_plan_fill_section(ElfPlan *plan, GElf_Shdr *section, const Buffer *bytes);
// Reserves the end of the plan for the section headers.
void elf_plan_append_section_headers(ElfPlan *plan);

// Takes the place of a PT_NULL if there is one. Otherwise the caller has made room after the table.
void elf_plan_add_segment(ElfPlan *plan, GElf_Phdr segment);
// The counterpart of elf_find_segment.
GElf_Phdr *elf_plan_segment(ElfPlan *plan, uint32_t type);

// Writes the ELF header and both tables of headers.
bool elf_plan_write_headers(ElfPlan *plan, Error *error);
// Hands over the pieces.
Pieces elf_plan_take(ElfPlan *plan);

// May change the symbol. False leaves it out.
typedef bool (*ElfSymbolFilter)(GElf_Sym *symbol, void *context);
// Appends what becomes of a symbol table in the content, in constant memory.
bool elf_filter_symbols(const Content *content, ElfFormat format, const GElf_Shdr *table,
                        ElfSymbolFilter filter, void *context, Pieces *result, Error *error);
// The same in place, for a filter that leaves nothing out.
bool elf_plan_update_symbols(ElfPlan *plan, const GElf_Shdr *table, ElfSymbolFilter filter, void *context,
                             Error *error);

#endif
