// Building the pieces and headers of a new ELF file.
#include "elf/plan.h"

#include <stdlib.h>
#include <string.h>

enum {
    JOINED_GAP = 64, // equal bytes between two changes that are cheaper to repeat than to skip
    MAX_SECTION_PADDING = 1 << 16,
};

static void *copy_with_room(const void *items, size_t count, size_t item_size) {
    void *copy = calloc(count + ELF_PLAN_SPARE_HEADERS, item_size);
    if (copy && count > 0)
        memcpy(copy, items, count * item_size);
    return copy;
}

bool elf_plan_start(ElfPlan *plan, const ElfFile *file, Error *error) {
    *plan = (ElfPlan){
        .file = file,
        .content = *file->content,
        .header = file->header,
        .segments = copy_with_room(file->segments, file->segment_count, sizeof(GElf_Phdr)),
        .segment_count = file->segment_count,
        .sections = copy_with_room(file->sections, file->section_count, sizeof(GElf_Shdr)),
        .section_count = file->section_count,
        .names_index = file->names_index,
    };
    plan->content.pieces = (Pieces){0};
    elf_plan_append_original(plan, 0, file->content->pieces.size);
    return (plan->segments && plan->sections && !plan->content.pieces.failed) || fail_memory(error);
}

void elf_plan_free(ElfPlan *plan) {
    free(plan->segments);
    free(plan->sections);
    pieces_free(&plan->content.pieces);
    *plan = (ElfPlan){0};
}

static void replace_pieces(ElfPlan *plan, Pieces pieces) {
    pieces_free(&plan->content.pieces);
    plan->content.pieces = pieces;
}

void elf_plan_overwrite(ElfPlan *plan, uint64_t offset, const Pieces *patch) {
    Pieces *old = &plan->content.pieces;
    if (old->failed || patch->failed || !elf_within(offset, patch->size, 0, old->size)) {
        old->failed = true;
        return;
    }
    Pieces pieces = {0};
    pieces_slice(&pieces, old, 0, offset);
    pieces_slice(&pieces, patch, 0, patch->size);
    pieces_slice(&pieces, old, offset + patch->size, old->size - offset - patch->size);
    replace_pieces(plan, pieces);
}

void elf_plan_zero(ElfPlan *plan, uint64_t offset, uint64_t size) {
    Pieces zeros = {0};
    pieces_zeros(&zeros, size);
    elf_plan_overwrite(plan, offset, &zeros);
    pieces_free(&zeros);
}

// Appends `new`, taking from `base` the long runs that equal `old`, which is what `base` has at `offset`.
static void append_changes(Pieces *result, const Pieces *base, uint64_t offset, const char *old,
                           const char *new, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t first = done;
        while (first < size && old[first] == new[first])
            first++;
        size_t end = first;
        for (size_t i = first; i < size && i < end + JOINED_GAP; i++)
            if (old[i] != new[i])
                end = i + 1;
        pieces_slice(result, base, offset + done, first - done);
        pieces_bytes(result, new + first, end - first);
        done = end;
    }
}

bool elf_plan_write(ElfPlan *plan, uint64_t offset, const Buffer *bytes, Error *error) {
    if (bytes->failed || plan->content.pieces.failed)
        return fail_memory(error);
    Pieces patch = {0};
    char old[1 << 15];
    for (size_t done = 0; done < bytes->size; done += sizeof old) {
        size_t size = (size_t)elf_min(bytes->size - done, sizeof old);
        if (!content_read(&plan->content, offset + done, old, size, error)) {
            pieces_free(&patch);
            return false;
        }
        append_changes(&patch, &plan->content.pieces, offset + done, old, bytes->data + done, size);
    }
    elf_plan_overwrite(plan, offset, &patch);
    pieces_free(&patch);
    return !plan->content.pieces.failed || fail_memory(error);
}

bool elf_plan_write_records(ElfPlan *plan, uint64_t offset, Elf_Type type, const void *records, size_t count,
                            Error *error) {
    Buffer bytes = {0};
    elf_encode(plan->file->format, type, records, count, &bytes);
    bool ok = elf_plan_write(plan, offset, &bytes, error);
    buffer_free(&bytes);
    return ok;
}

void elf_plan_resize(ElfPlan *plan, uint64_t size) {
    Pieces *old = &plan->content.pieces;
    if (size >= old->size) {
        pieces_zeros(old, size - old->size);
    } else if (!old->failed) {
        Pieces pieces = {0};
        pieces_slice(&pieces, old, 0, size);
        replace_pieces(plan, pieces);
    }
}

void elf_plan_append_original(ElfPlan *plan, uint64_t offset, uint64_t size) {
    pieces_slice(&plan->content.pieces, &plan->file->content->pieces, offset, size);
}

void elf_plan_open_section(ElfPlan *plan, GElf_Shdr *section) {
    uint64_t alignment = elf_min(section->sh_addralign, MAX_SECTION_PADDING);
    section->sh_offset = elf_align(plan->content.pieces.size, alignment);
    elf_plan_resize(plan, section->sh_offset);
}

void elf_plan_carry_section(ElfPlan *plan, GElf_Shdr *section) {
    uint64_t offset = section->sh_offset;
    if (!elf_section_has_bytes(section)) {
        section->sh_offset = plan->content.pieces.size;
        return;
    }
    elf_plan_open_section(plan, section);
    elf_plan_append_original(plan, offset, section->sh_size);
}

void elf_plan_fill_section(ElfPlan *plan, GElf_Shdr *section, const Buffer *bytes) {
    elf_plan_open_section(plan, section);
    section->sh_size = bytes->size;
    plan->content.pieces.failed |= bytes->failed;
    pieces_bytes(&plan->content.pieces, bytes->data, bytes->size);
}

void elf_plan_append_section_headers(ElfPlan *plan) {
    ElfFormat format = plan->file->format;
    plan->header.e_shoff = elf_align(plan->content.pieces.size, format.is_64 ? 8 : 4);
    elf_plan_resize(plan, plan->header.e_shoff + plan->section_count * elf_stored_size(format, ELF_T_SHDR));
}

GElf_Phdr *elf_plan_segment(ElfPlan *plan, uint32_t type) {
    for (size_t i = plan->segment_count; i-- > 0;)
        if (plan->segments[i].p_type == type)
            return &plan->segments[i];
    return NULL;
}

void elf_plan_add_segment(ElfPlan *plan, GElf_Phdr segment) {
    GElf_Phdr *unused = elf_plan_segment(plan, PT_NULL);
    if (unused) {
        plan->segment_count--;
        memmove(unused, unused + 1, (size_t)(plan->segments + plan->segment_count - unused) * sizeof segment);
    }
    GElf_Phdr *end = plan->segments + plan->segment_count;
    GElf_Phdr *place = segment.p_type == PT_LOAD ? elf_plan_segment(plan, PT_LOAD) + 1 : end;
    memmove(place + 1, place, (size_t)(end - place) * sizeof segment);
    *place = segment;
    plan->segment_count++;
}

// Numbers too large for the ELF header go in section 0.
static void record_section_count(ElfPlan *plan) {
    bool many = plan->section_count >= SHN_LORESERVE;
    bool far = plan->names_index >= SHN_LORESERVE;
    plan->header.e_shnum = many ? 0 : (uint16_t)plan->section_count;
    plan->sections[0].sh_size = many ? plan->section_count : 0;
    plan->header.e_shstrndx = far ? SHN_XINDEX : (uint16_t)plan->names_index;
    plan->sections[0].sh_link = far ? (uint32_t)plan->names_index : 0;
}

bool elf_plan_write_headers(ElfPlan *plan, Error *error) {
    GElf_Ehdr *header = &plan->header;
    if (!plan->file->format.is_64 && plan->content.pieces.size > UINT32_MAX)
        return fail(error, "the result would be too large for a 32-bit file");
    header->e_phnum = (uint16_t)plan->segment_count;
    if (plan->section_count > 0) {
        record_section_count(plan);
        if (!elf_plan_write_records(plan, header->e_shoff, ELF_T_SHDR, plan->sections, plan->section_count,
                                    error))
            return false;
    }
    return elf_plan_write_records(plan, header->e_phoff, ELF_T_PHDR, plan->segments, plan->segment_count,
                                  error) &&
           elf_plan_write_records(plan, 0, ELF_T_EHDR, header, 1, error);
}

Pieces elf_plan_take(ElfPlan *plan) {
    Pieces pieces = plan->content.pieces;
    plan->content.pieces = (Pieces){0};
    return pieces;
}

bool elf_filter_symbols(const Content *content, ElfFormat format, const GElf_Shdr *table,
                        ElfSymbolFilter filter, void *context, Pieces *result, Error *error) {
    size_t size = elf_stored_size(format, ELF_T_SYM);
    uint64_t count = table->sh_size / size;
    uint64_t untouched = table->sh_offset; // where the current run of unchanged symbols starts
    GElf_Sym batch[1024];
    for (uint64_t i = 0; i < count; i++) {
        uint64_t offset = table->sh_offset + i * size;
        GElf_Sym *symbol = &batch[i % COUNT_OF(batch)];
        if (symbol == batch && !elf_read_records(content, format, ELF_T_SYM, offset,
                                                 (size_t)elf_min(count - i, COUNT_OF(batch)), batch, error))
            return false;
        GElf_Sym original = *symbol;
        bool is_kept = filter(symbol, context);
        if (is_kept && memcmp(symbol, &original, sizeof original) == 0)
            continue;
        pieces_slice(result, &content->pieces, untouched, offset - untouched);
        untouched = offset + size;
        Buffer bytes = {0};
        elf_encode(format, ELF_T_SYM, symbol, is_kept, &bytes);
        pieces_bytes(result, bytes.data, bytes.size);
        result->failed |= bytes.failed;
        buffer_free(&bytes);
    }
    pieces_slice(result, &content->pieces, untouched, table->sh_offset + count * size - untouched);
    return !result->failed || fail_memory(error);
}

bool elf_plan_update_symbols(ElfPlan *plan, const GElf_Shdr *table, ElfSymbolFilter filter, void *context,
                             Error *error) {
    if (plan->content.pieces.failed)
        return fail_memory(error);
    if (!elf_section_has_bytes(table))
        return true;
    Pieces symbols = {0};
    bool ok = elf_filter_symbols(&plan->content, plan->file->format, table, filter, context, &symbols, error);
    if (ok)
        elf_plan_overwrite(plan, table->sh_offset, &symbols);
    pieces_free(&symbols);
    return ok;
}
