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

typedef void (*Pusher)(lua_State *L, const DigestCache *cache, const char *path, const FileState *state);

// The arguments are (cache, paths, progress?).
static int push_each(lua_State *L, Pusher push) {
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
        push(L, cache, paths[i], &found[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static void push_only_state(lua_State *L, const DigestCache *cache, const char *path,
                            const FileState *state) {
    (void)cache, (void)path;
    push_state(L, state);
}

// cache:states(paths, progress?) -> states
static int states(lua_State *L) {
    return push_each(L, push_only_state);
}

// A plain file that the cache holds is its number there, negated if it is executable.
static void push_sighting(lua_State *L, const DigestCache *cache, const char *path, const FileState *state) {
    bool is_plain = (state->is_cached || state->is_steady) && !state->is_link && !state->is_sliced;
    lua_Integer number = is_plain ? (lua_Integer)digest_cache_number(cache, path, &state->stamp) : 0;
    if (number > 0) {
        lua_pushinteger(L, state->kind == FOUND_EXECUTABLE ? -number : number);
        return;
    }
    lua_createtable(L, 0, 2);
    push_state(L, state);
    lua_setfield(L, -2, "state");
    if (state->has_stamp)
        bind_push_stamp(L, &state->stamp);
    else
        lua_pushboolean(L, false);
    lua_setfield(L, -2, "stamp");
}

// cache:sight(paths, progress?) -> sightings, whose stamps are from before the files were hashed
static int sight(lua_State *L) {
    return push_each(L, push_sighting);
}

// cache:recall(sighting) -> the state and the stamp that a number stands for
static int recall(lua_State *L) {
    const DigestCache *cache = luaL_checkudata(L, 1, CACHE);
    lua_Integer sighting = luaL_checkinteger(L, 2);
    size_t number = sighting < 0 ? -(size_t)sighting : (size_t)sighting;
    luaL_argcheck(L, number > 0 && number <= cache->count, 2, "no such entry");
    FileState state = {.kind = sighting < 0 ? FOUND_EXECUTABLE : FOUND_FILE};
    digest_cache_recall(cache, number, &state.stamp, &state.digest);
    push_state(L, &state);
    bind_push_stamp(L, &state.stamp);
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
    static const luaL_Reg methods[] = {{"states", states},   {"sight", sight},  {"recall", recall},
                                       {"sync", sync_cache}, {"__gc", collect}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"open", open_cache}, {"stamp", stamp}, {"stamps", stamps}, {NULL, NULL}};
    bind_class(L, CACHE, methods);
    luaL_newlib(L, functions);
    return 1;
}
