// pkgrun.native.zip: writing an archive, and judging the names of its members.
#include "bind/bind.h"
#include "zip/chunk.h"
#include "zip/name.h"
#include "zip/writer.h"

#include <dlfcn.h>
#include <string.h>

static const char SPLICE[] = "pkgrun.Splice";

enum { PATH_ARGUMENT = 1, MEMBERS_ARGUMENT, OPTIONS_ARGUMENT, PROGRESS_ARGUMENT };

typedef struct {
    lua_State *L;
    WriteRequest request;
    Content *sources; // room for one for each member, and for its original
    size_t source_count;
    const void *last_archive; // the table that the newest source came from, if that was an archive
    bool late_raised;         // and its error is on top of the stack
} Writing;

static void release_writing(void *block) {
    Writing *writing = block;
    for (size_t i = 0; i < writing->source_count; i++)
        content_free(&writing->sources[i]);
}

// From the pkgrun.Content on top of the stack.
static void add_source(Writing *writing) {
    writing->last_archive = NULL;
    bind_to_content(writing->L, -1, &writing->sources[writing->source_count++]);
}

static void take_content(Writing *writing, Member *member) {
    add_source(writing);
    member->source = &writing->sources[writing->source_count - 1];
    member->length = member->source->pieces.size;
}

// The archive of the pkgrun.Entry at this index.
static const Content *archive_of(Writing *writing, int entry) {
    lua_State *L = writing->L;
    luaL_checktype(L, entry, LUA_TTABLE);
    lua_getfield(L, entry, "archive");
    const void *archive = lua_topointer(L, -1);
    if (!archive || archive != writing->last_archive) {
        lua_getfield(L, -1, "file");
        add_source(writing);
        writing->last_archive = archive;
    }
    return &writing->sources[writing->source_count - 1];
}

// From the pkgrun.Entry on top of the stack.
static void take_entry(Writing *writing, Member *member) {
    lua_State *L = writing->L;
    int entry = lua_gettop(L);
    member->source = archive_of(writing, entry);
    member->start = (uint64_t)bind_integer_field(L, entry, "offset", 0);
    member->length = (uint64_t)bind_integer_field(L, entry, "compressed_size", 0);
    member->size = (uint64_t)bind_integer_field(L, entry, "size", 0);
    member->crc = (uint32_t)bind_integer_field(L, entry, "crc", 0);
    member->raw = true;
    member->needs_digest = false;
    member->is_suspect = bind_boolean_field(L, entry, "packed_crc");
    member->packed_crc = (uint32_t)bind_integer_field(L, entry, "packed_crc", 0);
}

static void take_splice(Writing *writing, Member *member, int table) {
    lua_State *L = writing->L;
    if (lua_getfield(L, table, "splice") == LUA_TNIL)
        return;
    const Splice *splice = luaL_checkudata(L, -1, SPLICE);
    luaL_argcheck(L, splice->count > 0 && splice->stretches[splice->count - 1].end == member->length,
                  MEMBERS_ARGUMENT, "a splice is for another content");
    member->stretches = splice->stretches;
    lua_getfield(L, table, "original");
    member->original = archive_of(writing, lua_gettop(L));
}

static void load_member(Writing *writing, size_t index) {
    lua_State *L = writing->L;
    Member *member = &writing->request.members[index];
    lua_rawgeti(L, MEMBERS_ARGUMENT, (lua_Integer)index + 1);
    int table = lua_gettop(L);
    luaL_checktype(L, table, LUA_TTABLE);
    member->name = bind_text_field(L, table, "name");
    luaL_argcheck(L, member->name, MEMBERS_ARGUMENT, "a member has no name");
    member->executable = bind_boolean_field(L, table, "executable");
    member->needs_digest = !bind_boolean_field(L, table, "sha256");
    if (lua_getfield(L, table, "content") != LUA_TNIL) {
        take_content(writing, member);
        take_splice(writing, member, table);
    } else if (!writing->request.fill_late || index + 1 < writing->request.count) {
        lua_getfield(L, table, "entry");
        take_entry(writing, member);
    }
    lua_settop(L, table - 1);
}

// Pushes the members' digests end to end, in hex. Only those that were computed mean anything.
static void push_digests(lua_State *L, const Member *members, size_t count) {
    luaL_Buffer all;
    char *hex = luaL_buffinitsize(L, &all, count * DIGEST_HEX_SIZE);
    for (size_t i = 0; i < count; i++)
        digest_to_hex(&members[i].digest, hex + i * DIGEST_HEX_SIZE);
    luaL_pushresultsize(&all, count * DIGEST_HEX_SIZE);
}

static void store_results(lua_State *L, const WriteRequest *request) {
    for (size_t i = 0; i < request->count; i++) {
        const Member *member = &request->members[i];
        lua_rawgeti(L, MEMBERS_ARGUMENT, (lua_Integer)i + 1);
        if (bind_boolean_field(L, lua_gettop(L), "key")) {
            if (member->needs_digest) {
                bind_push_digest(L, &member->digest);
                lua_setfield(L, -2, "sha256");
            }
            bind_set_integer(L, "crc", member->crc);
            bind_set_integer(L, "packed_crc", member->packed_crc);
            bind_set_integer(L, "offset", (lua_Integer)member->offset);
            bind_set_integer(L, "compressed_size", (lua_Integer)member->compressed_size);
        }
        lua_pop(L, 1);
    }
}

// (writing, options) -> the late member's content
static int fill_late_unprotected(lua_State *L) {
    Writing *writing = lua_touserdata(L, 1);
    size_t early = writing->request.count - 1;
    lua_getfield(L, 2, "make_late");
    push_digests(L, writing->request.members, early);
    lua_call(L, 1, 1);
    take_content(writing, &writing->request.members[early]);
    return 1;
}

// Lua must not unwind through libzip, so an error waits on the stack until the writer has returned.
static bool fill_late(void *context, Error *error) {
    Writing *writing = context;
    lua_State *L = writing->L;
    lua_pushcfunction(L, fill_late_unprotected);
    lua_pushlightuserdata(L, writing);
    lua_pushvalue(L, OPTIONS_ARGUMENT);
    writing->late_raised = lua_pcall(L, 2, 1, 0) != LUA_OK;
    return !writing->late_raised || fail(error, "a late member failed");
}

// write(path, members, { level, date, max_size?, make_late? }, progress?)
// A member is a pkgrun.PlannedMember; see zip/writer.lua. `make_late` gives the content of the last.
static int write_archive(lua_State *L) {
    const char *path = bind_check_text(L, PATH_ARGUMENT);
    luaL_checktype(L, MEMBERS_ARGUMENT, LUA_TTABLE);
    luaL_checktype(L, OPTIONS_ARGUMENT, LUA_TTABLE);
    lua_settop(L, PROGRESS_ARGUMENT);
    size_t count = lua_rawlen(L, MEMBERS_ARGUMENT);
    lua_Integer level = bind_integer_field(L, OPTIONS_ARGUMENT, "level", -1);
    luaL_argcheck(L, count > 0, MEMBERS_ARGUMENT, "no members");
    luaL_argcheck(L, level >= 0 && level <= MAX_LEVEL, OPTIONS_ARGUMENT, "no such level");
    Member *members = bind_array(L, count, sizeof *members);
    Content *sources = bind_array(L, 2 * count, sizeof *sources);
    Writing *writing = bind_guard(L, sizeof *writing, release_writing);
    writing->L = L;
    writing->sources = sources;
    writing->request = (WriteRequest){
        .path = path,
        .members = members,
        .count = count,
        .fill_late = bind_boolean_field(L, OPTIONS_ARGUMENT, "make_late") ? fill_late : NULL,
        .context = writing,
        .level = (int)level,
        .date = bind_integer_field(L, OPTIONS_ARGUMENT, "date", 0),
        .max_size = (uint64_t)bind_integer_field(L, OPTIONS_ARGUMENT, "max_size", LUA_MAXINTEGER),
        .progress = bind_progress(L, PROGRESS_ARGUMENT),
    };
    for (size_t i = 0; i < count; i++)
        load_member(writing, i);
    Error error;
    if (!writer_write(&writing->request, &error)) {
        if (writing->late_raised)
            return lua_error(L);
        bind_raise(L, &error);
    }
    store_results(L, &writing->request);
    return 0;
}

static int free_splice(lua_State *L) {
    splice_free(luaL_checkudata(L, 1, SPLICE));
    return 0;
}

// plan_splice(edited, archive, stream_start, start, boundaries) -> a splice, or nothing
// The arguments after the first are those of an Original.
static int plan_splice(lua_State *L) {
    Original original = {.stream_start = (uint64_t)luaL_checkinteger(L, 3),
                         .start = (uint64_t)luaL_checkinteger(L, 4)};
    size_t size;
    const char *packed = luaL_checklstring(L, 5, &size);
    original.count = size / sizeof(Boundary);
    original.boundaries =
        memcpy(bind_array(L, original.count, sizeof(Boundary)), packed, original.count * sizeof(Boundary));
    original.archive = bind_open_content(L, 2);
    const Content *edited = bind_open_content(L, 1);
    Splice *splice = bind_object(L, SPLICE, sizeof *splice);
    Error error;
    if (!splice_plan(splice, &original, &edited->pieces, &error) || !content_verify(original.archive, &error))
        bind_raise(L, &error);
    return splice->count > 0;
}

// name_fault(name) -> why it is unsafe or ambiguous, or nil
static int judge_name(lua_State *L) {
    size_t length;
    const char *name = luaL_checklstring(L, 1, &length);
    lua_pushstring(L, name_fault(name, length));
    return 1;
}

// find_clash(names) -> a name and its fault, or nothing
static int find_clash(lua_State *L) {
    size_t count;
    const char **names = bind_text_list(L, 1, &count), *name;
    const char *fault = name_find_clash(names, count, &name);
    if (!fault)
        return 0;
    lua_pushstring(L, name);
    lua_pushstring(L, fault);
    return 2;
}

// libdeflate does not tell its version, but the file that holds it stands for that. The function is looked up
// by name: in an executable that is not PIE, its address is that of a stub in the executable itself.
static const char *compressor_file(void) {
    const void *function = dlsym(RTLD_DEFAULT, "libdeflate_alloc_compressor");
    Dl_info found;
    return function && dladdr(function, &found) ? found.dli_fname : "/proc/self/exe";
}

BIND_MODULE(zip) {
    static const luaL_Reg functions[] = {{"write", write_archive},
                                         {"plan_splice", plan_splice},
                                         {"name_fault", judge_name},
                                         {"find_clash", find_clash},
                                         {NULL, NULL}};
    bind_class(L, SPLICE, (const luaL_Reg[]){{"__gc", free_splice}, {NULL, NULL}});
    luaL_newlib(L, functions);
    bind_set_integer(L, "USUAL_LEVEL", USUAL_LEVEL);
    bind_set_integer(L, "MAX_LEVEL", MAX_LEVEL);
    bind_set_text(L, "COMPRESSOR_FILE", compressor_file());
    return 1;
}
