// Blocks keep their bytes whatever happens to the others, and freed memory is used again.
#include "base/pool.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

enum { COUNT = 5000 };

typedef struct {
    unsigned char *bytes;
    size_t size;
    unsigned char mark;
} Block;

static Block blocks[COUNT];

static void resize(Pool *pool, Block *block, size_t size) {
    unsigned char expected[2 * POOL_LARGEST];
    memset(expected, block->mark, sizeof expected);
    size_t kept = size < block->size ? size : block->size;
    if (block->size > 0)
        assert_memory_equal(block->bytes, expected, block->size);
    block->bytes = pool_resize(pool, block->bytes, block->size, size);
    block->size = size;
    if (size == 0) {
        assert_null(block->bytes);
        return;
    }
    assert_int_equal((uintptr_t)block->bytes % POOL_GRAIN, 0);
    assert_memory_equal(block->bytes, expected, kept);
    block->mark = (unsigned char)(block->mark * 5 + (block - blocks) + 1);
    memset(block->bytes, block->mark, size);
}

static void resize_all(Pool *pool, size_t size) {
    for (size_t i = 0; i < COUNT; i++)
        resize(pool, &blocks[i], size);
}

static void blocks_keep_their_bytes(void **state) {
    (void)state;
    Pool pool = {0};
    uint32_t seed = 1;
    for (int round = 0; round < 300000; round++) {
        seed = seed * 1664525 + 1013904223;
        size_t size = (seed >> 8) % (2 * POOL_LARGEST);
        seed = seed * 1664525 + 1013904223;
        resize(&pool, &blocks[(seed >> 8) % COUNT], round / 50000 % 2 == 1 && size % 8 != 0 ? 0 : size);
    }
    resize_all(&pool, 0);
}

static void freed_pages_serve_another_size(void **state) {
    (void)state;
    Pool pool = {0};
    resize_all(&pool, POOL_LARGEST);
    const char *untouched = pool.untouched;
    for (size_t size = 1; size <= POOL_LARGEST; size += 17) {
        resize_all(&pool, 0);
        resize_all(&pool, size);
        assert_ptr_equal(pool.untouched, untouched);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_keep_their_bytes),
        cmocka_unit_test(freed_pages_serve_another_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
