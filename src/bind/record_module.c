// The lines of a wheel's RECORD, whose digests are in URL-safe base64 without padding.
#include "bind/bind.h"

#include <inttypes.h>
#include <openssl/evp.h>
#include <string.h>

enum { BASE64_ROOM = 2 * DIGEST_MOST_SIZE, TAIL_ROOM = BASE64_ROOM + 32 };

static void to_base64(const unsigned char *bytes, size_t size, char text[BASE64_ROOM]) {
    EVP_EncodeBlock((unsigned char *)text, bytes, (int)size);
    text[(4 * size + 2) / 3] = '\0';
    for (char *c = text; (c = strpbrk(c, "+/")); c++)
        *c = *c == '+' ? '-' : '_';
}

static int push_base64(lua_State *L, const unsigned char *bytes, size_t size) {
    char text[BASE64_ROOM];
    to_base64(bytes, size, text);
    lua_pushstring(L, text);
    return 1;
}

// What follows the name on a member's line.
static size_t format_tail(lua_State *L, const char *sha256, lua_Integer size, char tail[TAIL_ROOM]) {
    Digest digest = bind_parse_digest(L, sha256 ? sha256 : "");
    char text[BASE64_ROOM];
    to_base64(digest.bytes, DIGEST_SIZE, text);
    return (size_t)snprintf(tail, TAIL_ROOM, ",sha256=%s,%" PRId64, text, (int64_t)size);
}

static void append_name(Buffer *text, const char *name) {
    if (!strpbrk(name, ",\"")) {
        buffer_append_text(text, name);
        return;
    }
    buffer_append_text(text, "\"");
    for (const char *c = name; *c; c++)
        buffer_append(text, *c == '"' ? "\"\"" : c, *c == '"' ? 2 : 1);
    buffer_append_text(text, "\"");
}

static int push_text(lua_State *L, const Buffer *text) {
    if (text->failed)
        bind_raise_memory(L);
    lua_pushlstring(L, text->data, text->size);
    return 1;
}

// format(count, describe) -> lines, where describe(index) gives a name, a digest in hex and a size
static int format(lua_State *L) {
    lua_Integer count = luaL_checkinteger(L, 1);
    Buffer *text = bind_buffer(L);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_pushvalue(L, 2);
        lua_pushinteger(L, i);
        lua_call(L, 1, 3);
        char tail[TAIL_ROOM];
        append_name(text, bind_check_text(L, -3));
        buffer_append(text, tail, format_tail(L, bind_check_text(L, -2), luaL_checkinteger(L, -1), tail));
        buffer_append_text(text, "\n");
        lua_pop(L, 3);
    }
    return push_text(L, text);
}

// own_line(name) -> the line by which RECORD lists itself
static int own_line(lua_State *L) {
    const char *name = bind_check_text(L, 1);
    Buffer *text = bind_buffer(L);
    append_name(text, name);
    buffer_append_text(text, ",,\n");
    return push_text(L, text);
}

// If the line is just what `format` would write for an entry in the table, takes the entry out.
static bool tick_off(lua_State *L, int entries, const char *line, size_t length) {
    const char *comma = memchr(line, ',', length);
    if (!comma || *line == '"')
        return false;
    int name = lua_gettop(L) + 1, entry = name + 1;
    lua_pushlstring(L, line, (size_t)(comma - line));
    lua_pushvalue(L, name);
    bool agrees = lua_rawget(L, entries) == LUA_TTABLE;
    if (agrees) {
        char tail[TAIL_ROOM];
        size_t size = format_tail(L, bind_text_field(L, entry, "sha256"),
                                  bind_integer_field(L, entry, "size", 0), tail);
        agrees = size == (size_t)(line + length - comma) && memcmp(comma, tail, size) == 0;
    }
    lua_pop(L, 1);
    if (agrees) {
        lua_pushnil(L);
        lua_rawset(L, entries);
    }
    lua_settop(L, name - 1);
    return agrees;
}

// sift(text, entries_by_name, doubt): calls doubt(line, number) for each line that ticks off no entry
static int sift(lua_State *L) {
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size), *end = text + size;
    luaL_checktype(L, 2, LUA_TTABLE);
    for (lua_Integer number = 1; text < end; number++) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((newline ? newline : end) - text);
        if (!tick_off(L, 2, text, length)) {
            lua_pushvalue(L, 3);
            lua_pushlstring(L, text, length);
            lua_pushinteger(L, number);
            lua_call(L, 2, 0);
        }
        text += length + 1;
    }
    return 0;
}

// of_sha256(hex) -> base64
static int of_sha256(lua_State *L) {
    Digest digest = bind_parse_digest(L, bind_check_text(L, 1));
    return push_base64(L, digest.bytes, DIGEST_SIZE);
}

// of_content(content, algorithm) -> base64
static int of_content(lua_State *L) {
    const char *algorithm = bind_check_text(L, 2);
    unsigned char digest[DIGEST_MOST_SIZE];
    unsigned size = 0;
    Error error;
    if (!digest_named(algorithm, bind_open_content(L, 1), digest, &size, &error))
        bind_raise(L, &error);
    return push_base64(L, digest, size);
}

BIND_MODULE(record) {
    static const luaL_Reg functions[] = {{"format", format},       {"own_line", own_line},     {"sift", sift},
                                         {"of_sha256", of_sha256}, {"of_content", of_content}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
