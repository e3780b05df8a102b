// Simplifies a kernel's expressions for a box of points, by bounding their integer parts.
// This is what removes boundary rules from the interior.
#ifndef SJ_PLAN_RANGES_H
#define SJ_PLAN_RANGES_H

#include "ir/graph.h"

// Both ends are included, and may be infinite.
typedef struct {
    double low, high;
} Interval;

typedef struct {
    Box box;
    Map intervals;
    Rewriter rewriter;
} Ranges;

Ranges *ranges_create(Graph *graph, const Box *box);
Interval interval_of(Ranges *ranges, const Node *node);

// A node with the same value at every point of the box.
Node *specialise(Ranges *ranges, Node *node);

#endif
