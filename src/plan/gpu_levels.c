// Unrolls a loop into levels. Going forwards, it follows the states through launches and rotations.
// Going backwards from the final ones, it finds which are needed, how far beyond a block's own
// points, and where each load gets its value.
#include "ir/fold.h"
#include "plan/gpu_steps_model.h"

// One launch of the unrolled loop.
typedef struct {
    WholeLaunch *launch;
    State **before, **after; // by the array of its kernel
    int first_parameter;
    Level *level;
} Call;

typedef struct {
    Program *program;
    Arena *arena;
    const Plan *plan;
    FusedSteps *fused;
    SlotContents *slots;
    LIST(Call) calls;
    const Call *call; // whose values are being rewritten
    int words;        // that it loads and makes
    const char *refusal;
} Unrolling;

static State *add_state(Unrolling *unrolling, const KernelArray *array) {
    StateList *states = &unrolling->fused->states;
    State *state = ARENA_NEW(unrolling->arena, State);
    *state = (State){states->count, array->name, array->layout, .array = NO_ARRAY};
    LIST_APPEND(unrolling->arena, *states, state);
    return state;
}

static State *state_in_slot(Unrolling *unrolling, const KernelArray *array) {
    SlotContents *contents = &unrolling->slots[array->slot];
    if (!contents->state) {
        contents->state = add_state(unrolling, array);
        contents->state->is_input = true;
        contents->state->slot = contents->buffer;
    }
    return contents->state;
}

static void follow_launch(Unrolling *unrolling, WholeLaunch *launch) {
    Arena *arena = unrolling->arena;
    const Kernel *kernel = launch->kernel;
    NodeList *parameters = &unrolling->fused->kernel->parameters;
    Call call = {launch, ARENA_ARRAY(arena, State *, kernel->arrays.count),
                 ARENA_ARRAY(arena, State *, kernel->arrays.count), parameters->count,
                 ARENA_NEW(arena, Level)};
    *call.level = (Level){launch->box, .interior = kernel->form.interior};
    for (int i = 0; i < kernel->parameters.count; i++)
        LIST_APPEND(arena, *parameters, kernel->parameters.items[i]);
    for (int i = 0; i < kernel->arrays.count; i++) {
        const KernelArray *array = &kernel->arrays.items[i];
        call.before[i] = state_in_slot(unrolling, array);
        if (!array->is_stored)
            continue;
        call.after[i] = unrolling->slots[array->slot].state = add_state(unrolling, array);
        call.after[i]->level = call.level;
    }
    LIST_APPEND(arena, unrolling->calls, call);
}

static void follow_rotation(Unrolling *unrolling, const Step *rotation) {
    const SlotContents *before = arena_copy(unrolling->arena, unrolling->slots,
                                            sizeof *before * (size_t)unrolling->plan->slots.count);
    for (int i = 0; i < rotation->moves.count; i++)
        unrolling->slots[rotation->moves.items[i].to] = before[rotation->moves.items[i].from];
}

static void follow_loop(Unrolling *unrolling, const LoopBody *body) {
    FusedSteps *fused = unrolling->fused;
    for (int i = 0; unrolling->calls.count < fused->depth * body->launches.count; i++) {
        Step *step = body->steps.items[i % body->steps.count];
        LIST_APPEND(unrolling->arena, fused->steps, step);
        if (step->kind == STEP_ROTATE)
            follow_rotation(unrolling, step);
        else
            follow_launch(unrolling,
                          &body->launches.items[unrolling->calls.count % body->launches.count]);
    }
}

// The slot whose buffer the rotation, which may be NULL, brings to `home`.
static int slot_before(const Step *rotation, int home) {
    for (int i = 0; rotation && i < rotation->moves.count; i++)
        if (rotation->moves.items[i].to == home)
            return rotation->moves.items[i].from;
    return home;
}

// Once a segment has ended, only the arrays' own slots matter.
static void mark_final_states(Unrolling *unrolling, const Step *closing) {
    const Plan *plan = unrolling->plan;
    for (int i = 0; i < plan->array_count; i++) {
        if (plan->slot_of_array[i] == NO_SLOT)
            continue;
        int slot = slot_before(closing, plan->slot_of_array[i]);
        State *state = unrolling->slots[slot].state;
        if (!state)
            continue;
        state->is_needed = true;
        if (state->is_input)
            continue;
        state->is_final = true;
        state->slot = slot;
    }
}

static int global_array(Unrolling *unrolling, State *state) {
    Kernel *kernel = unrolling->fused->kernel;
    if (state->array == NO_ARRAY) {
        state->array = kernel->arrays.count;
        LIST_APPEND(unrolling->arena, kernel->arrays,
                    (KernelArray){state->name, state->layout, state->slot, state->is_input,
                                  state->is_final});
    }
    return state->array;
}

static void add_fetch(Unrolling *unrolling, State *input) {
    Level *fetch = input->level = ARENA_NEW(unrolling->arena, Level);
    fetch->box = input->layout->box;
    global_array(unrolling, input);
    LIST_APPEND(unrolling->arena, fetch->states, input);
    LIST_APPEND(unrolling->arena, unrolling->fused->fetches, fetch);
}

// A state's planes and tiles follow the fused kernel's axes, and go round the periodic ones.
static bool lies_on_grid(const Unrolling *unrolling, const State *state) {
    const Box *box = &state->layout->box;
    if (box->axes != unrolling->fused->kernel->box.axes)
        return false;
    FOR_EACH_AXIS (axis, unrolling->fused->periodic_axes)
        if (box->low[axis] != 0 || box->high[axis] != unrolling->program->axes[axis].size)
            return false;
    return true;
}

static bool is_near(const Unrolling *unrolling, const Node *load, Offsets offsets[MAX_AXES]) {
    AxisSet axes = unrolling->fused->kernel->box.axes;
    FOR_EACH_AXIS (axis, axes)
        if (!find_offsets(unrolling->program, unrolling->call->launch,
                          load->operands[axis_rank(axes, axis)], axis, &offsets[axis]))
            return false;
    return true;
}

static bool is_own_column(const Kernel *kernel, const Offsets *offsets) {
    FOR_EACH_AXIS (axis, inner_axes(kernel))
        if (offsets[axis].low != 0 || offsets[axis].high != 0)
            return false;
    return true;
}

static Node *add_reading(Rewriter *rewriter, Node *load, const Offsets *offsets) {
    Unrolling *unrolling = rewriter->data;
    FusedSteps *fused = unrolling->fused;
    const Kernel *kernel = fused->kernel;
    const Level *reader = unrolling->call->level;
    State *state = unrolling->call->before[load->subject];
    if (!state->level)
        add_fetch(unrolling, state);
    Node *indices[MAX_ARRAY_AXES];
    FOR_EACH_AXIS (axis, kernel->box.axes) {
        Offsets along = offsets[axis];
        Offsets reached = {reader->needed[axis].low + along.low,
                           reader->needed[axis].high + along.high};
        state->level->needed[axis] = offsets_union(state->level->needed[axis], reached);
        int rank = axis_rank(kernel->box.axes, axis);
        indices[rank] = along.low == along.high ? offset_index(rewriter->graph, axis, along.low)
                                                : rewrite(rewriter, load->operands[rank], 0);
    }
    LIST_APPEND(
        unrolling->arena, fused->readings,
        (Reading){reader, state, offsets[kernel->gpu->outer_axis], is_own_column(kernel, offsets)});
    return graph_node(rewriter->graph,
                      (Node){OP_LOAD, load->type, reading_subject(fused->readings.count - 1),
                             .count = load->count, .operands = indices});
}

// An input has no ring, which would widen the halo. Its other columns come through the cache.
static Node *redirect_load(Rewriter *rewriter, Node *load) {
    Unrolling *unrolling = rewriter->data;
    State *state = unrolling->call->before[load->subject];
    state->is_needed = true;
    unrolling->words += state_words(state);
    Offsets offsets[MAX_AXES];
    bool can_read = lies_on_grid(unrolling, state) && is_near(unrolling, load, offsets);
    if (can_read && (!state->is_input || is_own_column(unrolling->fused->kernel, offsets)))
        return add_reading(rewriter, load, offsets);
    if (state->is_input)
        return program_redirect_read(rewriter, load, global_array(unrolling, state));
    unrolling->refusal = arena_format(
        unrolling->arena, "%s is read far from the point, or at a computed place", state->name);
    return load;
}

static Node *for_level(Rewriter *rewriter, Node *node, int64_t context) {
    const Unrolling *unrolling = rewriter->data;
    if (node->op == OP_PARAMETER)
        return graph_leaf(rewriter->graph, OP_PARAMETER, node->type,
                          unrolling->call->first_parameter + node->subject);
    if (node->op == OP_LOAD)
        return redirect_load(rewriter, node);
    return rewrite_operands(rewriter, node, context);
}

static void fill_level(Unrolling *unrolling, const Call *call) {
    FusedSteps *fused = unrolling->fused;
    Rewriter rewriter = rewriter_create(&unrolling->program->graph, for_level, unrolling);
    unrolling->call = call;
    unrolling->words = 0;
    for (int i = 0; i < call->launch->kernel->arrays.count; i++) {
        State *state = call->after[i];
        if (!state || !state->is_needed)
            continue;
        state->value = rewrite(&rewriter, call->launch->values[i], 0);
        unrolling->words += state_words(state);
        LIST_APPEND(unrolling->arena, call->level->states, state);
        if (state->is_final)
            global_array(unrolling, state);
        if (!lies_on_grid(unrolling, state))
            unrolling->refusal =
                arena_format(unrolling->arena, "%s does not span the grid", state->name);
    }
    fused->working_words = (int)larger(fused->working_words, unrolling->words);
}

const char *unroll_levels(const LoopBody *body, FusedSteps *fused, SlotContents **slots) {
    const Planner *planner = body->planner;
    *slots = ARENA_ARRAY(planner->arena, SlotContents, planner->plan->slots.count);
    for (int slot = 0; slot < planner->plan->slots.count; slot++)
        (*slots)[slot].buffer = slot;
    Unrolling unrolling = {planner->program, planner->arena, planner->plan, fused, .slots = *slots};
    follow_loop(&unrolling, body);
    mark_final_states(&unrolling, body->closing);
    for (int i = unrolling.calls.count - 1; i >= 0; i--)
        fill_level(&unrolling, &unrolling.calls.items[i]);
    for (int i = 0; i < unrolling.calls.count; i++)
        if (unrolling.calls.items[i].level->states.count)
            LIST_APPEND(planner->arena, fused->levels, unrolling.calls.items[i].level);
    return unrolling.refusal;
}
