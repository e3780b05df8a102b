// From kernels to source code.
#ifndef SJ_EMIT_EMIT_H
#define SJ_EMIT_EMIT_H

#include "plan/plan.h"

// What the host passes for each of a kernel's parameters, by its type.
typedef union {
    double as_f64;
    float as_f32;
    int64_t as_index;
    int as_bool;
} Parameter;

// A CPU kernel. `box` has the low and high index of each axis in the kernel's order, and lies
// within the kernel's box; along the row it grows to whole vectors. Each result is combined into.
typedef void CpuKernel(void *const *arrays, const Parameter *parameters, double *results,
                       const int64_t *box);

typedef struct {
    int unit;
    const char *symbol;
} KernelPlace;

typedef struct {
    LIST(const char *) units; // whole translation units, which can be compiled side by side
    KernelPlace *places;      // by kernel; those with the same code share one
} SourceCode;

// The thread's locale must be "C". A unit is closed once it has `unit_bytes` of kernels.
SourceCode emit_for_cpu(Program *program, const KernelList *kernels, size_t unit_bytes);

#endif
