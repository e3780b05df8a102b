// Runs a spec and its hand-written variants from one state on a small grid, and compares each cell.
#include "agreement.h"

#include <math.h>
#include <stdlib.h>

#include "grid.h"
#include "spec.h"
#include "support.h"

// The size leaves part of a vector, of a jam and of a tile. Odd steps leave the arrays swapped.
enum { SIZE = 59, STEPS = 3 };

static bool is_near(double value, double expected, double scale, sj_type type) {
    return fabs(value - expected) <= scale * (type == SJ_F32 ? 1e-5 : 1e-12);
}

static void compare_field(const Grid *grid, const char *variant) {
    const Workload *workload = grid->workload;
    const char *name = workload->fields[CURRENT];
    long count = workload->components * workload_cells(workload, SIZE);
    double *expected = allocate(count * sizeof *expected);
    int rank = 0;
    int64_t shape[SJ_MAX_RANK];
    sj_shape(grid->origin, name, NULL, &rank, shape);
    sj_read(grid->origin, name, expected, SJ_F64, rank, shape, NULL);
    spec_check(grid->origin);

    double scale = 0;
    for (long i = 0; i < count; i++)
        scale = fmax(scale, fabs(expected[i]));
    for (long i = 0; i < count; i++)
        if (!is_near(grid_element(grid, i), expected[i], scale, workload->type))
            fail("%s: element %ld of %s is %.17g in %s, but %.17g in stenjit", workload->name, i,
                 name, grid_element(grid, i), variant, expected[i]);
    free(expected);
}

static void compare_scalar(const Grid *grid, const char *variant) {
    const Workload *workload = grid->workload;
    double expected = 0;
    sj_get(grid->origin, workload->scalar, &expected);
    spec_check(grid->origin);
    if (!is_near(grid->change, expected, fabs(expected), workload->type))
        fail("%s: %s is %.17g in %s, but %.17g in stenjit", workload->name, workload->scalar,
             grid->change, variant, expected);
}

static void check_variant(const Workload *workload, bool is_tuned, sj_program *program) {
    const char *variant = is_tuned ? "single" : "plain";
    spec_initialise(program);
    Grid grid = grid_create(workload, SIZE, is_tuned, program);
    grid.streams = is_tuned; // as on the large grids that are timed
    grid.run(&grid, STEPS);
    spec_run(program, STEPS);
    compare_field(&grid, variant);
    if (workload->scalar)
        compare_scalar(&grid, variant);
    grid_destroy(&grid);
}

void require_agreement(const Workload *workload, const Options *options) {
    sj_program *program = spec_open(workload->name, SIZE, options);
    check_variant(workload, false, program);
    if (workload->single)
        check_variant(workload, true, program);
    sj_close(program);
}
