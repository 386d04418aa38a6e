// Cheap memory for the first moments of a forked worker.
//
// After a fork, each page of the heap is copied when it is first written, and malloc fills the holes in all
// of them. Taking small blocks from one fresh region in turn halves what a short step costs.
#ifndef PKGRUN_BIND_SCRATCH_H
#define PKGRUN_BIND_SCRATCH_H

#include <lua.h>

// The region is never reused, and once it is full Lua's own allocator takes over again.
void scratch_begin(lua_State *L);

#endif
