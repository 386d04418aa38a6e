// Facts about this machine and this process.
#include "bind/bind.h"
#include "sys/process.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

// machine() -> as `uname -m` prints it
static int machine(lua_State *L) {
    struct utsname names;
    lua_pushstring(L, uname(&names) == 0 ? names.machine : NULL);
    return 1;
}

// glibc() -> the version of the glibc that is running, not the one built against; nil under another libc
static int glibc(lua_State *L) {
#ifdef __GLIBC__
    lua_pushstring(L, gnu_get_libc_version());
#else
    lua_pushnil(L);
#endif
    return 1;
}

static int cpus(lua_State *L) {
    lua_pushinteger(L, threads_cpus());
    return 1;
}

// environment() -> every variable, by name
static int environment(lua_State *L) {
    lua_newtable(L);
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals)
            continue;
        lua_pushlstring(L, *entry, (size_t)(equals - *entry));
        lua_pushstring(L, equals + 1);
        lua_rawset(L, -3);
    }
    return 1;
}

// clock() -> seconds since some fixed moment
static int monotonic_clock(lua_State *L) {
    lua_pushnumber(L, process_clock());
    return 1;
}

BIND_MODULE(host) {
    static const luaL_Reg functions[] = {
        {"machine", machine},         {"glibc", glibc},           {"cpus", cpus},
        {"environment", environment}, {"clock", monotonic_clock}, {NULL, NULL}};
    luaL_newlib(L, functions);
    bind_set_integer(L, "bits", 8 * sizeof(void *));
    return 1;
}
