// The rules of what may run at once: needs, the job limit, locks and the console.
#include "engine/schedule.h"

#include <stdlib.h>

bool schedule_open(Schedule *schedule, const Graph *graph, const Order *order, size_t limit, bool keep_going,
                   Error *error) {
    size_t slot_count = limit < order->count ? limit : order->count;
    *schedule = (Schedule){
        .graph = *graph,
        .order = *order,
        .keep_going = keep_going,
        .jobs = calloc(graph->count + 1, sizeof(Job)),
        .slots = calloc(slot_count + 1, sizeof(size_t)),
        .slot_count = slot_count,
    };
    if (!schedule->jobs || !schedule->slots) {
        schedule_close(schedule);
        return fail_memory(error);
    }
    for (size_t slot = 0; slot < slot_count; slot++)
        schedule->slots[slot] = SCHEDULE_NONE;
    return true;
}

static bool is_ready(const Schedule *schedule, size_t index) {
    const Step *step = &schedule->graph.steps[index];
    if (schedule->jobs[index].state != JOB_WAITING)
        return false;
    // From the end, because the last need is the likeliest to be unfinished.
    for (size_t i = step->need_count; i-- > 0;)
        if (schedule->jobs[step->needs[i]].state != JOB_SUCCEEDED)
            return false;
    return true;
}

static bool clashes(const Schedule *schedule, const Step *step) {
    for (size_t slot = 0; slot < schedule->slot_count; slot++) {
        if (schedule->slots[slot] == SCHEDULE_NONE)
            continue;
        const Step *other = &schedule->graph.steps[schedule->slots[slot]];
        if (step->console || other->console || (step->lock && step->lock == other->lock))
            return true;
    }
    return false;
}

static size_t choose(const Schedule *schedule) {
    for (size_t position = schedule->first_waiting; position < schedule->order.count; position++) {
        size_t index = schedule->order.steps[position];
        const Step *step = &schedule->graph.steps[index];
        if (!is_ready(schedule, index))
            continue;
        if (!clashes(schedule, step))
            return index;
        if (step->console) // later steps must not overtake it, or it might wait for all of them
            break;
    }
    return SCHEDULE_NONE;
}

size_t schedule_start(Schedule *schedule, double now) {
    if (schedule->stopped || schedule->running == schedule->slot_count)
        return SCHEDULE_NONE;
    while (schedule->first_waiting < schedule->order.count &&
           schedule->jobs[schedule->order.steps[schedule->first_waiting]].state != JOB_WAITING)
        schedule->first_waiting++;
    size_t step = choose(schedule);
    if (step == SCHEDULE_NONE)
        return step;
    size_t slot = 0;
    while (schedule->slots[slot] != SCHEDULE_NONE)
        slot++;
    schedule->slots[slot] = step;
    schedule->jobs[step] = (Job){.state = JOB_RUNNING, .slot = slot, .started = now};
    schedule->running++;
    return step;
}

void schedule_finish(Schedule *schedule, size_t step, bool succeeded, double now) {
    Job *job = &schedule->jobs[step];
    job->state = succeeded ? JOB_SUCCEEDED : JOB_FAILED;
    job->seconds = now - job->started;
    schedule->slots[job->slot] = SCHEDULE_NONE;
    schedule->running--;
    if (!succeeded && !schedule->keep_going)
        schedule->stopped = true;
}

void schedule_close(Schedule *schedule) {
    free(schedule->jobs);
    free(schedule->slots);
    *schedule = (Schedule){0};
}
