// The scheduler, driven by a fake runner on a fake clock.
#include "base/buffer.h"
#include "engine/schedule.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#undef fail
#include <cmocka.h>

enum { MOST_STEPS = 24, NEVER = -1 };

typedef struct {
    const char *needs; // a letter for each: "ab" is the first two steps
    int seconds;
    unsigned lock;
    bool console;
    bool fails;
} FakeStep;

typedef struct {
    Step steps[MOST_STEPS];
    size_t needs[MOST_STEPS][MOST_STEPS];
    size_t listed[MOST_STEPS];
    Graph graph;
    Order order;
    int started[MOST_STEPS];
    size_t slot[MOST_STEPS];
    int clock;
} World;

static void build(World *world, const FakeStep *fakes, size_t count, const char *targets) {
    size_t wanted[MOST_STEPS], wanted_count = 0;
    for (size_t i = 0; i < count; i++) {
        world->steps[i] =
            (Step){.needs = world->needs[i], .lock = fakes[i].lock, .console = fakes[i].console};
        for (const char *need = fakes[i].needs; *need; need++)
            world->needs[i][world->steps[i].need_count++] = (size_t)(*need - 'a');
        world->started[i] = NEVER;
    }
    for (; *targets; targets++)
        wanted[wanted_count++] = (size_t)(*targets - 'a');
    world->graph = (Graph){world->steps, count};
    world->order.steps = world->listed;
    Error error;
    assert_true(graph_order(&world->graph, wanted, wanted_count, &world->order, &error));
}

static size_t first_to_end(const World *world, const Schedule *schedule, const FakeStep *fakes) {
    size_t first = SCHEDULE_NONE;
    for (size_t i = 0; i < world->graph.count; i++)
        if (schedule->jobs[i].state == JOB_RUNNING &&
            (first == SCHEDULE_NONE ||
             world->started[i] + fakes[i].seconds < world->started[first] + fakes[first].seconds))
            first = i;
    return first;
}

static World *run(const FakeStep *fakes, size_t count, const char *targets, size_t limit, bool keep_going) {
    static World world;
    world = (World){0};
    build(&world, fakes, count, targets);
    Schedule schedule;
    Error error;
    assert_true(schedule_open(&schedule, &world.graph, &world.order, limit, keep_going, &error));
    for (;;) {
        for (size_t step; (step = schedule_start(&schedule, world.clock)) != SCHEDULE_NONE;) {
            assert_int_equal(world.started[step], NEVER);
            world.started[step] = world.clock;
            world.slot[step] = schedule.jobs[step].slot;
        }
        size_t step = first_to_end(&world, &schedule, fakes);
        if (step == SCHEDULE_NONE)
            break;
        world.clock = world.started[step] + fakes[step].seconds;
        schedule_finish(&schedule, step, !fakes[step].fails, world.clock);
        assert_int_equal((int)schedule.jobs[step].seconds, fakes[step].seconds);
    }
    schedule_close(&schedule);
    return &world;
}

#define RUN(fakes, targets, limit, keep_going) run(fakes, COUNT_OF(fakes), targets, limit, keep_going)
#define assert_started(world, ...)                                                                           \
    assert_memory_equal((world)->started, ((int[]){__VA_ARGS__}), sizeof((int[]){__VA_ARGS__}))

static const FakeStep DIAMOND[] = {{.needs = "", .seconds = 1},
                                   {.needs = "a", .seconds = 5},
                                   {.needs = "a", .seconds = 2},
                                   {.needs = "cb", .seconds = 1},
                                   {.needs = "", .seconds = 1}};

static void one_job_runs_needs_in_the_order_written(void **state) {
    (void)state;
    assert_started(RUN(DIAMOND, "d", 1, false), 0, 3, 1, 8, NEVER);
}

static void more_jobs_run_what_is_independent_at_once(void **state) {
    (void)state;
    assert_started(RUN(DIAMOND, "de", 8, false), 0, 1, 1, 6, 0);
}

static void a_lock_holds_back_only_its_sharers(void **state) {
    (void)state;
    const FakeStep steps[] = {{.needs = "", .seconds = 3, .lock = 1},
                              {.needs = "", .seconds = 3, .lock = 1},
                              {.needs = "", .seconds = 1, .lock = 2},
                              {.needs = "", .seconds = 1}};
    assert_started(RUN(steps, "abcd", 4, false), 0, 3, 0, 0);
}

static void a_console_step_runs_alone_and_is_not_overtaken(void **state) {
    (void)state;
    const FakeStep steps[] = {{.needs = "", .seconds = 2},
                              {.needs = "", .seconds = 3, .console = true},
                              {.needs = "", .seconds = 1}};
    assert_started(RUN(steps, "abc", 4, false), 0, 2, 5);
}

static const FakeStep FAILING[] = {{.needs = "", .seconds = 1, .fails = true},
                                   {.needs = "", .seconds = 4},
                                   {.needs = "a", .seconds = 1},
                                   {.needs = "b", .seconds = 1},
                                   {.needs = "c", .seconds = 1}};

static void a_failure_starts_nothing_more_but_lets_the_running_end(void **state) {
    (void)state;
    const World *world = RUN(FAILING, "de", 2, false);
    assert_started(world, 0, 0, NEVER, NEVER, NEVER);
    assert_int_equal(world->clock, 4);
}

static void keeping_going_skips_only_what_needs_the_failure(void **state) {
    (void)state;
    assert_started(RUN(FAILING, "ed", 1, true), 0, 1, NEVER, 5, NEVER);
}

static void a_cycle_is_given_whole_without_what_leads_to_it(void **state) {
    (void)state;
    const FakeStep steps[] = {{.needs = "b"}, {.needs = "ec"}, {.needs = "d"}, {.needs = "b"}, {.needs = ""}};
    World world = {0};
    build(&world, steps, COUNT_OF(steps), "a");
    assert_true(world.order.is_cycle);
    assert_int_equal(world.order.count, 3);
    assert_memory_equal(world.listed, ((size_t[]){1, 2, 3}), 3 * sizeof(size_t));
}

static void check_pair(const World *world, const FakeStep *steps, size_t a, size_t b) {
    bool overlap = world->started[a] < world->started[b] + steps[b].seconds &&
                   world->started[b] < world->started[a] + steps[a].seconds;
    assert_false(overlap && (steps[a].console || steps[b].console));
    assert_false(overlap && steps[a].lock && steps[a].lock == steps[b].lock);
    assert_false(overlap && world->slot[a] == world->slot[b]);
}

static void random_graphs_keep_every_rule(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 500; round++) {
        FakeStep steps[MOST_STEPS];
        char needs[MOST_STEPS][3] = {{0}};
        size_t limit = (size_t)(1 + rand_r(&seed) % 5);
        for (int i = 0; i < MOST_STEPS; i++) {
            for (int n = 0; i > 0 && n < 2 && rand_r(&seed) % 2; n++)
                needs[i][n] = (char)('a' + rand_r(&seed) % i);
            steps[i] = (FakeStep){.needs = needs[i], .seconds = 1 + rand_r(&seed) % 9};
            steps[i].lock = (unsigned)(rand_r(&seed) % 3);
            steps[i].console = rand_r(&seed) % 12 == 0;
        }
        const World *world = RUN(steps, "xwvutsrqponmlkjihgfedcba", limit, false);
        for (size_t i = 0; i < MOST_STEPS; i++) {
            assert_int_not_equal(world->started[i], NEVER);
            assert_true(world->slot[i] < limit);
            for (const char *need = needs[i]; *need; need++)
                assert_true(world->started[i] >= world->started[*need - 'a'] + steps[*need - 'a'].seconds);
            for (size_t other = 0; other < i; other++)
                check_pair(world, steps, i, other);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_job_runs_needs_in_the_order_written),
        cmocka_unit_test(more_jobs_run_what_is_independent_at_once),
        cmocka_unit_test(a_lock_holds_back_only_its_sharers),
        cmocka_unit_test(a_console_step_runs_alone_and_is_not_overtaken),
        cmocka_unit_test(a_failure_starts_nothing_more_but_lets_the_running_end),
        cmocka_unit_test(keeping_going_skips_only_what_needs_the_failure),
        cmocka_unit_test(a_cycle_is_given_whole_without_what_leads_to_it),
        cmocka_unit_test(random_graphs_keep_every_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
