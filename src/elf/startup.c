// Reading a file's segments, relocations and constructors for what can go wrong as it is loaded.
//
// DF_STATIC_TLS is not used: some linkers leave it out, and it does not say whose variables are meant.
#include "elf/startup.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CONSTRUCTORS = 1 << 16,
    MAX_TLS_IMPORTS_SIZE = 1 << 16,
    RELOCATIONS_AT_ONCE = 1024,
    CODE_WINDOW = 48
};

// The addresses in DT_INIT_ARRAY.
typedef struct {
    uint64_t table;
    uint64_t *items;
    size_t count;
} Constructors;

static size_t word_size(const ElfFile *file) {
    return file->format.is_64 ? 8 : 4;
}

static uint64_t page_size_of(const ElfFile *file) {
    uint64_t bits = UINT64_C(1) << 30;
    for (size_t i = 0; i < file->segment_count; i++) {
        const GElf_Phdr *load = &file->segments[i];
        if (load->p_type == PT_LOAD)
            bits |= load->p_align | (load->p_vaddr - load->p_offset);
    }
    return bits & -bits;
}

// Whether a relocation stores a variable's offset from the thread pointer.
static bool is_static_tls(const ElfFile *file, uint64_t type) {
    static const struct {
        uint16_t machine, type;
    } known[] = {{EM_X86_64, 18}, {EM_386, 14},  {EM_386, 37},        {EM_AARCH64, 1030},     {EM_ARM, 19},
                 {EM_PPC64, 73},  {EM_S390, 56}, {MACHINE_RISCV, 11}, {MACHINE_LOONGARCH, 11}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].type == type && known[i].machine == file->header.e_machine)
            return true;
    return false;
}

// Few files have such a relocation, so the symbols are read only now.
static bool note_static_tls(ElfFile *file, uint64_t symbol, ElfStartup *startup, Error *error) {
    if (symbol && !file->symbols && !elf_read_symbols(file, error))
        return false;
    if (symbol && !file->symbols)
        return fail(error, "the file is damaged: a relocation names a symbol, and there are none");
    if (symbol == 0 || (symbol < file->symbol_count && file->symbols[symbol].st_shndx != SHN_UNDEF)) {
        startup->has_static_tls = true;
    } else if (symbol < file->symbol_count && startup->tls_imports.size < MAX_TLS_IMPORTS_SIZE) {
        const char *name = file->strings.data + file->symbols[symbol].st_name;
        buffer_append(&startup->tls_imports, name, strlen(name) + 1);
    }
    return !startup->tls_imports.failed || fail_memory(error);
}

// A table that is not in the file is passed over, here and below: that is no concern of this reader.
static bool read_constructors(const ElfFile *file, Constructors *constructors, Error *error) {
    size_t word = word_size(file);
    size_t count = (size_t)elf_min(elf_entry_value(file, DT_INIT_ARRAYSZ) / word, MAX_CONSTRUCTORS);
    constructors->table = elf_entry_value(file, DT_INIT_ARRAY);
    ElfPlace place;
    if (count == 0 || !elf_locate(file, constructors->table, count * word, &place, "", &(Error){0}))
        return true;
    constructors->items = calloc(count, sizeof *constructors->items);
    if (!constructors->items)
        return fail_memory(error);
    Buffer bytes = {0};
    bool ok = elf_load_bytes(file, place.offset, place.size, &bytes, "the constructors", error);
    for (; ok && constructors->count < count; constructors->count++)
        constructors->items[constructors->count] =
            elf_get(file->format, bytes.data + constructors->count * word, word);
    buffer_free(&bytes);
    return ok;
}

// Some linkers leave a constructor's address to the addend of its relocation alone.
static bool read_relocations(ElfFile *file, Constructors *constructors, ElfStartup *startup, Error *error) {
    bool has_addends = elf_find_entry(file, DT_RELA) != NULL;
    size_t word = word_size(file), stride = word * (has_addends ? 3 : 2);
    unsigned type_bits = file->format.is_64 ? 32 : 8;
    ElfPlace place;
    if (!elf_locate(file, elf_entry_value(file, has_addends ? DT_RELA : DT_REL),
                    elf_entry_value(file, has_addends ? DT_RELASZ : DT_RELSZ), &place, "", &(Error){0}))
        return true;
    char block[RELOCATIONS_AT_ONCE * sizeof(Elf64_Rela)];
    for (uint64_t done = 0, total = place.size / stride; done < total; done += RELOCATIONS_AT_ONCE) {
        size_t size = (size_t)elf_min(total - done, RELOCATIONS_AT_ONCE) * stride;
        if (!content_read(file->content, place.offset + done * stride, block, size, error))
            return false;
        for (const char *at = block; at < block + size; at += stride) {
            uint64_t into_table = elf_get(file->format, at, word) - constructors->table;
            uint64_t info = elf_get(file->format, at + word, word), symbol = info >> type_bits;
            if (has_addends && symbol == 0 && into_table < constructors->count * word)
                constructors->items[into_table / word] = elf_get(file->format, at + 2 * word, word);
            else if (is_static_tls(file, info - (symbol << type_bits)) &&
                     !note_static_tls(file, symbol, startup, error))
                return false;
        }
    }
    return true;
}

// The position after `wanted`, if that starts within `reach` bytes of `from`; or else 0.
static size_t after(const unsigned char code[CODE_WINDOW], size_t from, size_t reach, const char *wanted,
                    size_t size) {
    for (size_t at = from; at <= from + reach && at + size <= CODE_WINDOW; at++)
        if (memcmp(code + at, wanted, size) == 0)
            return at + size;
    return 0;
}

// stmxcsr, an `or` with the bits FTZ and DAZ, ldmxcsr and ret, in any addressing mode.
static bool x86_flushes(const unsigned char code[CODE_WINDOW]) {
    size_t at = after(code, 0, 12, "\x0f\xae", 2);
    at = at ? after(code, at, 12, "\x40\x80\0\0", 4) : 0;
    at = at ? after(code, at, 4, "\x0f\xae", 2) : 0;
    return at && after(code, at, 8, "\xc3", 1);
}

// A move of the bit FZ into register 0, of either width, and `msr fpcr, x0`.
static bool aarch64_flushes(const unsigned char code[CODE_WINDOW]) {
    size_t at = after(code, 0, 4, "\x00\x20\xa0", 3);
    return at && (code[at] & 0x7f) == 0x52 && after(code, at + 1, 0, "\x00\x44\x1b\xd5", 4);
}

static bool inspect_constructors(const ElfFile *file, const Constructors *constructors, ElfStartup *startup,
                                 Error *error) {
    uint16_t machine = file->header.e_machine;
    if (machine != EM_X86_64 && machine != EM_AARCH64)
        return true;
    for (size_t i = 0; i < constructors->count && !startup->flushes_to_zero; i++) {
        const GElf_Phdr *load = elf_load_holding(file, constructors->items[i], 1);
        if (!load)
            continue;
        uint64_t start = constructors->items[i] - load->p_vaddr;
        unsigned char code[CODE_WINDOW] = {0};
        size_t size = (size_t)elf_min(sizeof code, load->p_filesz - start);
        if (!content_read(file->content, load->p_offset + start, code, size, error))
            return false;
        startup->flushes_to_zero = machine == EM_X86_64 ? x86_flushes(code) : aarch64_flushes(code);
    }
    return true;
}

bool elf_read_startup(ElfFile *file, ElfStartup *startup, Error *error) {
    const GElf_Phdr *tls = elf_find_segment(file, PT_TLS);
    startup->page_size = page_size_of(file);
    startup->tls_size = tls ? elf_min(tls->p_memsz, UINT32_MAX) : 0;
    startup->tls_align = tls ? elf_min(tls->p_align, UINT32_MAX) : 0;
    startup->refuses_dlopen = elf_entry_value(file, DT_FLAGS_1) & (DF_1_NOOPEN | DF_1_PIE);
    enum { ANDROID_REL = 0x6000000f, ANDROID_RELA = 0x60000011, ANDROID_RELR = 0x6fffe000 };
    startup->is_packed_for_android = elf_find_entry(file, ANDROID_REL) ||
                                     elf_find_entry(file, ANDROID_RELA) || elf_find_entry(file, ANDROID_RELR);
    Constructors constructors = {0};
    bool ok = read_constructors(file, &constructors, error) &&
              read_relocations(file, &constructors, startup, error) &&
              inspect_constructors(file, &constructors, startup, error);
    free(constructors.items);
    return ok;
}
