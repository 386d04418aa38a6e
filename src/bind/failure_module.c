// The error value of pkgrun, which knows the recipe's line.
#include "bind/bind.h"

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
    static const luaL_Reg functions[] = {{"where", bind_push_where}, {"entry", entry}, {NULL, NULL}};
    luaL_newlib(L, functions);
    luaL_newmetatable(L, "pkgrun.Failure");
    lua_setfield(L, -2, "Failure");
    bind_set_text(L, "chunk_prefix", BIND_CHUNK_PREFIX);
    return 1;
}
