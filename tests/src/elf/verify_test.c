// The check of a plan must refuse each kind of damage. The plans here are spoiled copies of this program.
#include "elf/verify.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#undef fail
#include <cmocka.h>

static Content content;
static ElfFile file;
static ElfPlan plan;
static Error error;
static const char *this_program; // /proc/self/exe is the loader, if that was started by name

static int start_plan(void **state) {
    (void)state;
    return !(content_of_file(&content, this_program, &error) && elf_read(&file, &content, &error) &&
             elf_check_changeable(&file, &error) && elf_plan_start(&plan, &file, &error));
}

static int free_plan(void **state) {
    (void)state;
    elf_plan_free(&plan);
    elf_free(&file);
    content_free(&content);
    content = (Content){0};
    return 0;
}

static bool verify(const ElfEdit *edit) {
    assert_true(elf_plan_write_headers(&plan, &error));
    return elf_verify_plan(&plan, &(ElfSlide){0}, edit, &error);
}

static void assert_refused(const char *reason, const ElfEdit *edit) {
    assert_false(verify(edit));
    if (!strstr(error.message, reason))
        fail_msg("expected \"%s\" in: %s", reason, error.message);
}

static void write_last_symbol(GElf_Sym symbol) {
    uint64_t offset = file.symbols_at.offset + file.symbols_at.size - elf_stored_size(file.format, ELF_T_SYM);
    assert_true(elf_plan_write_records(&plan, offset, ELF_T_SYM, &symbol, 1, &error));
}

// Not always the last segment: this program may have been given another loader.
static GElf_Phdr *data_segment(void) {
    const GElf_Shdr *data = &file.sections[elf_section_named(&file, ".data")];
    return &plan.segments[elf_load_holding(&file, data->sh_addr, 1) - file.segments];
}

static void an_unspoiled_plan_passes(void **state) {
    (void)state;
    assert_true(verify(NULL));
    assert_false(elf_plan_changes_bytes(&plan));
}

static void one_byte_of_code_changes(void **state) {
    (void)state;
    const GElf_Shdr *text = &file.sections[elf_section_named(&file, ".text")];
    elf_plan_zero(&plan, text->sh_offset + text->sh_size - 1, 1);
    assert_refused("the code or data at address", NULL);
}

static void code_changes_in_a_file_without_sections(void **state) {
    (void)state;
    elf_plan_zero(&plan, file.sections[elf_section_named(&file, ".text")].sh_offset, 1);
    file.section_count = 0;
    assert_refused("the code or data at address", NULL);
}

static void the_bss_maps_what_follows_it_in_the_file(void **state) {
    (void)state;
    data_segment()->p_filesz += 8;
    assert_refused("the code or data at address", NULL);
}

static void the_bss_shrinks(void **state) {
    (void)state;
    data_segment()->p_memsz--;
    assert_refused("the segment at address", NULL);
}

static void data_becomes_executable(void **state) {
    (void)state;
    data_segment()->p_flags |= PF_X;
    assert_refused("the segment at address", NULL);
}

static void the_unwinding_table_is_lost(void **state) {
    (void)state;
    elf_plan_segment(&plan, PT_GNU_EH_FRAME)->p_vaddr += 4;
    assert_refused("the segment at address", NULL);
}

static void a_segment_is_misaligned(void **state) {
    (void)state;
    plan.segments[elf_load_holding(&file, file.header.e_entry, 1) - file.segments].p_align += 8;
    assert_refused("not a power of two", NULL);
}

static void the_end_is_cut_off(void **state) {
    (void)state;
    elf_plan_resize(&plan, content.pieces.size - 1);
    assert_false(elf_verify_plan(&plan, &(ElfSlide){0}, NULL, &error));
    assert_non_null(strstr(error.message, "truncated"));
}

static void the_entry_point_moves(void **state) {
    (void)state;
    plan.header.e_entry++;
    assert_refused("the entry point", NULL);
}

static void the_constructors_are_lost(void **state) {
    (void)state;
    size_t index = (size_t)(elf_find_entry(&file, DT_INIT_ARRAYSZ) - file.entries);
    uint64_t offset = file.dynamic_at.offset + index * elf_stored_size(file.format, ELF_T_DYN);
    assert_true(
        elf_plan_write_records(&plan, offset, ELF_T_DYN, &(GElf_Dyn){.d_tag = DT_INIT_ARRAYSZ}, 1, &error));
    assert_refused("the dynamic entry", NULL);
}

static void a_symbol_is_renamed(void **state) {
    (void)state;
    GElf_Sym symbol = file.symbols[file.symbol_count - 1];
    symbol.st_name++;
    write_last_symbol(symbol);
    assert_refused("would be renamed", NULL);
}

static void a_symbol_moves(void **state) {
    (void)state;
    GElf_Sym symbol = file.symbols[file.symbol_count - 1];
    symbol.st_value += 4;
    write_last_symbol(symbol);
    assert_refused("would move", NULL);
}

static void the_edit_is_not_made(void **state) {
    (void)state;
    assert_refused("would not read back as asked", &(ElfEdit){.soname = "libwanted.so"});
}

#define ON_PLAN(test) cmocka_unit_test_setup_teardown(test, start_plan, free_plan)

int main(int argc, char **argv) {
    (void)argc;
    this_program = argv[0];
    const struct CMUnitTest tests[] = {
        ON_PLAN(an_unspoiled_plan_passes),
        ON_PLAN(one_byte_of_code_changes),
        ON_PLAN(code_changes_in_a_file_without_sections),
        ON_PLAN(the_bss_maps_what_follows_it_in_the_file),
        ON_PLAN(the_bss_shrinks),
        ON_PLAN(data_becomes_executable),
        ON_PLAN(the_unwinding_table_is_lost),
        ON_PLAN(a_segment_is_misaligned),
        ON_PLAN(the_end_is_cut_off),
        ON_PLAN(the_entry_point_moves),
        ON_PLAN(the_constructors_are_lost),
        ON_PLAN(a_symbol_is_renamed),
        ON_PLAN(a_symbol_moves),
        ON_PLAN(the_edit_is_not_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
