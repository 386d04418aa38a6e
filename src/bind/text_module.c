// Comparing the ends of strings. In Lua that would make a new string for each of many thousand names.
#include "bind/bind.h"

#include <string.h>

static int has_at_end(lua_State *L, bool is_start) {
    size_t length, part_length;
    const char *text = luaL_checklstring(L, 1, &length), *part = luaL_checklstring(L, 2, &part_length);
    lua_pushboolean(L, part_length <= length &&
                           memcmp(is_start ? text : text + length - part_length, part, part_length) == 0);
    return 1;
}

// starts(text, prefix) -> boolean
static int starts(lua_State *L) {
    return has_at_end(L, true);
}

// ends(text, suffix) -> boolean
static int ends(lua_State *L) {
    return has_at_end(L, false);
}

BIND_MODULE(text) {
    static const luaL_Reg functions[] = {{"starts", starts}, {"ends", ends}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
