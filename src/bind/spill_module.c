// A long text that is made in parts, and need not be in memory whole.
#include "bind/bind.h"
#include "sys/spill.h"

static const char SPILL[] = "pkgrun.Spill";

// new() -> spill
static int new_spill(lua_State *L) {
    bind_object(L, SPILL, sizeof(Spill));
    return 1;
}

// spill:add(text)
static int add(lua_State *L) {
    Spill *spill = luaL_checkudata(L, 1, SPILL);
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    buffer_append(&spill->newest, text, size);
    spill_settle(spill);
    return 0;
}

// spill:content() -> content
static int to_content(lua_State *L) {
    const Content *whole = spill_content(luaL_checkudata(L, 1, SPILL));
    if (!whole)
        bind_raise_memory(L);
    bind_push_content(L, whole, &whole->pieces);
    return 1;
}

static int close_spill(lua_State *L) {
    spill_free(luaL_checkudata(L, 1, SPILL));
    return 0;
}

BIND_MODULE(spill) {
    static const luaL_Reg methods[] = {
        {"add", add}, {"content", to_content}, {"__close", close_spill}, {"__gc", close_spill}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"new", new_spill}, {NULL, NULL}};
    bind_class(L, SPILL, methods);
    luaL_newlib(L, functions);
    return 1;
}
