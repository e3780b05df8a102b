// Algebra that removes work from an expression whose points are already settled.
#ifndef SJ_IR_SIMPLIFY_H
#define SJ_IR_SIMPLIFY_H

#include "ir/graph.h"

// A rule for untyped nodes. It drops absent terms, zeros in sums and ones in products, and moves
// signs outward so that opposite terms share their work. Only the sign of a zero can change.
RewriteRule simplify_rule;

#endif
