// pkgrun.native.unzip: listing and inflating the members of an archive.
#include "bind/bind.h"
#include "zip/inflate.h"
#include "zip/unpack.h"

#include <string.h>

static const char SPOOL[] = "pkgrun.Spool";

// NULL for a file. Installers go by the name, so one that only has the mode of a directory is a file too.
static const char *kind_of(const Entry *entry) {
    uint32_t type = entry->mode & S_IFMT;
    if (type != 0 && type != S_IFREG && type != S_IFDIR)
        return type == S_IFLNK ? "link" : "other";
    const char *slash = strrchr(entry->name, '/');
    return slash && slash[1] == '\0' ? "directory" : NULL;
}

static void push_entry(lua_State *L, const Entry *entry) {
    lua_createtable(L, 0, 8);
    bind_set_text(L, "name", entry->name);
    bind_set_integer(L, "offset", (lua_Integer)entry->offset);
    bind_set_integer(L, "compressed_size", (lua_Integer)entry->compressed_size);
    bind_set_integer(L, "size", entry->size > LUA_MAXINTEGER ? LUA_MAXINTEGER : (lua_Integer)entry->size);
    bind_set_integer(L, "crc", entry->crc);
    bind_set_boolean(L, "executable", (entry->mode & S_IXUSR) != 0);
    if (kind_of(entry))
        bind_set_text(L, "kind", kind_of(entry));
    bind_set_boolean(L, "deflated", entry->deflated);
}

static Entry to_entry(lua_State *L, int table) {
    luaL_checktype(L, table, LUA_TTABLE);
    return (Entry){
        .name = bind_text_field(L, table, "name"),
        .offset = (uint64_t)bind_integer_field(L, table, "offset", 0),
        .compressed_size = (uint64_t)bind_integer_field(L, table, "compressed_size", 0),
        .size = (uint64_t)bind_integer_field(L, table, "size", 0),
        .crc = (uint32_t)bind_integer_field(L, table, "crc", 0),
        .mode = bind_boolean_field(L, table, "executable") ? 0755 : 0644,
        .deflated = bind_boolean_field(L, table, "deflated"),
    };
}

static void release_directory(void *block) {
    directory_free(block);
}

// list(path, max_entries) -> entries, the archive as a Content
static int list(lua_State *L) {
    const char *path = bind_check_text(L, 1);
    uint64_t max_entries = (uint64_t)luaL_checkinteger(L, 2);
    Directory *directory = bind_guard(L, sizeof *directory, release_directory);
    Error error;
    if (!directory_read(directory, path, max_entries, &error))
        bind_raise(L, &error);
    lua_createtable(L, (int)directory->count, 0);
    for (size_t i = 0; i < directory->count; i++) {
        push_entry(L, &directory->entries[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    bind_push_file(L, path, &directory->stamp);
    return 2;
}

typedef struct {
    Inflater inflater;
    Buffer bytes;
} Collector;

static void release_collector(void *block) {
    Collector *collector = block;
    inflater_free(&collector->inflater);
    buffer_free(&collector->bytes);
}

static bool collect(void *context, const void *bytes, size_t size, Error *error) {
    Buffer *buffer = context;
    buffer_append(buffer, bytes, size);
    return !buffer->failed || fail_memory(error);
}

// read(archive, entry) -> string
static int read_entry(lua_State *L) {
    Entry entry = to_entry(L, 2);
    Content *archive = bind_open_content(L, 1);
    Collector *collector = bind_guard(L, sizeof *collector, release_collector);
    Error error;
    Receiver receiver = {.take = collect, .context = &collector->bytes};
    if (!inflate_entry(&collector->inflater, archive, &entry, receiver, &error))
        bind_raise(L, &error);
    lua_pushlstring(L, collector->bytes.data, collector->bytes.size);
    return 1;
}

static int close_spool(lua_State *L) {
    spool_close(luaL_checkudata(L, 1, SPOOL));
    return 0;
}

// The stamp keeps a Content that outlives its spool from reading whatever file gets the descriptor next.
static void set_content(lua_State *L, const Unpacked *item) {
    struct stat status;
    if (fstat(item->spooled->fd, &status) != 0)
        bind_fail_errno(L, "cannot examine a temporary file");
    Content file = {.path = item->spooled->path, .stamp = file_stamp(&status), .stamped = true};
    Piece piece = {PIECE_COPY, 0, item->spool_offset, item->entry.size};
    bind_push_content(L, &file, &(Pieces){.items = &piece, .count = 1, .size = piece.length});
    lua_setfield(L, -2, "content");
}

// True if any of them went into the spool.
static bool store_results(lua_State *L, int entries, const Unpacked *items, size_t count) {
    bool is_spool_used = false;
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, entries, (lua_Integer)i + 1);
        bind_push_digest(L, &items[i].digest);
        lua_setfield(L, -2, "sha256");
        if (items[i].spooled) {
            set_content(L, &items[i]);
            is_spool_used = true;
        }
        if (items[i].boundaries.size > 0) {
            lua_pushlstring(L, items[i].boundaries.data, items[i].boundaries.size);
            lua_setfield(L, -2, "boundaries");
        }
        lua_pop(L, 1);
    }
    return is_spool_used;
}

typedef struct {
    Unpacked *items;
    size_t count;
} UnpackedList;

static void release_boundaries(void *block) {
    const UnpackedList *list = block;
    for (size_t i = 0; i < list->count; i++)
        buffer_free(&list->items[i].boundaries);
}

// unpack(archive, entries, magic?, paths?, progress?) -> spool?
// Sets `sha256` on every entry, and `content` and perhaps `boundaries` on those that went into the
// spool.
static int unpack(lua_State *L) {
    luaL_checktype(L, 2, LUA_TTABLE);
    const char *magic = luaL_optstring(L, 3, NULL);
    lua_settop(L, 5);
    size_t count = lua_rawlen(L, 2), path_count = count;
    const char **paths = lua_isnil(L, 4) ? NULL : bind_text_list(L, 4, &path_count);
    luaL_argcheck(L, path_count == count, 4, "one path for each entry expected");
    Unpacked *items = bind_array(L, count, sizeof *items);
    *(UnpackedList *)bind_guard(L, sizeof(UnpackedList), release_boundaries) = (UnpackedList){items, count};
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 2, (lua_Integer)i + 1);
        items[i] = (Unpacked){to_entry(L, lua_gettop(L)), .path = paths ? paths[i] : NULL, .magic = magic};
        lua_pop(L, 1);
    }
    Content *archive = bind_open_content(L, 1);
    Progress progress = bind_progress(L, 5);
    Spool *spool = bind_object(L, SPOOL, sizeof *spool);
    Error error;
    if (!unpack_entries(archive, items, count, spool, progress, &error)) {
        spool_close(spool);
        bind_raise(L, &error);
    }
    return store_results(L, 2, items, count);
}

BIND_MODULE(unzip) {
    static const luaL_Reg spool_methods[] = {{"__gc", close_spool}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"list", list}, {"read", read_entry}, {"unpack", unpack}, {"close_spool", close_spool}, {NULL, NULL}};
    bind_class(L, SPOOL, spool_methods);
    luaL_newlib(L, functions);
    return 1;
}
