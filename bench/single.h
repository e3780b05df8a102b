// The loops around the tuned kernels: threads, tiles, strips and jammed rows. x is the outermost
// axis, z the contiguous one, and y the middle one, which has a single point in 2-D.
#ifndef BENCH_SINGLE_H
#define BENCH_SINGLE_H

#include <omp.h>
#include <stdatomic.h>

#include "grid.h"
#include "vectors.h"

enum { JAM = 4 };

typedef struct {
    long start, end;
} Range;

// What generated code knows when it is compiled. Inlining folds these into the row functions.
typedef struct {
    long size;
    int dimensions;
    int jam; // rows that are neighbours along x, computed together to share their loads
    bool streams;
} Constants;

typedef struct {
    const void *current, *constant;
    void *next;
    long vectors, strip; // the vectors in a row, and in a strip of one
} Pass;

// Updates vectors z of `jam` rows.
typedef void Rows(const Pass *pass, long x, long y, Range z, Constants known);
typedef void Kernel(const Grid *grid, const Pass *pass, Range x, Range y);

// Goes down y a strip at a time, so that the rows which one y shares with the next stay in L1.
INLINE void sweep_strips(Rows *rows, const Pass *pass, long x, Range y, Constants known) {
    for (long z = 0; z < pass->vectors; z += pass->strip)
        for (long j = y.start; j < y.end; j++)
            rows(pass, x, j, (Range){z, smaller(z + pass->strip, pass->vectors)}, known);
}

INLINE void sweep(Rows *rows, const Pass *pass, Range x, Range y, Constants known) {
    for (; x.start + known.jam <= x.end; x.start += known.jam)
        sweep_strips(rows, pass, x.start, y, known);
    for (known.jam = 1; x.start < x.end; x.start++)
        sweep_strips(rows, pass, x.start, y, known);
}

// Only the spec's own size gets constant strides; any other runs with its strides in registers.
#define DEFINE_KERNEL(name, rows, usual_size, dimensions, jam)                                     \
    static void name(const Grid *grid, const Pass *pass, Range x, Range y) {                       \
        if (grid->size == usual_size && grid->streams)                                             \
            sweep(rows, pass, x, y, (Constants){usual_size, dimensions, jam, true});               \
        else if (grid->size == usual_size)                                                         \
            sweep(rows, pass, x, y, (Constants){usual_size, dimensions, jam, false});              \
        else if (grid->streams)                                                                    \
            sweep(rows, pass, x, y, (Constants){grid->size, dimensions, jam, true});               \
        else                                                                                       \
            sweep(rows, pass, x, y, (Constants){grid->size, dimensions, jam, false});              \
    }

typedef struct {
    Kernel *kernel;
    long tile_rows;   // along y
    long strip_bytes; // 0 for whole rows
} Tuning;

static inline Pass pass_of(const Grid *grid, long step, long strip_bytes) {
    long vectors = divide_up(grid->size * workload_element_bytes(grid->workload), VECTOR_BYTES);
    return (Pass){.current = grid->arrays[step % 2 ? NEXT : CURRENT],
                  .next = grid->arrays[step % 2 ? CURRENT : NEXT],
                  .constant = grid->arrays[CONSTANT],
                  .vectors = vectors,
                  .strip = strip_bytes ? strip_bytes / VECTOR_BYTES : vectors};
}

static inline Range own_slab(long size) {
    long thread = omp_get_thread_num();
    long threads = omp_get_num_threads();
    return (Range){size * thread / threads, size * (thread + 1) / threads};
}

static inline void run_single(Grid *grid, long steps, Tuning tuning) {
    long rows = grid->workload->dimensions == 3 ? grid->size : 1;
#pragma omp parallel
    for (long step = 0; step < steps; step++) {
        Pass pass = pass_of(grid, step, tuning.strip_bytes);
        for (long y = 0; y < rows; y += tuning.tile_rows) {
            Range tile = {y, smaller(y + tuning.tile_rows, rows)};
            tuning.kernel(grid, &pass, own_slab(grid->size), tile);
        }
        if (grid->streams) // A barrier need not order non-temporal stores.
            atomic_thread_fence(memory_order_seq_cst);
#pragma omp barrier
    }
    if (steps % 2)
        grid_swap(grid);
}

#endif
