// Finds the box of a kernel in which no boundary rule applies.
#ifndef SJ_PLAN_INTERIOR_H
#define SJ_PLAN_INTERIOR_H

#include "plan/plan.h"

// It lies within every output's box, and may be empty. Any such box would give right results; this
// one settles the tests on indices that are near the sides, a spec's own included.
Box kernel_interior(Graph *graph, const Kernel *kernel);

#endif
