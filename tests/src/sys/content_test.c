// A piece list must read back as the bytes that it describes, however it is sliced.
#include "sys/content.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#undef fail
#include <cmocka.h>

static void open_source(Content *content, char *path) {
    int fd = mkstemp(path);
    assert_int_equal(write(fd, "0123456789", 10), 10);
    close(fd);
    Error error;
    assert_true(content_of_file(content, path, &error));
}

static void every_slice_reads_as_its_range(void **state) {
    (void)state;
    static const char expected[] = "789ab\0\0\0"
                                   "0123";
    const size_t size = sizeof expected - 1;
    char path[] = "/tmp/pkgrun-content-XXXXXX";
    Content content;
    open_source(&content, path);
    Pieces whole = {0};
    pieces_copy(&whole, 7, 3);
    pieces_bytes(&whole, "ab", 2);
    pieces_zeros(&whole, 3);
    pieces_copy(&whole, 0, 2);
    pieces_copy(&whole, 2, 2);
    assert_int_equal(whole.count, 4);
    for (size_t start = 0; start <= size; start++) {
        for (size_t length = 0; start + length <= size; length++) {
            char bytes[sizeof expected];
            Error error;
            pieces_free(&content.pieces);
            pieces_slice(&content.pieces, &whole, start, length);
            assert_true(content_read(&content, 0, bytes, length, &error));
            assert_memory_equal(bytes, expected + start, length);
            assert_false(content_read(&content, 1, bytes, length, &error));
        }
    }
    pieces_free(&whole);
    content_free(&content);
    unlink(path);
}

static void a_source_that_shrinks_is_not_saved(void **state) {
    (void)state;
    char path[] = "/tmp/pkgrun-content-XXXXXX", copy[sizeof path + 1] = "";
    Content content;
    open_source(&content, path);
    snprintf(copy, sizeof copy, "%s2", path);
    assert_int_equal(truncate(path, 4), 0);
    Error error;
    assert_false(content_save(&content, copy, 0644, &error));
    assert_non_null(strstr(error.message, "shrank"));
    assert_int_not_equal(access(copy, F_OK), 0);
    assert_false(content_verify(&content, &error));
    content_free(&content);
    unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_slice_reads_as_its_range),
                                       cmocka_unit_test(a_source_that_shrinks_is_not_saved)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
