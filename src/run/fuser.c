#include "run/fuser.h"

#include "base/numbers.h"
#include "plan/gpu_steps.h"
#include "run/machine.h"

struct Fuser {
    const Device *device;
    Buffer *buffers;
    Queue *queue;
    int depth;

    // The first `heard` of these steps have come, with nothing between them. NULL if none has.
    const FusedSteps *fused;
    int heard;

    // Those of the launches among them, one after another.
    void **arrays;
    Parameter *parameters;
    int array_count, parameter_count;
};

static int64_t array_room(const FusedSteps *fused) {
    int64_t count = 0;
    for (int i = 0; i < fused->steps.count; i++)
        if (fused->steps.items[i]->kind == STEP_LAUNCH)
            count += fused->steps.items[i]->kernel->arrays.count;
    return larger(count, fused->kernel->arrays.count);
}

Fuser *fuser_create(const Plan *plan, const Device *device, Buffer *buffers) {
    int64_t arrays = 0;
    int64_t parameters = 0;
    int64_t depth = 0;
    for (int i = 0; i < plan->program->routines.count; i++) {
        const KernelList *kernels = &plan->routines[i].kernels;
        for (int j = 0; j < kernels->count; j++) {
            const Kernel *kernel = kernels->items[j];
            if (!kernel->gpu || !kernel->gpu->fused)
                continue;
            arrays = larger(arrays, array_room(kernel->gpu->fused));
            parameters = larger(parameters, kernel->parameters.count);
            depth = larger(depth, kernel->gpu->fused->depth);
        }
    }
    if (arrays == 0)
        return NULL;
    Arena *arena = plan->program->graph.arena;
    Fuser *fuser = ARENA_NEW(arena, Fuser);
    *fuser =
        (Fuser){device, buffers, .depth = (int)depth, .arrays = ARENA_ARRAY(arena, void *, arrays),
                .parameters = ARENA_ARRAY(arena, Parameter, parameters)};
    return fuser;
}

int fuser_depth(const Fuser *fuser) {
    return fuser->depth;
}

static void forget_steps(Fuser *fuser) {
    fuser->fused = NULL;
    fuser->heard = fuser->array_count = fuser->parameter_count = 0;
}

void fuser_flush(Fuser *fuser) {
    if (!fuser->fused)
        return;
    Launch launch = {.arrays = fuser->arrays, .parameters = fuser->parameters};
    for (int i = 0; i < fuser->heard; i++) {
        const Step *step = fuser->fused->steps.items[i];
        if (step->kind != STEP_LAUNCH)
            continue;
        launch.kernel = step->kernel;
        launch.box = step->kernel->box;
        fuser->device->launch(fuser->queue, &launch);
        launch.arrays += step->kernel->arrays.count;
        launch.parameters += step->kernel->parameters.count;
    }
    forget_steps(fuser);
}

static bool launch_fused(Fuser *fuser) {
    const FusedSteps *fused = fuser->fused;
    const Kernel *kernel = fused->kernel;
    for (int i = 0; i < fused->swaps.count; i++) {
        SlotSwap swap = fused->swaps.items[i];
        Buffer first = fuser->buffers[swap.first];
        fuser->buffers[swap.first] = fuser->buffers[swap.second];
        fuser->buffers[swap.second] = first;
    }
    for (int i = 0; i < kernel->arrays.count; i++)
        fuser->arrays[i] = fuser->buffers[kernel->arrays.items[i].slot].origin;
    forget_steps(fuser);
    return fuser->device->launch(fuser->queue, &(Launch){kernel, kernel->box, fuser->arrays,
                                                         .parameters = fuser->parameters});
}

static const Step *next_step(const Fuser *fuser) {
    return fuser->fused->steps.items[fuser->heard];
}

// A device that has failed refuses the caller's launch too, and so the run ends at once.
bool fuser_take(Fuser *fuser, Queue *queue, const Launch *launch) {
    const Kernel *kernel = launch->kernel;
    if (fuser->fused && next_step(fuser)->kernel != kernel)
        fuser_flush(fuser);
    if (!fuser->fused && kernel->gpu->loop)
        fuser->fused = kernel->gpu->loop->fused;
    if (!fuser->fused)
        return false;
    fuser->queue = queue;
    for (int i = 0; i < kernel->arrays.count; i++)
        fuser->arrays[fuser->array_count++] = launch->arrays[i];
    for (int i = 0; i < kernel->parameters.count; i++)
        fuser->parameters[fuser->parameter_count++] = launch->parameters[i];
    return ++fuser->heard < fuser->fused->steps.count || launch_fused(fuser);
}

void fuser_rotate(Fuser *fuser, const Step *rotation) {
    if (fuser->fused && next_step(fuser) == rotation)
        fuser->heard++;
    else
        fuser_flush(fuser);
}
