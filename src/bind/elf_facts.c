// Turning an ElfFile into Lua data.
#include "bind/elf_facts.h"

static void append(lua_State *L) {
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static void append_string(lua_State *L, const ElfFile *file, uint64_t offset) {
    lua_pushstring(L, file->strings.data + offset);
    append(L);
}

// Some libraries can be run, as libc can. Older linkers mark a PIE only by leaving room for a debugger.
static const char *type_name(const ElfFile *file) {
    if (!file->is_linked)
        return file->header.e_type == ET_REL ? "object" : "other";
    if (file->header.e_type == ET_EXEC)
        return "executable";
    bool is_pie = elf_entry_value(file, DT_FLAGS_1) & DF_1_PIE ||
                  (file->interpreter_at.size > 0 && elf_find_entry(file, DT_DEBUG));
    return is_pie ? "pie" : "shared";
}

static void set_header_facts(lua_State *L, const ElfFile *file) {
    bind_set_integer(L, "class", file->format.is_64 ? 64 : 32);
    bind_set_text(L, "endian", file->format.big_endian ? "big" : "little");
    bind_set_integer(L, "machine", file->header.e_machine);
    bind_set_integer(L, "flags", file->header.e_flags);
    bind_set_integer(L, "os_abi", file->header.e_ident[EI_OSABI]);
    bind_set_text(L, "type", type_name(file));
    bind_set_text(L, "interpreter", file->interpreter.data);
    const GElf_Phdr *stack = elf_find_segment(file, PT_GNU_STACK);
    bind_set_boolean(L, "declares_stack", stack != NULL);
    bind_set_boolean(L, "execstack", stack && stack->p_flags & PF_X);
}

static void set_libraries(lua_State *L, const ElfFile *file, const char *key, int64_t tag) {
    lua_newtable(L);
    for (size_t i = 0; i < file->entry_count; i++)
        if (file->entries[i].d_tag == tag)
            append_string(L, file, file->entries[i].d_un.d_val);
    lua_setfield(L, -2, key);
}

static void set_dynamic_facts(lua_State *L, const ElfFile *file) {
    bind_set_boolean(L, "dynamic", file->dynamic_at.size > 0);
    bind_set_text(L, "soname", elf_entry_text(file, DT_SONAME));
    bind_set_text(L, "rpath", elf_entry_text(file, DT_RPATH));
    bind_set_text(L, "runpath", elf_entry_text(file, DT_RUNPATH));
    bind_set_boolean(L, "no_default_lib", elf_entry_value(file, DT_FLAGS_1) & DF_1_NODEFLIB);
    bind_set_boolean(L, "relr", elf_find_entry(file, DT_RELR) != NULL);
    set_libraries(L, file, "needed", DT_NEEDED);
    set_libraries(L, file, "filters", DT_FILTER);
    set_libraries(L, file, "auxiliaries", DT_AUXILIARY);
}

static void set_version_facts(lua_State *L, const ElfFile *file) {
    lua_newtable(L);
    for (size_t i = 0; i < file->need_count; i++) {
        luaL_getsubtable(L, -1, file->strings.data + file->needs[i].library);
        append_string(L, file, file->needs[i].name);
        lua_pop(L, 1);
    }
    lua_setfield(L, -2, "version_needs");
    lua_newtable(L);
    for (size_t i = 0; i < file->definition_count; i++)
        if (file->definitions[i].names_version)
            append_string(L, file, file->definitions[i].name);
    lua_setfield(L, -2, "version_definitions");
}

void bind_push_elf_facts(lua_State *L, const ElfFile *file, const ElfNotes *notes) {
    lua_createtable(L, 0, 24);
    set_header_facts(L, file);
    set_dynamic_facts(L, file);
    set_version_facts(L, file);
    bind_set_integer(L, "isa_level", notes->isa_level);
    bind_set_boolean(L, "android", notes->is_android);
    char hex[2 * sizeof notes->build_id + 1];
    for (size_t i = 0; i < notes->build_id_size; i++)
        (void)snprintf(hex + 2 * i, 3, "%02x", notes->build_id[i]);
    bind_set_text(L, "build_id", notes->build_id_size > 0 ? hex : NULL);
}

static void push_symbol(lua_State *L, const char *name, ElfVersion version) {
    lua_createtable(L, 0, 4);
    bind_set_text(L, "name", name);
    bind_set_text(L, "version", version.name);
    bind_set_text(L, "library", version.library);
}

// Adds a list to the facts, and leaves it on the stack.
static int push_list(lua_State *L, int facts, const char *key) {
    luaL_getsubtable(L, facts, key);
    return lua_gettop(L);
}

void bind_set_elf_symbols(lua_State *L, const ElfFile *file, int wanted) {
    int facts = lua_gettop(L);
    bool wants_exports = lua_getfield(L, wanted, "export_prefixes") == LUA_TTABLE;
    const char **prefixes = wants_exports ? bind_text_list(L, -1, NULL) : NULL;
    int exports = wants_exports ? push_list(L, facts, "exports") : 0;
    int imports = bind_boolean_field(L, wanted, "imports") ? push_list(L, facts, "imports") : 0;
    for (size_t i = 1; i < file->symbol_count; i++) {
        const GElf_Sym *symbol = &file->symbols[i];
        const char *name = file->strings.data + symbol->st_name;
        bool is_import = elf_is_import(file, i);
        int list = is_import                                                  ? imports
                   : elf_has_prefix(name, prefixes) && elf_is_export(file, i) ? exports
                                                                              : 0;
        if (!list)
            continue;
        push_symbol(L, name, elf_version_of(file, i));
        if (is_import)
            bind_set_boolean(L, "weak", GELF_ST_BIND(symbol->st_info) == STB_WEAK);
        lua_rawseti(L, list, (lua_Integer)lua_rawlen(L, list) + 1);
    }
    lua_settop(L, facts);
}
