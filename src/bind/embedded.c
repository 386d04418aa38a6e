// Makes the modules inside the executable loadable.
#include "bind/embedded.h"

#include "bind/bind.h"

#include <lualib.h>
#include <string.h>

// Lua refuses bytecode from a machine with another byte order or other sizes of numbers.
static int load_chunk(lua_State *L, const EmbeddedModule *module, const char *chunk_name) {
    if (module->bytecode) {
        if (luaL_loadbufferx(L, module->bytecode, module->bytecode_size, chunk_name, "b") == LUA_OK)
            return LUA_OK;
        lua_pop(L, 1);
    }
    return luaL_loadbufferx(L, module->source, strlen(module->source), chunk_name, "t");
}

static int load_embedded(lua_State *L) {
    const EmbeddedModule *module = &embedded_modules[lua_tointeger(L, lua_upvalueindex(1))];
    const char *chunk_name = lua_pushfstring(L, "=%s", module->name);
    if (load_chunk(L, module, chunk_name) != LUA_OK)
        return lua_error(L);
    lua_pushstring(L, module->name);
    lua_call(L, 1, 1);
    return 1;
}

void bind_open_all(lua_State *L) {
    luaL_openlibs(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    luaL_setfuncs(L, native_modules, 0);
    for (lua_Integer i = 0; embedded_modules[i].name; i++) {
        lua_pushinteger(L, i);
        lua_pushcclosure(L, load_embedded, 1);
        lua_setfield(L, -2, embedded_modules[i].name);
    }
    lua_pop(L, 1);
}
