// A Lua interpreter with pkgrun's modules inside, so that busted can test them, also under the sanitizers.
#include "bind/bind.h"

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: test-lua SCRIPT [ARGUMENT...]\n", stderr);
        return 2;
    }
    lua_State *L = bind_new_state();
    bind_open_all(L);
    lua_newtable(L);
    for (int i = 0; i < argc; i++) {
        lua_pushstring(L, argv[i]);
        lua_rawseti(L, -2, i - 1);
    }
    lua_setglobal(L, "arg");
    int failed = luaL_dofile(L, argv[1]);
    if (failed)
        fprintf(stderr, "%s\n", luaL_tolstring(L, -1, NULL));
    lua_close(L);
    return failed;
}
