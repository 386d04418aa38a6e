// Converting ELF records: libelf swaps the bytes, and the 32-bit forms are widened and narrowed here.
#include "elf/codec.h"

#include <endian.h>
#include <string.h>

typedef union {
    Elf32_Ehdr header;
    Elf32_Phdr segment;
    Elf32_Shdr section;
    Elf32_Dyn entry;
    Elf32_Sym symbol;
    uint16_t half;
    uint32_t word;
} Narrow;

typedef union {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    Elf64_Shdr section;
    Elf64_Dyn entry;
    Elf64_Sym symbol;
    uint16_t half;
    uint32_t word;
} Wide;

size_t elf_stored_size(ElfFormat format, Elf_Type type) {
    return (format.is_64 ? elf64_fsize : elf32_fsize)(type, 1, EV_CURRENT);
}

size_t elf_decoded_size(Elf_Type type) {
    return elf64_fsize(type, 1, EV_CURRENT);
}

// Swapping is its own inverse, so this serves both directions.
static void swap_bytes(ElfFormat format, Elf_Type type, const void *from, size_t count, void *to) {
    size_t size = count * elf_stored_size(format, type);
    Elf_Data source = {.d_buf = (void *)from, .d_type = type, .d_size = size, .d_version = EV_CURRENT};
    Elf_Data target = {.d_buf = to, .d_type = type, .d_size = size, .d_version = EV_CURRENT};
    elf_version(EV_CURRENT);
    (format.is_64 ? elf64_xlatetom : elf32_xlatetom)(&target, &source,
                                                     format.big_endian ? ELFDATA2MSB : ELFDATA2LSB);
}

#define MOVE(field)                                                                                          \
    (widen ? (void)(wide->field = narrow->field)                                                             \
           : (void)(narrow->field = (__typeof__(narrow->field))wide->field))

static void convert_header(Elf32_Ehdr *narrow, Elf64_Ehdr *wide, bool widen) {
    memcpy(widen ? wide->e_ident : narrow->e_ident, widen ? narrow->e_ident : wide->e_ident, EI_NIDENT);
    MOVE(e_type), MOVE(e_machine), MOVE(e_version), MOVE(e_entry), MOVE(e_phoff), MOVE(e_shoff);
    MOVE(e_flags), MOVE(e_ehsize), MOVE(e_phentsize), MOVE(e_phnum), MOVE(e_shentsize), MOVE(e_shnum);
    MOVE(e_shstrndx);
}

static void convert_segment(Elf32_Phdr *narrow, Elf64_Phdr *wide, bool widen) {
    MOVE(p_type), MOVE(p_flags), MOVE(p_offset), MOVE(p_vaddr), MOVE(p_paddr), MOVE(p_filesz);
    MOVE(p_memsz), MOVE(p_align);
}

static void convert_section(Elf32_Shdr *narrow, Elf64_Shdr *wide, bool widen) {
    MOVE(sh_name), MOVE(sh_type), MOVE(sh_flags), MOVE(sh_addr), MOVE(sh_offset), MOVE(sh_size);
    MOVE(sh_link), MOVE(sh_info), MOVE(sh_addralign), MOVE(sh_entsize);
}

static void convert_entry(Elf32_Dyn *narrow, Elf64_Dyn *wide, bool widen) {
    MOVE(d_tag), MOVE(d_un.d_val);
}

static void convert_symbol(Elf32_Sym *narrow, Elf64_Sym *wide, bool widen) {
    MOVE(st_name), MOVE(st_value), MOVE(st_size), MOVE(st_info), MOVE(st_other), MOVE(st_shndx);
}

static void convert(Elf_Type type, Narrow *narrow, Wide *wide, bool widen) {
    switch (type) {
    case ELF_T_EHDR:
        convert_header(&narrow->header, &wide->header, widen);
        break;
    case ELF_T_PHDR:
        convert_segment(&narrow->segment, &wide->segment, widen);
        break;
    case ELF_T_SHDR:
        convert_section(&narrow->section, &wide->section, widen);
        break;
    case ELF_T_DYN:
        convert_entry(&narrow->entry, &wide->entry, widen);
        break;
    case ELF_T_SYM:
        convert_symbol(&narrow->symbol, &wide->symbol, widen);
        break;
    default:
        MOVE(word); // which covers `half`
    }
}

void elf_decode(ElfFormat format, Elf_Type type, const void *bytes, size_t count, void *records) {
    if (format.is_64) {
        swap_bytes(format, type, bytes, count, records);
        return;
    }
    size_t stored = elf_stored_size(format, type);
    size_t decoded = elf_decoded_size(type);
    for (size_t i = 0; i < count; i++) {
        Narrow narrow = {0};
        Wide wide = {0};
        swap_bytes(format, type, (const char *)bytes + i * stored, 1, &narrow);
        convert(type, &narrow, &wide, true);
        memcpy((char *)records + i * decoded, &wide, decoded);
    }
}

void elf_encode(ElfFormat format, Elf_Type type, const void *records, size_t count, Buffer *bytes) {
    size_t decoded = elf_decoded_size(type);
    for (size_t i = 0; i < count; i++) {
        Narrow narrow = {0};
        Wide wide = {0};
        Wide stored;
        memcpy(&wide, (const char *)records + i * decoded, decoded);
        if (!format.is_64)
            convert(type, &narrow, &wide, false);
        swap_bytes(format, type, format.is_64 ? (void *)&wide : (void *)&narrow, 1, &stored);
        buffer_append(bytes, &stored, elf_stored_size(format, type));
    }
}

uint64_t elf_get(ElfFormat format, const void *bytes, size_t size) {
    uint64_t value = 0;
    if (size == sizeof value) { // a large library has a million such fields in its relocations
        memcpy(&value, bytes, sizeof value);
        return format.big_endian ? be64toh(value) : le64toh(value);
    }
    for (size_t i = 0; i < size; i++)
        value = value << 8 | ((const unsigned char *)bytes)[format.big_endian ? i : size - 1 - i];
    return value;
}

void elf_put(ElfFormat format, uint64_t value, size_t size, Buffer *bytes) {
    unsigned char *field = buffer_extend(bytes, size);
    for (size_t i = 0; field && i < size; i++)
        field[format.big_endian ? size - 1 - i : i] = (unsigned char)(value >> 8 * i);
}
