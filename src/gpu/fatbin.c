// Reading the headers of CUDA's containers and of their entries.
#include "gpu/fatbin.h"

#include "gpu/listing.h"

#include <stdlib.h>
#include <string.h>

// The magic number, version 1 and the size of the header.
static const char CONTAINER_START[FATBIN_SIZE_AT] = {0x50, (char)0xed,        0x55, (char)0xba, 1,
                                                     0,    FATBIN_HEADER_SIZE};

enum { ENTRY_HEADER_SIZE = 64, ENTRY_VERSION = 0x101, ENTRY_ALIGNMENT = 8, MAX_SM = 999 };

enum {
    FLAGS_OF_BUILD = 0xf7f, // pointer size, debugging, language, host system and optimisation
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_SCRAMBLED = 0x10000,
    FLAG_SUFFIX_A = 0x100000,
    FLAG_SUFFIX_F = 0x200000,
    FLAG_FROM_SM_100 = 0x1000000, // on all machine code from that architecture on
    KNOWN_FLAGS = FLAGS_OF_BUILD | FLAG_LZ4 | FLAG_ZSTD | FLAG_SCRAMBLED | FLAG_SUFFIX_A | FLAG_SUFFIX_F |
                  FLAG_FROM_SM_100,
};

enum { RECORD_SIZE = 24, RECORD_MAGIC = 0x466243b1, RECORD_OF_LINK = 2, RECORD_POINTER_AT = 8 };

static GpuKind kind_of(uint64_t number) {
    switch (number) {
    case 1:
        return GPU_KIND_PTX;
    case 2:
        return GPU_KIND_MACHINE;
    case 8:
        return GPU_KIND_LTO;
    default:
        return GPU_KIND_UNKNOWN;
    }
}

static GpuPayload payload_of(const char *header, uint64_t offset, uint64_t size) {
    uint64_t flags = gpu_number(header, 0x28, 8);
    if (!(flags & (FLAG_LZ4 | FLAG_ZSTD)))
        return (GpuPayload){GPU_STORED, offset, size, size};
    return (GpuPayload){flags & FLAG_ZSTD ? GPU_ZSTD : GPU_LZ4, offset,
                        elf_min(gpu_number(header, 0x10, 4), size), gpu_number(header, 0x38, 8)};
}

static bool read_name(GpuCode *code, const Content *content, const char *header, GpuEntry *entry,
                      Error *error) {
    char name[GPU_MAX_NAME_LENGTH];
    uint64_t start = gpu_number(header, 0x20, 4);
    size_t size = (size_t)elf_min(gpu_number(header, 0x24, 4), sizeof name);
    if (size == 0 || !elf_within(start, size, 0, entry->payload.offset - entry->offset))
        return true;
    if (!content_read(content, entry->offset + start, name, size, error))
        return false;
    entry->name = gpu_add_text(code, name, size);
    return true;
}

// Leaves the entry's size at 0 if it does not fit before `end`, or is laid out in some other way.
static bool read_entry(GpuCode *code, const Content *content, uint64_t end, GpuEntry *entry, Error *error) {
    char header[ENTRY_HEADER_SIZE];
    uint64_t room = end - entry->offset;
    if (room < sizeof header)
        return true;
    if (!content_read(content, entry->offset, header, sizeof header, error))
        return false;
    uint64_t header_size = gpu_number(header, 0x04, 4), payload_size = gpu_number(header, 0x08, 8);
    if (header_size < sizeof header || !elf_within(header_size, payload_size, 0, room))
        return true;
    uint64_t flags = gpu_number(header, 0x28, 8);
    entry->size = header_size + payload_size;
    entry->payload = payload_of(header, entry->offset + header_size, payload_size);
    entry->minor = (uint16_t)gpu_number(header, 0x18, 2);
    entry->major = (uint16_t)gpu_number(header, 0x1a, 2);
    entry->sm = (uint32_t)gpu_number(header, 0x1c, 4);
    if (flags & (FLAG_SUFFIX_A | FLAG_SUFFIX_F))
        entry->suffix = flags & FLAG_SUFFIX_A ? 'a' : 'f';
    // An unknown flag might narrow the GPUs that the code runs on, as the suffixes did when they were new.
    if (gpu_number(header, 0x02, 2) == ENTRY_VERSION && !(flags & ~(uint64_t)KNOWN_FLAGS) &&
        entry->sm <= MAX_SM)
        entry->kind = kind_of(gpu_number(header, 0x00, 2));
    return read_name(code, content, header, entry, error);
}

bool gpu_read_fatbin(GpuCode *code, const Content *content, GpuContainer *container, Error *error) {
    ElfPlace *place = &container->place;
    char header[FATBIN_HEADER_SIZE];
    if (place->size < sizeof header)
        return true;
    if (!content_read(content, place->offset, header, sizeof header, error))
        return false;
    uint64_t size = gpu_number(header, FATBIN_SIZE_AT, 8);
    if (memcmp(header, CONTAINER_START, sizeof CONTAINER_START) != 0 ||
        !elf_within(sizeof header, size, 0, place->size))
        return true;
    place->size = sizeof header + size;
    container->is_understood = true;
    uint64_t at = place->offset + sizeof header, end = place->offset + place->size;
    while (at < end && code->entry_count < GPU_MAX_ENTRIES) {
        GpuEntry entry = {.offset = at};
        if (!read_entry(code, content, end, &entry, error))
            return false;
        if (entry.size == 0)
            break;
        if (entry.kind == GPU_KIND_UNKNOWN || entry.size % ENTRY_ALIGNMENT != 0)
            container->is_understood = false;
        if (!gpu_add_entry(code, container, &entry, error))
            return false;
        at += entry.size;
    }
    if (at < end)
        container->is_understood = false;
    return true;
}

static int compare_address(const void *address, const void *container) {
    uint64_t wanted = *(const uint64_t *)address, found = ((const GpuContainer *)container)->place.address;
    return (wanted > found) - (wanted < found);
}

// Loaded sections lie in the same order in memory as in the file.
static void mark_address(GpuCode *code, uint64_t address) {
    GpuContainer *container =
        bsearch(&address, code->containers, code->container_count, sizeof *container, compare_address);
    if (container)
        container->is_linked = true;
}

static bool is_record_of_link(const Buffer *records, uint64_t at) {
    return at % RECORD_SIZE == 0 && elf_within(at, RECORD_SIZE, 0, records->size) &&
           gpu_number(records->data, at, 4) == RECORD_MAGIC &&
           gpu_number(records->data, at + 4, 4) == RECORD_OF_LINK;
}

// Some linkers leave a pointer at zero in the file, and give its value only in its relocation.
static bool mark_by_relocations(GpuCode *code, const ElfFile *file, uint64_t address, const Buffer *records,
                                Error *error) {
    ElfPlace table;
    uint64_t size = elf_entry_value(file, DT_RELASZ), stored = elf_stored_size(file->format, ELF_T_RELA);
    if (size == 0 || !elf_locate(file, elf_entry_value(file, DT_RELA), size, &table, "relocations", error))
        return true;
    GElf_Rela batch[1024];
    for (uint64_t done = 0; done < size / stored; done += COUNT_OF(batch)) {
        size_t count = (size_t)elf_min(size / stored - done, COUNT_OF(batch));
        if (!elf_read_records(file->content, file->format, ELF_T_RELA, table.offset + done * stored, count,
                              batch, error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (is_record_of_link(records, batch[i].r_offset - address - RECORD_POINTER_AT))
                mark_address(code, (uint64_t)batch[i].r_addend);
    }
    return true;
}

bool gpu_mark_linked(GpuCode *code, const ElfFile *file, Error *error) {
    size_t index = elf_section_named(file, ".nvFatBinSegment");
    if (!index || !elf_section_named(file, "__nv_relfatbin") || !file->format.is_64 || !code->containers)
        return true;
    const GElf_Shdr *section = &file->sections[index];
    if (!elf_section_has_bytes(section) || section->sh_size > RECORD_SIZE * GPU_MAX_CONTAINERS)
        return true;
    Buffer records = {0};
    bool ok = elf_load_bytes(file, section->sh_offset, section->sh_size, &records, "a section", error) &&
              mark_by_relocations(code, file, section->sh_addr, &records, error);
    for (uint64_t at = 0; ok && at < records.size; at += RECORD_SIZE)
        if (is_record_of_link(&records, at))
            mark_address(code, gpu_number(records.data, at + RECORD_POINTER_AT, 8));
    buffer_free(&records);
    return ok;
}
