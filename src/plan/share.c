// Turns the plan of the whole grid, which all ranks have made alike, into one rank's. The steps and
// the slots stay as they are, so the ranks meet at the same exchanges.

#include "base/hash.h"
#include "plan/sharer.h"

// How this rank stores the arrays of one whole layout.
typedef struct {
    Depths depths; // of the halos that there is room for
    const Layout *own;
    LIST(HaloRoute *) routes;
} Store;

typedef void StepPass(Sharer *sharer, Step *step, Steps *steps);

// The pass appends what is to stand in each step's place.
static void rebuild_steps(Sharer *sharer, Steps *steps, StepPass *pass) {
    Steps old = *steps;
    *steps = (Steps){0};
    for (int i = 0; i < old.count; i++) {
        rebuild_steps(sharer, &old.items[i]->body, pass);
        rebuild_steps(sharer, &old.items[i]->otherwise, pass);
        pass(sharer, old.items[i], steps);
    }
}

static void run_pass(Sharer *sharer, StepPass *pass) {
    Planner *planner = sharer->planner;
    for (int i = 0; i < planner->program->routines.count; i++) {
        planner->routine = &planner->plan->routines[i];
        rebuild_steps(sharer, &planner->routine->steps, pass);
    }
}

static void add_gathers(Sharer *sharer, Step *step, Steps *steps) {
    if (step->kernel)
        gather_far_loads(sharer, step->kernel, steps);
    LIST_APPEND(sharer->planner->arena, *steps, step);
}

static void find_halos(Sharer *sharer, Step *step, Steps *steps) {
    if (step->kernel)
        step->shared = describe_launch_halos(sharer, step->kernel);
    sharer->planner->routine->exchanges |=
        step->gather || (step->shared && step->shared->has_halos);
    LIST_APPEND(sharer->planner->arena, *steps, step);
}

static Store *store_of(Sharer *sharer, int slot) {
    Store *store = map_get(&sharer->stores, sharer->wholes[slot], 0);
    if (!store) {
        store = ARENA_NEW(sharer->planner->arena, Store);
        map_put(&sharer->stores, sharer->wholes[slot], 0, store);
    }
    return store;
}

static void sign(Sharer *sharer, const void *data, size_t bytes) {
    sharer->signature = hash_bytes(sharer->signature, data, bytes);
}

static void make_room_for_halos(Sharer *sharer, Step *step, Steps *steps) {
    const SharedLaunch *launch = step->shared;
    sign(sharer, &step->kind, sizeof step->kind);
    for (int i = 0; launch && i < launch->arrays.count; i++) {
        const SharedArray *array = &launch->arrays.items[i];
        Store *store = store_of(sharer, array->slot);
        include_depths(&store->depths, &array->halo.depths);
        if (launch->deep)
            include_depths(&store->depths, &launch->deep->depths);
        sign(sharer, &array->slot, sizeof array->slot);
        sign(sharer, &store->depths, sizeof store->depths);
    }
    LIST_APPEND(sharer->planner->arena, *steps, step);
}

static void shrink_slot(Sharer *sharer, int slot) {
    const Decomposition *decomposition = sharer->decomposition;
    const Layout *whole = sharer->wholes[slot];
    Store *store = store_of(sharer, slot);
    if (!store->own) {
        Box window = box_with_halo(decomposition, &whole->box, &store->depths);
        store->own = own_layout(sharer->planner, whole->storage,
                                in_own_indices(decomposition, &whole->box, window));
    }
    sharer->planner->plan->slots.items[slot] = store->own;
    sign(sharer, &whole->storage, sizeof whole->storage);
    FOR_EACH_AXIS (axis, whole->box.axes)
        sign(sharer, &whole->box.high[axis], sizeof(int64_t));
}

static bool covers(const Halo *halo, const Halo *other) {
    return !(other->directions & ~halo->directions) && depths_cover(&halo->depths, &other->depths);
}

// Routes past the number of bits are never known to have been taken, which is safe.
static const HaloRoute *find_route(Sharer *sharer, const SharedArray *array) {
    Arena *arena = sharer->planner->arena;
    Store *store = store_of(sharer, array->slot);
    for (int i = 0; i < store->routes.count; i++)
        if (covers(&array->halo, &store->routes.items[i]->halo) &&
            covers(&store->routes.items[i]->halo, &array->halo))
            return store->routes.items[i];
    HaloRoute *added = ARENA_NEW(arena, HaloRoute);
    *added =
        (HaloRoute){array->halo,
                    route_for_halo(arena, sharer->decomposition, &sharer->wholes[array->slot]->box,
                                   store->own, &array->halo),
                    .bit = store->routes.count < 64 ? (uint64_t)1 << store->routes.count : 0};
    LIST_APPEND(arena, store->routes, added);
    for (int i = 0; i < store->routes.count; i++) {
        HaloRoute *other = store->routes.items[i];
        added->covers |= covers(&added->halo, &other->halo) ? other->bit : 0;
        other->covers |= covers(&other->halo, &added->halo) ? added->bit : 0;
    }
    return added;
}

static void add_to_room(PostRoom *room, const Route *route, int own_rank) {
    room->shipments++;
    room->pieces += (int)larger(route->sent.count, route->received.count);
    room->sent_bytes += bytes_for_others(&route->sent, route->from->storage, own_rank);
    room->received_bytes += bytes_for_others(&route->received, route->from->storage, own_rank);
}

static void reserve_room(Sharer *sharer, const PostRoom *wanted) {
    PostRoom *room = &sharer->room;
    room->shipments = (int)larger(room->shipments, wanted->shipments);
    room->pieces = (int)larger(room->pieces, wanted->pieces);
    room->sent_bytes = larger(room->sent_bytes, wanted->sent_bytes);
    room->received_bytes = larger(room->received_bytes, wanted->received_bytes);
}

static void find_routes(Sharer *sharer, SharedArrays *arrays) {
    PostRoom room = {0};
    for (int i = 0; i < arrays->count; i++) {
        SharedArray *array = &arrays->items[i];
        if (!array->halo.directions)
            continue;
        array->route = find_route(sharer, array);
        add_to_room(&room, &array->route->route, sharer->decomposition->rank);
    }
    reserve_room(sharer, &room);
}

// A rank that has nothing to transform must know this too.
static void note_spoiled_slots(Planner *planner, const TransformBatch *batch, Step *step) {
    for (int i = 0; i < batch->members.count; i++)
        for (int part = 0; part < PART_COUNT && batch->members.items[i].to[part] != NO_SLOT; part++)
            LIST_APPEND(planner->arena, step->spoiled, batch->members.items[i].to[part]);
}

static void add_transposes(Sharer *sharer, const TransformBatch *batch, Steps *steps) {
    int first = steps->count;
    share_transforms(sharer, batch, steps);
    sharer->lent = 0;
    note_spoiled_slots(sharer->planner, batch, add_step(sharer->planner, steps, STEP_SHIP));
    for (int i = first; i < steps->count; i++) {
        PostRoom room = {0};
        for (int j = 0; j < steps->items[i]->shipments.count; j++)
            add_to_room(&room, steps->items[i]->shipments.items[j].route,
                        sharer->decomposition->rank);
        reserve_room(sharer, &room);
    }
}

static void make_own_steps(Sharer *sharer, Step *step, Steps *steps) {
    if (step->kind == STEP_TRANSFORM) {
        add_transposes(sharer, step->batch, steps);
        return;
    }
    if (step->shared) {
        find_routes(sharer, &step->shared->arrays);
        make_own_kernels(sharer, step);
        sharer->most_results = (int)larger(sharer->most_results, step->shared->whole->result_count);
    }
    LIST_APPEND(sharer->planner->arena, *steps, step);
}

// Ranks beside each other have their last cache in common, as threads do.
static PlanInputs with_own_caches(Arena *arena, PlanInputs inputs) {
    Target *target = arena_copy(arena, inputs.target, sizeof *target);
    target->last_level_bytes /=
        clamp(target->last_level_sharers / inputs.threads, 1, inputs.ranks_on_node);
    inputs.target = target;
    return inputs;
}

void share_plan(Planner *planner, const PlanInputs *own_inputs) {
    Arena *arena = planner->arena;
    Plan *plan = planner->plan;
    int routines = planner->program->routines.count;
    Map empty = {.arena = arena};
    Sharer sharer = {planner, own_inputs->decomposition, .stores = empty, .staging = empty,
                     .passages = empty};
    run_pass(&sharer, add_gathers);
    run_pass(&sharer, find_halos);
    for (int i = 0; i < routines; i++) {
        planner->routine = &plan->routines[i];
        planner->routine->deep = deepen_halos(&sharer);
        planner->routine->kernels = (KernelList){0};
        planner->routine->batches.count = 0;
        planner->routine->tiling = NULL;
    }
    int whole_count = plan->slots.count;
    sharer.wholes = arena_copy(arena, plan->slots.items, sizeof(Layout *) * (size_t)whole_count);
    run_pass(&sharer, make_room_for_halos);

    PlanInputs inputs = with_own_caches(arena, *own_inputs);
    planner->inputs = &inputs;
    planner->is_whole_of_many = false;
    for (int slot = 0; slot < plan->slots.count; slot++)
        shrink_slot(&sharer, slot);
    run_pass(&sharer, make_own_steps);
    for (int i = 0; i < routines; i++)
        if (plan->routines[i].deep)
            find_routes(&sharer, &plan->routines[i].deep->arrays);
    plan->sharing = ARENA_NEW(arena, Sharing);
    *plan->sharing = (Sharing){sharer.decomposition, sharer.wholes,       whole_count,
                               sharer.room,          sharer.most_results, sharer.signature};
    for (int i = 0; i < routines && inputs.target->family == FAMILY_CPU; i++)
        plan_time_tiles(planner, i);
}
