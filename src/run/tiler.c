#include "run/tiler.h"

#include <string.h>

#include "run/pass.h"
#include "run/site_cache.h"

enum { MOST_STAGES = 2048, MOST_ARGUMENTS = 1 << 16, MOST_COPIES_ASIDE = 8 };

// Memory that a pass fills from the start.
typedef struct {
    char *start;
    size_t used, capacity;
} Room;

struct Tiler {
    const Tiling *tiling;
    Queue *team;
    Uniforms *uniforms;
    Pass pass;
    int stage_capacity, large_stages;
    int *launches; // by kernel, in this pass
    Ledger ledger;
    Room arguments, aside;
    SiteCache *sites;
    int64_t *stamps, last_stamp; // by buffer: new for every store
};

static Room reserve_room(Arena *arena, int64_t bytes) {
    return (Room){arena_allocate_aligned(arena, (size_t)bytes, CACHE_LINE), 0, (size_t)bytes};
}

static void *take_room(Room *room, const void *contents, size_t bytes) {
    room->used += bytes;
    return memcpy(room->start + room->used - bytes, contents, bytes);
}

static int64_t argument_bytes(const Kernel *kernel) {
    return (int64_t)(sizeof(void *) * (size_t)kernel->arrays.count +
                     sizeof(Parameter) * (size_t)kernel->parameters.count);
}

// A copy keeps the array's place within a cache line, and so whatever alignment it had.
static int64_t copy_bytes(const KernelArray *array) {
    return round_up((int64_t)layout_bytes(array->layout), CACHE_LINE) + CACHE_LINE;
}

static int64_t bytes_aside(const Tiling *tiling, const Kernel *kernel) {
    int64_t bytes = 0;
    for (int i = 0; i < kernel->arrays.count; i++) {
        const KernelArray *array = &kernel->arrays.items[i];
        if (array->is_stored && layout_bytes(array->layout) <= (double)tiling->most_set_aside)
            bytes += copy_bytes(array);
    }
    return bytes;
}

static void reserve_rooms(Tiler *tiler, Arena *arena) {
    const Tiling *tiling = tiler->tiling;
    int64_t arguments = 0;
    int64_t aside = 0;
    for (int i = 0; i < tiling->kernels.count; i++) {
        const Kernel *kernel = tiling->kernels.items[i];
        arguments += argument_bytes(kernel);
        aside += kernel->part->role == ROLE_APART ? bytes_aside(tiling, kernel) : 0;
    }
    tiler->arguments =
        reserve_room(arena, clamp(tiling->depth * arguments, arguments,
                                  arguments + MOST_ARGUMENTS * (int64_t)sizeof(Parameter)));
    tiler->aside = reserve_room(
        arena, smaller(tiling->depth * aside, MOST_COPIES_ASIDE * tiling->most_set_aside));
}

Tiler *tiler_create(const Plan *plan, const Tiling *tiling, int threads, double *partials) {
    Arena *arena = plan->program->graph.arena;
    Tiler *tiler = ARENA_NEW(arena, Tiler);
    int stages = (int)smaller((int64_t)tiling->depth * tiling->kernels.count, MOST_STAGES);
    *tiler = (Tiler){tiling,
                     .stage_capacity = stages,
                     .launches = ARENA_ARRAY(arena, int, tiling->kernels.count),
                     .ledger = ledger_create(arena, plan->slots.count),
                     .sites = site_cache_create(arena, tiling),
                     .stamps = ARENA_ARRAY(arena, int64_t, plan->slots.count)};
    size_t counter_bytes = sizeof(Counter) * (size_t)pass_counters(tiling, threads);
    tiler->pass = (Pass){tiling, ARENA_ARRAY(arena, Stage, stages),
                         .counters = arena_allocate_aligned(arena, counter_bytes, CACHE_LINE)};
    tiler->pass.partials = partials;
    for (int slot = 0; slot < plan->slots.count; slot++)
        tiler->stamps[slot] = ++tiler->last_stamp;
    reserve_rooms(tiler, arena);
    return tiler;
}

void tiler_start(Tiler *tiler, Queue *team, Uniforms *uniforms) {
    tiler->team = team;
    tiler->uniforms = uniforms;
    site_cache_forget(tiler->sites);
}

// The kernels' own forms are made for arrays that are not in the cache.
static void launch_one_by_one(const Tiler *tiler, double *results) {
    for (int i = 0; i < tiler->pass.stage_count; i++) {
        const Stage *stage = &tiler->pass.stages[i];
        const Kernel *kernel = stage->kernel;
        Launch launch = {kernel, kernel->box, stage->arrays, stage->parameters,
                         .partials = tiler->pass.partials};
        launch.results = results;
        for (ptrdiff_t j = 0; j < kernel->order.count; j++) {
            launch.box.low[kernel->order.axes[j]] = stage->box[2 * j];
            launch.box.high[kernel->order.axes[j]] = stage->box[2 * j + 1];
        }
        CPU_DEVICE.launch(tiler->team, &launch);
    }
}

static void make_pass(Tiler *tiler, double *results) {
    if (tiler->large_stages >= tiler->tiling->fewest_launches)
        pass_run(&tiler->pass, tiler->team, results);
    else
        launch_one_by_one(tiler, results);
    for (int i = 0; i < tiler->pass.stage_count; i++)
        tiler->launches[tiler->pass.stages[i].kernel->part->number] = 0;
    tiler->pass.stage_count = tiler->large_stages = 0;
    tiler->arguments.used = tiler->aside.used = 0;
    ledger_clear(&tiler->ledger);
    site_cache_release(tiler->sites);
}

void tiler_flush(Tiler *tiler) {
    if (tiler->pass.stage_count > 0)
        make_pass(tiler, NULL);
}

void tiler_rotate(Tiler *tiler, const Step *rotation) {
    ledger_rotate(&tiler->ledger, rotation);
}

// Lets the pass load a copy of an array that is about to be overwritten.
static void set_aside(Tiler *tiler, const KernelArray *array, char *origin) {
    const char *start = origin + array->layout->first * storage_bytes(array->layout->storage);
    char *copy = tiler->aside.start + tiler->aside.used + (uintptr_t)start % CACHE_LINE;
    memcpy(copy, start, (size_t)layout_bytes(array->layout));
    tiler->aside.used += (size_t)copy_bytes(array);
    for (int i = 0; i < tiler->pass.stage_count; i++) {
        const Stage *stage = &tiler->pass.stages[i];
        for (int j = 0; j < stage->kernel->arrays.count; j++)
            if (stage->arrays[j] == origin)
                stage->arrays[j] = copy + (origin - start);
    }
    ledger_set_aside(&tiler->ledger, array);
}

// Gets the pass out of the way of a launch that cannot join it.
static void make_way(Tiler *tiler, const Launch *launch) {
    const Kernel *kernel = launch->kernel;
    if (ledger_overtake(&tiler->ledger, kernel, tiler->tiling->most_set_aside) != NO_CONFLICT)
        tiler_flush(tiler);
    for (int i = 0; i < kernel->arrays.count; i++) {
        const KernelArray *array = &kernel->arrays.items[i];
        if (!array->is_stored || !ledger_use(&tiler->ledger, array)->loads.exists)
            continue;
        if (tiler->aside.used + (size_t)copy_bytes(array) <= tiler->aside.capacity)
            set_aside(tiler, array, launch->arrays[i]);
        else
            tiler_flush(tiler);
    }
}

static bool has_room(const Tiler *tiler, const Kernel *kernel) {
    return tiler->launches[kernel->part->number] < tiler->tiling->depth &&
           tiler->pass.stage_count < tiler->stage_capacity &&
           tiler->arguments.used + (size_t)argument_bytes(kernel) <= tiler->arguments.capacity;
}

static void add_stage(Tiler *tiler, const Launch *launch, const Sites *sites, const Skew *skew) {
    const Kernel *kernel = launch->kernel;
    Stage *stage = &tiler->pass.stages[tiler->pass.stage_count++];
    stage->kernel = kernel;
    stage->sites = sites;
    stage->arrays =
        take_room(&tiler->arguments, launch->arrays, sizeof(void *) * (size_t)kernel->arrays.count);
    stage->parameters = take_room(&tiler->arguments, launch->parameters,
                                  sizeof(Parameter) * (size_t)kernel->parameters.count);
    stage->skew = *skew;
    box_for_kernel(kernel, &launch->box, stage->box);
    tiler->launches[kernel->part->number]++;
    tiler->large_stages += is_large_launch(kernel, &launch->box);
}

// Any launch can join an empty pass.
static bool join(Tiler *tiler, const Launch *launch) {
    const Kernel *kernel = launch->kernel;
    Entry entry = {kernel, &launch->box, kernel->part->accesses, .sites = NULL};
    if (!has_room(tiler, kernel))
        return false;
    if (kernel->part->role == ROLE_SPARSE) {
        if (ledger_moves_sites(&tiler->ledger, kernel) != NO_CONFLICT)
            return false;
        const Sites *sites =
            site_cache_get(tiler->sites, launch, &tiler->ledger, tiler->stamps, tiler->uniforms);
        if (!sites)
            return false;
        entry.accesses = sites->accesses;
        entry.sites = sites;
    }
    Skew skew;
    if (ledger_place(&tiler->ledger, &entry, &skew) != NO_CONFLICT)
        return false;
    ledger_record(&tiler->ledger, &entry, &skew);
    add_stage(tiler, launch, entry.sites, &skew);
    return true;
}

bool tiler_take(Tiler *tiler, const Launch *launch) {
    const Kernel *kernel = launch->kernel;
    const TilePart *part = kernel->part;
    bool takes = part && part->tiling == tiler->tiling && part->role != ROLE_APART;
    if (!takes)
        make_way(tiler, launch);
    while (takes && !join(tiler, launch))
        tiler_flush(tiler);
    for (int i = 0; i < kernel->arrays.count; i++)
        if (kernel->arrays.items[i].is_stored)
            tiler->stamps[tiler->ledger.buffer_of_slot[kernel->arrays.items[i].slot]] =
                ++tiler->last_stamp;
    if (takes && kernel->result_count)
        make_pass(tiler, launch->results);
    return takes;
}
