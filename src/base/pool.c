// Pages of equal blocks, each with its own list of free ones.
#include "base/pool.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, BYTES_AT_ONCE = 1 << 20 };

struct PoolPage {
    PoolPage *next, **link; // `link` points to this page while it is listed as roomy
    void *first_free;       // each free block starts with the address of the next
    uint32_t used, capacity;
};

static PoolPage **roomy_for(Pool *pool, size_t size) {
    return &pool->roomy[(size - 1) / POOL_GRAIN];
}

static void enlist(PoolPage **link, PoolPage *page) {
    page->next = *link;
    page->link = link;
    if (page->next)
        page->next->link = &page->next;
    *link = page;
}

static void unlist(PoolPage *page) {
    *page->link = page->next;
    if (page->next)
        page->next->link = page->link;
    page->link = NULL;
}

static PoolPage *take_page(Pool *pool) {
    PoolPage *page = pool->empty;
    if (page) {
        pool->empty = page->next;
        return page;
    }
    if (pool->untouched == pool->end) {
        char *more = mmap(NULL, BYTES_AT_ONCE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (more == MAP_FAILED)
            return NULL;
        pool->untouched = more;
        pool->end = more + BYTES_AT_ONCE;
    }
    pool->untouched += PAGE;
    return (PoolPage *)(void *)(pool->untouched - PAGE);
}

static void put_block(PoolPage *page, void *block) {
    memcpy(block, &page->first_free, sizeof(void *));
    page->first_free = block;
}

static bool add_page(Pool *pool, size_t size) {
    PoolPage *page = take_page(pool);
    if (!page)
        return false;
    size_t stride = (size + POOL_GRAIN - 1) / POOL_GRAIN * POOL_GRAIN;
    *page = (PoolPage){.capacity = (uint32_t)((PAGE - sizeof *page) / stride)};
    char *blocks = (char *)(page + 1);
    for (size_t i = page->capacity - 1; i > 0; i--)
        put_block(page, blocks + i * stride);
    put_block(page, blocks);
    enlist(roomy_for(pool, size), page);
    return true;
}

static void *allocate(Pool *pool, size_t size) {
    if (size > POOL_LARGEST)
        return malloc(size);
    if (!*roomy_for(pool, size) && !add_page(pool, size))
        return NULL;
    PoolPage *page = *roomy_for(pool, size);
    void *block = page->first_free;
    memcpy(&page->first_free, block, sizeof(void *));
    if (++page->used == page->capacity)
        unlist(page);
    return block;
}

// A page with only a few free blocks is not worth its fault.
static void release(Pool *pool, void *block, size_t size) {
    if (size > POOL_LARGEST) {
        free(block);
        return;
    }
    PoolPage *page = (PoolPage *)(void *)((char *)block - (uintptr_t)block % PAGE);
    put_block(page, block);
    page->used--;
    if (!page->link && page->used <= page->capacity * 3 / 4) {
        enlist(roomy_for(pool, size), page);
    } else if (page->used == 0) {
        unlist(page);
        page->next = pool->empty;
        pool->empty = page;
    }
}

void *pool_resize(Pool *pool, void *block, size_t old_size, size_t size) {
    if (old_size > POOL_LARGEST && size > POOL_LARGEST)
        return realloc(block, size);
    void *moved = size > 0 ? allocate(pool, size) : NULL;
    if (block && moved)
        memcpy(moved, block, old_size < size ? old_size : size);
    if (block && (moved || size == 0))
        release(pool, block, old_size);
    return moved;
}
