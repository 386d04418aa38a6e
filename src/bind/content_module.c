// Piece lists as Lua data, and reading, hashing and saving them.
#include "bind/bind.h"

#include <inttypes.h>
#include <stdlib.h>

void bind_push_stamp(lua_State *L, const FileStamp *stamp) {
    char text[96];
    snprintf(text, sizeof text, "%" PRIu64 ":%" PRId64 ":%" PRId64 ":%" PRIu64, stamp->size, stamp->mtime_ns,
             stamp->ctime_ns, stamp->inode);
    lua_pushstring(L, text);
}

static FileStamp parse_stamp(const char *text) {
    uint64_t fields[4];
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        char *end;
        fields[i] = strtoull(text, &end, 10);
        text = *end ? end + 1 : end;
    }
    return (FileStamp){fields[0], (int64_t)fields[1], (int64_t)fields[2], fields[3]};
}

static void append_piece(lua_State *L, Pieces *pieces) {
    if (lua_type(L, -1) == LUA_TSTRING) {
        size_t length;
        const char *bytes = lua_tolstring(L, -1, &length);
        pieces_bytes(pieces, bytes, length);
    } else if (lua_istable(L, -1)) {
        lua_rawgeti(L, -1, 1);
        lua_rawgeti(L, -2, 2);
        pieces_copy(pieces, (uint64_t)luaL_checkinteger(L, -2), (uint64_t)luaL_checkinteger(L, -1));
        lua_pop(L, 2);
    } else {
        pieces_zeros(pieces, (uint64_t)luaL_checkinteger(L, -1));
    }
}

void bind_to_content(lua_State *L, int index, Content *content) {
    index = lua_absindex(L, index);
    luaL_checktype(L, index, LUA_TTABLE);
    content->path = bind_text_field(L, index, "path");
    const char *stamp = bind_text_field(L, index, "stamp");
    content->stamped = stamp != NULL;
    if (stamp)
        content->stamp = parse_stamp(stamp);
    if (lua_getfield(L, index, "pieces") == LUA_TTABLE) {
        for (lua_Integer i = 1; lua_rawgeti(L, -1, i) != LUA_TNIL; i++) {
            append_piece(L, &content->pieces);
            lua_pop(L, 1);
        }
        lua_pop(L, 1);
    } else {
        pieces_copy(&content->pieces, 0, (uint64_t)bind_integer_field(L, index, "size", 0));
    }
    lua_pop(L, 1);
    if (content->pieces.failed)
        bind_raise_memory(L);
}

static void release_content(void *content) {
    content_free(content);
}

Content *bind_open_content(lua_State *L, int index) {
    index = lua_absindex(L, index);
    Content *content = bind_guard(L, sizeof *content, release_content);
    bind_to_content(L, index, content);
    Error error;
    if (!content_open(content, &error))
        bind_raise(L, &error);
    return content;
}

static void push_piece(lua_State *L, const Pieces *pieces, const Piece *piece) {
    if (piece->kind == PIECE_BYTES) {
        lua_pushlstring(L, pieces->literals.data + piece->from, (size_t)piece->length);
    } else if (piece->kind == PIECE_ZEROS) {
        lua_pushinteger(L, (lua_Integer)piece->length);
    } else {
        lua_createtable(L, 2, 0);
        lua_pushinteger(L, (lua_Integer)piece->from);
        lua_rawseti(L, -2, 1);
        lua_pushinteger(L, (lua_Integer)piece->length);
        lua_rawseti(L, -2, 2);
    }
}

// A pkgrun.Content without its pieces. `stamp` may be NULL.
static void push_source(lua_State *L, const char *path, uint64_t size, const FileStamp *stamp) {
    lua_createtable(L, 0, 4);
    bind_set_text(L, "path", path);
    bind_set_integer(L, "size", (lua_Integer)size);
    if (stamp) {
        bind_push_stamp(L, stamp);
        lua_setfield(L, -2, "stamp");
    }
}

void bind_push_content(lua_State *L, const Content *source, const Pieces *pieces) {
    push_source(L, source->path, pieces->size, source->stamped ? &source->stamp : NULL);
    lua_newtable(L);
    for (size_t i = 0; i < pieces->count; i++) {
        push_piece(L, pieces, &pieces->items[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "pieces");
}

void bind_push_file(lua_State *L, const char *path, const FileStamp *stamp) {
    push_source(L, path, stamp->size, stamp);
}

// of_file(path) -> content
static int of_file(lua_State *L) {
    const char *path = bind_check_text(L, 1);
    Content *content = bind_guard(L, sizeof *content, release_content);
    Error error;
    if (!content_of_file(content, path, &error))
        bind_raise(L, &error);
    bind_push_file(L, path, &content->stamp);
    return 1;
}

// read(content, offset, length) -> string
static int read_range(lua_State *L) {
    uint64_t offset = (uint64_t)luaL_checkinteger(L, 2);
    size_t length = (size_t)luaL_checkinteger(L, 3);
    const Content *content = bind_open_content(L, 1);
    luaL_Buffer text;
    char *bytes = luaL_buffinitsize(L, &text, length);
    Error error;
    if (!content_read(content, offset, bytes, length, &error) || !content_verify(content, &error))
        bind_raise(L, &error);
    luaL_pushresultsize(&text, length);
    return 1;
}

// save(content, path, mode)
static int save(lua_State *L) {
    const char *path = bind_check_text(L, 2);
    mode_t mode = (mode_t)luaL_checkinteger(L, 3);
    Error error;
    if (!content_save(bind_open_content(L, 1), path, mode, &error))
        bind_raise(L, &error);
    return 0;
}

typedef struct {
    Content *items;
    size_t count;
} ContentList;

static void release_list(void *block) {
    ContentList *list = block;
    for (size_t i = 0; i < list->count; i++)
        content_free(&list->items[i]);
}

const Content *bind_content_list(lua_State *L, int index, size_t *count) {
    index = lua_absindex(L, index);
    luaL_checktype(L, index, LUA_TTABLE);
    *count = lua_rawlen(L, index);
    Content *items = bind_array(L, *count, sizeof *items);
    *(ContentList *)bind_guard(L, sizeof(ContentList), release_list) = (ContentList){items, *count};
    for (size_t i = 0; i < *count; i++) {
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        bind_to_content(L, -1, &items[i]);
        lua_pop(L, 1);
    }
    return items;
}

// digests(contents, sliced, progress) -> hex digests
static int digests_of(lua_State *L) {
    lua_settop(L, 3);
    size_t count;
    const Content *contents = bind_content_list(L, 1, &count);
    Digest *digests = bind_array(L, count, sizeof *digests);
    Progress progress = bind_progress(L, 3);
    Error error;
    if (!(lua_toboolean(L, 2) ? digest_sliced : digest_contents)(contents, count, digests, progress, &error))
        bind_raise(L, &error);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        bind_push_digest(L, &digests[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

// sha256_text(string) -> hex digest
static int sha256_text(lua_State *L) {
    size_t length;
    const char *text = luaL_checklstring(L, 1, &length);
    Digest digest = digest_bytes(text, length);
    bind_push_digest(L, &digest);
    return 1;
}

BIND_MODULE(content) {
    static const luaL_Reg functions[] = {
        {"of_file", of_file},    {"read", read_range},         {"save", save},
        {"digests", digests_of}, {"sha256_text", sha256_text}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
