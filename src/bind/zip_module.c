// pkgrun.native.zip: writing an archive, and judging the names of its members.
#include "bind/bind.h"
#include "zip/chunk.h"
#include "zip/name.h"
#include "zip/writer.h"

#include <dlfcn.h>
#include <string.h>

static const char SPLICE[] = "pkgrun.Splice";
static const char WRITER[] = "pkgrun.ZipWriter";

enum { WRITER_ARGUMENT = 1, MEMBERS_ARGUMENT, PROGRESS_ARGUMENT };

// What an index says of a member; see zip/reuse.lua, which knows only the size, and that the key comes first.
typedef struct {
    char key[DIGEST_HEX_SIZE];
    Digest digest;
    uint32_t crc, packed_crc;
    uint64_t size, offset, compressed_size;
} Record;

typedef struct {
    lua_State *L;
    Content *sources; // room for one for each member, and for its original
    size_t source_count;
    const void *last_archive; // the table that the newest source came from, if that was an archive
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

// The archive that is a field of the table at this index.
static const Content *archive_of(Writing *writing, int table, const char *field) {
    lua_State *L = writing->L;
    luaL_checktype(L, table, LUA_TTABLE);
    lua_getfield(L, table, field);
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
    member->source = archive_of(writing, entry, "archive");
    member->start = (uint64_t)bind_integer_field(L, entry, "offset", 0);
    member->length = (uint64_t)bind_integer_field(L, entry, "compressed_size", 0);
    member->size = (uint64_t)bind_integer_field(L, entry, "size", 0);
    member->crc = (uint32_t)bind_integer_field(L, entry, "crc", 0);
    member->raw = true;
}

// From the Record on top of the stack.
static void take_record(Writing *writing, Member *member, int table) {
    lua_State *L = writing->L;
    size_t size;
    const char *bytes = luaL_checklstring(L, -1, &size);
    luaL_argcheck(L, size == sizeof(Record), MEMBERS_ARGUMENT, "a record has the wrong size");
    Record record;
    memcpy(&record, bytes, sizeof record);
    member->source = archive_of(writing, table, "donor");
    member->start = record.offset;
    member->length = record.compressed_size;
    member->size = record.size;
    member->crc = record.crc;
    member->packed_crc = record.packed_crc;
    member->digest = record.digest;
    member->raw = member->is_suspect = true;
}

static void take_digest(lua_State *L, Member *member, int table) {
    const char *known = bind_text_field(L, table, "sha256");
    known = known ? known : bind_text_field(L, table, "key");
    member->needs_digest = !known || !digest_from_hex(known, &member->digest);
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
    member->original = archive_of(writing, lua_gettop(L), "archive");
}

static void load_member(Writing *writing, Member *member, size_t index) {
    lua_State *L = writing->L;
    lua_rawgeti(L, MEMBERS_ARGUMENT, (lua_Integer)index + 1);
    int table = lua_gettop(L);
    luaL_checktype(L, table, LUA_TTABLE);
    member->name = bind_text_field(L, table, "name");
    luaL_argcheck(L, member->name, MEMBERS_ARGUMENT, "a member has no name");
    member->executable = bind_boolean_field(L, table, "executable");
    if (lua_getfield(L, table, "content") != LUA_TNIL) {
        take_content(writing, member);
        take_digest(L, member, table);
        take_splice(writing, member, table);
    } else if (lua_getfield(L, table, "record") != LUA_TNIL) {
        take_record(writing, member, table);
    } else {
        lua_getfield(L, table, "entry");
        take_entry(writing, member);
    }
    lua_settop(L, table - 1);
}

// Pushes the members' digests end to end, in hex. Those of entries mean nothing.
static void push_digests(lua_State *L, const Member *members, size_t count) {
    luaL_Buffer all;
    char *hex = luaL_buffinitsize(L, &all, count * DIGEST_HEX_SIZE);
    for (size_t i = 0; i < count; i++)
        digest_to_hex(&members[i].digest, hex + i * DIGEST_HEX_SIZE);
    luaL_pushresultsize(&all, count * DIGEST_HEX_SIZE);
}

// Pushes the records of the members that have a key, or came with a record, end to end.
static void push_records(lua_State *L, const Member *members, size_t count) {
    Buffer *records = bind_buffer(L);
    for (size_t i = 0; i < count; i++) {
        const Member *member = &members[i];
        lua_rawgeti(L, MEMBERS_ARGUMENT, (lua_Integer)i + 1);
        lua_getfield(L, -1, member->is_suspect ? "record" : "key");
        if (lua_rawlen(L, -1) >= DIGEST_HEX_SIZE) {
            Record record = {"",
                             member->digest,
                             member->crc,
                             member->packed_crc,
                             member->size,
                             member->offset,
                             member->compressed_size};
            memcpy(record.key, lua_tostring(L, -1), sizeof record.key);
            buffer_append(records, &record, sizeof record);
        }
        lua_pop(L, 2);
    }
    if (records->failed)
        bind_raise_memory(L);
    lua_pushlstring(L, records->data, records->size);
}

// open(path, level, date) -> writer, which takes back an unfinished file when it is closed
static int open_writer(lua_State *L) {
    const char *path = bind_check_text(L, 1);
    lua_Integer level = luaL_checkinteger(L, 2), date = luaL_checkinteger(L, 3);
    luaL_argcheck(L, level >= 0 && level <= MAX_LEVEL, 2, "no such level");
    Writer *writer = bind_object(L, WRITER, sizeof *writer);
    Error error;
    if (!writer_open(writer, path, (int)level, date, &error)) {
        writer_discard(writer);
        bind_raise(L, &error);
    }
    return 1;
}

static Writer *check_writer(lua_State *L) {
    Writer *writer = luaL_checkudata(L, WRITER_ARGUMENT, WRITER);
    luaL_argcheck(L, writer->output.relay, WRITER_ARGUMENT, "it is closed");
    return writer;
}

// writer:add(members, progress?) -> records, digests
// A member is a pkgrun.PlannedMember; see zip/writer.lua.
static int add_members(lua_State *L) {
    Writer *writer = check_writer(L);
    luaL_checktype(L, MEMBERS_ARGUMENT, LUA_TTABLE);
    lua_settop(L, PROGRESS_ARGUMENT);
    size_t count = lua_rawlen(L, MEMBERS_ARGUMENT);
    Member *members = bind_array(L, count, sizeof *members);
    Content *sources = bind_array(L, 2 * count, sizeof *sources);
    Writing *writing = bind_guard(L, sizeof *writing, release_writing);
    *writing = (Writing){.L = L, .sources = sources};
    for (size_t i = 0; i < count; i++)
        load_member(writing, &members[i], i);
    Error error;
    if (!writer_add(writer, members, count, bind_progress(L, PROGRESS_ARGUMENT), &error)) {
        writer_discard(writer); // while the sources that it may be copying are still there
        bind_raise(L, &error);
    }
    push_records(L, members, count);
    push_digests(L, members, count);
    return 2;
}

// writer:finish(max_size?)
static int finish(lua_State *L) {
    Writer *writer = check_writer(L);
    Error error;
    bool ok = writer_finish(writer, (uint64_t)luaL_optinteger(L, 2, LUA_MAXINTEGER), &error);
    writer_discard(writer);
    if (!ok)
        bind_raise(L, &error);
    return 0;
}

static int discard(lua_State *L) {
    writer_discard(luaL_checkudata(L, WRITER_ARGUMENT, WRITER));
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
    static const luaL_Reg functions[] = {{"open", open_writer},
                                         {"plan_splice", plan_splice},
                                         {"name_fault", judge_name},
                                         {"find_clash", find_clash},
                                         {NULL, NULL}};
    static const luaL_Reg writer_methods[] = {
        {"add", add_members}, {"finish", finish}, {"__close", discard}, {"__gc", discard}, {NULL, NULL}};
    bind_class(L, WRITER, writer_methods);
    bind_class(L, SPLICE, (const luaL_Reg[]){{"__gc", free_splice}, {NULL, NULL}});
    luaL_newlib(L, functions);
    bind_set_integer(L, "USUAL_LEVEL", USUAL_LEVEL);
    bind_set_integer(L, "RECORD_SIZE", sizeof(Record));
    bind_set_integer(L, "MAX_LEVEL", MAX_LEVEL);
    bind_set_text(L, "COMPRESSOR_FILE", compressor_file());
    return 1;
}
