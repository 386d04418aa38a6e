// Where Lua's memory comes from in a worker that has just been forked.
#ifndef PKGRUN_BIND_WORKER_HEAP_H
#define PKGRUN_BIND_WORKER_HEAP_H

#include <lua.h>

// Puts Lua's first small blocks side by side. malloc would fit them into the holes in the parent's heap, and
// the kernel would copy a page for each, which is much of what a short step costs. Call it once.
void worker_heap_begin(lua_State *L);

#endif
