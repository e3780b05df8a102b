// Finds the loops of a routine whose turns can be fused, and the greatest depth that fits.
#include "plan/gpu_steps_model.h"

// More take too long to compile.
enum { MOST_LEVELS = 32, MOST_NODES = 20000 };

static bool has_launches(const Steps *steps) {
    for (int i = 0; i < steps->count; i++) {
        const Step *step = steps->items[i];
        if (step->kind == STEP_LAUNCH || has_launches(&step->body) ||
            has_launches(&step->otherwise))
            return true;
    }
    return false;
}

// The place of the first launch that is not nested, or the count of the steps.
static int first_launch(const Steps *steps) {
    int first = 0;
    while (first < steps->count && steps->items[first]->kind != STEP_LAUNCH)
        first++;
    return first;
}

static const char *refuse_kernel(const Kernel *kernel, const Kernel *first) {
    if (kernel->result_count || kernel->gpu->kind == GPU_PARTIAL)
        return "a kernel of the loop has a reduction";
    if (kernel->gpu->kind == GPU_SCATTER)
        return "a kernel of the loop deposits many sources";
    if (kernel->limits.count)
        return "the box of a kernel of the loop depends on scalars";
    if (kernel->box.axes != first->box.axes)
        return "the kernels of the loop have different axes";
    if (kernel->order.count < 2 || kernel->order.count > MAX_ARRAY_AXES)
        return "only kernels with two or three axes can be";
    return NULL;
}

// Launches under an `if` do not count, since the turns in which they are not made can be fused.
static const char *refuse_loop(const Steps *steps) {
    const Kernel *first = steps->items[first_launch(steps)]->kernel;
    const char *refusal = NULL;
    for (int i = 0; i < steps->count && !refusal; i++) {
        const Step *step = steps->items[i];
        if (step->kind == STEP_LAUNCH)
            refusal = refuse_kernel(step->kernel, first);
        else if (step->kind == STEP_REPEAT && has_launches(&step->body))
            refusal = "the loop has another inside it";
    }
    return refusal;
}

static const Step *closing_rotation(const Steps *steps) {
    int next = steps->count;
    while (steps->items[next - 1]->kind != STEP_LAUNCH)
        next--;
    while (next < steps->count && steps->items[next]->kind == STEP_SET)
        next++;
    bool rotates = next < steps->count && steps->items[next]->kind == STEP_ROTATE;
    return rotates ? steps->items[next] : NULL;
}

static LoopBody loop_body(Planner *planner, const Steps *steps) {
    LoopBody body = {planner, .closing = closing_rotation(steps)};
    int first = first_launch(steps);
    for (int i = 0; i < steps->count; i++) {
        Step *step = steps->items[(first + i) % steps->count];
        if (step->kind == STEP_LAUNCH || step->kind == STEP_ROTATE)
            LIST_APPEND(planner->arena, body.steps, step);
        if (step->kind == STEP_LAUNCH)
            LIST_APPEND(planner->arena, body.launches,
                        whole_launch(planner->program, step->kernel));
    }
    return body;
}

static int longest_depth(const LoopBody *body) {
    int64_t nodes = 0;
    for (int i = 0; i < body->launches.count; i++)
        nodes += kernel_nodes(body->planner->graph, body->launches.items[i].kernel).count;
    return (int)smaller(MOST_LEVELS / larger(1, body->launches.count),
                        MOST_NODES / larger(1, nodes));
}

static FusedSteps *start_fusing(const LoopBody *body, const Kernel *first, int depth) {
    Arena *arena = body->planner->arena;
    FusedSteps *fused = ARENA_NEW(arena, FusedSteps);
    Kernel *kernel = ARENA_NEW(arena, Kernel);
    *fused = (FusedSteps){depth, .kernel = kernel};
    *kernel = (Kernel){first->location, first->box, .order = first->order,
                       .schedule = first->schedule, .gpu = ARENA_NEW(arena, GpuForm)};
    *kernel->gpu = (GpuForm){GPU_FUSED,
                             first->gpu->wave,
                             .row_axis = kernel_row_axis(first),
                             .outer_axis = first->order.axes[0],
                             .middle_axis = NO_AXIS,
                             .fused = fused};
    for (int i = 0; i < body->launches.count; i++)
        box_include(&kernel->box, &body->launches.items[i].box);
    FOR_EACH_AXIS (axis, kernel->box.axes)
        if (body->planner->program->axes[axis].is_periodic)
            fused->periodic_axes |= axis_bit(axis);
    return fused;
}

// It changes the plan only if it succeeds.
static const char *try_fusing(const LoopBody *body, FusedSteps *fused) {
    Planner *planner = body->planner;
    SlotContents *slots;
    const char *refusal = unroll_levels(body, fused, &slots);
    if (refusal)
        return refusal;
    time_levels(fused);
    refusal = choose_march(fused);
    if (refusal)
        return refusal;
    place_final_states(planner, fused, slots);
    Kernel *kernel = fused->kernel;
    kernel->gpu->row = gpu_row_layout(kernel);
    kernel->gpu->ghosts = ARENA_ARRAY(planner->arena, Ghosts, kernel->arrays.count);
    LIST_APPEND(planner->arena, planner->routine->kernels, kernel);
    return NULL;
}

static void fuse_deepest(const LoopBody *body, const Kernel *first, GpuLoop *loop) {
    int depth = (int)smaller(loop->asked_depth, longest_depth(body));
    if (depth < loop->asked_depth)
        loop->refusal = "the kernel would be too long";
    for (; depth >= 2 && !loop->fused; depth--) {
        FusedSteps *fused = start_fusing(body, first, depth);
        const char *refusal = try_fusing(body, fused);
        if (refusal)
            loop->refusal = refusal;
        else
            loop->fused = fused;
    }
}

static int asked_depth(const Planner *planner) {
    return (int)schedule_choose(for_all_kernels(planner->inputs->schedule), KEY_DEPTH, 0);
}

// `refusal` is one that lies outside the loop's body, or NULL.
static void plan_loop(Planner *planner, const Steps *steps, const char *refusal) {
    int place = first_launch(steps);
    if (place == steps->count) {
        for (int i = 0; i < steps->count; i++) {
            if (steps->items[i]->kind != STEP_IF)
                continue;
            plan_loop(planner, &steps->items[i]->body, refusal);
            plan_loop(planner, &steps->items[i]->otherwise, refusal);
        }
        return;
    }
    const Kernel *first = steps->items[place]->kernel;
    if (planner->routine->needs_whole_grid)
        refusal = "a transform, a solve or a stiff integration needs the whole grid";
    GpuLoop *loop = first->gpu->loop = ARENA_NEW(planner->arena, GpuLoop);
    *loop = (GpuLoop){asked_depth(planner), .refusal = refusal ? refusal : refuse_loop(steps)};
    if (loop->refusal)
        return;
    planner->graph->location = first->location;
    LoopBody body = loop_body(planner, steps);
    fuse_deepest(&body, first, loop);
}

static void plan_repeats(Planner *planner, const Steps *steps) {
    for (int i = 0; i < steps->count; i++) {
        const Step *step = steps->items[i];
        if (step->kind == STEP_REPEAT)
            plan_loop(planner, &step->body, NULL);
        plan_repeats(planner, &step->body);
        plan_repeats(planner, &step->otherwise);
    }
}

static const char *refuse_stop_tests(const Plan *plan) {
    for (int i = 0; i < plan->program->routines.count; i++) {
        RoutineKind kind = plan->program->routines.items[i]->kind;
        if ((kind == ROUTINE_UNTIL || kind == ROUTINE_END_TIME) && plan->routines[i].kernels.count)
            return "the run's stop test launches a kernel after every step";
    }
    return NULL;
}

void plan_fused_steps(Planner *planner) {
    for (int i = 0; i < planner->program->routines.count && asked_depth(planner) >= 2; i++) {
        planner->routine = &planner->plan->routines[i];
        if (planner->program->routines.items[i]->kind == ROUTINE_STEP)
            plan_loop(planner, &planner->routine->steps, refuse_stop_tests(planner->plan));
        plan_repeats(planner, &planner->routine->steps);
    }
}
