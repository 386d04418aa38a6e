// pkgrun.native.schedule: the step graph and the scheduler. Steps and slots count from 1.
#include "bind/bind.h"
#include "engine/schedule.h"

static const char SCHEDULE[] = "pkgrun.Schedule";

// Pushes a block that stays alive through the table at `keep`, and pops it again.
static void *keep_block(lua_State *L, int keep, size_t count, size_t size) {
    void *block = lua_newuserdatauv(L, count * size, 0);
    lua_rawsetp(L, keep, block);
    return block;
}

static const size_t *to_indexes(lua_State *L, int list, int keep, size_t limit, size_t *count) {
    luaL_checktype(L, list, LUA_TTABLE);
    *count = lua_rawlen(L, list);
    size_t *indexes = keep_block(L, keep, *count, sizeof *indexes);
    for (size_t i = 0; i < *count; i++) {
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        indexes[i] = (size_t)lua_tointeger(L, -1) - 1;
        luaL_argcheck(L, indexes[i] < limit, 1, "no such step");
        lua_pop(L, 1);
    }
    return indexes;
}

static Graph to_graph(lua_State *L, int list, int keep) {
    luaL_checktype(L, list, LUA_TTABLE);
    size_t count = lua_rawlen(L, list);
    Step *steps = keep_block(L, keep, count, sizeof *steps);
    for (size_t i = 0; i < count; i++) {
        luaL_argcheck(L, lua_rawgeti(L, list, (lua_Integer)i + 1) == LUA_TTABLE, list, "not a step");
        int step = lua_gettop(L);
        steps[i].lock = (unsigned)bind_integer_field(L, step, "lock", 0);
        steps[i].console = bind_boolean_field(L, step, "console");
        lua_getfield(L, step, "needs");
        steps[i].needs = to_indexes(L, step + 1, keep, count, &steps[i].need_count);
        lua_pop(L, 2);
    }
    return (Graph){.steps = steps, .count = count};
}

// Reads the steps and the targets in arguments 1 and 2, and pushes the table that keeps their memory.
static void read_order(lua_State *L, Graph *graph, Order *order) {
    lua_newtable(L);
    int keep = lua_gettop(L);
    size_t count;
    Error error;
    *graph = to_graph(L, 1, keep);
    const size_t *targets = to_indexes(L, 2, keep, graph->count, &count);
    order->steps = keep_block(L, keep, graph->count, sizeof *order->steps);
    if (!graph_order(graph, targets, count, order, &error))
        bind_raise(L, &error);
}

// order({ { needs, lock?, console? }... }, targets) -> steps, is_cycle
static int order(lua_State *L) {
    Graph graph;
    Order result;
    read_order(L, &graph, &result);
    lua_newtable(L);
    for (size_t i = 0; i < result.count; i++) {
        lua_pushinteger(L, (lua_Integer)result.steps[i] + 1);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_pushboolean(L, result.is_cycle);
    return 2;
}

// open(steps, targets, limit, keep_going) -> schedule
static int open_schedule(lua_State *L) {
    lua_Integer limit = luaL_checkinteger(L, 3);
    luaL_argcheck(L, limit > 0, 3, "must be positive");
    bool keep_going = lua_toboolean(L, 4);
    Schedule *schedule = bind_object(L, SCHEDULE, sizeof *schedule);
    Graph graph;
    Order steps;
    Error error;
    read_order(L, &graph, &steps);
    lua_setiuservalue(L, -2, 1);
    luaL_argcheck(L, !steps.is_cycle, 1, "has a cycle");
    if (!schedule_open(schedule, &graph, &steps, (size_t)limit, keep_going, &error))
        bind_raise(L, &error);
    return 1;
}

// schedule:start(now) -> step?, slot?
static int start(lua_State *L) {
    Schedule *schedule = luaL_checkudata(L, 1, SCHEDULE);
    size_t step = schedule_start(schedule, luaL_checknumber(L, 2));
    if (step == SCHEDULE_NONE)
        return 0;
    lua_pushinteger(L, (lua_Integer)step + 1);
    lua_pushinteger(L, (lua_Integer)schedule->jobs[step].slot + 1);
    return 2;
}

// schedule:finish(step, succeeded, now) -> seconds
static int finish(lua_State *L) {
    Schedule *schedule = luaL_checkudata(L, 1, SCHEDULE);
    size_t step = (size_t)luaL_checkinteger(L, 2) - 1;
    luaL_argcheck(L, step < schedule->graph.count && schedule->jobs[step].state == JOB_RUNNING, 2,
                  "is not running");
    schedule_finish(schedule, step, lua_toboolean(L, 3), luaL_checknumber(L, 4));
    lua_pushnumber(L, schedule->jobs[step].seconds);
    return 1;
}

static int collect(lua_State *L) {
    schedule_close(luaL_checkudata(L, 1, SCHEDULE));
    return 0;
}

BIND_MODULE(schedule) {
    static const luaL_Reg methods[] = {{"start", start}, {"finish", finish}, {"__gc", collect}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"order", order}, {"open", open_schedule}, {NULL, NULL}};
    bind_class(L, SCHEDULE, methods);
    luaL_newlib(L, functions);
    return 1;
}
