// pkgrun.native.tar: writing an archive.
#include "bind/bind.h"
#include "tar/writer.h"
#include "zip/chunk.h"

enum { PATH_ARGUMENT = 1, MEMBERS_ARGUMENT, CONTENTS_ARGUMENT, OPTIONS_ARGUMENT, PROGRESS_ARGUMENT };

static TarMember load_member(lua_State *L, size_t index, const Content *source, int64_t date) {
    lua_rawgeti(L, MEMBERS_ARGUMENT, (lua_Integer)index + 1);
    int table = lua_gettop(L);
    luaL_checktype(L, table, LUA_TTABLE);
    TarHeader header = {
        .name = bind_text_field(L, table, "name"),
        .link = bind_text_field(L, table, "link"),
        .size = source->pieces.size,
        .executable = bind_boolean_field(L, table, "executable"),
        .date = date,
    };
    luaL_argcheck(L, header.name, MEMBERS_ARGUMENT, "a member has no name");
    lua_pop(L, 1);
    return (TarMember){.header = header, .source = source};
}

// write(path, members, their contents, { gzip, level, date }, progress?)
// A member is a pkgrun.TarMember; see tar/writer.lua.
static int write_archive(lua_State *L) {
    TarRequest request = {.path = bind_check_text(L, PATH_ARGUMENT)};
    luaL_checktype(L, MEMBERS_ARGUMENT, LUA_TTABLE);
    luaL_checktype(L, OPTIONS_ARGUMENT, LUA_TTABLE);
    lua_settop(L, PROGRESS_ARGUMENT);
    lua_Integer level = bind_integer_field(L, OPTIONS_ARGUMENT, "level", USUAL_LEVEL);
    luaL_argcheck(L, level >= 0 && level <= MAX_LEVEL, OPTIONS_ARGUMENT, "no such level");
    request.level = (int)level;
    request.gzip = bind_boolean_field(L, OPTIONS_ARGUMENT, "gzip");
    request.progress = bind_progress(L, PROGRESS_ARGUMENT);
    int64_t date = bind_integer_field(L, OPTIONS_ARGUMENT, "date", 0);
    const Content *sources = bind_content_list(L, CONTENTS_ARGUMENT, &request.count);
    request.members = bind_array(L, request.count, sizeof *request.members);
    for (size_t i = 0; i < request.count; i++)
        request.members[i] = load_member(L, i, &sources[i], date);
    Error error;
    if (!tar_write(&request, &error))
        bind_raise(L, &error);
    return 0;
}

BIND_MODULE(tar) {
    static const luaL_Reg functions[] = {{"write", write_archive}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
