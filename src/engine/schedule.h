// Decides which step starts next. It runs nothing and reads no clock: the caller reports what happened, and
// when.
#ifndef PKGRUN_ENGINE_SCHEDULE_H
#define PKGRUN_ENGINE_SCHEDULE_H

#include "engine/graph.h"

typedef enum { JOB_WAITING, JOB_RUNNING, JOB_SUCCEEDED, JOB_FAILED } JobState;

typedef struct {
    JobState state;
    size_t slot; // below `slot_count`; no two running jobs share one
    double started;
    double seconds;
} Job;

typedef struct {
    Graph graph; // borrowed, as is `order`
    Order order;
    bool keep_going;
    bool stopped;
    Job *jobs;     // one for each step of the graph
    size_t *slots; // the step in each, or SCHEDULE_NONE
    size_t slot_count;
    size_t running;
    size_t first_waiting; // a position in `order`
} Schedule;

#define SCHEDULE_NONE ((size_t)-1)

// At most `limit` steps run at once. With `keep_going`, a failure holds back only the steps that need it.
bool schedule_open(Schedule *schedule, const Graph *graph, const Order *order, size_t limit, bool keep_going,
                   Error *error);
// Starts the earliest step that may run now. SCHEDULE_NONE with nothing running is the end.
size_t schedule_start(Schedule *schedule, double now);
void schedule_finish(Schedule *schedule, size_t step, bool succeeded, double now);
// Accepts all zeros.
void schedule_close(Schedule *schedule);

#endif
