// The caller's memory as the storage of a field.
#include <math.h>
#include <stdlib.h>

#include "api/handle.h"

// A spare may span this many times its points.
#define MOST_SPARSE 2.0
#define MOST_SPAN 0x1p56

static View binding_view(const Binding *binding) {
    return view_of_layout(&binding->layout, binding->origin);
}

static bool check_memory(sj_program *handle, const char *name, const Entity *field,
                         const void *data, sj_type type, sj_memory memory) {
    if (memory != SJ_HOST)
        return error_set(&handle->error,
                         "'%s' is bound to device memory, but CPU back ends take only SJ_HOST",
                         name);
    if ((Storage)type != field->storage)
        return error_set(&handle->error, "'%s' is stored as %s, but the array is %s", name,
                         storage_name(field->storage), storage_name((Storage)type));
    if ((uintptr_t)data % (uintptr_t)storage_bytes(field->storage) != 0)
        return error_set(&handle->error, "the array for '%s' is not aligned for %s", name,
                         storage_name(field->storage));
    return true;
}

static bool check_span(sj_program *handle, const char *name, const Entity *field,
                       const int64_t *strides) {
    double span = 0;
    for (int i = 0; i < field->rank && strides; i++)
        span += fabs((double)strides[i]) * (double)(field->shape[i] - 1);
    return span < MOST_SPAN ||
           error_set(&handle->error,
                     "the strides for '%s' span more than any memory; they count elements", name);
}

static bool check_overlaps(sj_program *handle, const Entity *field, void *data,
                           const int64_t *strides) {
    Array *const *arrays = handle->build->program->arrays.items;
    for (int i = 0; i < field->array_count; i++) {
        int array = field->subject + i;
        View view = caller_view(field, data, (sj_type)field->storage, strides, i);
        if (view_overlaps_itself(&view))
            return error_set(&handle->error,
                             "with these strides, points of '%s' overlap each other",
                             arrays[array]->name);
        for (int other = 0; other < handle->binding_count; other++) {
            bool is_rebound =
                other >= field->subject && other < field->subject + field->array_count;
            if (is_rebound ? other >= array : !handle->bindings[other].origin)
                continue;
            View taken = is_rebound ? caller_view(field, data, (sj_type)field->storage, strides,
                                                  other - field->subject)
                                    : binding_view(&handle->bindings[other]);
            if (views_overlap(&view, &taken))
                return error_set(
                    &handle->error,
                    "the arrays for '%s' and '%s' overlap; each field needs its own memory",
                    arrays[array]->name, arrays[other]->name);
        }
    }
    return true;
}

static void bind_component(sj_program *handle, int array, const View *view) {
    Binding *binding = &handle->bindings[array];
    Machine *machine = handle->build->machine;
    Layout layout = layout_strided(handle->build->program->arrays.items[array], view->strides);
    if (!binding->origin || !layout_equals(&layout, &binding->layout))
        handle->is_stale = true;
    else if (machine && !handle->is_stale && !binding->is_staged)
        machine->buffers[array].origin = view->origin;
    binding->origin = view->origin;
    binding->layout = layout;
}

sj_status sj_bind(sj_program *program, const char *name, void *data, sj_type type, sj_memory memory,
                  int rank, const int64_t *shape, const int64_t *strides) {
    Entity field;
    if (!find_field(program, name, &field) || !check_given(program, data, "the array") ||
        !check_type(program, type) || !check_shape(program, name, &field, rank, shape) ||
        !check_memory(program, name, &field, data, type, memory) ||
        !check_span(program, name, &field, strides))
        return SJ_ERROR;
    int count = program_field_arrays(program->build->program);
    if (program->bindings && program->binding_count != count)
        error_set(
            &program->error,
            "fields were bound before their components were changed; set sizes first, then bind");
    if (!program->bindings) {
        program->bindings = calloc((size_t)count, sizeof(Binding));
        program->binding_count = program->bindings ? count : 0;
    }
    if (!program->bindings)
        error_set(&program->error, "out of memory");
    if (!is_usable(program) || !check_overlaps(program, &field, data, strides) ||
        !mark_loaded(program, name))
        return SJ_ERROR;
    for (int i = 0; i < field.array_count; i++) {
        View view = caller_view(&field, data, type, strides, i);
        bind_component(program, field.subject + i, &view);
    }
    return SJ_OK;
}

static const Binding *binding_of(const sj_program *handle, int array) {
    return array < handle->binding_count && handle->bindings[array].origin
               ? &handle->bindings[array]
               : NULL;
}

// The library's arrays follow the order of the bound one with the most axes.
static AxisOrder choose_order(const sj_program *handle, const Program *program) {
    const Layout *model = NULL;
    for (int i = 0; i < handle->binding_count; i++) {
        const Binding *binding = binding_of(handle, i);
        if (binding && !binding->is_staged &&
            (!model || axis_count(binding->layout.box.axes) > axis_count(model->box.axes)))
            model = &binding->layout;
    }
    return axis_order_choose(program, model);
}

// A field that already has the library's memory keeps it.
static const Layout *field_layout(const sj_program *handle, Build *build, int array,
                                  const AxisOrder *order) {
    const Binding *binding = binding_of(handle, array);
    const Machine *old = handle->build->machine;
    if (binding && !binding->is_staged)
        return &binding->layout;
    if (!binding && old && old->buffers[array].origin)
        return old->plan->slots.items[array];
    Layout layout = layout_padded(&build->arena, build->program->arrays.items[array], order);
    return arena_copy(&build->arena, &layout, sizeof layout);
}

// Returns whether it staged any.
static bool stage_sparse_bindings(sj_program *handle, const Plan *plan) {
    bool has_staged = false;
    for (int slot = handle->binding_count; slot < plan->slots.count; slot++) {
        const Layout *spare = plan->slots.items[slot];
        if (spare->is_padded || (double)spare->count <= MOST_SPARSE * box_points(&spare->box))
            continue;
        for (int array = 0; array < handle->binding_count; array++)
            if (plan->slots.items[array] == spare)
                has_staged = handle->bindings[array].is_staged = true;
    }
    return has_staged;
}

// A binding is for the shape that the field had then.
static void check_bound_shapes(const sj_program *handle, Build *build) {
    const Program *program = build->program;
    for (int i = 0; i < handle->binding_count; i++) {
        const Binding *binding = binding_of(handle, i);
        const Array *array = program->arrays.items[i < program_field_arrays(program) ? i : 0];
        if (binding && (handle->binding_count != program_field_arrays(program) ||
                        array->storage != binding->layout.storage ||
                        !box_equals(&array->box, &binding->layout.box)))
            arena_fail(&build->arena,
                       "'%s' was bound before its shape or type was changed; set sizes and options "
                       "first, then bind",
                       array->name);
    }
}

Plan *plan_with_bindings(sj_program *handle, Build *build, const Backend *backend) {
    Program *program = build->program;
    const Layout **layouts =
        ARENA_ARRAY(&build->arena, const Layout *, program_field_arrays(program));
    PlanInputs inputs = {layouts, .schedule = &handle->schedule, .target = &handle->target,
                         .has_vectors = backend->compiler && backend->compiler->has_vectors};
    check_bound_shapes(handle, build);
    for (int i = 0; i < handle->binding_count; i++)
        handle->bindings[i].is_staged = false;
    Plan *plan;
    do {
        inputs.order = choose_order(handle, program);
        for (int i = 0; i < program_field_arrays(program); i++)
            layouts[i] = field_layout(handle, build, i, &inputs.order);
        plan = backend->compiler ? plan_program(program, &inputs)
                                 : plan_storage_only(program, &inputs);
    } while (stage_sparse_bindings(handle, plan));
    return plan;
}

void adopt_fields(sj_program *handle, Build *build, Build *old) {
    for (int i = 0; i < program_field_arrays(build->program); i++) {
        const Binding *binding = binding_of(handle, i);
        if (binding && !binding->is_staged) {
            build->machine->buffers[i].origin = binding->origin;
        } else if (!binding && old) {
            build->machine->buffers[i] = old->machine->buffers[i];
            old->machine->buffers[i] = (Buffer){0};
        }
    }
}

static View slot_view(const Machine *machine, int slot) {
    return view_of_layout(machine->plan->slots.items[slot], machine->buffers[slot].origin);
}

void bring_in_bound_fields(sj_program *handle) {
    const Machine *machine = handle->build->machine;
    for (int i = 0; i < handle->binding_count; i++) {
        if (!handle->bindings[i].is_staged)
            continue;
        View own = slot_view(machine, i);
        View callers = binding_view(&handle->bindings[i]);
        view_copy(&own, &callers, machine->options.threads);
    }
}

// Rotation may have left the caller's memory in another slot: a spare, or another bound field's.
static void move_home(sj_program *handle, int array) {
    Machine *machine = handle->build->machine;
    int holder = 0;
    while (machine->buffers[holder].origin != handle->bindings[array].origin)
        holder++;
    View home = slot_view(machine, holder);
    View present = slot_view(machine, array);
    if (holder < handle->binding_count)
        view_exchange(&home, &present, machine->options.threads);
    else
        view_copy(&home, &present, machine->options.threads);
    Buffer displaced = machine->buffers[array];
    machine->buffers[array] = machine->buffers[holder];
    machine->buffers[holder] = displaced;
}

void send_out_bound_fields(sj_program *handle) {
    const Machine *machine = handle->build->machine;
    for (int i = 0; i < handle->binding_count; i++) {
        const Binding *binding = &handle->bindings[i];
        if (binding->is_staged && handle->build->is_written[i]) {
            View own = slot_view(machine, i);
            View callers = binding_view(binding);
            view_copy(&callers, &own, machine->options.threads);
        } else if (binding->origin && !binding->is_staged &&
                   machine->buffers[i].origin != binding->origin) {
            move_home(handle, i);
        }
    }
}
