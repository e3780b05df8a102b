// A plan in words and figures.
#ifndef SJ_PLAN_DESCRIBE_H
#define SJ_PLAN_DESCRIBE_H

#include "plan/plan.h"

// Appends each routine's kernels, with their bytes and flops a point, and the memory needed.
void describe_plan(const Plan *plan, Text *text);

#endif
