// The arrays that the hand-written code runs on.
#ifndef BENCH_GRID_H
#define BENCH_GRID_H

#include <stdbool.h>

#include "base/numbers.h"
#include "workload.h"

enum { LINE_BYTES = 64 };

// In elements.
typedef struct {
    long row, plane, component;
} Strides;

// Each array points to cell 0. All that lies outside a grid that is not periodic stays zero.
struct Grid {
    const Workload *workload;
    sj_program *origin;
    Steps *run;
    long size;
    Strides strides;
    bool streams;  // tuned stores bypass the cache
    double change; // the largest in the last sweep of vector_jacobi
    void *arrays[ROLE_COUNT];
    void *allocations[ROLE_COUNT];
};

// A plain grid comes from malloc and has only ghost cells around it. A tuned one is padded, and on
// huge pages. Either starts as a copy of the fields of `origin`, which it borrows.
Grid grid_create(const Workload *workload, long size, bool is_tuned, sj_program *origin);
void grid_destroy(Grid *grid);

// Copies the fields of the origin again.
void grid_load(Grid *grid);

// An element of the current array, counted in C order.
double grid_element(const Grid *grid, long index);

static inline void grid_swap(Grid *grid) {
    void *current = grid->arrays[CURRENT];
    grid->arrays[CURRENT] = grid->arrays[NEXT];
    grid->arrays[NEXT] = current;
}

// Rows are aligned and followed by at least a line of zeros, which is also the next row's left
// ghost. Odd counts of lines keep neighbouring rows and planes in different cache sets. Tuned grids
// with components are 2-D, and keep each in a plane.
static inline Strides tuned_strides(long size, long element_bytes, long radius) {
    long lines = (divide_up(size * element_bytes, LINE_BYTES) + 1) | 1;
    long row = lines * LINE_BYTES / element_bytes;
    long plane = row * ((size + 2 * radius) | 1);
    return (Strides){row, plane, plane};
}

#endif
