// Reading ELF files and planning changes to them, on contents.
#include "bind/elf_facts.h"
#include "elf/edit.h"
#include "elf/problems.h"
#include "elf/strip.h"

typedef struct {
    const Content *content;
    ElfFile file;
    Pieces result;
    Pieces debug;
} Job;

static void release_job(void *block) {
    Job *job = block;
    elf_free(&job->file);
    pieces_free(&job->result);
    pieces_free(&job->debug);
}

// A whole file is named in the message. The source of any other content would mean nothing to the user.
static _Noreturn void raise_about(lua_State *L, const Job *job, Error *error) {
    if (job->content->path && lua_getfield(L, 1, "pieces") == LUA_TNIL)
        error_prepend(error, "%s", job->content->path);
    bind_raise(L, error_set_path(error, job->content->path));
}

// Opens the content that is the first argument.
static Job *start_job(lua_State *L) {
    lua_settop(L, 2);
    const Content *content = bind_open_content(L, 1);
    Job *job = bind_guard(L, sizeof *job, release_job);
    job->content = content;
    return job;
}

static void read_file(lua_State *L, Job *job) {
    Error error;
    if (!elf_read(&job->file, job->content, &error))
        raise_about(L, job, &error);
}

// Pushes nil for a plan that changes nothing.
static void push_plan(lua_State *L, const Job *job, const Pieces *pieces) {
    if (pieces->size > 0)
        bind_push_content(L, job->content, pieces);
    else
        lua_pushnil(L);
}

static bool is_elf(lua_State *L, const Content *content) {
    bool result;
    Error error;
    if (!elf_detect(content, &result, &error))
        bind_raise(L, &error);
    return result;
}

// detect(contents) -> a boolean for each
static int detect(lua_State *L) {
    size_t count;
    const Content *contents = bind_content_list(L, 1, &count);
    bool *answers = bind_array(L, count, sizeof *answers);
    Error error;
    if (!elf_detect_all(contents, count, answers, &error))
        bind_raise(L, &error);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushboolean(L, answers[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

// read(content, { imports, export_prefixes }?) -> facts, or nil if it is not ELF
static int read_facts(lua_State *L) {
    Job *job = start_job(L);
    if (!is_elf(L, job->content)) {
        lua_pushnil(L);
        return 1;
    }
    read_file(L, job);
    bool wants_symbols = lua_istable(L, 2);
    ElfNotes notes;
    Error error;
    if (!elf_read_notes(&job->file, &notes, &error) ||
        (wants_symbols && !elf_read_symbols(&job->file, &error)))
        raise_about(L, job, &error);
    bind_push_elf_facts(L, &job->file, &notes);
    if (wants_symbols)
        bind_set_elf_symbols(L, &job->file, 2);
    return 1;
}

// problems(content) -> messages
static int problems(lua_State *L) {
    Job *job = start_job(L);
    read_file(L, job);
    ElfProblems found = elf_find_problems(&job->file);
    lua_newtable(L);
    for (size_t i = 0; i < found.count; i++) {
        lua_pushstring(L, found.items[i].message);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

// is_loader(name) -> whether that is the name of a dynamic loader
static int is_loader(lua_State *L) {
    lua_pushboolean(L, elf_is_loader_name(luaL_checkstring(L, 1)));
    return 1;
}

static ElfNames names_field(lua_State *L, int table, const char *key) {
    ElfNames names = {0};
    if (lua_getfield(L, table, key) == LUA_TTABLE)
        names.items = bind_text_list(L, -1, &names.count);
    return names;
}

static ElfEdit to_edit(lua_State *L, int table) {
    luaL_checktype(L, table, LUA_TTABLE);
    lua_Integer os_abi = bind_integer_field(L, table, "os_abi", -1);
    ElfEdit edit = {
        .soname = bind_text_field(L, table, "soname"),
        .rpath = bind_text_field(L, table, "rpath"),
        .runpath = bind_text_field(L, table, "runpath"),
        .interpreter = bind_text_field(L, table, "interpreter"),
        .sets_os_abi = os_abi >= 0,
        .os_abi = (uint8_t)os_abi,
        .no_default_lib = bind_boolean_field(L, table, "no_default_lib"),
        .debug_tag = bind_boolean_field(L, table, "debug_tag"),
        .page_size = (uint64_t)bind_integer_field(L, table, "page_size", 0),
    };
    edit.needed = names_field(L, table, "needed");
    edit.renamed = names_field(L, table, "renamed");
    edit.unversioned = names_field(L, table, "unversioned");
    if (lua_getfield(L, table, "execstack") != LUA_TNIL)
        edit.stack = lua_toboolean(L, -1) ? ELF_STACK_EXECUTABLE : ELF_STACK_NOT_EXECUTABLE;
    return edit;
}

// patch(content, request) -> content, or nil if nothing changes
static int patch(lua_State *L) {
    Job *job = start_job(L);
    ElfEdit edit = to_edit(L, 2);
    read_file(L, job);
    Error error;
    if (!elf_edit(&job->file, &edit, &job->result, &error))
        raise_about(L, job, &error);
    push_plan(L, job, &job->result);
    return 1;
}

// strip(content, { keep_symbols, debug_name }) -> stripped content or nil, debug content or nil
static int strip(lua_State *L) {
    Job *job = start_job(L);
    luaL_checktype(L, 2, LUA_TTABLE);
    ElfStrip options = {bind_boolean_field(L, 2, "keep_symbols"), bind_text_field(L, 2, "debug_name")};
    read_file(L, job);
    Error error;
    if (!elf_strip(&job->file, &options, &job->result, &job->debug, &error))
        raise_about(L, job, &error);
    push_plan(L, job, &job->result);
    push_plan(L, job, &job->debug);
    return 2;
}

BIND_MODULE(elf) {
    static const luaL_Reg functions[] = {{"detect", detect}, {"read", read_facts}, {"problems", problems},
                                         {"patch", patch},   {"strip", strip},     {"is_loader", is_loader},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
