// How far from its own point a kernel loads and stores.
#ifndef SJ_PLAN_DISTANCE_H
#define SJ_PLAN_DISTANCE_H

#include "base/numbers.h"
#include "plan/plan.h"

// Stands for any distance that has no useful bound. Sums of a few thousand do not overflow.
#define FAR_AWAY ((int64_t)1 << 40)

// Elements from `low` to `high` places above the point, both included. It always includes 0.
typedef struct {
    int64_t low, high;
} Span;

#define FAR_SPAN ((Span){-FAR_AWAY, FAR_AWAY})

static inline bool span_is_far(Span span) {
    return span.high - span.low >= FAR_AWAY;
}

static inline Span span_union(Span a, Span b) {
    return (Span){smaller(a.low, b.low), larger(a.high, b.high)};
}

// With a period, the shorter way round is taken. A period of 0 means none.
static inline Span span_between(int64_t point, int64_t element, int64_t period) {
    int64_t distance = element - point;
    if (period)
        distance = modulo(distance + period / 2, period) - period / 2;
    return (Span){smaller(distance, 0), larger(distance, 0)};
}

typedef struct {
    Span loads, stores;
} Distances;

// By array, along an axis of the kernel, with the boundary rules applied. They are far for an array
// that lacks the axis, and for an index that depends on anything but the point's own.
Distances *kernel_distances(Program *program, const Kernel *kernel, int axis, int64_t period);

#endif
