// pkgrun.native.size: what the sections of an ELF file are for, and how well samples of it compress.
#include "bind/bind.h"
#include "elf/strip.h"
#include "size/sample.h"

static void release_file(void *file) {
    elf_free(file);
}

// NULL for data.
static const char *kind_of(const ElfFile *file, size_t index, size_t symbol_names) {
    const GElf_Shdr *section = &file->sections[index];
    if (elf_section_is_loaded(section))
        return section->sh_flags & SHF_EXECINSTR ? "code" : NULL;
    if (section->sh_type == SHT_SYMTAB || (index == symbol_names && index != file->names_index))
        return "symbols";
    return elf_is_debug_name(elf_section_name(file, index)) ? "debug" : NULL;
}

// sections(content) -> { kind, offset, size } for each that holds code, symbols or debug data
static int list_sections(lua_State *L) {
    const Content *content = bind_open_content(L, 1);
    ElfFile *file = bind_guard(L, sizeof *file, release_file);
    Error error;
    if (!elf_read_headers(file, content, &error))
        bind_raise(L, &error);
    size_t symbol_names = 0;
    for (size_t i = 1; i < file->section_count; i++)
        if (file->sections[i].sh_type == SHT_SYMTAB)
            symbol_names = file->sections[i].sh_link;
    lua_newtable(L);
    lua_Integer count = 0;
    for (size_t i = 1; i < file->section_count; i++) {
        const GElf_Shdr *section = &file->sections[i];
        const char *kind = kind_of(file, i, symbol_names);
        if (!kind || !elf_section_has_bytes(section) ||
            !elf_within(section->sh_offset, section->sh_size, 0, content->pieces.size))
            continue;
        lua_createtable(L, 0, 3);
        bind_set_text(L, "kind", kind);
        bind_set_integer(L, "offset", (lua_Integer)section->sh_offset);
        bind_set_integer(L, "size", (lua_Integer)section->sh_size);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

// deflated_sizes(strings, level) -> sizes
static int deflated_sizes(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_Integer level = luaL_checkinteger(L, 2);
    luaL_argcheck(L, level >= 0 && level <= MAX_LEVEL, 2, "no such level");
    size_t count = lua_rawlen(L, 1);
    Sample *samples = bind_array(L, count, sizeof *samples);
    for (size_t i = 0; i < count; i++) {
        luaL_argcheck(L, lua_rawgeti(L, 1, (lua_Integer)i + 1) == LUA_TSTRING, 1, "strings expected");
        samples[i].bytes = (const unsigned char *)lua_tolstring(L, -1, &samples[i].size);
        luaL_argcheck(L, samples[i].size <= CHUNK_SIZE, 1, "a sample is too large");
        lua_pop(L, 1);
    }
    Error error;
    if (!samples_deflate(samples, count, (int)level, &error))
        bind_raise(L, &error);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushinteger(L, (lua_Integer)samples[i].deflated_size);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

BIND_MODULE(size) {
    static const luaL_Reg functions[] = {
        {"sections", list_sections}, {"deflated_sizes", deflated_sizes}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
