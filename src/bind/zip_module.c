// pkgrun.native.zip: writing an archive.
#include "bind/bind.h"
#include "zip/chunk.h"
#include "zip/writer.h"

#include <libdeflate.h>

enum { PATH_ARGUMENT = 1, MEMBERS_ARGUMENT, OPTIONS_ARGUMENT, PROGRESS_ARGUMENT };

typedef struct {
    lua_State *L;
    WriteRequest request;
    bool late_raised; // and its error is on top of the stack
    Member members[];
} Writing;

static void release_writing(void *block) {
    Writing *writing = block;
    for (size_t i = 0; i < writing->request.count; i++)
        content_free(&writing->members[i].content);
}

static void load_digest(lua_State *L, int table, Member *member) {
    const char *expected = member->raw ? bind_text_field(L, table, "packed_sha256") : NULL;
    bool known = member->raw || bind_boolean_field(L, table, "sha256");
    member->digest_use = expected ? DIGEST_VERIFY : known ? DIGEST_SKIP : DIGEST_COMPUTE;
    if (expected)
        member->digest = bind_parse_digest(L, expected);
}

static void load_members(lua_State *L, int list, Member *members, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        Member *member = &members[i];
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        int table = lua_gettop(L);
        luaL_checktype(L, table, LUA_TTABLE);
        member->name = bind_text_field(L, table, "name");
        luaL_argcheck(L, member->name, list, "a member has no name");
        member->executable = bind_boolean_field(L, table, "executable");
        member->raw = bind_boolean_field(L, table, "raw");
        load_digest(L, table, member);
        member->size = (uint64_t)bind_integer_field(L, table, "size", 0);
        member->crc = (uint32_t)bind_integer_field(L, table, "crc", 0);
        if (lua_getfield(L, table, "content") != LUA_TNIL)
            bind_to_content(L, table + 1, &member->content);
        lua_settop(L, table - 1);
    }
}

static void store_results(lua_State *L, int list, const Member *members, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        if (members[i].digest_use == DIGEST_COMPUTE) {
            bind_push_digest(L, &members[i].digest);
            lua_setfield(L, -2, "sha256");
        }
        if (bind_boolean_field(L, lua_gettop(L), "key")) {
            bind_set_integer(L, "crc", members[i].crc);
            bind_set_integer(L, "offset", (lua_Integer)members[i].offset);
            bind_set_integer(L, "compressed_size", (lua_Integer)members[i].compressed_size);
        }
        lua_pop(L, 1);
    }
}

// (writing, members, options)
static int fill_late_unprotected(lua_State *L) {
    Writing *writing = lua_touserdata(L, 1);
    size_t count = writing->request.count, early = count - writing->request.late_count;
    store_results(L, 2, writing->members, 0, early);
    lua_getfield(L, 3, "fill_late");
    lua_call(L, 0, 0);
    load_members(L, 2, writing->members, early, count);
    return 0;
}

// Lua must not unwind through libzip, so an error waits on the stack until the writer has returned.
static bool fill_late(void *context, Error *error) {
    Writing *writing = context;
    lua_State *L = writing->L;
    lua_pushcfunction(L, fill_late_unprotected);
    lua_pushlightuserdata(L, writing);
    lua_pushvalue(L, MEMBERS_ARGUMENT);
    lua_pushvalue(L, OPTIONS_ARGUMENT);
    writing->late_raised = lua_pcall(L, 3, 0, 0) != LUA_OK;
    return !writing->late_raised || fail(error, "a late member failed");
}

// write(path, members, { level, date, max_size?, late_count?, fill_late? }, progress?)
// A member is a pkgrun.PlannedMember; see zip/writer.lua.
static int write_archive(lua_State *L) {
    const char *path = bind_check_text(L, PATH_ARGUMENT);
    luaL_checktype(L, MEMBERS_ARGUMENT, LUA_TTABLE);
    luaL_checktype(L, OPTIONS_ARGUMENT, LUA_TTABLE);
    lua_settop(L, PROGRESS_ARGUMENT);
    size_t count = lua_rawlen(L, MEMBERS_ARGUMENT);
    size_t late_count = (size_t)bind_integer_field(L, OPTIONS_ARGUMENT, "late_count", 0);
    lua_Integer level = bind_integer_field(L, OPTIONS_ARGUMENT, "level", -1);
    luaL_argcheck(L, count > 0 && late_count <= count, MEMBERS_ARGUMENT, "too few members");
    luaL_argcheck(L, level >= 0 && level <= MAX_LEVEL, OPTIONS_ARGUMENT, "no such level");
    Writing *writing = bind_guard(L, sizeof *writing + count * sizeof(Member), release_writing);
    writing->L = L;
    writing->request = (WriteRequest){
        .path = path,
        .members = writing->members,
        .count = count,
        .late_count = late_count,
        .fill_late = fill_late,
        .context = writing,
        .level = (int)level,
        .date = bind_integer_field(L, OPTIONS_ARGUMENT, "date", 0),
        .max_size = (uint64_t)bind_integer_field(L, OPTIONS_ARGUMENT, "max_size", 0),
        .progress = bind_progress(L, PROGRESS_ARGUMENT),
    };
    load_members(L, MEMBERS_ARGUMENT, writing->members, 0, count);
    Error error;
    if (!writer_write(&writing->request, &error)) {
        if (writing->late_raised)
            return lua_error(L);
        bind_raise(L, &error);
    }
    store_results(L, MEMBERS_ARGUMENT, writing->members, late_count > 0 ? count - late_count : 0, count);
    return 0;
}

BIND_MODULE(zip) {
    static const luaL_Reg functions[] = {{"write", write_archive}, {NULL, NULL}};
    luaL_newlib(L, functions);
    bind_set_integer(L, "USUAL_LEVEL", USUAL_LEVEL);
    bind_set_integer(L, "MAX_LEVEL", MAX_LEVEL);
    bind_set_text(L, "COMPRESSOR", "libdeflate " LIBDEFLATE_VERSION_STRING);
    return 1;
}
