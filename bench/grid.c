// Lays out, fills and reads the arrays of the hand-written code.
#include "grid.h"

#include <stdlib.h>

#include "spec.h"
#include "support.h"

enum { LAST_CACHE_BYTES = 32 << 20, STAGGER_BYTES = 1365 * LINE_BYTES };

static Strides strides_of(const Workload *workload, long size, bool is_tuned) {
    long side = size + 2 * workload->radius;
    Strides strides = {side, side * side, side * side};
    if (is_tuned)
        strides = tuned_strides(size, workload_element_bytes(workload), workload->radius);
    if (workload->dimensions == 3)
        strides.component = side * strides.plane;
    return strides;
}

// Before cell 0 of an array.
static long margin_bytes(const Grid *grid) {
    const Workload *workload = grid->workload;
    long layer = grid->strides.row + (workload->dimensions == 3 ? grid->strides.plane : 0);
    return workload->radius * layer * workload_element_bytes(workload) + LINE_BYTES;
}

Grid grid_create(const Workload *workload, long size, bool is_tuned, sj_program *origin) {
    Grid grid = {.workload = workload,
                 .origin = origin,
                 .run = is_tuned ? workload->single : run_plain,
                 .size = size,
                 .strides = strides_of(workload, size, is_tuned)};
    long elements = workload->components * grid.strides.component;
    long bytes = elements * workload_element_bytes(workload) + LINE_BYTES;
    int roles = workload->fields[CONSTANT] ? ROLE_COUNT : CONSTANT;
    grid.streams = is_tuned && roles * bytes > LAST_CACHE_BYTES;
    for (int role = 0; role < roles; role++) {
        long stagger = is_tuned ? role * STAGGER_BYTES : 0; // against aliasing between arrays
        char *memory = is_tuned ? allocate_huge_pages(stagger + bytes) : allocate(bytes);
        grid.allocations[role] = memory;
        grid.arrays[role] = memory + stagger + margin_bytes(&grid);
    }
    grid_load(&grid);
    return grid;
}

void grid_destroy(Grid *grid) {
    for (int role = 0; role < ROLE_COUNT; role++)
        free(grid->allocations[role]);
}

static void load_array(Grid *grid, Role role) {
    const Workload *workload = grid->workload;
    int64_t strides[SJ_MAX_RANK];
    int rank = 0;
    if (workload->components > 1)
        strides[rank++] = grid->strides.component;
    if (workload->dimensions == 3)
        strides[rank++] = grid->strides.plane;
    strides[rank++] = grid->strides.row;
    strides[rank++] = 1;

    const char *name = workload->fields[role];
    int64_t shape[SJ_MAX_RANK];
    sj_shape(grid->origin, name, NULL, NULL, shape);
    sj_read(grid->origin, name, grid->arrays[role], workload->type, rank, shape, strides);
    spec_check(grid->origin);
}

void grid_load(Grid *grid) {
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (grid->workload->fields[role])
            load_array(grid, role);
}

double grid_element(const Grid *grid, long index) {
    long size = grid->size;
    long cells = workload_cells(grid->workload, size);
    long cell = index % cells;
    long offset = index / cells * grid->strides.component;
    offset += cell / (size * size) * grid->strides.plane;
    offset += cell / size % size * grid->strides.row + cell % size;
    if (grid->workload->type == SJ_F32)
        return ((const float *)grid->arrays[CURRENT])[offset];
    return ((const double *)grid->arrays[CURRENT])[offset];
}
