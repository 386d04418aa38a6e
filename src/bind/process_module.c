// Subprocesses, untraced.
#include "bind/bind.h"
#include "sys/process.h"

#include <unistd.h>

static int release_process(lua_State *L) {
    process_free(lua_touserdata(L, 1));
    return 0;
}

static void set_capture(lua_State *L, int result, const char *key, int capture) {
    if (capture <= 0)
        return;
    Buffer *text = bind_buffer(L);
    Error error;
    if (!process_read_capture(capture, text, &error))
        bind_raise(L, &error);
    lua_pushlstring(L, text->data, text->size);
    lua_setfield(L, result, key);
}

// process:wait(timeout) -> { status, signal, timed_out, stdout, stderr }
static int wait_for(lua_State *L) {
    Process *process = luaL_checkudata(L, 1, "pkgrun.Process");
    Error error;
    if (!process_wait(process, luaL_optnumber(L, 2, 0), &error))
        bind_raise(L, &error);
    lua_newtable(L);
    int result = lua_gettop(L);
    bind_set_integer(L, "status", process->status);
    bind_set_boolean(L, "timed_out", process->timed_out);
    if (process->signal)
        bind_set_integer(L, "signal", process->signal);
    set_capture(L, result, "stdout", process->output);
    set_capture(L, result, "stderr", process->errors);
    process_free(process);
    lua_pushvalue(L, result);
    return 1;
}

// process:ends_within(seconds) -> boolean
static int ends_within(lua_State *L) {
    const Process *process = luaL_checkudata(L, 1, "pkgrun.Process");
    lua_pushboolean(L, process_ends_within(process, luaL_checknumber(L, 2)));
    return 1;
}

// process:pid() -> integer
static int pid_of(lua_State *L) {
    const Process *process = luaL_checkudata(L, 1, "pkgrun.Process");
    lua_pushinteger(L, process->pid);
    return 1;
}

// start(program, arguments, environment?, { cwd, capture_output, capture_errors }) -> process
static int start(lua_State *L) {
    luaL_checktype(L, 4, LUA_TTABLE);
    Command command = {.program = bind_check_text(L, 1),
                       .directory = bind_text_field(L, 4, "cwd"),
                       .capture_output = bind_boolean_field(L, 4, "capture_output"),
                       .capture_errors = bind_boolean_field(L, 4, "capture_errors")};
    command.arguments = bind_text_list(L, 2, NULL);
    command.environment = lua_isnil(L, 3) ? (const char **)environ : bind_text_list(L, 3, NULL);
    Process *process = bind_object(L, "pkgrun.Process", sizeof *process);
    Error error;
    if (!process_start(process, &command, &error)) {
        process_free(process);
        bind_raise(L, &error);
    }
    return 1;
}

BIND_MODULE(process) {
    static const luaL_Reg methods[] = {{"wait", wait_for},
                                       {"ends_within", ends_within},
                                       {"pid", pid_of},
                                       {"__gc", release_process},
                                       {NULL, NULL}};
    static const luaL_Reg functions[] = {{"start", start}, {NULL, NULL}};
    bind_class(L, "pkgrun.Process", methods);
    luaL_newlib(L, functions);
    return 1;
}
