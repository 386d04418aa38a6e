// Listing the GPU code in ELF files and planning to prune it, on contents.
#include "bind/bind.h"
#include "gpu/probe.h"
#include "gpu/prune.h"

typedef struct {
    ElfFile file;
    GpuCode code;
    Pieces result;
} Job;

static void release_job(void *block) {
    Job *job = block;
    elf_free(&job->file);
    gpu_free(&job->code);
    pieces_free(&job->result);
}

// Reads the ELF file that is the first argument.
static Job *start_job(lua_State *L) {
    lua_settop(L, 2);
    const Content *content = bind_open_content(L, 1);
    Job *job = bind_guard(L, sizeof *job, release_job);
    Error error;
    if (!elf_read(&job->file, content, &error))
        bind_raise(L, &error);
    return job;
}

static void push_entry(lua_State *L, const GpuCode *code, const GpuEntry *entry) {
    static const char *const kinds[] = {[GPU_KIND_UNKNOWN] = "unknown",
                                        [GPU_KIND_MACHINE] = "machine",
                                        [GPU_KIND_PTX] = "ptx",
                                        [GPU_KIND_LTO] = "lto"};
    static const char *const compressions[] = {[GPU_LZ4] = "lz4", [GPU_ZSTD] = "zstd", [GPU_ZLIB] = "zlib"};
    lua_createtable(L, 0, 8);
    bind_set_text(L, "kind", kinds[entry->kind]);
    bind_set_text(L, "name", gpu_text(code, entry->name));
    bind_set_text(L, "compression", compressions[entry->payload.compression]);
    bind_set_integer(L, "size", (lua_Integer)entry->size);
    if (entry->offset)
        bind_set_integer(L, "offset", (lua_Integer)entry->offset);
    if (entry->kind != GPU_KIND_UNKNOWN)
        bind_set_integer(L, "sm", entry->sm);
    if (entry->kind != GPU_KIND_UNKNOWN && entry->suffix)
        bind_set_text(L, "suffix", (char[]){entry->suffix, 0});
    if (entry->kind == GPU_KIND_PTX) {
        lua_pushfstring(L, "%d.%d", entry->major, entry->minor);
        lua_setfield(L, -2, "isa");
    }
}

static void push_container(lua_State *L, const GpuCode *code, const GpuContainer *container) {
    lua_createtable(L, 0, 12);
    bind_set_text(L, "platform", container->section == GPU_SECTION_ROCM ? "rocm" : "cuda");
    bind_set_integer(L, "offset", (lua_Integer)container->place.offset);
    bind_set_integer(L, "size", (lua_Integer)container->place.size);
    bind_set_boolean(L, "understood", container->is_understood);
    bind_set_boolean(L, "relocatable", container->section == GPU_SECTION_CUDA_RELOCATABLE);
    bind_set_boolean(L, "linked", container->is_linked);
    bind_set_boolean(L, "idle",
                     container->is_understood && (container->has_no_kernel || container->count == 0));
    bind_set_text(L, "kernel", gpu_text(code, container->kernel));
    bind_set_text(L, "source", gpu_text(code, container->source));
    if (container->toolkit) {
        lua_pushfstring(L, "%d.%d", (int)container->toolkit / 10, (int)container->toolkit % 10);
        lua_setfield(L, -2, "toolkit");
    }
    lua_createtable(L, (int)container->count, 0);
    for (size_t i = 0; i < container->count; i++) {
        push_entry(L, code, &code->entries[container->first + i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "entries");
}

// read(content) -> containers. An entry's name is the one in its header.
static int read_containers(lua_State *L) {
    Job *job = start_job(L);
    Error error;
    if (!gpu_read(&job->code, &job->file, &error) || !gpu_probe(&job->code, job->file.content, &error))
        bind_raise(L, &error);
    lua_createtable(L, (int)job->code.container_count, 0);
    for (size_t i = 0; i < job->code.container_count; i++) {
        push_container(L, &job->code, &job->code.containers[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

// prune(content, the rising offsets of the entries to drop) -> content
static int prune(lua_State *L) {
    Job *job = start_job(L);
    luaL_checktype(L, 2, LUA_TTABLE);
    size_t count = lua_rawlen(L, 2);
    uint64_t *offsets = bind_array(L, count, sizeof *offsets);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 2, (lua_Integer)i + 1);
        offsets[i] = (uint64_t)luaL_checkinteger(L, -1);
        lua_pop(L, 1);
    }
    Error error;
    if (!gpu_prune(&job->file, (GpuDropped){offsets, count}, &job->result, &error))
        bind_raise(L, &error);
    bind_push_content(L, job->file.content, &job->result);
    return 1;
}

BIND_MODULE(gpu) {
    static const luaL_Reg functions[] = {{"read", read_containers}, {"prune", prune}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
