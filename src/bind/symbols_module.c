// pkgrun.native.symbols: which files define each import, and what a mangled name says.
#include "bind/bind.h"
#include "elf/lookup.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { CONTENTS = 1, PROVIDERS = 2, IGNORES_VERSIONS = 3 };

static void release_lookup(void *block) {
    elf_lookup_free(block);
}

// Pushes the set of the positions of the files that define a symbol. Imports share it by way of `known`.
static void push_definers(lua_State *L, const ElfLookup *lookup, int known, size_t wanted) {
    if (lua_rawgeti(L, known, (lua_Integer)wanted + 1) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    lua_newtable(L);
    for (size_t at = lookup->wanted[wanted].last_definer; at; at = lookup->definers[at - 1].previous) {
        lua_pushboolean(L, true);
        lua_rawseti(L, -2, (lua_Integer)lookup->definers[at - 1].file + 1);
    }
    lua_pushvalue(L, -1);
    lua_rawseti(L, known, (lua_Integer)wanted + 1);
}

// Whether the providers on top of the stack name the import's library, or list a file that defines it.
static bool is_provided(lua_State *L, const ElfLookup *lookup, int known, const ElfImport *import) {
    int providers = lua_gettop(L);
    bool found = lua_getfield(L, providers, lookup->text.data + import->library) != LUA_TNIL;
    if (!found)
        push_definers(L, lookup, known, import->wanted);
    for (lua_Integer i = 1; !found && lua_rawgeti(L, providers, i) != LUA_TNIL; i++) {
        found = lua_rawget(L, -2) != LUA_TNIL;
        lua_pop(L, 1);
    }
    lua_settop(L, providers);
    return found;
}

static void push_import(lua_State *L, const ElfLookup *lookup, int known, const ElfImport *import) {
    const ElfWanted *wanted = &lookup->wanted[import->wanted];
    lua_createtable(L, 0, 6);
    bind_set_integer(L, "file", (lua_Integer)import->file + 1);
    bind_set_text(L, "name", lookup->text.data + wanted->name);
    bind_set_boolean(L, "lazy", import->is_lazy);
    if (wanted->version) {
        bind_set_text(L, "version", lookup->text.data + wanted->version);
        bind_set_text(L, "library", lookup->text.data + import->library);
    }
    push_definers(L, lookup, known, import->wanted);
    lua_setfield(L, -2, "definers");
}

// look_up(contents, providers, ignores_versions) -> imports, or nil, a file's position and what is wrong
//
// The first files have a table each in `providers`, and their imports are looked up. It lists the positions
// of files, and has the names of libraries as keys. An import that one of those provides is left out of the
// result.
static int look_up(lua_State *L) {
    lua_settop(L, IGNORES_VERSIONS);
    luaL_checktype(L, PROVIDERS, LUA_TTABLE);
    size_t count, asking_count = lua_rawlen(L, PROVIDERS);
    const Content *contents = bind_content_list(L, CONTENTS, &count);
    luaL_argcheck(L, asking_count <= count, PROVIDERS, "longer than the contents");
    ElfLookup *lookup = bind_guard(L, sizeof *lookup, release_lookup);
    lookup->ignores_versions = lua_toboolean(L, IGNORES_VERSIONS);
    Error error;
    if (!elf_look_up(lookup, contents, count, asking_count, &error)) {
        lua_pushnil(L);
        lua_pushinteger(L, (lua_Integer)lookup->current_file + 1);
        lua_pushstring(L, error.message);
        return 3;
    }
    lua_newtable(L);
    int known = lua_gettop(L);
    lua_newtable(L);
    for (size_t i = 0; i < lookup->import_count; i++) {
        lua_rawgeti(L, PROVIDERS, (lua_Integer)lookup->imports[i].file + 1);
        bool provided = is_provided(L, lookup, known, &lookup->imports[i]);
        lua_pop(L, 1);
        if (!provided) {
            push_import(L, lookup, known, &lookup->imports[i]);
            lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
        }
    }
    return 1;
}

static void release_text(void *block) {
    free(*(char **)block);
}

// demangle(name) -> text, or nil
//
// The C++ library is opened only now, since few runs have a name to explain and all would pay for loading it.
static int demangle(lua_State *L) {
    const char *name = bind_check_text(L, 1);
    char **text = bind_guard(L, sizeof *text, release_text);
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    char *(*cxa_demangle)(const char *, char *, size_t *, int *) =
        library ? dlsym(library, "__cxa_demangle") : NULL;
    if (cxa_demangle)
        *text = cxa_demangle(name, NULL, NULL, NULL);
    lua_pushstring(L, *text);
    return 1;
}

BIND_MODULE(symbols) {
    static const luaL_Reg functions[] = {{"look_up", look_up}, {"demangle", demangle}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
