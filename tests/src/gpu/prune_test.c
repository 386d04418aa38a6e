// The check of a pruned plan must refuse each kind of damage. The file is this program, which has two
// containers.
#include "gpu/prune.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#undef fail
#include <cmocka.h>

enum { HEADER = 16, ENTRY = 72, CONTAINER = HEADER + 2 * ENTRY };

// A cubin's header, and 8 bytes of payload.
#define ENTRY_FOR(sm) ".short 2, 0x101\n.long 64\n.quad 8, 0\n.long 0, " #sm "\n.quad 0, 0, 0, 0, " #sm "\n"
#define CONTAINER_OF_TWO ".long 0xba55ed50, 0x100001\n.quad 144\n" ENTRY_FOR(80) ENTRY_FOR(90)
__asm__(".pushsection .nv_fatbin, \"a\"\n.balign 8\n" CONTAINER_OF_TWO CONTAINER_OF_TWO ".popsection");

static Content content, planned;
static ElfFile file;
static GpuCode code;
static Error error;
static const char *this_program; // /proc/self/exe is the loader, if that was started by name
static uint64_t start, first_entry;

static int plan(void **state) {
    (void)state;
    if (!content_of_file(&content, this_program, &error) || !elf_read(&file, &content, &error) ||
        !gpu_read(&code, &file, &error) || code.entry_count != 4)
        return 1;
    start = code.containers[0].place.offset;
    first_entry = start + HEADER;
    planned = content;
    planned.pieces = (Pieces){0};
    return !gpu_prune(&file, (GpuDropped){&first_entry, 1}, &planned.pieces, &error);
}

static int free_plan(void **state) {
    (void)state;
    pieces_free(&planned.pieces);
    gpu_free(&code);
    elf_free(&file);
    content_free(&content);
    return 0;
}

static void overwrite(uint64_t offset, const char *bytes, size_t size) {
    Pieces spoiled = {0};
    pieces_slice(&spoiled, &planned.pieces, 0, offset);
    pieces_bytes(&spoiled, bytes, size);
    pieces_slice(&spoiled, &planned.pieces, spoiled.size, planned.pieces.size - spoiled.size);
    pieces_free(&planned.pieces);
    planned.pieces = spoiled;
}

static void assert_refused(const char *reason) {
    assert_false(gpu_verify_pruned(&file, &code, (GpuDropped){&first_entry, 1}, &planned, &error));
    if (!strstr(error.message, reason))
        fail_msg("expected \"%s\" in: %s", reason, error.message);
}

static void a_changed_payload_is_refused(void **state) {
    (void)state;
    overwrite(first_entry + ENTRY - 1, "x", 1);
    assert_refused("would change");
}

static void a_change_outside_the_containers_is_refused(void **state) {
    (void)state;
    overwrite(file.sections[elf_section_named(&file, ".text")].sh_offset, "x", 1);
    assert_refused("would change");
}

static void a_lost_entry_is_refused(void **state) {
    (void)state;
    static const char zeros[8 + ENTRY];
    overwrite(start + 8, zeros, sizeof zeros);
    assert_refused("would be lost");
}

static void a_remnant_is_refused(void **state) {
    (void)state;
    overwrite(start + CONTAINER - 1, "x", 1);
    assert_refused("would move");
}

static void an_entry_that_stays_is_refused(void **state) {
    (void)state;
    pieces_free(&planned.pieces);
    pieces_copy(&planned.pieces, 0, content.pieces.size);
    assert_refused("would change");
}

int main(int argc, char **argv) {
    (void)argc;
    this_program = argv[0];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_changed_payload_is_refused, plan, free_plan),
        cmocka_unit_test_setup_teardown(a_change_outside_the_containers_is_refused, plan, free_plan),
        cmocka_unit_test_setup_teardown(a_lost_entry_is_refused, plan, free_plan),
        cmocka_unit_test_setup_teardown(a_remnant_is_refused, plan, free_plan),
        cmocka_unit_test_setup_teardown(an_entry_that_stays_is_refused, plan, free_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
