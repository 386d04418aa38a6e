// Sliding the loader's tables up to make room for program headers.
#include "elf/slide.h"

#include "elf/extent.h"
#include "elf/notes.h"

enum { MAX_SLID_SECTIONS = 32 };

static const int64_t SLIDING_TAGS[] = {DT_HASH,   DT_GNU_HASH, DT_SYMTAB, DT_VERSYM, DT_VERNEED,
                                       DT_VERDEF, DT_RELA,     DT_REL,    DT_RELR,   DT_JMPREL};

bool elf_tag_may_slide(int64_t tag) {
    for (size_t i = 0; i < COUNT_OF(SLIDING_TAGS); i++)
        if (SLIDING_TAGS[i] == tag)
            return true;
    return false;
}

static bool is_loader_table(const ElfFile *file, const GElf_Shdr *section) {
    for (size_t i = 0; i < COUNT_OF(SLIDING_TAGS); i++)
        if (elf_entry_value(file, SLIDING_TAGS[i]) == section->sh_addr)
            return section->sh_type != SHT_PROGBITS;
    return false;
}

static bool defines_object(const ElfFile *file, size_t index) {
    for (size_t i = 0; i < file->symbol_count; i++)
        if (file->symbols[i].st_shndx == index && file->symbols[i].st_size > 0)
            return true;
    return false;
}

static bool may_slide(const ElfFile *file, size_t index, bool *result, Error *error) {
    const GElf_Shdr *section = &file->sections[index];
    *result = false;
    if (!elf_section_is_loaded(section) || section->sh_addralign > ELF_MIN_PAGE_SIZE ||
        defines_object(file, index))
        return true;
    if (section->sh_type == SHT_NOTE)
        return elf_has_only_toolchain_notes(file, section, result, error);
    *result = index == elf_section_at(file, file->interpreter_at) || is_loader_table(file, section);
    return true;
}

// The first section that stays in the file's body and has bytes past `offset`, or 0.
static size_t next_section(const ElfFile *file, uint64_t offset, bool interpreter_leaves) {
    size_t strings = elf_section_at(file, file->strings_at);
    size_t interpreter = interpreter_leaves ? elf_section_at(file, file->interpreter_at) : 0;
    size_t next = 0;
    for (size_t i = 1; i < file->section_count; i++) {
        const GElf_Shdr *section = &file->sections[i];
        if (i != strings && i != interpreter && elf_section_has_bytes(section) &&
            section->sh_offset + section->sh_size > offset &&
            (!next || section->sh_offset < file->sections[next].sh_offset))
            next = i;
    }
    return next;
}

// Whether the segment reaches `end`, or can be stretched there over the padding before the next one.
static bool can_reach(const ElfFile *file, size_t index, uint64_t end) {
    const GElf_Phdr *load = &file->segments[index];
    if (end <= load->p_offset + load->p_filesz)
        return true;
    for (size_t i = index + 1; load->p_filesz == load->p_memsz && i < file->segment_count; i++) {
        const GElf_Phdr *next = &file->segments[i];
        uint64_t page = elf_max(next->p_align, ELF_MIN_PAGE_SIZE);
        if (next->p_type == PT_LOAD)
            return next->p_filesz > 0 && end <= next->p_offset &&
                   load->p_vaddr + (end - load->p_offset) <= next->p_vaddr / page * page;
    }
    return false;
}

static bool find_load_with_headers(const ElfFile *file, ElfPlace headers, size_t *index) {
    for (*index = 0; *index < file->segment_count; ++*index) {
        const GElf_Phdr *load = &file->segments[*index];
        if (load->p_type == PT_LOAD &&
            elf_within(headers.offset, headers.size, load->p_offset, load->p_filesz))
            return true;
    }
    return false;
}

bool elf_find_slide(const ElfFile *file, size_t count, bool interpreter_leaves, ElfSlide *slide,
                    Error *error) {
    ElfPlace headers = elf_segment_headers_place(file);
    size_t index;
    // Without sections, nothing says what the bytes after the table are.
    if (!elf_section_at(file, file->strings_at) || !find_load_with_headers(file, headers, &index))
        return true;
    const GElf_Phdr *load = &file->segments[index];
    uint64_t start = headers.offset + headers.size, end = start, alignment = 1;
    for (int slid = 0; slid < MAX_SLID_SECTIONS; slid++) {
        uint64_t distance = elf_align(count * file->header.e_phentsize, alignment);
        size_t next = next_section(file, end, interpreter_leaves);
        const GElf_Shdr *section = &file->sections[next];
        if (!next || section->sh_offset >= end + distance) {
            ElfPlace range = {start, load->p_vaddr + (start - load->p_offset), end - start};
            if (can_reach(file, index, end + distance))
                *slide = (ElfSlide){range, distance, index};
            return true;
        }
        bool movable;
        if (!may_slide(file, next, &movable, error))
            return false;
        if (!movable || section->sh_offset < end ||
            !elf_within(section->sh_offset, section->sh_size, load->p_offset, load->p_filesz))
            return true;
        end = section->sh_offset + section->sh_size;
        alignment = elf_max(alignment, section->sh_addralign);
    }
    return true;
}

// The end counts as inside, so that an empty section stays behind its neighbour.
uint64_t elf_slid_address(const ElfSlide *slide, uint64_t address) {
    return address + (elf_within(address, 0, slide->range.address, slide->range.size) ? slide->distance : 0);
}

static void slide_bytes(ElfPlan *plan, const ElfSlide *slide) {
    Pieces moved = {0};
    pieces_zeros(&moved, slide->distance);
    if (!plan->content.pieces.failed)
        pieces_slice(&moved, &plan->content.pieces, slide->range.offset, slide->range.size);
    elf_plan_overwrite(plan, slide->range.offset, &moved);
    pieces_free(&moved);
}

void elf_apply_slide(ElfPlan *plan, const ElfSlide *slide) {
    if (slide->distance == 0)
        return;
    slide_bytes(plan, slide);
    for (size_t i = 1; i < plan->section_count; i++) {
        GElf_Shdr *section = &plan->sections[i];
        if (elf_section_is_loaded(section) && elf_slid_address(slide, section->sh_addr) != section->sh_addr) {
            section->sh_addr += slide->distance;
            section->sh_offset += slide->distance;
        }
    }
    for (size_t i = 0; i < plan->segment_count; i++) {
        GElf_Phdr *segment = &plan->segments[i];
        if (segment->p_type != PT_LOAD && segment->p_filesz > 0 &&
            elf_slid_address(slide, segment->p_vaddr) != segment->p_vaddr) {
            segment->p_offset += slide->distance;
            segment->p_vaddr += slide->distance;
            segment->p_paddr += slide->distance;
        }
    }
    GElf_Phdr *load = &plan->segments[slide->load];
    uint64_t end = slide->range.offset + slide->range.size + slide->distance;
    load->p_filesz = elf_max(load->p_filesz, end - load->p_offset);
    load->p_memsz = elf_max(load->p_memsz, load->p_filesz);
}
