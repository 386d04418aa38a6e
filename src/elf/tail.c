// Choosing the segment that maps the tail, and laying out the tail and all that follows it.
#include "elf/tail.h"

#include "elf/extent.h"

enum {
    TAIL_ALIGNMENT = 16,
    MAX_WRITTEN_BSS = 1 << 30,
    MAX_GUARD_GAP = 1 << 20,
};

// Covers the linker's dynamic table once the loader uses another, so that strippers keep its bytes.
static const char OLD_DYNAMIC_NAME[] = ".dynamic.old";

typedef enum { MAP_BY_LAST_SEGMENT, MAP_BY_NEW_SEGMENT } Mapping;

typedef struct {
    ElfPlan *plan;
    const ElfFile *file;
    ElfLayout *layout;
    bool has_dynamic;
    bool has_interpreter;
    uint64_t cut; // the old file is kept up to here
    Mapping mapping;
} Tail;

static bool can_extend_last_load(const ElfFile *file) {
    const GElf_Phdr *last = elf_find_segment(file, PT_LOAD);
    return !(last->p_flags & PF_X) && last->p_offset + last->p_filesz == elf_segments_end(file) &&
           last->p_memsz - last->p_filesz <= MAX_WRITTEN_BSS;
}

static bool has_tail(const ElfFile *file) {
    const GElf_Phdr *last = elf_find_segment(file, PT_LOAD);
    return can_extend_last_load(file) && last->p_filesz == last->p_memsz &&
           elf_load_holding(file, file->strings_at.address, file->strings_at.size) == last;
}

// Moves the cut back over a table that ends there.
static bool take_back(Tail *tail, ElfPlace table) {
    const GElf_Phdr *last = elf_find_segment(tail->file, PT_LOAD);
    if (table.size == 0 || table.offset < last->p_offset || table.offset + table.size != tail->cut)
        return false;
    tail->cut = table.offset;
    return true;
}

static void take_back_old_tail(Tail *tail) {
    tail->has_interpreter |= take_back(tail, tail->file->interpreter_at);
    if (take_back(tail, tail->file->strings_at))
        tail->has_dynamic |= take_back(tail, tail->file->dynamic_at);
}

static bool make_header_slots(Tail *tail, size_t count, bool *made, Error *error) {
    for (size_t i = 0; count > 0 && i < tail->file->segment_count; i++)
        count -= tail->file->segments[i].p_type == PT_NULL;
    if (count > 0 && !elf_find_slide(tail->file, count, tail->has_interpreter, &tail->layout->slide, error))
        return false;
    *made = count == 0 || tail->layout->slide.distance > 0;
    return true;
}

static bool choose_mapping(Tail *tail, size_t spare_segments, Error *error) {
    bool made = false;
    if (has_tail(tail->file))
        take_back_old_tail(tail);
    else if (!make_header_slots(tail, spare_segments + 1, &made, error))
        return false;
    tail->mapping = made ? MAP_BY_NEW_SEGMENT : MAP_BY_LAST_SEGMENT;
    if (!made && can_extend_last_load(tail->file) && !make_header_slots(tail, spare_segments, &made, error))
        return false;
    return made || fail(error, "the edit needs another program header, and there is no room for one without "
                               "moving code or data; set this when linking instead");
}

// eu-elflint takes a relocation to be as long as its symbol, and complains if that reaches a read-only
// segment.
static uint64_t guard_gap(const ElfFile *file) {
    uint64_t gap = 0;
    for (size_t i = 0; i < file->symbol_count; i++)
        gap = elf_max(gap, file->symbols[i].st_size);
    return elf_min(gap, MAX_GUARD_GAP);
}

// The address is chosen to suit the offset, so the file needs no padding however large its pages are.
static void add_load(Tail *tail, uint64_t page_size) {
    const ElfFile *file = tail->file;
    const GElf_Phdr *last = elf_find_segment(file, PT_LOAD);
    uint64_t alignment = elf_max(page_size, elf_largest_alignment(file));
    uint64_t offset = elf_align(tail->cut, TAIL_ALIGNMENT);
    uint64_t address =
        elf_align(last->p_vaddr + last->p_memsz + guard_gap(file), alignment) + offset % alignment;
    elf_plan_add_segment(tail->plan, (GElf_Phdr){.p_type = PT_LOAD,
                                                 .p_flags = PF_R,
                                                 .p_offset = offset,
                                                 .p_vaddr = address,
                                                 .p_paddr = address,
                                                 .p_align = alignment});
    elf_plan_resize(tail->plan, offset);
}

// Strippers keep only what sections describe, so these must say that their zeros are now in the file.
static void write_out_bss(Tail *tail) {
    ElfPlan *plan = tail->plan;
    const GElf_Phdr *load = elf_plan_segment(plan, PT_LOAD);
    for (size_t i = 1; i < plan->section_count; i++) {
        GElf_Shdr *section = &plan->sections[i];
        if (section->sh_type == SHT_NOBITS && elf_section_is_loaded(section) &&
            !(section->sh_flags & SHF_TLS) &&
            elf_within(section->sh_addr, section->sh_size, load->p_vaddr, load->p_memsz)) {
            section->sh_type = SHT_PROGBITS;
            section->sh_offset = load->p_offset + (section->sh_addr - load->p_vaddr);
        }
    }
    uint64_t end = tail->cut + (load->p_memsz - load->p_filesz);
    elf_plan_resize(plan, elf_align(end, tail->file->format.is_64 ? 8 : 4));
}

// The table starts as a copy of the old one, so that writing it adds few pieces.
static void append_table(ElfPlan *plan, const GElf_Phdr *load, ElfPlace old, ElfPlace *table) {
    table->offset = plan->content.pieces.size;
    table->address = load->p_vaddr + (table->offset - load->p_offset);
    elf_plan_append_original(plan, old.offset, elf_min(old.size, table->size));
    elf_plan_resize(plan, table->offset + table->size);
}

static bool append_tables(Tail *tail, Error *error) {
    const ElfFile *file = tail->file;
    GElf_Phdr *load = elf_plan_segment(tail->plan, PT_LOAD);
    if (tail->has_dynamic) {
        append_table(tail->plan, load, file->dynamic_at, &tail->layout->dynamic);
        load->p_flags |= elf_find_segment(file, PT_DYNAMIC)->p_flags & PF_W;
    }
    append_table(tail->plan, load, file->strings_at, &tail->layout->strings);
    // Never first: llvm-strip would take PT_INTERP for the outer segment, and misalign the PT_LOAD.
    if (tail->has_interpreter)
        append_table(tail->plan, load, file->interpreter_at, &tail->layout->interpreter);
    load->p_filesz = load->p_memsz = tail->plan->content.pieces.size - load->p_offset;
    uint64_t last_address = file->format.is_64 ? UINT64_MAX : UINT32_MAX;
    return elf_within(load->p_vaddr, load->p_memsz, 0, last_address) ||
           fail(error, "there are no addresses left for the larger tables");
}

ElfPlace elf_old_dynamic_place(const ElfFile *file) {
    size_t index = elf_section_named(file, OLD_DYNAMIC_NAME);
    if (!index || !elf_section_has_bytes(&file->sections[index]))
        return (ElfPlace){0};
    const GElf_Shdr *section = &file->sections[index];
    return (ElfPlace){section->sh_offset, section->sh_addr, section->sh_size};
}

// Returns whether it added a section, which then lacks only its name.
static bool cover_old_dynamic(Tail *tail) {
    const ElfFile *file = tail->file;
    if (tail->layout->dynamic.address == file->dynamic_at.address || tail->layout->old_dynamic.size > 0 ||
        file->dynamic_at.offset >= tail->cut)
        return false;
    tail->layout->old_dynamic = file->dynamic_at;
    size_t index = elf_section_at(file, file->dynamic_at);
    if (!index || !file->names_index)
        return false;
    GElf_Shdr cover = file->sections[index];
    cover.sh_name = (uint32_t)file->section_names.size;
    cover.sh_type = SHT_PROGBITS;
    cover.sh_link = 0;
    cover.sh_entsize = 0;
    tail->plan->sections[tail->plan->section_count++] = cover;
    return true;
}

static void append_sections(Tail *tail, bool needs_name) {
    ElfPlan *plan = tail->plan;
    const ElfFile *file = tail->file;
    for (size_t i = 1; i < file->section_count; i++) {
        const GElf_Shdr *old = &file->sections[i];
        GElf_Shdr *section = &plan->sections[i];
        bool is_mapped = elf_section_is_loaded(old) &&
                         (!elf_section_has_bytes(old) || elf_load_holding(file, old->sh_addr, old->sh_size));
        if (i == file->names_index && needs_name) {
            elf_plan_carry_section(plan, section);
            pieces_bytes(&plan->content.pieces, OLD_DYNAMIC_NAME, sizeof OLD_DYNAMIC_NAME);
            section->sh_size += sizeof OLD_DYNAMIC_NAME;
        } else if (!is_mapped && !elf_within(old->sh_offset, elf_max(old->sh_size, 1), 0, tail->cut)) {
            elf_plan_carry_section(plan, section);
        }
    }
    elf_plan_append_section_headers(plan);
}

// No stale path stays behind in the file.
static void vacate(Tail *tail) {
    const ElfFile *file = tail->file;
    ElfPlace headers = elf_section_headers_place(file);
    elf_plan_zero(tail->plan, headers.offset, headers.size);
    elf_plan_zero(tail->plan, file->strings_at.offset, file->strings_at.size);
    if (tail->has_interpreter)
        elf_plan_zero(tail->plan, file->interpreter_at.offset, file->interpreter_at.size);
}

bool elf_build_tail(ElfPlan *plan, ElfTailOptions options, ElfLayout *layout, Error *error) {
    const ElfFile *file = plan->file;
    uint64_t end = elf_segments_end(file);
    Tail tail = {
        .plan = plan,
        .file = file,
        .layout = layout,
        .has_dynamic = layout->dynamic.size > file->dynamic_at.size,
        .has_interpreter = layout->interpreter.size > file->interpreter_at.size,
        .cut = end,
    };
    if (!elf_check_nothing_appended(file, error) || !choose_mapping(&tail, options.spare_segments, error))
        return false;
    vacate(&tail);
    elf_apply_slide(plan, &layout->slide);
    elf_plan_resize(plan, tail.cut);
    if (tail.mapping == MAP_BY_NEW_SEGMENT)
        add_load(&tail, options.page_size);
    else
        write_out_bss(&tail);
    if (!append_tables(&tail, error))
        return false;
    bool needs_name = cover_old_dynamic(&tail);
    if (file->section_count > 0)
        append_sections(&tail, needs_name);
    else
        elf_plan_append_original(plan, end, file->content->pieces.size - end);
    return true;
}
