// Runs the Lua file that FUZZ_TARGET names under libFuzzer. The file returns a function of the input, and
// any error from that is a finding.
//
// Compiled-in coverage would see only the interpreter, so a hook counts each step from line to line.
#include "bind/bind.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t counters[1 << 16];
static uint32_t previous_line;
static lua_State *state;

// A function's extent tells it from those of other files and, unlike an address, is the same in every run.
__attribute__((no_sanitize("address", "undefined", "coverage"))) static void count_line(lua_State *L,
                                                                                        lua_Debug *frame) {
    lua_getinfo(L, "S", frame);
    uint32_t line = (uint32_t)frame->currentline;
    line = (line * 1021 + (uint32_t)frame->linedefined) * 1021 + (uint32_t)frame->lastlinedefined;
    line = line * UINT32_C(0x9e3779b1) >> 16;
    uint8_t *counter = &counters[line ^ previous_line >> 1];
    *counter += *counter < UINT8_MAX;
    previous_line = line;
}

// crc32(bytes), for a target that builds archives
static int checksum(lua_State *L) {
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    lua_pushinteger(L, (lua_Integer)crc32_z(0, (const Bytef *)bytes, size));
    return 1;
}

static void expect_ok(int status) {
    if (status != LUA_OK) {
        fprintf(stderr, "finding: %s\n", luaL_tolstring(state, -1, NULL));
        abort();
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the signature
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    const char *target = getenv("FUZZ_TARGET");
    if (!target) {
        fputs("FUZZ_TARGET is not set; start this through tests/fuzz/run.sh\n", stderr);
        exit(2);
    }
    state = luaL_newstate();
    bind_open_all(state);
    expect_ok(luaL_loadfile(state, target));
    lua_pushcfunction(state, checksum);
    expect_ok(lua_pcall(state, 1, 1, 0));
    lua_sethook(state, count_line, LUA_MASKLINE, 0);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    previous_line = 0;
    lua_pushvalue(state, 1);
    lua_pushlstring(state, (const char *)bytes, size);
    expect_ok(lua_pcall(state, 1, 0, 0));
    return 0;
}
