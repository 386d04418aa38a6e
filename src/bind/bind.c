// Raising, guards, and plain values on their way between Lua and C.
#include "bind/bind.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

int bind_push_where(lua_State *L) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sl", &frame);
        bool ours = strncmp(frame.source, BIND_CHUNK_PREFIX, strlen(BIND_CHUNK_PREFIX)) == 0;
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
    lua_createtable(L, 0, 4);
    bind_set_text(L, "message", error->message);
    bind_set_text(L, "path", *error->path ? error->path : NULL);
    bind_set_integer(L, "status", 1);
    bind_push_where(L);
    lua_setfield(L, -2, "where");
    luaL_newmetatable(L, "pkgrun.Failure");
    lua_setmetatable(L, -2);
    lua_error(L);
    abort(); // lua_error does not return, but is not declared so
}

typedef struct {
    void (*release)(void *block);
    double block[]; // as aligned as Lua keeps userdata
} Guard;

static int release_guard(lua_State *L) {
    Guard *guard = lua_touserdata(L, 1);
    if (guard->release)
        guard->release(guard->block);
    guard->release = NULL;
    return 0;
}

void *bind_guard(lua_State *L, size_t size, void (*release)(void *block)) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    Guard *guard = lua_newuserdatauv(L, sizeof(Guard) + size, 0);
    memset(guard, 0, sizeof(Guard) + size);
    if (luaL_newmetatable(L, "pkgrun.Guard"))
        luaL_setfuncs(
            L, (const luaL_Reg[]){{"__close", release_guard}, {"__gc", release_guard}, {NULL, NULL}}, 0);
    lua_setmetatable(L, -2);
    if (release)
        lua_toclose(L, -1);
    guard->release = release;
    return guard->block;
}

static void release_array(void *block) {
    free(*(void **)block);
}

void *bind_array(lua_State *L, size_t count, size_t item_size) {
    void **array = (void **)bind_guard(L, sizeof *array, release_array);
    *array = calloc(count + 1, item_size);
    if (!*array)
        bind_raise_memory(L);
    return *array;
}

static void release_buffer(void *buffer) {
    buffer_free(buffer);
}

Buffer *bind_buffer(lua_State *L) {
    return bind_guard(L, sizeof(Buffer), release_buffer);
}

void bind_class(lua_State *L, const char *name, const luaL_Reg *methods) {
    luaL_newmetatable(L, name);
    luaL_setfuncs(L, methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}

void *bind_object(lua_State *L, const char *name, size_t size) {
    void *object = memset(lua_newuserdatauv(L, size, 1), 0, size);
    luaL_setmetatable(L, name);
    return object;
}

const char *bind_check_text(lua_State *L, int index) {
    if (lua_type(L, index) != LUA_TSTRING)
        bind_fail(L, "expected a string, not %s", luaL_typename(L, index));
    const char *text = lua_tostring(L, index);
    if (strlen(text) != lua_rawlen(L, index))
        bind_fail(L, "a name or argument cannot hold a NUL byte, but one follows \"%.200s\"", text);
    return text;
}

const char *bind_text_field(lua_State *L, int table, const char *key) {
    const char *text = lua_getfield(L, table, key) == LUA_TNIL ? NULL : bind_check_text(L, -1);
    lua_pop(L, 1);
    return text;
}

lua_Integer bind_integer_field(lua_State *L, int table, const char *key, lua_Integer absent) {
    lua_getfield(L, table, key);
    lua_Integer value = luaL_optinteger(L, -1, absent);
    lua_pop(L, 1);
    return value;
}

bool bind_boolean_field(lua_State *L, int table, const char *key) {
    lua_getfield(L, table, key);
    bool value = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return value;
}

const char **bind_text_list(lua_State *L, int list, size_t *count) {
    list = lua_absindex(L, list);
    luaL_checktype(L, list, LUA_TTABLE);
    size_t length = lua_rawlen(L, list);
    const char **texts = lua_newuserdatauv(L, (length + 1) * sizeof *texts, 0);
    for (size_t i = 0; i < length; i++) {
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        texts[i] = bind_check_text(L, -1);
        lua_pop(L, 1);
    }
    texts[length] = NULL;
    if (count)
        *count = length;
    return texts;
}

void bind_set_text(lua_State *L, const char *key, const char *value) {
    lua_pushstring(L, value);
    lua_setfield(L, -2, key);
}

void bind_set_integer(lua_State *L, const char *key, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, key);
}

void bind_set_boolean(lua_State *L, const char *key, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, key);
}

void bind_push_digest(lua_State *L, const Digest *digest) {
    char hex[DIGEST_HEX_SIZE];
    digest_to_hex(digest, hex);
    lua_pushlstring(L, hex, sizeof hex);
}

Digest bind_parse_digest(lua_State *L, const char *hex) {
    Digest digest = {0};
    if (!digest_from_hex(hex, &digest))
        luaL_error(L, "not a SHA-256 digest: %s", hex);
    return digest;
}

typedef struct {
    lua_State *L;
    int function;
} Reporter;

static void report_to_lua(void *context, uint64_t done, uint64_t total) {
    const Reporter *reporter = context;
    lua_State *L = reporter->L;
    if (!lua_checkstack(L, 3))
        return;
    lua_pushvalue(L, reporter->function);
    lua_pushinteger(L, (lua_Integer)done);
    lua_pushinteger(L, (lua_Integer)total);
    if (lua_pcall(L, 2, 0, 0) != LUA_OK)
        lua_pop(L, 1);
}

Progress bind_progress(lua_State *L, int index) {
    index = lua_absindex(L, index);
    bool wanted = lua_isfunction(L, index);
    Reporter *reporter = lua_newuserdatauv(L, sizeof *reporter, 0);
    *reporter = (Reporter){L, index};
    return (Progress){wanted ? report_to_lua : NULL, reporter};
}
