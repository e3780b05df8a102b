// Small expressions in the indices of a kernel's point.
#ifndef SJ_PLAN_INDICES_H
#define SJ_PLAN_INDICES_H

#include "ir/graph.h"

// Whether low <= index < high, and the nearest index for which that holds.
Node *index_within(Graph *graph, Node *index, int64_t low, int64_t high);
Node *index_clamped(Graph *graph, Node *index, int64_t low, int64_t high);

// The index without a constant that is added to it, or NULL if that is all of it.
Node *index_split(Node *index, int64_t *constant);

// These are for the point moved by `offsets`, which is by axis, or with NULL for the point itself.
void point_indices(Graph *graph, AxisSet axes, const int64_t *offsets, Node **indices);
Node *point_within(Graph *graph, const Box *box, AxisSet axes, const int64_t *offsets);

// A load at the kernel's own point, and whether a load is one.
Node *centre_load(Graph *graph, Type type, int subject, AxisSet axes);
bool load_is_centred(const Node *load, AxisSet axes);

#endif
