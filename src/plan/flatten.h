// Turns a core expression into a kernel's: shifts and gathers become index arithmetic, and
// boundary rules become selects around plain loads.
#ifndef SJ_PLAN_FLATTEN_H
#define SJ_PLAN_FLATTEN_H

#include "plan/decomposition.h"
#include "plan/ranges.h"

// The result is valid at the points of `ranges`. A load has the subject of the read it came from.
// With a decomposition, a load does not wrap round an axis along which its array has images.
Node *flatten(Program *program, const Decomposition *decomposition, Ranges *ranges, Node *value);

#endif
