// Makes a launch among ranks. Each buffer knows how much of its halos is up to date, and a launch
// has those exchanged that it needs and lacks, while it computes the points that need none.
#include <math.h>

#include "plan/stiff_form.h"
#include "run/company.h"

// The core is computed in this many slices, between which MPI may move its messages along.
enum { CORE_SLICES = 4, SMALLEST_SLICE = 1 << 18 };

static Freshness *freshness_of(const Machine *machine, const SharedArray *array) {
    return &machine->buffers[array->slot].freshness;
}

static bool has_halo(const Machine *machine, const SharedArray *array) {
    const Freshness *fresh = freshness_of(machine, array);
    return !array->route || (fresh->routes & array->route->bit) ||
           depths_cover(&fresh->depths, &array->halo.depths);
}

// Returns whether any is on its way.
static bool send_halos(Execution *execution, const SharedArrays *arrays, bool are_deep) {
    Machine *machine = execution->machine;
    Post *post = machine->company->post;
    for (int i = 0; i < arrays->count; i++) {
        const SharedArray *array = &arrays->items[i];
        if (!has_halo(machine, array)) {
            void *origin = machine->buffers[array->slot].origin;
            post_add(post, &array->route->route, origin, origin);
            freshness_of(machine, array)->routes |= array->route->covers;
        }
        if (are_deep)
            include_depths(&freshness_of(machine, array)->depths, &array->halo.depths);
    }
    if (post_is_empty(post))
        return false;
    machine_make_held_launches(machine);
    post_send(post, execution->queue);
    return true;
}

// How far into the halos the launch can compute. It is negative where it lacks an input.
static Depths possible_overrun(const Machine *machine, const SharedLaunch *launch) {
    Depths overrun = launch->overrun;
    for (int i = 0; i < launch->arrays.count; i++) {
        const SharedArray *array = &launch->arrays.items[i];
        const Depths *fresh = &freshness_of(machine, array)->depths;
        for (int dimension = 0; dimension < DIMENSIONS && array->is_loaded; dimension++)
            for (Side side = SIDE_LOW; side <= SIDE_HIGH && (array->dimensions >> dimension & 1);
                 side++)
                overrun.at[dimension][side] =
                    smaller(overrun.at[dimension][side],
                            fresh->at[dimension][side] - array->reach.at[dimension][side]);
    }
    return overrun;
}

static Depths overrun_after_exchange(Execution *execution, const SharedLaunch *launch) {
    Depths overrun = possible_overrun(execution->machine, launch);
    if (depths_cover(&overrun, &(Depths){0}))
        return overrun;
    if (send_halos(execution, &launch->deep->arrays, true))
        post_receive(execution->machine->company->post, execution->queue);
    return possible_overrun(execution->machine, launch);
}

static void note_stores(const Machine *machine, const SharedLaunch *launch, const Depths *overrun) {
    for (int i = 0; i < launch->arrays.count; i++) {
        const SharedArray *array = &launch->arrays.items[i];
        if (!array->is_stored)
            continue;
        Freshness *fresh = freshness_of(machine, array);
        Depths depths = *overrun;
        for (int dimension = 0; dimension < DIMENSIONS && array->keeps_rest; dimension++)
            for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
                depths.at[dimension][side] =
                    smaller(depths.at[dimension][side], fresh->depths.at[dimension][side]);
        *fresh = (Freshness){.depths = depths};
    }
}

static void launch_core(Execution *execution, const Step *step) {
    const Kernel *kernel = step->kernel;
    const Box *core = &step->shared->core;
    Ranks *ranks = execution->machine->company->ranks;
    int axis = kernel->order.axes[0];
    bool is_sliced = !kernel->gpu && kernel->order.count > 1 &&
                     box_points(core) >= (double)CORE_SLICES * SMALLEST_SLICE;
    int64_t thickness = divide_up(box_extent(core, axis), is_sliced ? CORE_SLICES : 1);
    for (Box slice = *core; slice.low[axis] < core->high[axis]; slice.low[axis] += thickness) {
        slice.high[axis] = smaller(slice.low[axis] + thickness, core->high[axis]);
        execution_launch(execution, kernel, &slice, NULL);
        if (is_sliced)
            ranks->call->advance(ranks);
    }
}

// The outer axes come first, so that most of the rim has whole rows.
static void launch_rim(Execution *execution, const SharedLaunch *launch) {
    const Kernel *kernel = launch->rim;
    Box rest = kernel->box;
    for (int i = 0; i < kernel->order.count; i++) {
        int axis = kernel->order.axes[i];
        Box sides[] = {rest, rest};
        rest.low[axis] = sides[SIDE_LOW].high[axis] = launch->core.low[axis];
        rest.high[axis] = sides[SIDE_HIGH].low[axis] = launch->core.high[axis];
        for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
            if (!box_is_empty(&sides[side]))
                execution_launch(execution, kernel, &sides[side], NULL);
    }
}

// Returns false if it has none. `limited` is in the whole grid's indices.
static bool launch_own_points(Execution *execution, const Step *step, const Box *limited,
                              const Depths *overrun, double *results) {
    const Decomposition *decomposition = execution->machine->company->decomposition;
    const Kernel *whole = step->shared->whole;
    if (!step->kernel)
        return false;
    Box bounds = in_own_indices(decomposition, &whole->box, *limited);
    bounds.axes = 0;
    for (int i = 0; i < whole->limits.count; i++)
        bounds.axes |= axis_bit(whole->limits.items[i].axis);
    Box box = grown_box(decomposition, step->shared->owned, overrun);
    box = box_overlap(box_overlap(box, &step->kernel->box), &bounds);
    if (box_is_empty(&box))
        return false;
    execution_launch(execution, step->kernel, &box, results);
    return true;
}

static bool reduce(Execution *execution, const Step *step, const Box *limited) {
    Machine *machine = execution->machine;
    const Kernel *whole = step->shared->whole;
    double *results = machine_results(machine);
    if (!launch_own_points(execution, step, limited, &(Depths){0}, results))
        partials_start(whole, results);
    if (!machine->device->wait(&machine->context, &(Error){""}))
        for (int i = 0; i < whole->result_count; i++)
            results[i] = NAN;
    // A GPU's failure must not leave the ranks with different samples, and so on different paths.
    if (!whole->box.axes && machine->deferred && !company_agree(machine, execution->error))
        return false;
    combine_results(machine, whole, results);
    machine_assign_results(machine, whole, results);
    return true;
}

static bool accumulate(Execution *execution, const Step *step, const Box *limited) {
    Machine *machine = execution->machine;
    start_accumulation(machine, step->shared->whole);
    launch_own_points(execution, step, limited, &(Depths){0}, NULL);
    return finish_accumulation(machine, step->shared->whole, execution->error);
}

// As a lone process would, they name the cell that comes first in the whole grid.
static void keep_first_failure(const Machine *machine, const Step *step, Error *error) {
    const Box *whole = &step->shared->whole->box;
    const double *report = machine_results(machine);
    int64_t cell = INT64_MAX;
    if (step->kernel && error_is_set(error) && report[REPORT_FAILURE] > NO_FAILURE) {
        int64_t indices[MAX_AXES];
        box_locate_point(&step->kernel->stiff->statement->box, (int64_t)report[REPORT_FAILED_CELL],
                         indices);
        cell = 0;
        FOR_EACH_AXIS (axis, whole->axes)
            cell = cell * box_extent(whole, axis) + indices[axis] - whole->low[axis];
    }
    if (-ranks_maximum(machine->company->ranks, -cell) != cell)
        *error = (Error){""};
}

// Ranks that integrate the same cells count them once.
static bool integrate(Execution *execution, const Step *step) {
    Machine *machine = execution->machine;
    const Decomposition *decomposition = machine->company->decomposition;
    bool counts = holds_first_copy(decomposition, &step->shared->whole->box);
    if (step->kernel)
        execution_integrate(execution, step->kernel,
                            counts ? &machine->stiff_tally : &(StiffTally){0});
    keep_first_failure(machine, step, execution->error);
    return company_agree(machine, execution->error);
}

bool execute_shared_launch(Execution *execution, const Step *step) {
    Machine *machine = execution->machine;
    const SharedLaunch *launch = step->shared;
    const Kernel *whole = launch->whole;
    uniform_forget(&machine->uniforms);
    Box limited = uniform_limited_box(&machine->uniforms, &whole->box, &whole->limits);
    if (box_is_empty(&limited)) {
        machine_assign_results(machine, whole, NULL);
        return true;
    }
    Depths overrun = launch->deep ? overrun_after_exchange(execution, launch) : (Depths){0};
    bool is_exchanging = !launch->deep && send_halos(execution, &launch->arrays, false);
    bool has_core = launch->has_core && (is_exchanging || launch->rim != step->kernel);
    if (has_core)
        launch_core(execution, step);
    if (is_exchanging)
        post_receive(machine->company->post, execution->queue);
    note_stores(machine, launch, &overrun);
    if (whole->stiff)
        return integrate(execution, step);
    if (whole->accumulates)
        return accumulate(execution, step, &limited);
    if (whole->result_count)
        return reduce(execution, step, &limited);
    if (has_core)
        launch_rim(execution, launch);
    else
        launch_own_points(execution, step, &limited, &overrun, NULL);
    return true;
}
