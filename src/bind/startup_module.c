// pkgrun.native.startup: what loading an ELF file asks of the process.
#include "bind/bind.h"
#include "elf/startup.h"

#include <string.h>

typedef struct {
    ElfFile file;
    ElfStartup startup;
} Job;

static void release_job(void *block) {
    Job *job = block;
    elf_free(&job->file);
    buffer_free(&job->startup.tls_imports);
}

// read(content) -> pkgrun.Startup
static int read_startup(lua_State *L) {
    lua_settop(L, 1);
    const Content *content = bind_open_content(L, 1);
    Job *job = bind_guard(L, sizeof *job, release_job);
    Error error;
    if (!elf_read(&job->file, content, &error) || !elf_read_startup(&job->file, &job->startup, &error))
        bind_raise(L, error_set_path(&error, content->path));
    lua_createtable(L, 0, 7);
    bind_set_integer(L, "page_size", (lua_Integer)job->startup.page_size);
    bind_set_integer(L, "tls_size", (lua_Integer)job->startup.tls_size);
    bind_set_integer(L, "tls_align", (lua_Integer)job->startup.tls_align);
    bind_set_boolean(L, "refuses_dlopen", job->startup.refuses_dlopen);
    bind_set_boolean(L, "is_packed_for_android", job->startup.is_packed_for_android);
    bind_set_boolean(L, "has_static_tls", job->startup.has_static_tls);
    bind_set_boolean(L, "flushes_to_zero", job->startup.flushes_to_zero);
    lua_newtable(L);
    const Buffer *names = &job->startup.tls_imports;
    for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1) {
        lua_pushstring(L, names->data + at);
        lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
    lua_setfield(L, -2, "tls_imports");
    return 1;
}

BIND_MODULE(startup) {
    static const luaL_Reg functions[] = {{"read", read_startup}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
