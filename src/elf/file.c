// Reading the ELF header, the segments and the sections.
#include "elf/file.h"

#include "sys/threads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MACHINE_CUDA = 190, MACHINE_AMDGPU = 224, MACHINE_BPF = 247 };

// No address or alignment in a real file comes near this, and sums of a few such numbers cannot overflow.
static const uint64_t MAX_ADDRESS = UINT64_C(1) << 60;

bool elf_detect(const Content *content, bool *is_elf, Error *error) {
    char magic[SELFMAG] = {0};
    if (content->pieces.size >= SELFMAG && !content_read(content, 0, magic, SELFMAG, error))
        return false;
    *is_elf = memcmp(magic, ELFMAG, SELFMAG) == 0;
    return true;
}

typedef struct {
    const Content *contents;
    bool *is_elf;
} Detection;

static bool detect_one(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    const Detection *detection = context;
    Content own = detection->contents[index];
    bool ok = content_open(&own, error) && elf_detect(&own, &detection->is_elf[index], error);
    content_close(&own);
    return ok;
}

bool elf_detect_all(const Content *contents, size_t count, bool *is_elf, Error *error) {
    return threads_for_each(count, detect_one, &(Detection){contents, is_elf}, error);
}

static bool check_bounds(const ElfFile *file, uint64_t offset, uint64_t size, const char *what,
                         Error *error) {
    uint64_t file_size = file->content->pieces.size;
    if (elf_within(offset, size, 0, file_size))
        return true;
    return fail(error, "the file is truncated or damaged: it ends at byte %" PRIu64 ", before the end of %s",
                file_size, what);
}

static bool check_table(const ElfFile *file, uint64_t offset, uint64_t count, size_t item_size,
                        const char *what, Error *error) {
    if (count > ELF_MAX_TABLE_SIZE / item_size)
        return fail(error, "the file is damaged, or past the limit of 1 GiB for %s", what);
    return check_bounds(file, offset, count * item_size, what, error);
}

bool elf_read_records(const Content *content, ElfFormat format, Elf_Type type, uint64_t offset, size_t count,
                      void *records, Error *error) {
    uint64_t chunk[4096];
    size_t stored = elf_stored_size(format, type);
    for (size_t done = 0; done < count;) {
        size_t batch = (size_t)elf_min(count - done, sizeof chunk / stored);
        if (!content_read(content, offset + done * stored, chunk, batch * stored, error))
            return false;
        elf_decode(format, type, chunk, batch, (char *)records + done * elf_decoded_size(type));
        done += batch;
    }
    return true;
}

bool elf_load_records(const ElfFile *file, Elf_Type type, uint64_t offset, uint64_t count, void *records,
                      const char *what, Error *error) {
    if (!check_table(file, offset, count, elf_stored_size(file->format, type), what, error))
        return false;
    void *array = calloc((size_t)count + 1, elf_decoded_size(type));
    if (!array)
        return fail_memory(error);
    memcpy(records, &array, sizeof array);
    return elf_read_records(file->content, file->format, type, offset, (size_t)count, array, error);
}

bool elf_load_bytes(const ElfFile *file, uint64_t offset, uint64_t size, Buffer *bytes, const char *what,
                    Error *error) {
    if (!check_table(file, offset, size, 1, what, error))
        return false;
    void *start = buffer_extend(bytes, (size_t)size);
    return bytes->failed ? fail_memory(error)
                         : content_read(file->content, offset, start, (size_t)size, error);
}

static bool read_header(ElfFile *file, Error *error) {
    unsigned char ident[EI_NIDENT];
    if (!check_bounds(file, 0, sizeof ident, "the ELF header", error) ||
        !content_read(file->content, 0, ident, sizeof ident, error))
        return false;
    if (memcmp(ident, ELFMAG, SELFMAG) != 0)
        return fail(error, "not an ELF file");
    if ((ident[EI_CLASS] != ELFCLASS32 && ident[EI_CLASS] != ELFCLASS64) ||
        (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB))
        return fail(error, "the file is damaged: its ELF header gives no known class and byte order");
    file->format = (ElfFormat){ident[EI_CLASS] == ELFCLASS64, ident[EI_DATA] == ELFDATA2MSB};
    return check_bounds(file, 0, elf_stored_size(file->format, ELF_T_EHDR), "the ELF header", error) &&
           elf_read_records(file->content, file->format, ELF_T_EHDR, 0, 1, &file->header, error);
}

// Numbers too large for the ELF header are kept in section 0.
static bool count_sections(ElfFile *file, uint64_t *count, Error *error) {
    const GElf_Ehdr *header = &file->header;
    GElf_Shdr first;
    if (header->e_shentsize != elf_stored_size(file->format, ELF_T_SHDR))
        return fail(error, "the file is damaged: its section headers have the wrong size");
    if (!check_bounds(file, header->e_shoff, header->e_shentsize, "the section headers", error) ||
        !elf_read_records(file->content, file->format, ELF_T_SHDR, header->e_shoff, 1, &first, error))
        return false;
    *count = header->e_shnum ? header->e_shnum : first.sh_size;
    file->names_index = header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx;
    if (*count > ELF_MAX_SECTIONS)
        return fail(error, "the file is damaged, or past the limit of %d sections", ELF_MAX_SECTIONS);
    if (first.sh_type != SHT_NULL || (file->names_index && file->names_index >= *count))
        return fail(error, "the file is damaged: its section headers do not start where it says");
    return true;
}

static bool read_sections(ElfFile *file, Error *error) {
    uint64_t count;
    if (file->header.e_shoff == 0 || (file->header.e_shnum == 0 && file->header.e_shstrndx == 0))
        return true;
    if (!count_sections(file, &count, error) ||
        !elf_load_records(file, ELF_T_SHDR, file->header.e_shoff, count, &file->sections,
                          "the section headers", error))
        return false;
    file->section_count = (size_t)count;
    for (size_t i = 0; i < file->section_count; i++) {
        const GElf_Shdr *section = &file->sections[i];
        if (elf_section_has_bytes(section) &&
            !check_bounds(file, section->sh_offset, section->sh_size, "a section", error))
            return false;
    }
    if (!file->names_index)
        return true;
    const GElf_Shdr *names = &file->sections[file->names_index];
    if (names->sh_type != SHT_STRTAB)
        return fail(error, "the file is damaged: its section names are not in a string table");
    return elf_load_bytes(file, names->sh_offset, names->sh_size, &file->section_names, "the section names",
                          error);
}

// Such a file keeps the headers of a program, but its code and tables are marked as absent.
static bool is_detached_debug_data(const ElfFile *file) {
    size_t dynamic = elf_section_named(file, ".dynamic");
    size_t text = elf_section_named(file, ".text");
    size_t telling = dynamic ? dynamic : text;
    return telling && file->sections[telling].sh_type == SHT_NOBITS;
}

static bool is_linked(const ElfFile *file) {
    const GElf_Ehdr *header = &file->header;
    bool is_for_cpu = header->e_machine != MACHINE_CUDA && header->e_machine != MACHINE_AMDGPU &&
                      header->e_machine != MACHINE_BPF;
    return (header->e_type == ET_EXEC || header->e_type == ET_DYN) && is_for_cpu && header->e_phnum > 0 &&
           !is_detached_debug_data(file);
}

static bool read_segments(ElfFile *file, Error *error) {
    const GElf_Ehdr *header = &file->header;
    if (header->e_phentsize != elf_stored_size(file->format, ELF_T_PHDR))
        return fail(error, "the file is damaged: its program headers have the wrong size");
    if (header->e_phnum > ELF_MAX_SEGMENTS)
        return fail(error, "the file is damaged, or past the limit of %d segments", ELF_MAX_SEGMENTS);
    if (!elf_load_records(file, ELF_T_PHDR, header->e_phoff, header->e_phnum, &file->segments,
                          "the program headers", error))
        return false;
    file->segment_count = header->e_phnum;
    for (size_t i = 0; i < file->segment_count; i++) {
        const GElf_Phdr *segment = &file->segments[i];
        if (segment->p_type != PT_NULL && segment->p_filesz > 0 &&
            !check_bounds(file, segment->p_offset, segment->p_filesz, "a segment", error))
            return false;
        if (segment->p_type == PT_LOAD && (segment->p_memsz > MAX_ADDRESS || segment->p_align > MAX_ADDRESS))
            return fail(error, "the file is damaged: segment %zu is larger than any address space", i);
    }
    return true;
}

static bool read_interpreter(ElfFile *file, Error *error) {
    const GElf_Phdr *segment = elf_find_segment(file, PT_INTERP);
    if (!segment || segment->p_filesz == 0)
        return true;
    file->interpreter_at = (ElfPlace){segment->p_offset, segment->p_vaddr, segment->p_filesz};
    return elf_load_bytes(file, segment->p_offset, segment->p_filesz, &file->interpreter, "the interpreter",
                          error);
}

bool elf_read_headers(ElfFile *file, const Content *content, Error *error) {
    file->content = content;
    if (!read_header(file, error) || !read_sections(file, error))
        return false;
    file->is_linked = is_linked(file);
    return !file->is_linked || (read_segments(file, error) && read_interpreter(file, error));
}

void elf_free(ElfFile *file) {
    free(file->segments);
    free(file->sections);
    free(file->entries);
    free(file->needs);
    free(file->definitions);
    free(file->symbols);
    free(file->symbol_versions);
    free(file->versions);
    buffer_free(&file->section_names);
    buffer_free(&file->interpreter);
    buffer_free(&file->strings);
    *file = (ElfFile){0};
}

const GElf_Phdr *elf_find_segment(const ElfFile *file, uint32_t type) {
    for (size_t i = file->segment_count; i-- > 0;)
        if (file->segments[i].p_type == type)
            return &file->segments[i];
    return NULL;
}

const GElf_Phdr *elf_load_holding(const ElfFile *file, uint64_t address, uint64_t size) {
    for (size_t i = file->segment_count; i-- > 0;) {
        const GElf_Phdr *segment = &file->segments[i];
        if (segment->p_type == PT_LOAD && elf_within(address, size, segment->p_vaddr, segment->p_filesz))
            return segment;
    }
    return NULL;
}

bool elf_locate(const ElfFile *file, uint64_t address, uint64_t size, ElfPlace *place, const char *what,
                Error *error) {
    const GElf_Phdr *load = elf_load_holding(file, address, size);
    if (!load)
        return fail(error, "the file is damaged: no loaded segment holds %s", what);
    *place = (ElfPlace){load->p_offset + (address - load->p_vaddr), address, size};
    return true;
}

const char *elf_section_name(const ElfFile *file, size_t index) {
    uint32_t name = file->sections[index].sh_name;
    return name < file->section_names.size ? file->section_names.data + name : "";
}

size_t elf_section_named(const ElfFile *file, const char *name) {
    for (size_t i = 1; i < file->section_count; i++)
        if (strcmp(elf_section_name(file, i), name) == 0)
            return i;
    return 0;
}

size_t elf_section_at(const ElfFile *file, ElfPlace place) {
    for (size_t i = 1; place.size > 0 && i < file->section_count; i++) {
        const GElf_Shdr *section = &file->sections[i];
        if (elf_section_is_loaded(section) && elf_section_has_bytes(section) &&
            section->sh_addr == place.address)
            return i;
    }
    return 0;
}
