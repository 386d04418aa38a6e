// Sorting the keys of a table, which for the names of many files is too slow in Lua.
#include "bind/bind.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text;
    size_t length;
    lua_Integer position;
} Key;

static int by_bytes(const void *left, const void *right) {
    const Key *a = left, *b = right;
    int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order != 0 ? order : (a->length > b->length) - (a->length < b->length);
}

// sorted_strings(list) -> a new list in the order of their bytes, or nil if not all are strings
static int sorted_strings(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    size_t count = lua_rawlen(L, 1);
    Key *keys = bind_array(L, count, sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        keys[i].position = (lua_Integer)i + 1;
        if (lua_rawgeti(L, 1, keys[i].position) != LUA_TSTRING)
            return 0;
        keys[i].text = lua_tolstring(L, -1, &keys[i].length);
        lua_pop(L, 1);
    }
    qsort(keys, count, sizeof *keys, by_bytes);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 1, keys[i].position);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

BIND_MODULE(tables) {
    static const luaL_Reg functions[] = {{"sorted_strings", sorted_strings}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
