// pkgrun.native.workers: forked workers, the signals that stop them and the lock of a run. Slots count
// from 1.
#include "bind/bind.h"
#include "engine/lock.h"
#include "engine/signals.h"
#include "engine/workers.h"
#include "sys/process_tree.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char WORKERS[] = "pkgrun.Workers";

static size_t check_slot(lua_State *L, const Workers *workers) {
    size_t slot = (size_t)luaL_checkinteger(L, 2) - 1;
    luaL_argcheck(L, slot < workers->count, 2, "no such slot");
    return slot;
}

// open(count) -> workers
static int open_workers(lua_State *L) {
    size_t count = (size_t)luaL_checkinteger(L, 1);
    Workers *workers = bind_object(L, WORKERS, sizeof *workers);
    Error error;
    if (!workers_open(workers, count, &error))
        bind_raise(L, &error);
    return 1;
}

// workers:fork(slot, "separate"|"merged"|"console") -> true in the worker, false in the parent
static int fork_worker(lua_State *L) {
    static const char *const wirings[] = {"separate", "merged", "console", NULL};
    Workers *workers = luaL_checkudata(L, 1, WORKERS);
    bool in_worker;
    Error error;
    if (!workers_fork(workers, check_slot(L, workers), (Wiring)luaL_checkoption(L, 3, NULL, wirings),
                      &in_worker, &error))
        bind_raise(L, &error);
    lua_pushboolean(L, in_worker);
    return 1;
}

static void push_news(lua_State *L, const Worker *worker, size_t slot) {
    static const char *const names[STREAM_COUNT] = {"channel", "stdout", "stderr"};
    lua_newtable(L);
    bind_set_integer(L, "slot", (lua_Integer)slot + 1);
    for (size_t stream = 0; stream < STREAM_COUNT; stream++) {
        if (worker->received[stream].size > 0) {
            lua_pushlstring(L, worker->received[stream].data, worker->received[stream].size);
            lua_setfield(L, -2, names[stream]);
        }
    }
    if (worker->has_ended && WIFEXITED(worker->status))
        bind_set_integer(L, "status", WEXITSTATUS(worker->status));
    else if (worker->has_ended)
        bind_set_text(L, "signal", strsignal(WTERMSIG(worker->status)));
}

// workers:wait(seconds) -> { { slot, channel?, stdout?, stderr?, status?, signal? }... }
static int wait_for_news(lua_State *L) {
    Workers *workers = luaL_checkudata(L, 1, WORKERS);
    Error error;
    if (!workers_wait(workers, luaL_checknumber(L, 2), &error))
        bind_raise(L, &error);
    lua_newtable(L);
    lua_Integer count = 0;
    for (size_t slot = 0; slot < workers->count; slot++) {
        if (workers->slots[slot].pid) {
            push_news(L, &workers->slots[slot], slot);
            lua_rawseti(L, -2, ++count);
        }
    }
    return 1;
}

// workers:answer(slot, bytes)
static int answer(lua_State *L) {
    Workers *workers = luaL_checkudata(L, 1, WORKERS);
    size_t size;
    const char *bytes = luaL_checklstring(L, 3, &size);
    workers_answer(workers, check_slot(L, workers), bytes, size);
    return 0;
}

// workers:send(bytes) -> the answer, in a worker
static int send_message(lua_State *L) {
    Workers *workers = luaL_checkudata(L, 1, WORKERS);
    size_t size;
    const char *bytes = luaL_checklstring(L, 2, &size);
    Buffer *reply = bind_buffer(L);
    Error error;
    if (!worker_send(workers, bytes, size, reply, &error))
        bind_raise(L, &error);
    lua_pushlstring(L, reply->data, reply->size);
    return 1;
}

static int collect(lua_State *L) {
    workers_close(luaL_checkudata(L, 1, WORKERS));
    return 0;
}

// exit(status), in a worker
static int exit_worker(lua_State *L) {
    worker_exit((int)luaL_checkinteger(L, 1));
}

// flush(): of every Lua file, whether or not its owner closes it
static int flush(lua_State *L) {
    (void)L;
    (void)fflush(NULL);
    return 0;
}

static int end_on_signal(lua_State *L) {
    (void)L;
    signals_end_run();
    return 0;
}

static int is_interrupted(lua_State *L) {
    lua_pushboolean(L, signals_received() != 0);
    return 1;
}

static int end_if_interrupted(lua_State *L) {
    (void)L;
    (void)fflush(NULL);
    signals_finish();
    return 0;
}

// lock(path, wait) -> "taken", "busy" or "unsupported"
static int lock(lua_State *L) {
    static const char *const names[] = {"taken", "busy", "unsupported"};
    LockOutcome outcome;
    Error error;
    if (!lock_take(bind_check_text(L, 1), lua_toboolean(L, 2), &outcome, &error))
        bind_raise(L, &error);
    lua_pushstring(L, names[outcome]);
    return 1;
}

static int pid(lua_State *L) {
    lua_pushinteger(L, getpid());
    return 1;
}

// is_ancestor(pid) -> whether that process started this one
static int is_ancestor(lua_State *L) {
    lua_pushboolean(L, process_tree_descends_from(getpid(), (pid_t)luaL_checkinteger(L, 1)));
    return 1;
}

BIND_MODULE(workers) {
    static const luaL_Reg methods[] = {{"fork", fork_worker},  {"wait", wait_for_news}, {"answer", answer},
                                       {"send", send_message}, {"__gc", collect},       {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"open", open_workers},
        {"exit", exit_worker},
        {"flush", flush},
        {"end_on_signal", end_on_signal},
        {"is_interrupted", is_interrupted},
        {"end_if_interrupted", end_if_interrupted},
        {"lock", lock},
        {"pid", pid},
        {"is_ancestor", is_ancestor},
        {NULL, NULL},
    };
    bind_class(L, WORKERS, methods);
    luaL_newlib(L, functions);
    return 1;
}
