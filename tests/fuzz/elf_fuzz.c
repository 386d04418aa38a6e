// Feeds arbitrary bytes to the ELF reader and to both planners, and each result to the next of them.
#include "elf/edit.h"
#include "elf/notes.h"
#include "elf/problems.h"
#include "elf/startup.h"
#include "elf/strip.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

typedef bool (*Planner)(ElfFile *file, Pieces *result, Error *error);

static bool grow_tables(ElfFile *file, Pieces *result, Error *error) {
    static const char *const needed[] = {"liba.so", "libb.so", "libc.so", "libd.so", "libc-1234.so.6"};
    static const char *const renamed[] = {"libc.so.6", "libc-1234.so.6"};
    ElfEdit edit = {
        .soname = "libfuzzed.so",
        .runpath = "$ORIGIN/a/path/that/is/longer/than/any/hole/in/the/strings",
        .needed = {needed, COUNT_OF(needed)},
        .renamed = {renamed, COUNT_OF(renamed)},
        .interpreter = file->interpreter.data ? "/a/loader/with/a/much/longer/name/than/before" : NULL,
        .stack = ELF_STACK_NOT_EXECUTABLE,
        .no_default_lib = true,
    };
    return elf_edit(file, &edit, result, error);
}

static bool remove_libraries(ElfFile *file, Pieces *result, Error *error) {
    return elf_edit(file, &(ElfEdit){.interpreter = file->interpreter.data ? "/l" : NULL}, result, error);
}

static bool split_debug(ElfFile *file, Pieces *result, Error *error) {
    Pieces debug = {0};
    bool ok =
        elf_strip(file, &(ElfStrip){.keep_symbols = true, .debug_name = "x.debug"}, result, &debug, error);
    pieces_free(&debug);
    return ok;
}

static bool strip_all(ElfFile *file, Pieces *result, Error *error) {
    Pieces debug = {0};
    return elf_strip(file, &(ElfStrip){0}, result, &debug, error);
}

static void apply(Planner planner, Content *content) {
    ElfFile file = {0};
    ElfNotes notes;
    Pieces result = {0};
    Error error = {0};
    bool ok = elf_read(&file, content, &error) && elf_read_notes(&file, &notes, &error);
    if (ok)
        elf_find_problems(&file);
    ok = ok && planner(&file, &result, &error);
    // A range outside the file is recorded as a failed allocation would be, and no input may cause that.
    if (!ok && strstr(error.message, "out of memory"))
        abort();
    elf_free(&file);
    if (result.size > 0) {
        pieces_free(&content->pieces);
        content->pieces = result;
    }
}

static void read_startup(const Content *content) {
    ElfFile file = {0};
    ElfStartup startup = {0};
    Error error;
    if (elf_read(&file, content, &error))
        (void)elf_read_startup(&file, &startup, &error);
    buffer_free(&startup.tls_imports);
    elf_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const Planner planners[] = {grow_tables, split_debug, remove_libraries, grow_tables, strip_all};
    Content content = {0};
    pieces_bytes(&content.pieces, bytes, size);
    read_startup(&content);
    for (size_t i = 0; i < COUNT_OF(planners); i++)
        apply(planners[(i + size) % COUNT_OF(planners)], &content);
    content_free(&content);
    return 0;
}
