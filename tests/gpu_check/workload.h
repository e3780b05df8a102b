// The specs of bench/ that are timed, and what a hand-written kernel needs to know of each.
#ifndef GPU_CHECK_WORKLOAD_H
#define GPU_CHECK_WORKLOAD_H

#include "checklist.h"
#include "stenjit.h"

typedef struct {
    const char *name; // of the spec, and of the kernel in hand_written.cu
    int rank;
    int size, tiny_size;  // along each axis
    int sweeps;           // over the grid, in a step
    int bytes_per_cell;   // that a sweep must read or write
    const char *field;    // which a sweep advances
    const char *previous; // holds its value before the last sweep; may be NULL
    const char *fixed;    // is only read; may be NULL
    bool finds_change;    // sets the scalar `change` to the largest one in the last sweep
    double target;        // a share of copy bandwidth, or 0
} Workload;

enum { WORKLOAD_COUNT = 6 };

extern const Workload WORKLOADS[WORKLOAD_COUNT];

int workload_size(const Checklist *checklist, const Workload *workload);

// For a check's function: the spec of that name in bench/, on the GPU, after its init.
sj_program *start_workload(const Checklist *checklist, const char *name, int size,
                           const char *schedule);

#endif
