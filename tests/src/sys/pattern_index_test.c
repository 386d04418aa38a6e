// The index may offer too many patterns, but never too few, and must not offer most of a long list.
#include "sys/pattern_index.h"

#include "base/buffer.h"
#include "sys/pattern.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#undef fail
#include <cmocka.h>

enum { COUNT = 500, TEXT_SIZE = 64 };

static char texts[COUNT][TEXT_SIZE];
static const char *patterns[COUNT];

static void tally(size_t pattern, void *visits) {
    ((size_t *)visits)[pattern]++;
}

static void make_up(char *text, const char *const *pieces, size_t piece_count) {
    static uint32_t seed = 1;
    int length = 0;
    do {
        seed = seed * 1664525 + 1013904223;
        length +=
            snprintf(text + length, (size_t)(TEXT_SIZE - length), "%s", pieces[(seed >> 16) % piece_count]);
    } while (seed >> 30 != 0 && length < TEXT_SIZE / 2);
}

static void every_pattern_that_covers_a_path_is_offered(void **state) {
    (void)state;
    static const char *const SYNTAX[] = {"lib", "core", "a",   "é",      "/",   "*", "**/",
                                         "/**", "?",    "[a/", "[abcd]", "\\a", "\\"};
    static const char *const PLAIN[] = {"lib", "core", "a", "é", "/", "[a", "\\"};
    for (size_t i = 0; i < COUNT; i++) {
        make_up(texts[i], SYNTAX, COUNT_OF(SYNTAX));
        patterns[i] = texts[i];
    }
    PatternIndex index = {0};
    Error error;
    assert_true(pattern_index_build(&index, patterns, COUNT, &error));
    size_t covered = 0;
    for (int round = 0; round < 2000; round++) {
        char path[TEXT_SIZE];
        make_up(path, PLAIN, COUNT_OF(PLAIN));
        size_t visits[COUNT] = {0};
        pattern_index_search(&index, path, tally, visits);
        for (size_t i = 0; i < COUNT; i++) {
            Pattern pattern;
            assert_true(pattern_compile(&pattern, patterns[i], &error));
            if (pattern_covers(&pattern, path)) {
                covered++;
                assert_true(visits[i] > 0);
            }
        }
    }
    assert_true(covered > 1000);
    pattern_index_free(&index);
}

static void patterns_that_differ_in_a_number_are_told_apart(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT; i++) {
        (void)snprintf(texts[i], TEXT_SIZE, "**/generated/file%zu.*", i);
        patterns[i] = texts[i];
    }
    PatternIndex index = {0};
    Error error;
    assert_true(pattern_index_build(&index, patterns, COUNT, &error));
    size_t visits[COUNT] = {0}, total = 0;
    pattern_index_search(&index, "pkg/generated/file123.py", tally, visits);
    for (size_t i = 0; i < COUNT; i++)
        total += visits[i];
    assert_int_equal(visits[123], 1);
    assert_in_range(total, 1, 5);
    pattern_index_free(&index);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pattern_that_covers_a_path_is_offered),
        cmocka_unit_test(patterns_that_differ_in_a_number_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
