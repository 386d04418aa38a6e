// pkgrun.native.file_states: the states of many paths at once, through the digest cache.
#include "bind/bind.h"
#include "sys/file_states.h"

static const char CACHE[] = "pkgrun.DigestCache";
static const char BATCH[] = "pkgrun.SightingBatch";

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

// Pushes the FileStates of the paths, as a userdata. The arguments are (cache, paths, progress?).
static const FileState *push_found(lua_State *L, size_t *count) {
    DigestCache *cache = luaL_checkudata(L, 1, CACHE);
    lua_settop(L, 3);
    lua_getiuservalue(L, 1, 1);
    const char *sliced_suffix = lua_tostring(L, -1);
    const char **paths = bind_text_list(L, 2, count);
    Progress progress = bind_progress(L, 3);
    FileState *found = bind_object(L, BATCH, *count * sizeof *found);
    Error error;
    if (!file_states_read(cache, sliced_suffix, paths, *count, found, progress, &error))
        bind_raise(L, &error);
    return found;
}

// cache:states(paths, progress?) -> states
static int states(lua_State *L) {
    size_t count;
    const FileState *found = push_found(L, &count);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        push_state(L, &found[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

// cache:sight(paths, progress?) -> batch, which takes a third of the memory that the strings would
static int sight(lua_State *L) {
    size_t count;
    push_found(L, &count);
    return 1;
}

// batch:get(position) -> the state, and the stamp from before the file was hashed or false
static int get_sighting(lua_State *L) {
    const FileState *found = luaL_checkudata(L, 1, BATCH);
    size_t index = (size_t)luaL_checkinteger(L, 2) - 1;
    luaL_argcheck(L, index < lua_rawlen(L, 1) / sizeof *found, 2, "no such position");
    push_state(L, &found[index]);
    if (found[index].has_stamp)
        bind_push_stamp(L, &found[index].stamp);
    else
        lua_pushboolean(L, false);
    return 2;
}

static int sync_cache(lua_State *L) {
    digest_cache_sync(luaL_checkudata(L, 1, CACHE));
    return 0;
}

static int collect(lua_State *L) {
    digest_cache_close(luaL_checkudata(L, 1, CACHE));
    return 0;
}

static void push_stamp_of(lua_State *L, const char *path) {
    struct stat status;
    if (stat(path, &status) == 0) {
        FileStamp stamp = file_stamp(&status);
        bind_push_stamp(L, &stamp);
    } else {
        lua_pushboolean(L, false);
    }
}

// stamp(path) -> the stamp of what it leads to, or false
static int stamp(lua_State *L) {
    push_stamp_of(L, bind_check_text(L, 1));
    return 1;
}

// stamps(paths) -> the same for each
static int stamps(lua_State *L) {
    size_t count;
    const char **paths = bind_text_list(L, 1, &count);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        push_stamp_of(L, paths[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

BIND_MODULE(file_states) {
    static const luaL_Reg methods[] = {
        {"states", states}, {"sight", sight}, {"sync", sync_cache}, {"__gc", collect}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"open", open_cache}, {"stamp", stamp}, {"stamps", stamps}, {NULL, NULL}};
    bind_class(L, CACHE, methods);
    bind_class(L, BATCH, (const luaL_Reg[]){{"get", get_sighting}, {NULL, NULL}});
    luaL_newlib(L, functions);
    return 1;
}
