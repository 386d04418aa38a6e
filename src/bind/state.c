// Makes a Lua state whose small objects come from a pool.
#include "base/pool.h"
#include "bind/bind.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *allocate(void *pool, void *block, size_t old_size, size_t size) {
    return pool_resize(pool, block, block ? old_size : 0, size);
}

typedef struct {
    bool are_on, is_continued;
} Warnings;

// What `warn` does in a state of luaL_newstate, which takes no allocator.
static void print_warning(void *context, const char *piece, int goes_on) {
    Warnings *warnings = context;
    bool is_first = !warnings->is_continued;
    warnings->is_continued = goes_on;
    if (is_first && !goes_on && piece[0] == '@')
        warnings->are_on = strcmp(piece, "@on") == 0 || (warnings->are_on && strcmp(piece, "@off") != 0);
    else if (warnings->are_on)
        fprintf(stderr, "%s%s%s", is_first ? "Lua warning: " : "", piece, goes_on ? "" : "\n");
}

lua_State *bind_new_state(void) {
    static Pool pool;
    static Warnings warnings;
    if (getenv("PKGRUN_PLAIN_MALLOC"))
        return luaL_newstate();
    lua_State *L = lua_newstate(allocate, &pool);
    if (L)
        lua_setwarnf(L, print_warning, &warnings);
    return L;
}
