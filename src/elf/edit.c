// Planning an edit: work out the new tables, find places for them, write them, and check the result.
#include "elf/edit.h"

#include "elf/tables.h"
#include "elf/tail.h"
#include "elf/verify.h"

#include <stdlib.h>
#include <string.h>

enum { SPARE_ENTRIES = 4 }; // in a dynamic table that has moved, so that the next edit need not grow it

typedef struct {
    const ElfFile *file;
    const ElfEdit *edit;
    ElfTables tables;
    ElfLayout layout;
    ElfPlan plan;
} Editor;

// The startup code of these relocates itself, and aborts or crashes on entries that it does not expect.
static bool loads_itself(const ElfFile *file) {
    const char *soname = elf_entry_text(file, DT_SONAME);
    bool is_static_pie = elf_entry_value(file, DT_FLAGS_1) & DF_1_PIE && file->interpreter_at.size == 0;
    return is_static_pie || (soname && elf_is_loader_name(soname));
}

static bool needs_stack_header(const ElfFile *file, const ElfEdit *edit) {
    return edit->stack != ELF_STACK_AS_IT_IS && !elf_find_segment(file, PT_GNU_STACK);
}

static bool check_request(const ElfFile *file, const ElfEdit *edit, Error *error) {
    bool wants_libraries = edit->rpath || edit->runpath || edit->needed.count > 0;
    bool wants_tables = wants_libraries || edit->soname || edit->no_default_lib || edit->debug_tag ||
                        edit->interpreter || needs_stack_header(file, edit);
    if (wants_tables && file->strings.size == 0)
        return fail(error, "it is statically linked, so it has no dynamic table to edit");
    if (edit->interpreter && file->interpreter_at.size == 0)
        return fail(error, "it has no interpreter to replace: it is a library, or statically linked");
    bool has_libraries =
        elf_find_entry(file, DT_RPATH) || elf_find_entry(file, DT_RUNPATH) || elf_find_entry(file, DT_NEEDED);
    if (wants_libraries && !has_libraries && loads_itself(file))
        return fail(error, "it is a static PIE or a dynamic loader, which cannot have an rpath or libraries");
    return true;
}

// Sets the sizes in the layout, and returns whether the tables can stay where they are.
static bool measure_tables(Editor *editor) {
    const ElfFile *file = editor->file;
    ElfTables *tables = &editor->tables;
    ElfLayout *layout = &editor->layout;
    size_t entry_size = elf_stored_size(file->format, ELF_T_DYN);
    uint64_t slots = file->dynamic_at.size / entry_size;
    if (tables->entry_count == slots)
        elf_drop_hint(tables);
    if (tables->entry_count >= slots)
        layout->dynamic.size = (tables->entry_count + 1 + SPARE_ENTRIES) * entry_size;
    if (editor->edit->interpreter)
        layout->interpreter.size = strlen(editor->edit->interpreter) + 1;
    layout->strings.size = tables->strings.size;

    // A gap inside an earlier tail would hide its start from the next edit.
    ElfPlace old = file->interpreter_at;
    bool opens_gap =
        layout->interpreter.size < old.size && old.offset == file->strings_at.offset + file->strings_at.size;
    return layout->dynamic.size == file->dynamic_at.size && layout->interpreter.size <= old.size &&
           layout->strings.size <= file->strings.size && !opens_gap;
}

static bool place_tables(Editor *editor, Error *error) {
    const ElfFile *file = editor->file;
    ElfLayout *layout = &editor->layout;
    ElfTailOptions options = {needs_stack_header(file, editor->edit), editor->edit->page_size};
    if (!measure_tables(editor) || options.spare_segments > 0) {
        if (!elf_build_tail(&editor->plan, options, layout, error))
            return false;
        uint64_t distance =
            elf_slid_address(&layout->slide, layout->interpreter.address) - layout->interpreter.address;
        layout->interpreter.address += distance;
        layout->interpreter.offset += distance;
        return true;
    }
    // The strings keep their room, for the next edit.
    buffer_extend(&editor->tables.strings, file->strings.size - editor->tables.strings.size);
    layout->strings.size = file->strings.size;
    return true;
}

static void point_entries(Editor *editor) {
    for (size_t i = 0; i < editor->tables.entry_count; i++) {
        ElfEntry *entry = &editor->tables.entries[i];
        if (entry->tag == DT_STRTAB)
            entry->value = editor->layout.strings.address;
        else if (entry->tag == DT_STRSZ)
            entry->value = editor->layout.strings.size;
        else if (elf_tag_may_slide(entry->tag))
            entry->value = elf_slid_address(&editor->layout.slide, entry->value);
    }
}

static void point_headers(ElfPlan *plan, GElf_Phdr *segment, ElfPlace old, ElfPlace place) {
    size_t index = elf_section_at(plan->file, old);
    if (memcmp(&old, &place, sizeof place) == 0)
        return;
    if (index) {
        plan->sections[index].sh_offset = place.offset;
        plan->sections[index].sh_addr = place.address;
        plan->sections[index].sh_size = place.size;
    }
    if (segment) {
        segment->p_offset = place.offset;
        segment->p_vaddr = segment->p_paddr = place.address;
        segment->p_filesz = segment->p_memsz = place.size;
    }
}

static bool write_interpreter(Editor *editor, Error *error) {
    const char *interpreter = editor->edit->interpreter;
    if (!interpreter)
        return true;
    Buffer bytes = {0};
    buffer_append(&bytes, interpreter, strlen(interpreter) + 1);
    bool ok = elf_plan_write(&editor->plan, editor->layout.interpreter.offset, &bytes, error);
    buffer_free(&bytes);
    return ok;
}

static bool follow_section(GElf_Sym *symbol, void *context) {
    const ElfPlan *plan = context;
    // On some machines _DYNAMIC names no section.
    if (symbol->st_shndx == SHN_ABS && GELF_ST_TYPE(symbol->st_info) == STT_OBJECT &&
        symbol->st_value == plan->file->dynamic_at.address)
        symbol->st_value = elf_plan_segment(context, PT_DYNAMIC)->p_vaddr;
    if (symbol->st_shndx == SHN_UNDEF ||
        symbol->st_shndx >= elf_min(plan->file->section_count, SHN_LORESERVE))
        return true;
    const GElf_Shdr *old = &plan->file->sections[symbol->st_shndx];
    const GElf_Shdr *section = &plan->sections[symbol->st_shndx];
    // Symbols such as __ehdr_start name a section that they do not lie in.
    if (elf_within(symbol->st_value, 0, old->sh_addr, old->sh_size))
        symbol->st_value += section->sh_addr - old->sh_addr;
    if (old->sh_type == SHT_DYNAMIC && symbol->st_size == old->sh_size)
        symbol->st_size = section->sh_size;
    return true;
}

static bool update_symbols(ElfPlan *plan, Error *error) {
    const ElfFile *file = plan->file;
    if (file->section_count == 0 ||
        memcmp(plan->sections, file->sections, file->section_count * sizeof(GElf_Shdr)) == 0)
        return true;
    for (size_t i = 1; i < plan->section_count; i++) {
        const GElf_Shdr *section = &plan->sections[i];
        if ((section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM) &&
            !elf_plan_update_symbols(plan, section, follow_section, plan, error))
            return false;
    }
    return true;
}

static bool edit_tables(Editor *editor, Error *error) {
    const ElfFile *file = editor->file;
    ElfTables *tables = &editor->tables;
    ElfLayout *layout = &editor->layout;
    ElfPlan *plan = &editor->plan;
    if (editor->edit->interpreter)
        elf_plan_zero(plan, file->interpreter_at.offset, file->interpreter_at.size);
    if (!elf_edit_versions(file, editor->edit, tables, error) ||
        !elf_edit_entries(file, editor->edit, tables, error) || !elf_edit_strings(file, tables, error) ||
        !elf_write_versions(plan, tables, error) || !place_tables(editor, error))
        return false;
    point_entries(editor);
    point_headers(plan, elf_plan_segment(plan, PT_DYNAMIC), file->dynamic_at, layout->dynamic);
    point_headers(plan, elf_plan_segment(plan, PT_INTERP), file->interpreter_at, layout->interpreter);
    point_headers(plan, NULL, file->strings_at, layout->strings);
    return elf_plan_write(plan, layout->strings.offset, &tables->strings, error) &&
           elf_write_entries(plan, tables, layout->dynamic, error) &&
           elf_refresh_old_entries(plan, tables, layout->old_dynamic, error) &&
           write_interpreter(editor, error) && update_symbols(plan, error);
}

static void edit_headers(ElfPlan *plan, const ElfEdit *edit) {
    if (edit->sets_os_abi)
        plan->header.e_ident[EI_OSABI] = edit->os_abi;
    if (needs_stack_header(plan->file, edit))
        elf_plan_add_segment(plan,
                             (GElf_Phdr){.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W, .p_align = 16});
    if (edit->stack != ELF_STACK_AS_IT_IS) {
        GElf_Phdr *stack = elf_plan_segment(plan, PT_GNU_STACK);
        stack->p_flags =
            (stack->p_flags & ~(uint32_t)PF_X) | (edit->stack == ELF_STACK_EXECUTABLE ? PF_X : 0);
    }
    GElf_Phdr *headers = elf_plan_segment(plan, PT_PHDR);
    if (headers && plan->segment_count != plan->file->segment_count)
        headers->p_filesz = headers->p_memsz = plan->segment_count * plan->header.e_phentsize;
}

static void free_tables(ElfTables *tables) {
    free(tables->entries);
    free(tables->needs);
    free(tables->symbol_versions);
    buffer_free(&tables->strings);
}

static bool plan_edit(Editor *editor, Error *error) {
    const ElfFile *file = editor->file;
    editor->layout = (ElfLayout){.dynamic = file->dynamic_at,
                                 .interpreter = file->interpreter_at,
                                 .strings = file->strings_at,
                                 .old_dynamic = elf_old_dynamic_place(file)};
    bool ok =
        elf_plan_start(&editor->plan, file, error) && (file->strings.size == 0 || edit_tables(editor, error));
    free_tables(&editor->tables);
    if (ok)
        edit_headers(&editor->plan, editor->edit);
    return ok && elf_plan_write_headers(&editor->plan, error);
}

bool elf_edit(ElfFile *file, const ElfEdit *edit, Pieces *result, Error *error) {
    if (!elf_check_changeable(file, error) || !check_request(file, edit, error))
        return false;
    Editor editor = {.file = file, .edit = edit};
    bool ok = plan_edit(&editor, error);
    if (ok && elf_plan_changes_bytes(&editor.plan)) {
        ok = elf_verify_plan(&editor.plan, &editor.layout.slide, edit, error);
        if (ok)
            *result = elf_plan_take(&editor.plan);
    }
    elf_plan_free(&editor.plan);
    return ok;
}
