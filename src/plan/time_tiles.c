// Plans a routine's time tiles: which axes are cut, and what code runs inside.
#include <math.h>

#include "plan/sharing.h"
#include "plan/tile_model.h"

enum {
    SLAB_SEAMS = 4, // a slab is this many times as thick as a seam, unless threads would be idle
    POINTS_PER_SITE = 256, // fewer make finding the sites cost more than a step
    FEW_SITES = 1024,
    POINTS_PER_BYTE_ASIDE = 32,
    FEW_BYTES_ASIDE = 4096
};

// Seams must not meet. Slabs whose columns are shared get equal numbers of threads. With few
// columns, further slabs let a quick thread relieve a slow one.
int tiling_slabs(const Tiling *tiling, int64_t spread, int64_t columns, int threads) {
    const TileAxis *axis = &tiling->axes[0];
    int64_t possible = tile_axis_extent(axis) / larger(spread, axis->unit);
    if (tiling->most_slabs)
        return (int)clamp(possible, 1, tiling->most_slabs);
    int64_t turns = possible / ((int64_t)threads * SLAB_SEAMS * 2);
    if (threads > 1 && columns < MOST_SLABS_PER_THREAD && turns > 1)
        return threads * (int)smaller(turns, MOST_SLABS_PER_THREAD);
    int64_t needed = divide_up(2 * (int64_t)threads, columns);
    int64_t slabs = clamp(smaller(larger(possible / SLAB_SEAMS, needed), possible), 1, threads);
    while (slabs > needed && threads % slabs != 0)
        slabs--;
    return (int)slabs;
}

// The tiles follow its axes.
static const Kernel *largest_kernel(const KernelList *kernels) {
    const Kernel *largest = NULL;
    for (int i = 0; i < kernels->count; i++) {
        const Kernel *kernel = kernels->items[i];
        bool is_plain = kernel->is_hot && kernel->limits.count == 0 && kernel->order.count > 0 &&
                        kernel->order.count <= TILE_RANK &&
                        kernel->parallel_axes == kernel->box.axes;
        if (is_plain && (!largest || box_points(&kernel->box) > box_points(&largest->box)))
            largest = kernel;
    }
    return largest;
}

static void cover_box(TileAxis *axis, const Box *box) {
    if (!has_axis(box->axes, axis->axis) || axis->is_periodic)
        return;
    axis->low = smaller(axis->low, box->low[axis->axis]);
    axis->high = larger(axis->high, box->high[axis->axis]);
}

static bool is_cut(const Planner *planner, int axis) {
    const Sharing *sharing = planner->plan->sharing;
    return sharing && dimension_along(sharing->decomposition, &(Box){.axes = axis_bit(axis)},
                                      axis) != NO_DIMENSION;
}

static TileAxis describe_axis(const Planner *planner, const KernelList *kernels, int number) {
    const Axis *line = &planner->program->axes[number];
    TileAxis axis = {
        number, 1, 0, line->size, line->is_periodic, .size = 1, .most_lag = FAR_AWAY / 2};
    if (is_cut(planner, number)) {
        axis.is_periodic = false;
        axis.high = 0;
    }
    for (int i = 0; i < kernels->count; i++) {
        const Kernel *kernel = kernels->items[i];
        if (kernel->order.count && kernel_row_axis(kernel) == number)
            axis.unit = larger(axis.unit, kernel->form.lanes);
        cover_box(&axis, &kernel->box);
        for (int j = 0; j < kernel->arrays.count; j++)
            cover_box(&axis, &kernel->arrays.items[j].layout->box);
    }
    axis.low = round_down(axis.low, axis.unit);
    axis.high = round_up(axis.high, axis.unit);
    return axis;
}

static RunProfile try_rank(Planner *planner, int routine, Tiling *tiling, int rank) {
    tiling->rank = rank;
    assign_tile_roles(planner, tiling);
    return try_routine(planner, routine, tiling);
}

// Inner axes are left whole if that saves cuts, as it does with a field over the outer ones only.
static RunProfile choose_rank(Planner *planner, int routine, Tiling *tiling) {
    int best_rank = tiling->rank;
    RunProfile best = try_rank(planner, routine, tiling, best_rank);
    for (int rank = best_rank - 1; rank > 0 && best.cuts > 0; rank--) {
        RunProfile profile = try_rank(planner, routine, tiling, rank);
        if (profile.cuts < best.cuts && profile.large_launches >= best.large_launches) {
            best = profile;
            best_rank = rank;
        }
    }
    return tiling->rank == best_rank ? best : try_rank(planner, routine, tiling, best_rank);
}

static void add_variants(Planner *planner, RoutinePlan *plan, const Tiling *tiling) {
    for (int i = 0; i < tiling->kernels.count; i++) {
        Kernel *variant = tiling->kernels.items[i]->part->variant;
        if (variant)
            LIST_APPEND(planner->arena, plan->kernels, variant);
    }
}

static bool fits_in_level2(const Planner *planner, int routine) {
    const Plan *plan = planner->plan;
    bool *is_used = ARENA_ARRAY(planner->arena, bool, plan->slots.count);
    plan_mark_slots(plan, routine, is_used);
    double bytes = 0;
    for (int slot = 0; slot < plan->slots.count; slot++)
        bytes += is_used[slot] ? layout_bytes(plan->slots.items[slot]) : 0;
    return 2 * bytes <= (double)(planner->inputs->target->level2_bytes * planner->inputs->threads);
}

void plan_time_tiles(Planner *planner, int routine) {
    RoutinePlan *plan = &planner->plan->routines[routine];
    ScheduleView schedule = for_all_kernels(planner->inputs->schedule);
    const Kernel *largest = largest_kernel(&plan->kernels);
    if (!largest)
        return;
    double points = box_points(&largest->box);
    Tiling *tiling = plan->tiling = ARENA_NEW(planner->arena, Tiling);
    *tiling =
        (Tiling){largest->order.count,
                 .most_slabs = (int)schedule_choose(schedule, KEY_SLABS, 0),
                 .points = points,
                 .most_sites = (int64_t)fmax(FEW_SITES, points / POINTS_PER_SITE),
                 .most_set_aside = (int64_t)fmax(FEW_BYTES_ASIDE, points / POINTS_PER_BYTE_ASIDE),
                 .kernels = plan->kernels};
    if (!schedule_choose(schedule, KEY_DEPTH, 1))
        tiling->refusal = "the schedule turns them off";
    else if (plan->needs_whole_grid)
        tiling->refusal = "a transform, a solve or a stiff integration needs the whole grid";
    else if (plan->exchanges && !plan->halo_levels)
        tiling->refusal = "halos are exchanged for each launch";
    else if (!schedule_asks_for_tiles(schedule) && fits_in_level2(planner, routine))
        tiling->refusal = "the grid stays in the level 2 cache";
    if (tiling->refusal)
        return;
    for (int place = 0; place < tiling->rank; place++)
        tiling->axes[place] = describe_axis(planner, &plan->kernels, largest->order.axes[place]);
    RunProfile profile = choose_rank(planner, routine, tiling);
    tiling->is_cut_by_stop_test = profile.is_cut_by_stop_test;
    tiling->longest_run = profile.is_endless ? 0 : profile.levels;
    tiling->grid_rank = largest->order.count;
    choose_tile_shape(planner, tiling, &profile, plan->halo_levels);
    if (tiling->depth > 0)
        add_variants(planner, plan, tiling);
}
