// Creates the Lua state and hands it the command line.
#include "bind/bind.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

static int run(lua_State *L) {
    char **arguments = lua_touserdata(L, 1);
    bind_open_all(L);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "pkgrun.cli.main");
    lua_call(L, 1, 1);
    lua_getfield(L, -1, "run");
    lua_newtable(L);
    for (lua_Integer i = 0; arguments[i]; i++) {
        lua_pushstring(L, arguments[i]);
        lua_rawseti(L, -2, i);
    }
    lua_call(L, 1, 1);
    return 1;
}

// A standard stream that the caller has closed would otherwise become the next file that is opened.
static void fill_standard_streams(void) {
    int fd;
    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

int main(int argc, char **argv) {
    (void)argc;
    fill_standard_streams();
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD,
            256 << 10); // glibc would raise it as large blocks are freed, and then keep them
#endif
    lua_State *L = bind_new_state();
    if (!L) {
        fputs("pkgrun: out of memory\n", stderr);
        return 1;
    }
    lua_pushcfunction(L, run);
    lua_pushlightuserdata(L, argv);
    int status = 1;
    if (lua_pcall(L, 1, 1, 0) == LUA_OK)
        status = (int)lua_tointeger(L, -1);
    else
        fprintf(stderr, "pkgrun: %s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "cannot report an error");
    lua_close(L);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("pkgrun: cannot write to standard output");
        status = status ? status : 1;
    }
    return status;
}
