// What this executable was built from, and what it is linked to.
#include "bind/bind.h"
#include "bind/embedded.h"

#include <elfutils/version.h>
#include <jansson.h>
#include <libdeflate.h>
#include <lz4.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <string.h>
#include <zip.h>
#include <zlib.h>
#include <zstd.h>

// Sets a field to the first number in a text such as "OpenSSL 3.0.11 19 Sep 2023".
static void set_version(lua_State *L, const char *name, const char *text) {
    text += strcspn(text, "0123456789");
    lua_pushlstring(L, text, strcspn(text, " "));
    lua_setfield(L, -2, name);
}

// libraries() -> { name = version }. libelf and libdeflate do not say theirs at run time, so the headers do.
static int libraries(lua_State *L) {
    char elfutils[16];
    snprintf(elfutils, sizeof elfutils, "%d.%d", _ELFUTILS_VERSION / 1000, _ELFUTILS_VERSION % 1000);
    lua_newtable(L);
    set_version(L, "Jansson", jansson_version_str());
    set_version(L, "Lua", lua_ident);
    set_version(L, "libcrypto", OpenSSL_version(OPENSSL_VERSION));
    set_version(L, "libdeflate", LIBDEFLATE_VERSION_STRING);
    set_version(L, "libelf", elfutils);
    set_version(L, "liblz4", LZ4_versionString());
    set_version(L, "libzip", zip_libzip_version());
    set_version(L, "libzstd", ZSTD_versionString());
    set_version(L, "zlib", zlibVersion());
    return 1;
}

// sources() -> { module name = its Lua source }
static int sources(lua_State *L) {
    lua_newtable(L);
    for (const EmbeddedModule *module = embedded_modules; module->name; module++)
        bind_set_text(L, module->name, module->source);
    return 1;
}

BIND_MODULE(build) {
    static const luaL_Reg functions[] = {{"libraries", libraries}, {"sources", sources}, {NULL, NULL}};
    luaL_newlib(L, functions);
    bind_set_text(L, "version", PKGRUN_VERSION);
    bind_set_text(L, "id", embedded_build_id);
    lua_newtable(L);
    for (const EmbeddedModule *module = embedded_modules; module->name; module++)
        bind_set_boolean(L, module->name, true);
    lua_setfield(L, -2, "modules");
    return 1;
}
