// The error value of pkgrun, which knows the recipe's line.
#include "bind/bind.h"
#include "bind/embedded.h"

#include <stdlib.h>
#include <string.h>

// Pushes "FILE:LINE" of the innermost Lua frame that is not pkgrun's own, or nil.
static int push_where(lua_State *L) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sl", &frame);
        bool ours = strncmp(frame.source, EMBEDDED_CHUNK_PREFIX, strlen(EMBEDDED_CHUNK_PREFIX)) == 0;
        if (frame.currentline > 0 && !ours) {
            // short_src cuts long paths.
            lua_pushfstring(L, "%s:%d", frame.source[0] == '@' ? frame.source + 1 : frame.short_src,
                            frame.currentline);
            return 1;
        }
    }
    lua_pushnil(L);
    return 1;
}

_Noreturn void bind_raise(lua_State *L, const Error *error) {
    luaL_checkstack(L, 4, NULL);
    lua_createtable(L, 0, 3);
    bind_set_text(L, "message", error->message);
    bind_set_integer(L, "status", 1);
    push_where(L);
    lua_setfield(L, -2, "where");
    luaL_newmetatable(L, "pkgrun.Failure");
    lua_setmetatable(L, -2);
    lua_error(L);
    abort(); // lua_error does not return, but is not declared so
}

static int count_results(lua_State *L, int status, lua_KContext context) {
    (void)status;
    (void)context;
    return lua_gettop(L);
}

static int call_upvalue(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, count_results);
    return lua_gettop(L);
}

// entry(fn) -> a C function that calls fn. A tail call to a C function keeps the caller's frame.
static int entry(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_settop(L, 1);
    lua_pushcclosure(L, call_upvalue, 1);
    return 1;
}

BIND_MODULE(failure) {
    static const luaL_Reg functions[] = {{"where", push_where}, {"entry", entry}, {NULL, NULL}};
    luaL_newlib(L, functions);
    luaL_newmetatable(L, "pkgrun.Failure");
    lua_setfield(L, -2, "Failure");
    bind_set_text(L, "chunk_prefix", EMBEDDED_CHUNK_PREFIX);
    return 1;
}
