// Matching names that are not on the disk.
#include "bind/bind.h"
#include "sys/pattern.h"
#include "sys/pattern_index.h"

typedef struct {
    Pattern *patterns;
    lua_Integer *firsts; // for each pattern, the position of the first name that it covers, or 0
    const char *name;
    lua_Integer position;
    bool is_covered;
} Search;

static void try_pattern(size_t pattern, void *context) {
    Search *search = context;
    bool is_news = !search->is_covered || search->firsts[pattern] == 0;
    if (is_news && pattern_covers(&search->patterns[pattern], search->name)) {
        search->is_covered = true;
        if (search->firsts[pattern] == 0)
            search->firsts[pattern] = search->position;
    }
}

static void release_index(void *index) {
    pattern_index_free(index);
}

// mark(patterns, names, marks, value): sets marks[i] = value wherever a pattern covers names[i]. Returns the
// first such i for each pattern that has one.
static int mark(lua_State *L) {
    luaL_checktype(L, 2, LUA_TTABLE);
    luaL_checktype(L, 3, LUA_TTABLE);
    lua_settop(L, 4);
    size_t count;
    const char **texts = bind_text_list(L, 1, &count);
    Search search = {.patterns = bind_array(L, count, sizeof(Pattern))};
    search.firsts = bind_array(L, count, sizeof *search.firsts);
    PatternIndex *index = bind_guard(L, sizeof *index, release_index);
    Error error;
    for (size_t i = 0; i < count; i++)
        if (!pattern_compile(&search.patterns[i], texts[i], &error))
            bind_raise(L, &error);
    if (!pattern_index_build(index, texts, count, &error))
        bind_raise(L, &error);

    for (search.position = 1; count > 0 && lua_rawgeti(L, 2, search.position) != LUA_TNIL;
         search.position++) {
        search.name = bind_check_text(L, -1);
        search.is_covered = false;
        pattern_index_search(index, search.name, try_pattern, &search);
        if (search.is_covered) {
            lua_pushvalue(L, 4);
            lua_rawseti(L, 3, search.position);
        }
        lua_pop(L, 1);
    }
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        if (search.firsts[i] != 0) {
            lua_pushinteger(L, search.firsts[i]);
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
    }
    return 1;
}

BIND_MODULE(pattern) {
    static const luaL_Reg functions[] = {{"mark", mark}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
