// A bump allocator in front of Lua's own.
#include "bind/scratch.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { REGION_SIZE = 512 * 1024, LARGEST_BLOCK = 16 * 1024, ALIGNMENT = 16 };

static _Alignas(ALIGNMENT) char region[REGION_SIZE];
static size_t used;
static lua_Alloc inherited;

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    bool is_ours = (uintptr_t)block - (uintptr_t)region < REGION_SIZE;
    bool fits = size > 0 && size <= LARGEST_BLOCK && size <= REGION_SIZE - used;
    if (!is_ours && (block || !fits))
        return inherited(context, block, old_size, size);
    if (size == 0)
        return NULL;
    void *moved = fits ? region + used : inherited(context, NULL, 0, size);
    if (fits)
        used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (moved && block)
        memcpy(moved, block, old_size < size ? old_size : size);
    return moved;
}

void scratch_begin(lua_State *L) {
    void *context;
    inherited = lua_getallocf(L, &context);
    lua_setallocf(L, allocate, context);
}
