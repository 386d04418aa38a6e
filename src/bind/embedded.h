// The tables that src/embed.sh generates. Each ends with an entry whose name is NULL.
#ifndef PKGRUN_BIND_EMBEDDED_H
#define PKGRUN_BIND_EMBEDDED_H

#include <lauxlib.h>

typedef struct {
    const char *name; // "pkgrun.wheel.value"
    const char *source;
    const char *bytecode; // with its line numbers; NULL if the build had no Lua to compile it
    size_t bytecode_size;
} EmbeddedModule;

extern const EmbeddedModule embedded_modules[];
extern const luaL_Reg native_modules[];
// A digest of all sources, so that records notice any new pkgrun.
extern const char embedded_build_id[];

#endif
