// Lua values to and from JSON, through Jansson.
#include "bind/bind.h"

#include <jansson.h>
#include <stdlib.h>

enum { MOST_DEPTH = 200 };

// Marks a table as an object, which only an empty one needs.
static const char OBJECT[] = "pkgrun.JsonObject";

typedef struct {
    json_t *root;
    char *text;
} Document;

static void release_document(void *block) {
    Document *document = block;
    json_decref(document->root);
    free(document->text);
}

_Noreturn static void refuse(lua_State *L, const char *reason) {
    bind_fail(L, "cannot write as JSON: %s", reason);
}

static bool is_list(lua_State *L, int table) {
    if (luaL_getmetafield(L, table, "__name") != LUA_TNIL) {
        lua_pop(L, 1);
        return false;
    }
    lua_Unsigned keys = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1))
        keys++;
    return keys == lua_rawlen(L, table);
}

// The value on top of the stack; for a table, an empty container. NULL if JSON cannot hold it.
static json_t *new_value(lua_State *L) {
    switch (lua_type(L, -1)) {
    case LUA_TNIL:
    case LUA_TLIGHTUSERDATA:
        return json_null();
    case LUA_TBOOLEAN:
        return json_boolean(lua_toboolean(L, -1));
    case LUA_TNUMBER:
        return lua_isinteger(L, -1) ? json_integer(lua_tointeger(L, -1)) : json_real(lua_tonumber(L, -1));
    case LUA_TSTRING:
        return json_stringn(lua_tostring(L, -1), lua_rawlen(L, -1));
    case LUA_TTABLE:
        return is_list(L, lua_gettop(L)) ? json_array() : json_object();
    default:
        return NULL;
    }
}

static json_t *check_value(lua_State *L) {
    json_t *value = new_value(L);
    if (!value && lua_type(L, -1) == LUA_TSTRING)
        refuse(L, lua_pushfstring(L, "the text \"%s\" is not UTF-8", lua_tostring(L, -1)));
    if (!value)
        refuse(L, lua_pushfstring(L, "it has no form for %s", luaL_tolstring(L, -1, NULL)));
    return value;
}

// Each child joins its container before it is filled, so the guarded root owns everything if this raises.
static void fill(lua_State *L, json_t *container, int depth) {
    if (!lua_istable(L, -1))
        return;
    if (depth > MOST_DEPTH)
        refuse(L, "the tables nest too deeply, or contain themselves");
    luaL_checkstack(L, 8, NULL);
    if (json_is_array(container)) {
        for (lua_Integer i = 1, count = (lua_Integer)lua_rawlen(L, -1); i <= count; i++, lua_pop(L, 1)) {
            lua_rawgeti(L, -1, i);
            json_t *child = check_value(L);
            if (json_array_append_new(container, child) != 0)
                refuse(L, "out of memory");
            fill(L, child, depth + 1);
        }
        return;
    }
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING)
            refuse(L, "a table must be a list, or have only strings as keys");
        const char *key = bind_check_text(L, -2);
        json_t *child = check_value(L);
        if (json_object_set_new(container, key, child) != 0)
            refuse(L, lua_pushfstring(L, "the key \"%s\" is not UTF-8", key));
        fill(L, child, depth + 1);
    }
}

// encode(value, indent) -> string, with sorted keys
static int encode(lua_State *L) {
    size_t indent = (size_t)luaL_optinteger(L, 2, 0);
    lua_settop(L, 1);
    Document *document = bind_guard(L, sizeof *document, release_document);
    lua_pushvalue(L, 1);
    document->root = check_value(L);
    fill(L, document->root, 0);
    size_t flags = JSON_ENCODE_ANY | JSON_SORT_KEYS | (size_t)JSON_REAL_PRECISION(15) | JSON_INDENT(indent);
    document->text = json_dumps(document->root, flags);
    if (!document->text)
        refuse(L, "out of memory");
    lua_pushstring(L, document->text);
    return 1;
}

// Jansson's parser limits the depth.
static void push_value(lua_State *L, json_t *value) {
    luaL_checkstack(L, 4, NULL);
    if (json_is_object(value)) {
        lua_newtable(L);
        if (json_object_size(value) == 0)
            luaL_setmetatable(L, OBJECT);
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
            push_value(L, json_object_iter_value(at));
            lua_setfield(L, -2, json_object_iter_key(at));
        }
    } else if (json_is_array(value)) {
        lua_newtable(L);
        for (size_t i = 0; i < json_array_size(value); i++) {
            push_value(L, json_array_get(value, i));
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
    } else if (json_is_string(value)) {
        lua_pushlstring(L, json_string_value(value), json_string_length(value));
    } else if (json_is_integer(value)) {
        lua_pushinteger(L, json_integer_value(value));
    } else if (json_is_real(value)) {
        lua_pushnumber(L, json_real_value(value));
    } else if (json_is_boolean(value)) {
        lua_pushboolean(L, json_is_true(value));
    } else {
        lua_pushlightuserdata(L, NULL);
    }
}

// decode(text, name) -> value
static int decode(lua_State *L) {
    size_t length;
    const char *text = luaL_checklstring(L, 1, &length), *name = bind_check_text(L, 2);
    Document *document = bind_guard(L, sizeof *document, release_document);
    json_error_t problem;
    document->root = json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &problem);
    if (!document->root)
        bind_fail(L, "%s:%d: not valid JSON: %s", name, problem.line, problem.text);
    push_value(L, document->root);
    return 1;
}

BIND_MODULE(json) {
    static const luaL_Reg functions[] = {{"encode", encode}, {"decode", decode}, {NULL, NULL}};
    luaL_newlib(L, functions);
    luaL_newmetatable(L, OBJECT);
    lua_setfield(L, -2, "Object");
    lua_pushlightuserdata(L, NULL);
    lua_setfield(L, -2, "null");
    return 1;
}
