// The parts of a plan's description that concern a GPU.
#ifndef SJ_PLAN_DESCRIBE_GPU_H
#define SJ_PLAN_DESCRIBE_GPU_H

#include "plan/plan.h"

// These go on from an unfinished line, and leave their last unfinished. The first includes the
// second, which says nothing until the kernel has been compiled.
void describe_gpu_kernel(const Kernel *kernel, int indent, Text *text);
void describe_gpu_resources(const Kernel *kernel, int indent, Text *text);

// If fusing was asked for the loop with this body, says what came of it.
void describe_fused_steps(const Steps *body, int indent, Text *text);

#endif
