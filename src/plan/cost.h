// What a kernel does at an interior point: the input to the models, and what `check` prints.
#ifndef SJ_PLAN_COST_H
#define SJ_PLAN_COST_H

#include "plan/plan.h"

typedef struct {
    NodeList loads;
    int size;         // nodes that are computed at each point
    int index_size;   // nodes that compute or test indices
    int work;         // the same, in additions
    int flops;        // a fused multiply-add counts twice
    double bytes;     // each array counted once if loaded and once if stored
    double footprint; // of all its arrays
    int stores;
} KernelCost;

KernelCost kernel_cost(Graph *graph, const Kernel *kernel, const Box *interior);

// About how long a CPU core takes for a point whose arrays are in its level 2 cache.
double kernel_cycles(const KernelCost *cost, int lanes);

#endif
