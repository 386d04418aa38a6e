// Converting ELF records between a file's class and byte order and the 64-bit forms that the rest works on.
#ifndef PKGRUN_ELF_CODEC_H
#define PKGRUN_ELF_CODEC_H

#include "base/buffer.h"

#include <gelf.h>
#include <stdint.h>

// Newer than the <elf.h> of glibc 2.17.
#ifndef DT_RELR
#define DT_RELR 36
#define SHT_RELR 19
#endif
#ifndef DF_1_PIE
#define DF_1_PIE 0x08000000
#endif
enum { MACHINE_RISCV = 243, MACHINE_LOONGARCH = 258 };

typedef struct {
    bool is_64;
    bool big_endian;
} ElfFormat;

// `type` is ELF_T_EHDR, _PHDR, _SHDR, _DYN or _SYM, with the GElf_ struct of that name, or ELF_T_HALF or
// ELF_T_WORD, with uint16_t or uint32_t. ELF_T_RELA can be decoded from 64-bit files only.
size_t elf_stored_size(ElfFormat format, Elf_Type type);
size_t elf_decoded_size(Elf_Type type);
void elf_decode(ElfFormat format, Elf_Type type, const void *bytes, size_t count, void *records);
void elf_encode(ElfFormat format, Elf_Type type, const void *records, size_t count, Buffer *bytes);

// An unsigned field of up to 8 bytes, for the records that are alike in both classes.
uint64_t elf_get(ElfFormat format, const void *bytes, size_t size);
void elf_put(ElfFormat format, uint64_t value, size_t size, Buffer *bytes);
#define ELF_FIELD(format, bytes, Record, field)                                                              \
    elf_get(format, (const char *)(bytes) + offsetof(Record, field), sizeof(((Record *)0)->field))

#endif
