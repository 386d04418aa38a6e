// An allocator of small blocks for one thread, whose caller knows each block's size.
//
// It hands out one page's blocks before it starts on the next. After a fork, each page that either process
// writes to costs a fault, and malloc would scatter a step's few objects over hundreds of them.
#ifndef PKGRUN_BASE_POOL_H
#define PKGRUN_BASE_POOL_H

#include <stddef.h>

enum { POOL_GRAIN = 8, POOL_LARGEST = 256 };

typedef struct PoolPage PoolPage;

// All zeros is an empty pool. It never gives memory back, but an empty page can serve any size.
typedef struct {
    PoolPage *roomy[POOL_LARGEST / POOL_GRAIN]; // for each size; the first is in use
    PoolPage *empty;
    char *untouched, *end;
} Pool;

// As realloc, with `old_size` 0 for NULL. A `size` of 0 frees. Blocks are aligned to POOL_GRAIN, and larger
// ones than POOL_LARGEST come from malloc.
void *pool_resize(Pool *pool, void *block, size_t old_size, size_t size);

#endif
