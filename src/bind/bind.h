// What all bindings share. A binding checks its arguments, pushes a guard for whatever it will own, calls
// the core, and only then raises: Lua unwinds with longjmp, so nothing after a raise runs.
#ifndef PKGRUN_BIND_BIND_H
#define PKGRUN_BIND_BIND_H

#include "sys/digest.h"

#include <lauxlib.h>
#include <lua.h>

// As luaL_newstate. With PKGRUN_PLAIN_MALLOC set it is just that, so that memory checkers see each object.
lua_State *bind_new_state(void);
// Opens Lua's libraries and makes every `pkgrun.*` module loadable. The file src/bind/NAME_module.c
// defines `int bind_module_NAME(lua_State *L)`, which becomes the module `pkgrun.native.NAME`.
void bind_open_all(lua_State *L);
#define BIND_MODULE(name)                                                                                    \
    int bind_module_##name(lua_State *L);                                                                    \
    int bind_module_##name(lua_State *L)

// Pushes a zeroed block that `release` cleans up when the C function returns or raises. `release` must
// accept all zeros, and may be NULL. Otherwise the slot is to-be-closed: leave it on the stack, or
// call lua_closeslot before popping it: in Lua 5.4.4, a pop that closes a slot can corrupt the stack.
void *bind_guard(lua_State *L, size_t size, void (*release)(void *block));

// Pushes a guard for a zeroed array. It is freed at once, where a large userdata would wait for the
// collector.
void *bind_array(lua_State *L, size_t count, size_t item_size);

// Pushes an empty buffer under a guard.
Buffer *bind_buffer(lua_State *L);

// Registers the metatable of a kind of userdata. `methods` may include metamethods.
void bind_class(lua_State *L, const char *name, const luaL_Reg *methods);
// Pushes a zeroed userdata of that kind, with room for one user value.
void *bind_object(lua_State *L, const char *name, size_t size);

// How the chunk name of every embedded module starts, which tells our frames from a recipe's.
#define BIND_CHUNK_PREFIX "=pkgrun."
// Pushes "FILE:LINE" of the innermost Lua frame that is not pkgrun's own, or nil.
int bind_push_where(lua_State *L);
// Raises the error as a failure (see failure.lua) at the recipe's current line.
_Noreturn void bind_raise(lua_State *L, const Error *error);
// The same as fail() and fail_errno(), for a binding's own errors.
#define bind_fail(L, ...) bind_raise(L, error_format(&(Error){0}, __VA_ARGS__))
#define bind_fail_errno(L, ...) bind_raise(L, error_format_errno(&(Error){0}, __VA_ARGS__))
#define bind_raise_memory(L) bind_fail(L, "out of memory")

// A string without NUL bytes, which a system call would silently cut short.
const char *bind_check_text(lua_State *L, int index);

// Fields of the table at `table`. A string stays valid while the table holds it; nil gives NULL or `absent`.
const char *bind_text_field(lua_State *L, int table, const char *key);
lua_Integer bind_integer_field(lua_State *L, int table, const char *key, lua_Integer absent);
bool bind_boolean_field(lua_State *L, int table, const char *key);
// Pushes a NULL-terminated array of the strings in the list at `list`, which must outlive it.
const char **bind_text_list(lua_State *L, int list, size_t *count);

// Set a field of the table on top of the stack. A NULL string sets nothing.
void bind_set_text(lua_State *L, const char *key, const char *value);
void bind_set_integer(lua_State *L, const char *key, lua_Integer value);
void bind_set_boolean(lua_State *L, const char *key, bool value);

// Pushes 64 lower-case hex digits.
void bind_push_digest(lua_State *L, const Digest *digest);
// The reverse. Raises if `hex` is anything else.
Digest bind_parse_digest(lua_State *L, const char *hex);
// Pushes "SIZE:MTIME:CTIME:INODE".
void bind_push_stamp(lua_State *L, const FileStamp *stamp);

// Fills a zeroed, guarded Content from the pkgrun.Content table at `index`, which must outlive it. The
// source is not opened.
void bind_to_content(lua_State *L, int index, Content *content);
// The same for one content, under a guard that it pushes, and opened.
Content *bind_open_content(lua_State *L, int index);
// Pushes guards for the contents in the list at `index`, which are not opened.
const Content *bind_content_list(lua_State *L, int index, size_t *count);
// Pushes a pkgrun.Content with the source of `source` and these pieces.
void bind_push_content(lua_State *L, const Content *source, const Pieces *pieces);
// Pushes the pkgrun.Content of a whole file.
void bind_push_file(lua_State *L, const char *path, const FileStamp *stamp);

// Pushes a block that reports to the Lua function at `index`, or to no one if that is nil. Errors in the
// function are dropped: progress never fails the work.
Progress bind_progress(lua_State *L, int index);

#endif
