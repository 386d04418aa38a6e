// The file system, untraced.
#include "bind/bind.h"
#include "sys/atomic_file.h"
#include "sys/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char *kind_of(mode_t mode) {
    if (S_ISREG(mode))
        return "file";
    if (S_ISDIR(mode))
        return "directory";
    return S_ISLNK(mode) ? "link" : "other";
}

// Pushes a pkgrun.FileInfo that lacks its path.
static void push_info(lua_State *L, mode_t mode, const FileStamp *stamp) {
    lua_createtable(L, 0, 7);
    bind_set_text(L, "kind", kind_of(mode));
    bind_set_integer(L, "size", (lua_Integer)stamp->size);
    bind_set_integer(L, "mode", mode & 07777);
    bind_set_boolean(L, "executable", (mode & 0111) != 0);
    bind_push_stamp(L, stamp);
    lua_setfield(L, -2, "stamp");
}

static int check_call(lua_State *L, int result, const char *action, const char *path) {
    if (result != 0)
        bind_raise(L, error_cannot(&(Error){0}, action, path));
    return 0;
}

static int stat_with(lua_State *L, int (*ask)(const char *, struct stat *)) {
    const char *path = bind_check_text(L, 1);
    struct stat status;
    int result = ask(path, &status);
    if (result != 0 && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == EACCES)) {
        lua_pushnil(L);
        return 1;
    }
    check_call(L, result, "read", path);
    FileStamp stamp = file_stamp(&status);
    push_info(L, status.st_mode, &stamp);
    bind_set_text(L, "path", path);
    return 1;
}

// stat(path) -> info, or nil if nothing can be reached there
static int stat_target(lua_State *L) {
    return stat_with(L, stat);
}

// lstat(path) -> the same for a symlink itself
static int stat_link(lua_State *L) {
    return stat_with(L, lstat);
}

// read(path) -> string
static int read_all(lua_State *L) {
    const char *path = bind_check_text(L, 1);
    Buffer *contents = bind_buffer(L);
    Error error;
    if (!file_read_all(path, contents, &error))
        bind_raise(L, &error);
    lua_pushlstring(L, contents->data, contents->size);
    return 1;
}

// write(path, text, mode = 0644), by rename
static int write_all(lua_State *L) {
    const char *path = bind_check_text(L, 1);
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    mode_t mode = (mode_t)luaL_optinteger(L, 3, 0644);
    AtomicFile file = {0};
    Error error;
    if (atomic_file_open(&file, path, mode, &error) && file_write_all(file.fd, path, text, size, &error) &&
        atomic_file_commit(&file, &error))
        return 0;
    atomic_file_discard(&file);
    bind_raise(L, &error);
}

// append(path, text)
static int append(lua_State *L) {
    const char *path = bind_check_text(L, 1);
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    Error error;
    if (!file_append(path, text, size, &error))
        bind_raise(L, &error);
    return 0;
}

// touch(path) -> whether its times could be set to now
static int touch(lua_State *L) {
    lua_pushboolean(L, utimensat(AT_FDCWD, bind_check_text(L, 1), NULL, 0) == 0);
    return 1;
}

// birth(path) -> nanoseconds and the count of its names, or nil
static int birth(lua_State *L) {
    int64_t nanoseconds;
    uint32_t links;
    if (!file_birth(bind_check_text(L, 1), &nanoseconds, &links)) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushinteger(L, nanoseconds);
    lua_pushinteger(L, links);
    return 2;
}

static void release_found(void *found) {
    found_free(found);
}

// find(root, pattern, keep_directories, names_only, keep_links) -> infos, each with `name`, its path below
// the root ("" is "."). With `names_only` they have just that and `path`.
static int find(lua_State *L) {
    const char *root = bind_check_text(L, 1), *text = bind_check_text(L, 2);
    size_t root_length = lua_rawlen(L, 1);
    WalkOptions options = {
        .keep_directories = lua_toboolean(L, 3),
        .names_only = lua_toboolean(L, 4),
        .keep_links = lua_toboolean(L, 5),
    };
    FoundList *found = bind_guard(L, sizeof *found, release_found);
    Pattern pattern;
    Error error;
    if (!pattern_compile(&pattern, text, &error) ||
        !walk_find(root_length > 0 ? root : ".", &pattern, options, found, &error))
        bind_raise(L, &error);
    const char *separator = root_length == 0 || root[root_length - 1] == '/' ? "" : "/";
    lua_createtable(L, (int)found->count, 0);
    for (size_t i = 0; i < found->count; i++) {
        const Found *item = &found->items[i];
        if (options.names_only)
            lua_createtable(L, 0, 2);
        else
            push_info(L, item->mode, &item->stamp);
        bind_set_text(L, "name", item->name);
        lua_pushfstring(L, "%s%s%s", root, separator, item->name);
        lua_setfield(L, -2, "path");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

// can_list(directory) -> whether it is there, and this user may see what it holds
static int can_list(lua_State *L) {
    lua_pushboolean(L, access(bind_check_text(L, 1), R_OK | X_OK) == 0);
    return 1;
}

// mkdir(path), with its parents
static int make_directories(lua_State *L) {
    Error error;
    if (!file_make_directories(bind_check_text(L, 1), &error))
        bind_raise(L, &error);
    return 0;
}

// remove(path), with all below it
static int remove_tree(lua_State *L) {
    Error error;
    if (!walk_remove(bind_check_text(L, 1), &error))
        bind_raise(L, &error);
    return 0;
}

// rmdir(path) -> whether there was an empty directory to remove
static int remove_empty(lua_State *L) {
    lua_pushboolean(L, rmdir(bind_check_text(L, 1)) == 0);
    return 1;
}

// rename(from, to) -> false if they are on different file systems
static int rename_path(lua_State *L) {
    const char *from = bind_check_text(L, 1), *to = bind_check_text(L, 2);
    int result = rename(from, to);
    if (result != 0 && errno != EXDEV)
        bind_fail_errno(L, "cannot move %s to %s", from, to);
    lua_pushboolean(L, result == 0);
    return 1;
}

// symlink(target, path)
static int make_symlink(lua_State *L) {
    const char *target = bind_check_text(L, 1), *path = bind_check_text(L, 2);
    return check_call(L, symlink(target, path), "make the link", path);
}

// readlink(path) -> the target, or nil if it is no symlink
static int read_symlink(lua_State *L) {
    char target[PATH_MAX];
    ssize_t length = readlink(bind_check_text(L, 1), target, sizeof target);
    if (length < 0)
        lua_pushnil(L);
    else
        lua_pushlstring(L, target, (size_t)length);
    return 1;
}

// realpath(path) -> the absolute path without symlinks, or nil if it does not exist
static int resolve(lua_State *L) {
    char resolved[PATH_MAX];
    lua_pushstring(L, realpath(bind_check_text(L, 1), resolved));
    return 1;
}

// chmod(path, mode)
static int change_mode(lua_State *L) {
    const char *path = bind_check_text(L, 1);
    return check_call(L, chmod(path, (mode_t)luaL_checkinteger(L, 2)), "change the mode of", path);
}

static int change_directory(lua_State *L) {
    const char *path = bind_check_text(L, 1);
    return check_call(L, chdir(path), "enter", path);
}

static int current_directory(lua_State *L) {
    char path[PATH_MAX];
    if (!getcwd(path, sizeof path))
        bind_fail_errno(L, "cannot find the current directory");
    lua_pushstring(L, path);
    return 1;
}

// mkdtemp(prefix) -> a new private directory whose path starts so
static int make_temporary_directory(lua_State *L) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%sXXXXXX", bind_check_text(L, 1));
    check_call(L, mkdtemp(path) ? 0 : -1, "make the directory", path);
    lua_pushstring(L, path);
    return 1;
}

BIND_MODULE(file) {
    static const luaL_Reg functions[] = {{"stat", stat_target},
                                         {"lstat", stat_link},
                                         {"read", read_all},
                                         {"write", write_all},
                                         {"append", append},
                                         {"touch", touch},
                                         {"birth", birth},
                                         {"find", find},
                                         {"can_list", can_list},
                                         {"mkdir", make_directories},
                                         {"remove", remove_tree},
                                         {"rmdir", remove_empty},
                                         {"rename", rename_path},
                                         {"symlink", make_symlink},
                                         {"readlink", read_symlink},
                                         {"realpath", resolve},
                                         {"chmod", change_mode},
                                         {"chdir", change_directory},
                                         {"cwd", current_directory},
                                         {"mkdtemp", make_temporary_directory},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
