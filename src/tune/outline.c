#include "tune/outline.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "plan/cost.h"
#include "plan/gpu_steps.h"
#include "plan/time_tiles.h"

// Of the heaviest kernel's work. A change to a lighter kernel would be lost in the noise.
#define FAIR_SHARE 0.04
// A grid that no memory holds can still be planned.
#define LARGEST_COUNT 0x1p60

enum { UNKNOWN_TURNS = 32, MOST_TURNS = 1 << 20 };

typedef struct {
    const Kernel *kernel;
    const RoutinePlan *routine;
    const FusedSteps *fused; // that stand for its launches
    int64_t turns;
    double work;
} Load;

typedef struct {
    Graph *graph;
    const RoutinePlan *routine;
    LIST(Load) loads;
} Survey;

static int64_t turns_of(const Step *step) {
    if (step->kind != STEP_REPEAT)
        return 1;
    const Node *count = step->control->value;
    return count && node_is_constant(count) ? (int64_t)fmin(fmax(node_number(count), 1), MOST_TURNS)
                                            : UNKNOWN_TURNS;
}

static void add_load(Survey *survey, const Kernel *kernel, const FusedSteps *fused, int64_t turns) {
    if (kernel->limits.count || kernel->order.count == 0)
        return;
    KernelCost cost = kernel_cost(survey->graph, kernel, &kernel->form.interior);
    double work = (double)turns * box_points(&kernel->box) * (cost.bytes + cost.work);
    LIST_APPEND(survey->graph->arena, survey->loads,
                (Load){kernel, survey->routine, fused, turns, work});
}

static void survey_steps(Survey *survey, const Steps *steps, int64_t turns) {
    const FusedSteps *fused = NULL;
    for (int i = 0; i < steps->count; i++) {
        const Step *step = steps->items[i];
        bool launches = step->kind == STEP_LAUNCH && step->kernel;
        if (launches && step->kernel->gpu && step->kernel->gpu->loop)
            fused = step->kernel->gpu->loop->fused;
        if (launches)
            add_load(survey, step->kernel, fused, turns);
        survey_steps(survey, &step->body, smaller(turns * turns_of(step), MOST_TURNS));
        survey_steps(survey, &step->otherwise, turns);
    }
}

static int compare_work(const void *left, const void *right) {
    const Load *a = left;
    const Load *b = right;
    return a->work != b->work ? (a->work < b->work) - (a->work > b->work)
                              : a->kernel->schedule.kernel - b->kernel->schedule.kernel;
}

static void note(Outline *outline, int kernel, ScheduleKey key, int64_t value) {
    schedule_put(&outline->made, choice_of(kernel, key, value));
}

static KernelOutline *add_kernel(Outline *outline, const Kernel *kernel) {
    KernelOutline *entry = &outline->kernels[outline->kernel_count++];
    entry->number = kernel->schedule.kernel;
    for (int i = kernel->order.count - 1; i >= 0 && entry->rank < MOST_SIZES; i--) {
        int64_t extent = box_extent(&kernel->box, kernel->order.axes[i]);
        if (extent > 1 || entry->rank == 0)
            entry->extents[entry->rank++] = extent;
    }
    return entry;
}

static void outline_cpu_kernel(Outline *outline, const Load *load) {
    const Kernel *kernel = load->kernel;
    const TilePart *part = kernel->part;
    bool is_tiled = part && load->routine->tiling->depth > 0 && part->role == ROLE_DENSE;
    const CpuForm *form = is_tiled ? &part->variant->form : &kernel->form;
    int number = add_kernel(outline, kernel)->number;
    if (kernel->order.count > 1)
        note(outline, number, KEY_UNROLL, form->unroll);
    if (kernel->order.count == 3 && !is_tiled)
        note(outline, number, KEY_TILE, form->tile);
    if (form->lanes == 1)
        return;
    note(outline, number, KEY_PREFETCH, form->prefetch / CACHE_LINE);
    if (kernel->order.count == 3)
        note(outline, number, KEY_STRIP, form->strip / form->lanes);
    if (!is_tiled)
        note(outline, number, KEY_NONTEMPORAL, form->streams);
}

// A rank may have deep halos, and yet a part too small for tiles.
static void outline_tiling(Outline *outline, const Load *heaviest) {
    const Tiling *tiling = heaviest->routine->tiling;
    note(outline, ALL_KERNELS, KEY_DEPTH,
         tiling->depth ? tiling->depth : heaviest->routine->halo_levels);
    outline->longest_run = tiling->longest_run;
    if (tiling->depth == 0)
        return;
    Choice tile = {ALL_KERNELS, KEY_TIME_TILE, .count = tiling->grid_rank};
    for (int place = 0; place < tiling->rank; place++) {
        const TileAxis *axis = &tiling->axes[place];
        int outward = tiling->grid_rank - 1 - place;
        tile.sizes[outward] = axis->size < tile_axis_extent(axis) ? (int)axis->size : 0;
        outline->tile_extents[outward] = tile_axis_extent(axis);
        outline->tile_units[outward] = axis->unit;
    }
    if (tiling->grid_rank > 1)
        outline->tile_units[tiling->grid_rank - 1] =
            larger(1, outline_value(outline, heaviest->kernel->schedule.kernel, KEY_UNROLL));
    schedule_put(&outline->made, tile);
}

// As `block` lists it: neither the axis of a march nor one with a single point counts.
static void outline_block(Outline *outline, KernelOutline *entry, const Kernel *kernel) {
    const GpuForm *form = kernel->gpu;
    BlockShape shape = {{1, 1, 1}};
    for (int i = kernel->order.count - 1; i >= 0 && entry->block_rank < BLOCK_RANK; i--) {
        int axis = kernel->order.axes[i];
        bool is_marched = form->kind != GPU_DIRECT && axis == form->outer_axis;
        if (axis == form->row_axis || (box_extent(&kernel->box, axis) > 1 && !is_marched))
            shape.sizes[entry->block_rank++] = (int)form->block[axis];
    }
    if (form->is_flat)
        shape = (BlockShape){{form->threads, 1, 1}};
    schedule_put(&outline->made, choice_of_block(entry->number, shape));
    note(outline, entry->number, KEY_BOUNDS, form->resident_blocks);
}

static void outline_fused_steps(Outline *outline, const FusedSteps *fused) {
    int number = fused->kernel->schedule.kernel;
    if (schedule_find((ScheduleView){&outline->made, number}, KEY_BLOCK))
        return;
    outline_block(outline, add_kernel(outline, fused->kernel), fused->kernel);
    note(outline, number, KEY_CHUNK, fused->owned[fused->kernel->gpu->outer_axis]);
    note(outline, ALL_KERNELS, KEY_DEPTH, fused->depth);
}

static void outline_gpu_kernel(Outline *outline, const Kernel *kernel) {
    const GpuForm *form = kernel->gpu;
    if (form->kind != GPU_DIRECT && form->kind != GPU_STREAM)
        return;
    KernelOutline *entry = add_kernel(outline, kernel);
    outline_block(outline, entry, kernel);
    note(outline, entry->number, KEY_MAP, form->is_flat ? MAP_FLAT : MAP_TILED);
    note(outline, entry->number, KEY_WIDTH, gpu_width(form));
    if (form->outer_axis == NO_AXIS)
        return;
    bool streams = form->kind == GPU_STREAM;
    note(outline, entry->number, KEY_FORM, streams ? FORM_STREAM : FORM_DIRECT);
    note(outline, entry->number, streams ? KEY_CHUNK : KEY_UNROLL, form->points[form->outer_axis]);
    if (streams)
        note(outline, entry->number, KEY_SHARED, form->tiles.count > 0);
}

static void outline_loads(Outline *outline, const Load *loads, int count, bool can_fuse_steps) {
    outline->turns = loads[0].turns;
    outline->work = loads[0].work;
    if (can_fuse_steps && loads[0].kernel->order.count > 1)
        note(outline, ALL_KERNELS, KEY_DEPTH, 0);
    for (int i = 0; i < count && outline->kernel_count < MOST_TUNED_KERNELS; i++) {
        if (loads[i].work < FAIR_SHARE * loads[0].work)
            break;
        if (loads[i].fused)
            outline_fused_steps(outline, loads[i].fused);
        else if (outline->is_gpu)
            outline_gpu_kernel(outline, loads[i].kernel);
        else
            outline_cpu_kernel(outline, &loads[i]);
    }
    if (loads[0].routine->tiling)
        outline_tiling(outline, &loads[0]);
}

static uint64_t sign_tiling(uint64_t hash, const Tiling *tiling) {
    hash = hash_mix(hash_mix(hash, (uint64_t)tiling->depth), (uint64_t)tiling->most_slabs);
    for (int place = 0; place < tiling->rank; place++)
        hash = hash_mix(hash, (uint64_t)tiling->axes[place].size);
    return hash;
}

// The source, and the choices that are not in it.
static uint64_t sign_routine(uint64_t hash, Machine *machine, const RoutinePlan *plan) {
    SourceCode source = machine->backend->emit(
        &(EmitJob){machine->program, &machine->context.target, &plan->kernels, SIZE_MAX});
    for (int i = 0; i < source.units.count; i++)
        hash = hash_string(hash, source.units.items[i]);
    for (int i = 0; i < plan->kernels.count; i++) {
        const Kernel *kernel = plan->kernels.items[i];
        hash = hash_string(hash, source.places[i].symbol);
        hash = hash_mix(hash, (uint64_t)(kernel->gpu ? kernel->gpu->grid : kernel->form.grain));
    }
    return plan->tiling && plan->tiling->depth > 0 ? sign_tiling(hash, plan->tiling) : hash;
}

static int64_t field_bytes(const Machine *machine) {
    double bytes = 0;
    for (int i = 0; i < program_field_arrays(machine->program); i++)
        bytes += layout_bytes(machine->plan->slots.items[i]);
    return (int64_t)fmin(bytes, LARGEST_COUNT);
}

void outline_plan(Outline *outline, Machine *machine, RoutineSet routines) {
    const DeviceContext *context = &machine->context;
    *outline = (Outline){hash_mix((uint64_t)context->options.threads, context->options.graphs),
                         .is_gpu = context_is_gpu(context), .wave = context->target.wave};
    const Sharing *sharing = machine->plan->sharing;
    if (sharing)
        outline->signature = hash_mix(outline->signature, sharing->signature);
    outline->field_bytes = field_bytes(machine);
    Survey survey = {.graph = &machine->program->graph};
    for (int i = 0; i < routines.count; i++) {
        const RoutinePlan *plan = &machine->plan->routines[routines.numbers[i]];
        outline->signature = sign_routine(outline->signature, machine, plan);
        survey.routine = plan;
        if (routine_is_hot(machine->program->routines.items[routines.numbers[i]]))
            survey_steps(&survey, &plan->steps, 1);
    }
    if (!outline->is_gpu)
        note(outline, ALL_KERNELS, KEY_THREADS, context->options.threads);
    if (survey.loads.count == 0)
        return;
    qsort(survey.loads.items, (size_t)survey.loads.count, sizeof(Load), compare_work);
    outline_loads(outline, survey.loads.items, survey.loads.count, outline->is_gpu && !sharing);
}

// Halves of the hashes add up exactly.
static uint64_t sign_together(Ranks *ranks, uint64_t signature) {
    uint64_t own = hash_mix(signature, (uint64_t)ranks->rank);
    double halves[] = {(double)(own >> 32), (double)(uint32_t)own};
    ranks->call->sum(ranks, halves, COUNT_OF(halves));
    return hash_bytes(0, halves, sizeof halves);
}

void outline_share(Outline *outline, Ranks *ranks) {
    if (!ranks)
        return;
    uint64_t signature = sign_together(ranks, outline->signature);
    int64_t bytes = ranks_maximum(ranks, outline->field_bytes);
    int64_t work = (int64_t)fmin(outline->work, LARGEST_COUNT);
    bool is_busiest = ranks_maximum(ranks, work) == work;
    ranks_take_first(ranks, is_busiest, outline, sizeof *outline);
    outline->signature = signature;
    outline->field_bytes = bytes;
}

int spilled_bytes(const Machine *machine, RoutineSet routines) {
    int bytes = 0;
    for (int i = 0; i < routines.count; i++) {
        const KernelList *kernels = &machine->plan->routines[routines.numbers[i]].kernels;
        for (int j = 0; j < kernels->count; j++)
            bytes += kernels->items[j]->gpu ? kernels->items[j]->gpu->resources.spilled_bytes : 0;
    }
    return bytes;
}
