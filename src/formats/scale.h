// A span of numbers along an edge of a picture, and the round values that mark it.
#ifndef SJ_FORMATS_SCALE_H
#define SJ_FORMATS_SCALE_H

#include "base/arena.h"

// Sums, differences and squares of any f64 values neither overflow nor vanish in this.
typedef long double Wide;

// The ends are finite and differ, and may be in either order.
typedef struct {
    Wide from, to;
    bool counts; // only whole numbers mean anything
} Scale;

// If the ends are equal, it reaches a little to each side of them.
Scale scale_between(Wide from, Wide to);

// 0 at one end, and 1 at the other.
static inline double scale_share(Scale scale, Wide value) {
    return (double)((value - scale.from) / (scale.to - scale.from));
}

typedef struct {
    double share;
    const char *label; // of at most 7 characters
} Tick;

// To keep labels short, they may stand for (value - offset) / unit. The texts `before` and `after`
// then go round the quantity's name to say so, as in "(T - 300) / 1e-6".
typedef struct {
    LIST(Tick) marks;
    const char *before, *after;
} Ticks;

// At least two if the scale has room for them, and at most `intervals` + 1 unless that is under 6.
Ticks scale_ticks(Arena *arena, Scale scale, int intervals);

#endif
