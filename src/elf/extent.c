// Finding the ends of a file's parts, and data appended after them.
#include "elf/extent.h"

#include <inttypes.h>
#include <string.h>

ElfPlace elf_segment_headers_place(const ElfFile *file) {
    return (ElfPlace){.offset = file->header.e_phoff, .size = file->segment_count * file->header.e_phentsize};
}

ElfPlace elf_section_headers_place(const ElfFile *file) {
    uint64_t size = file->section_count * file->header.e_shentsize;
    return (ElfPlace){.offset = size ? file->header.e_shoff : 0, .size = size};
}

bool elf_segment_is_in_file(const ElfFile *file, const GElf_Phdr *segment) {
    if (segment->p_filesz == 0)
        return segment->p_type == PT_LOAD && segment->p_offset <= file->content->pieces.size;
    return segment->p_type != PT_NULL;
}

uint64_t elf_segments_end(const ElfFile *file) {
    ElfPlace headers = elf_segment_headers_place(file);
    uint64_t end = elf_max(elf_stored_size(file->format, ELF_T_EHDR), headers.offset + headers.size);
    for (size_t i = 0; i < file->segment_count; i++)
        if (elf_segment_is_in_file(file, &file->segments[i]))
            end = elf_max(end, file->segments[i].p_offset + file->segments[i].p_filesz);
    return end;
}

uint64_t elf_largest_alignment(const ElfFile *file) {
    uint64_t alignment = ELF_MIN_PAGE_SIZE;
    for (size_t i = 0; i < file->segment_count; i++)
        if (file->segments[i].p_type == PT_LOAD)
            alignment = elf_max(alignment, file->segments[i].p_align);
    return alignment;
}

static uint64_t described_end(const ElfFile *file) {
    ElfPlace headers = elf_section_headers_place(file);
    uint64_t end = elf_max(elf_segments_end(file), headers.offset + headers.size);
    for (size_t i = 0; i < file->section_count; i++)
        if (elf_section_has_bytes(&file->sections[i]))
            end = elf_max(end, file->sections[i].sh_offset + file->sections[i].sh_size);
    return end;
}

// Zeros are padding. A file that merely lost its section headers still ends in its old sections, which are
// known by the table of their names.
bool elf_check_nothing_appended(const ElfFile *file, Error *error) {
    static const char names[] = ".shstrtab";
    uint64_t start = described_end(file);
    uint64_t end = file->content->pieces.size;
    bool has_data = false;
    char chunk[1 << 15];
    for (uint64_t at = start; at < end && !(has_data && file->section_count);
         at += sizeof chunk - sizeof names) {
        size_t size = (size_t)elf_min(end - at, sizeof chunk);
        if (!content_read(file->content, at, chunk, size, error))
            return false;
        if (file->section_count == 0 && memmem(chunk, size, names, sizeof names))
            return true;
        has_data |= chunk[0] != 0 || memcmp(chunk, chunk + 1, size - 1) != 0;
    }
    return !has_data ||
           fail(error,
                "%" PRIu64 " bytes, perhaps an archive or a signature, are appended to it and would be "
                "displaced; change the file before they are appended",
                end - start);
}
