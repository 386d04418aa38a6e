// pkgrun.native.file_states: the states of many paths at once, through the digest cache.
#include "bind/bind.h"
#include "sys/file_states.h"

static const char CACHE[] = "pkgrun.DigestCache";

// open(path, writable, sliced_suffix) -> cache
static int open_cache(lua_State *L) {
    const char *path = bind_check_text(L, 1);
    bool writable = lua_toboolean(L, 2);
    DigestCache *cache = bind_object(L, CACHE, sizeof *cache);
    lua_pushstring(L, bind_check_text(L, 3));
    lua_setiuservalue(L, -2, 1);
    digest_cache_open(cache, path, writable);
    return 1;
}

// A letter for the kind and, for a file or a link, the digest. "@" marks a link, and "#" a sliced digest.
static void push_state(lua_State *L, const FileState *state) {
    char prefix[2] = {(char)state->kind, state->is_link ? '@' : '#'};
    lua_pushlstring(L, prefix, state->is_link || state->is_sliced ? 2 : 1);
    if (state->is_link || state->kind == FOUND_FILE || state->kind == FOUND_EXECUTABLE) {
        bind_push_digest(L, &state->digest);
        lua_concat(L, 2);
    }
}

// cache:states(paths, progress?) -> states
static int states(lua_State *L) {
    DigestCache *cache = luaL_checkudata(L, 1, CACHE);
    lua_settop(L, 3);
    lua_getiuservalue(L, 1, 1);
    const char *sliced_suffix = lua_tostring(L, -1);
    size_t count;
    const char **paths = bind_text_list(L, 2, &count);
    Progress progress = bind_progress(L, 3);
    FileState *found = bind_array(L, count, sizeof *found);
    Error error;
    if (!file_states_read(cache, sliced_suffix, paths, count, found, progress, &error))
        bind_raise(L, &error);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        push_state(L, &found[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int sync_cache(lua_State *L) {
    digest_cache_sync(luaL_checkudata(L, 1, CACHE));
    return 0;
}

static int collect(lua_State *L) {
    digest_cache_close(luaL_checkudata(L, 1, CACHE));
    return 0;
}

// stamps(paths) -> the stamp of what each leads to, or false
static int stamps(lua_State *L) {
    size_t count;
    const char **paths = bind_text_list(L, 1, &count);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (stat(paths[i], &status) == 0) {
            FileStamp stamp = file_stamp(&status);
            bind_push_stamp(L, &stamp);
        } else {
            lua_pushboolean(L, false);
        }
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

BIND_MODULE(file_states) {
    static const luaL_Reg methods[] = {
        {"states", states}, {"sync", sync_cache}, {"__gc", collect}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"open", open_cache}, {"stamps", stamps}, {NULL, NULL}};
    bind_class(L, CACHE, methods);
    luaL_newlib(L, functions);
    return 1;
}
