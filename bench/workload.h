// The workloads: each is a spec in bench/, with hand-written code that computes the same.
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "stenjit.h"

// The sizes in the specs.
enum {
    HEAT2D_SIZE = 4096,
    HEAT3D_SIZE = 384,
    WAVE3D_SIZE = 384,
    D2Q9_SIZE = 2048,
    D3Q19_SIZE = 160,
    VECTOR_JACOBI_SIZE = 2048
};

enum { WORKLOAD_COUNT = 6 };

// A pass reads CURRENT and CONSTANT and writes NEXT; then CURRENT and NEXT change places.
typedef enum { CURRENT, NEXT, CONSTANT, ROLE_COUNT } Role;

typedef struct Grid Grid;
typedef void PlainPass(Grid *grid);
typedef void Steps(Grid *grid, long steps);

typedef struct {
    const char *name;
    long size;
    int dimensions, components, radius;
    int passes; // over the grid, in one step
    sj_type type;
    const char *fields[ROLE_COUNT]; // the spec's field that each array starts as, if any
    const char *scalar;             // the spec's name for Grid.change, if it has one
    PlainPass *plain;
    Steps *single; // may be NULL
} Workload;

extern const Workload ALL_WORKLOADS[WORKLOAD_COUNT];

const Workload *workload_named(const char *name);
long workload_element_bytes(const Workload *workload);
long workload_cells(const Workload *workload, long size);
double workload_updates_per_step(const Workload *workload, long size);

// Ordinary OpenMP loops, and what makes steps of them.
PlainPass heat2d_plain, heat3d_plain, wave3d_plain, d2q9_plain, d3q19_plain, vector_jacobi_plain;
Steps run_plain;

// Tuned kernels that make a single step in each pass over memory. They need a tuned grid.
Steps heat2d_single, heat3d_single, wave3d_single, d2q9_single;

#endif
