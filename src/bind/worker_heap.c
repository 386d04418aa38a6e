// An allocator for Lua that hands out one stretch of memory once, and leaves all else to the one before it.
#include "bind/worker_heap.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { STRETCH_SIZE = 256 * 1024, ALIGNMENT = _Alignof(max_align_t) };
#ifdef __SANITIZE_ADDRESS__
enum { MOST_BLOCK = 0 }; // the sanitizer has to see each one
#else
enum { MOST_BLOCK = 4096 };
#endif

static _Alignas(ALIGNMENT) char stretch[STRETCH_SIZE];
static size_t used;
static lua_Alloc usual;

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    bool is_ours = (uintptr_t)block - (uintptr_t)stretch < STRETCH_SIZE;
    if (block && !is_ours)
        return usual(context, block, old_size, size);
    if (size == 0)
        return NULL;
    void *fresh = stretch + used;
    if (size <= MOST_BLOCK && size <= STRETCH_SIZE - used)
        used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    else
        fresh = usual(context, NULL, 0, size);
    if (fresh && block)
        memcpy(fresh, block, old_size < size ? old_size : size);
    return fresh;
}

void worker_heap_begin(lua_State *L) {
    void *context;
    usual = lua_getallocf(L, &context);
    lua_setallocf(L, allocate, context);
}
