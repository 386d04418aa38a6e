// When a remembered digest is trusted, and what a damaged journal costs. The clock is an argument.
#include "sys/file_states.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#undef fail
#include <cmocka.h>

static const FileStamp STAMP = {.size = 3, .mtime_ns = 5, .ctime_ns = 7, .inode = 11};
static const int64_t LATER = INT64_MAX / 2;
static char path[64];

static int make_file(void **state) {
    (void)state;
    (void)snprintf(path, sizeof path, "/tmp/pkgrun-XXXXXX.test");
    return close(mkstemps(path, strlen(".test")));
}

static int remove_file(void **state) {
    (void)state;
    return unlink(path);
}

static void add(DigestCache *cache, const char *name, char contents) {
    Digest digest = digest_bytes(&contents, 1);
    digest_cache_add(cache, name, &STAMP, &digest, LATER);
}

static bool has(const DigestCache *cache, const char *name, char contents) {
    Digest found, expected = digest_bytes(&contents, 1);
    if (!digest_cache_find(cache, name, &STAMP, &found))
        return false;
    assert_memory_equal(&found, &expected, sizeof found);
    return true;
}

static void overwrite(off_t offset, const char *bytes, size_t size) {
    int fd = open(path, O_WRONLY);
    assert_int_equal(pwrite(fd, bytes, size, offset), size);
    close(fd);
}

static struct stat status_of_file(void) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status;
}

static void a_file_that_changed_just_now_is_not_remembered(void **state) {
    (void)state;
    DigestCache cache = {0};
    Digest digest = digest_bytes("a", 1);
    digest_cache_add(&cache, "file", &STAMP, &digest, STAMP.ctime_ns + DIGEST_CACHE_SETTLE_NS);
    assert_false(has(&cache, "file", 'a'));
    digest_cache_add(&cache, "file", &STAMP, &digest, STAMP.ctime_ns + DIGEST_CACHE_SETTLE_NS + 1);
    assert_true(has(&cache, "file", 'a'));
    digest_cache_close(&cache);
}

static void every_part_of_the_stamp_counts(void **state) {
    (void)state;
    DigestCache cache = {0};
    add(&cache, "file", 'a');
    FileStamp others[] = {STAMP, STAMP, STAMP, STAMP};
    others[0].size++;
    others[1].mtime_ns++;
    others[2].ctime_ns++;
    others[3].inode++;
    Digest digest;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(digest_cache_find(&cache, "file", &others[i], &digest));
    assert_false(has(&cache, "other", 'a'));
    digest_cache_close(&cache);
}

static void processes_share_entries_through_the_journal(void **state) {
    (void)state;
    DigestCache first, second;
    digest_cache_open(&first, path, true);
    digest_cache_open(&second, path, true);
    add(&first, "one", 'a');
    add(&second, "two", 'b');
    digest_cache_sync(&first);
    digest_cache_sync(&second);
    digest_cache_sync(&first);
    assert_true(has(&first, "two", 'b') && has(&second, "one", 'a'));
    digest_cache_close(&first);
    digest_cache_close(&second);
}

static void damage_loses_only_the_entries_that_it_hits(void **state) {
    (void)state;
    DigestCache cache;
    digest_cache_open(&cache, path, true);
    add(&cache, "one", 'a');
    add(&cache, "two", 'b');
    digest_cache_sync(&cache);
    digest_cache_close(&cache);
    overwrite(50, "damage", 6); // within the first digest
    overwrite(status_of_file().st_size, "torn", 4);

    digest_cache_open(&cache, path, true);
    add(&cache, "three", 'c');
    digest_cache_sync(&cache);
    digest_cache_close(&cache);
    digest_cache_open(&cache, path, false);
    assert_false(has(&cache, "one", 'a'));
    assert_true(has(&cache, "two", 'b') && has(&cache, "three", 'c'));
    digest_cache_close(&cache);
}

static void a_journal_of_outdated_entries_shrinks(void **state) {
    (void)state;
    DigestCache cache;
    digest_cache_open(&cache, path, true);
    for (int i = 0; i < 5000; i++)
        add(&cache, "file", 'a');
    add(&cache, "file", 'b');
    digest_cache_sync(&cache);
    digest_cache_close(&cache);
    digest_cache_open(&cache, path, true);
    assert_true(has(&cache, "file", 'b'));
    assert_true(status_of_file().st_size < 200);
    digest_cache_close(&cache);
}

static Digest digest_of_file(DigestCache *cache) {
    FileState found = {0};
    Error error;
    assert_true(file_states_read(cache, ".sliced", (const char *[]){path}, 1, &found, (Progress){0}, &error));
    return found.digest;
}

static void a_state_trusts_the_cache_until_ctime_moves(void **state) {
    (void)state;
    overwrite(0, "abc", 3);
    struct stat status = status_of_file();
    FileStamp stamp = file_stamp(&status);
    DigestCache cache = {0};
    Digest planted = digest_bytes("planted", 7), real = digest_bytes("abc", 3);
    digest_cache_add(&cache, path, &stamp, &planted, LATER);
    assert_memory_equal(digest_of_file(&cache).bytes, planted.bytes, DIGEST_SIZE);
    stamp.ctime_ns -= DIGEST_CACHE_SETTLE_NS; // as before an edit that kept size and mtime
    digest_cache_add(&cache, path, &stamp, &planted, LATER);
    assert_memory_equal(digest_of_file(&cache).bytes, real.bytes, DIGEST_SIZE);
    digest_cache_close(&cache);
}

// Each edit follows a reading at once, and so within one tick of the clock, unless the reading has waited.
static void a_new_wheel_is_hashed_once_and_its_next_change_is_seen(void **state) {
    (void)state;
    const char *paths[] = {path};
    const char *suffix = strrchr(path, '.');
    DigestCache cache = {0};
    Digest before = {0};
    for (char edit = 1; edit < 20; edit++) {
        FileState first = {0}, second = {0};
        overwrite(DIGEST_SLICE, &edit, 1);
        assert_true(file_states_read(&cache, suffix, paths, 1, &first, (Progress){0}, &(Error){0}));
        assert_true(file_states_read(&cache, suffix, paths, 1, &second, (Progress){0}, &(Error){0}));
        assert_memory_not_equal(first.digest.bytes, before.bytes, DIGEST_SIZE);
        assert_int_equal(second.is_cached, first.is_settled);
        before = first.digest;
    }
    digest_cache_close(&cache);
}

#define with_file(test) cmocka_unit_test_setup_teardown(test, make_file, remove_file)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_changed_just_now_is_not_remembered),
        cmocka_unit_test(every_part_of_the_stamp_counts),
        with_file(processes_share_entries_through_the_journal),
        with_file(damage_loses_only_the_entries_that_it_hits),
        with_file(a_journal_of_outdated_entries_shrinks),
        with_file(a_new_wheel_is_hashed_once_and_its_next_change_is_seen),
        with_file(a_state_trusts_the_cache_until_ctime_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
