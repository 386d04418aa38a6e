// pkgrun.native.terminal: where standard output and error lead.
#include "bind/bind.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

// size() -> the columns and rows of standard error, or nothing if it is not a terminal
static int size(lua_State *L) {
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0)
        return 0;
    lua_pushinteger(L, window.ws_col ? window.ws_col : 80);
    lua_pushinteger(L, window.ws_row ? window.ws_row : 24);
    return 2;
}

// is_merged() -> whether standard output and error are the same file
static int is_merged(lua_State *L) {
    struct stat output;
    struct stat error;
    lua_pushboolean(L, fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &error) == 0 &&
                           output.st_dev == error.st_dev && output.st_ino == error.st_ino);
    return 1;
}

static int close_stream(lua_State *L) {
    luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    return luaL_fileresult(L, fclose(stream->f) == 0, NULL);
}

// reserve_output() -> file: the caller gets standard output to itself, and all others get standard error
static int reserve_output(lua_State *L) {
    luaL_Stream *stream = bind_object(L, LUA_FILEHANDLE, sizeof *stream);
    int fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (fd < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 || !(stream->f = fdopen(fd, "w"))) {
        Error error;
        error_format_errno(&error, "cannot use standard output");
        if (fd >= 0)
            close(fd);
        bind_raise(L, &error);
    }
    stream->closef = close_stream;
    return 1;
}

BIND_MODULE(terminal) {
    static const luaL_Reg functions[] = {
        {"size", size}, {"is_merged", is_merged}, {"reserve_output", reserve_output}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
