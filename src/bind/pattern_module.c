// Matching names that are not on the disk.
#include "bind/bind.h"
#include "sys/pattern.h"

// mark(pattern, names, marks, value): sets marks[i] = value wherever the pattern covers names[i]
static int mark(lua_State *L) {
    luaL_checktype(L, 2, LUA_TTABLE);
    luaL_checktype(L, 3, LUA_TTABLE);
    lua_settop(L, 4);
    Pattern pattern;
    Error error;
    if (!pattern_compile(&pattern, bind_check_text(L, 1), &error))
        bind_raise(L, &error);
    for (lua_Integer i = 1; lua_rawgeti(L, 2, i) != LUA_TNIL; i++) {
        if (pattern_covers(&pattern, bind_check_text(L, -1))) {
            lua_pushvalue(L, 4);
            lua_rawseti(L, 3, i);
        }
        lua_pop(L, 1);
    }
    return 0;
}

BIND_MODULE(pattern) {
    static const luaL_Reg functions[] = {{"mark", mark}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
