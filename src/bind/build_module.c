// What this executable was built from.
#include "bind/bind.h"
#include "bind/embedded.h"

BIND_MODULE(build) {
    lua_newtable(L);
    bind_set_text(L, "version", PKGRUN_VERSION);
    bind_set_text(L, "id", embedded_build_id);
    lua_newtable(L);
    for (const EmbeddedModule *module = embedded_modules; module->name; module++)
        bind_set_boolean(L, module->name, true);
    lua_setfield(L, -2, "modules");
    return 1;
}
