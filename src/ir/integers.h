// Finds what can be computed in 64-bit integers: whole numbers that cannot overflow them.
#ifndef SJ_IR_INTEGERS_H
#define SJ_IR_INTEGERS_H

#include "ir/program.h"

// `nodes` are untyped, and come from graph_reachable. The result is by node.
const bool *find_integer_nodes(Program *program, NodeList nodes);

#endif
