// Fixes every rounding of the program, once, before it is planned or interpreted.
#ifndef SJ_IR_ROUNDING_H
#define SJ_IR_ROUNDING_H

#include "ir/program.h"

// Gives each node a type, and makes conversions, fused multiply-adds and reciprocals explicit.
// Whatever rewrites the program afterwards must be exact.
void fix_rounding(Program *program, bool has_fma);

#endif
