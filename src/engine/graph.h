// Which step needs which, and an order in which they can run.
#ifndef PKGRUN_ENGINE_GRAPH_H
#define PKGRUN_ENGINE_GRAPH_H

#include "base/error.h"

#include <stddef.h>

// Steps are known by their index in the graph.
typedef struct {
    const size_t *needs;
    size_t need_count;
    unsigned lock; // steps that share a lock never overlap; 0 for none
    bool console;  // runs alone
} Step;

typedef struct {
    const Step *steps;
    size_t count;
} Graph;

typedef struct {
    size_t *steps; // the caller's, with room for every step of the graph
    size_t count;
    bool is_cycle; // then each of `steps` needs the next, and the last needs the first
} Order;

// Lists the targets and all that they need, each after its needs and otherwise in the order written.
// A cycle is a result, not an error.
bool graph_order(const Graph *graph, const size_t *targets, size_t target_count, Order *order, Error *error);

#endif
