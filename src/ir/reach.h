// Finds the boxes of points at which each part of an expression is evaluated.
#ifndef SJ_IR_REACH_H
#define SJ_IR_REACH_H

#include "ir/program.h"

typedef struct {
    const Box *box;
    const Location *blame; // the shift that led there, or NULL
} Need;

// One for each distinct shift. When there are many, they are merged into boxes that cover them.
typedef struct {
    LIST(Need) list;
    bool is_merged;
} Needs;

typedef struct {
    Node *node;
    const Box *box;
} ReachRoot;

// Sees a node after all that use it, and may replace its needs before they are passed on.
typedef void ReachVisitor(Node *node, Needs *needs, void *context);

// Visits the nodes that are on the grid and needed at some point. It does not enter reductions.
void reach_visit(Program *program, const ReachRoot *roots, int root_count, ReachVisitor *visit,
                 void *context);

// A box over `axes` that covers all the needs, staggered as the first.
Box needs_cover(const Needs *needs, AxisSet axes);

static inline bool box_passes_side(const Box *box, const Array *array, int axis, Side side) {
    return side == SIDE_LOW ? box->low[axis] < array->box.low[axis]
                            : box->high[axis] > array->box.high[axis];
}

// The box with, along `axis`, also the mirror points that reading it leads to.
// Returns false if that takes more reflections than the limit.
bool box_add_mirror_points(const Program *program, const Array *array, int axis, Box *box);

#endif
