// Orders steps by a depth-first search that keeps its own stack, so a chain may be of any length.
#include "engine/graph.h"

#include <stdlib.h>

typedef enum { UNSEEN, ON_PATH, LISTED } Mark;

typedef struct {
    Mark mark;
    size_t next_need;
} Visit;

typedef struct {
    const Graph *graph;
    Visit *visits;
    size_t *path; // from a target down to the step being visited
    size_t depth;
    Order *order;
} Search;

static void report_cycle(Search *search, size_t repeated) {
    size_t start = 0;
    while (search->path[start] != repeated)
        start++;
    search->order->is_cycle = true;
    search->order->count = 0;
    for (size_t i = start; i < search->depth; i++)
        search->order->steps[search->order->count++] = search->path[i];
}

static void enter(Search *search, size_t step) {
    if (search->visits[step].mark == ON_PATH) {
        report_cycle(search, step);
    } else if (search->visits[step].mark == UNSEEN) {
        search->visits[step].mark = ON_PATH;
        search->path[search->depth++] = step;
    }
}

static void advance(Search *search) {
    size_t index = search->path[search->depth - 1];
    const Step *step = &search->graph->steps[index];
    Visit *visit = &search->visits[index];
    if (visit->next_need < step->need_count) {
        enter(search, step->needs[visit->next_need++]);
        return;
    }
    visit->mark = LISTED;
    search->order->steps[search->order->count++] = index;
    search->depth--;
}

bool graph_order(const Graph *graph, const size_t *targets, size_t target_count, Order *order, Error *error) {
    Search search = {
        .graph = graph,
        .visits = calloc(graph->count + 1, sizeof(Visit)),
        .path = calloc(graph->count + 1, sizeof(size_t)),
        .order = order,
    };
    bool allocated = search.visits && search.path;
    order->count = 0;
    order->is_cycle = false;
    for (size_t i = 0; allocated && i < target_count && !order->is_cycle; i++) {
        enter(&search, targets[i]);
        while (search.depth > 0 && !order->is_cycle)
            advance(&search);
    }
    free(search.visits);
    free(search.path);
    return allocated || fail_memory(error);
}
