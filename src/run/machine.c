#include "run/machine.h"

#include <math.h>
#include <stdio.h>

#include "base/numbers.h"
#include "run/company.h"

// Less than this is not worth asking the system about.
#define CHECKED_BYTES 0x1p26

static void reserve_launch_room(Machine *machine, Arena *arena) {
    const Plan *plan = machine->plan;
    int64_t arrays = machine->program->arrays.count; // the interpreter takes them all
    int64_t parameters = 0;
    int64_t results = 0;
    int64_t row_size = 0;
    int64_t members = 0;
    for (int i = 0; i < machine->program->routines.count; i++) {
        const KernelList *kernels = &plan->routines[i].kernels;
        for (int j = 0; j < plan->routines[i].batches.count; j++)
            members = larger(members, plan->routines[i].batches.items[j]->members.count);
        for (int j = 0; j < kernels->count; j++) {
            arrays = larger(arrays, kernels->items[j]->arrays.count);
            parameters = larger(parameters, kernels->items[j]->parameters.count);
            results = larger(results, partial_stride(kernels->items[j]));
            row_size =
                larger(row_size, kernels->items[j]->gpu ? kernels->items[j]->gpu->row.size : 0);
        }
    }
    results = larger(results, plan->sharing ? plan->sharing->most_results : 0);
    machine->room = (LaunchRoom){(int)row_size, (int)results};
    machine->arrays = ARENA_ARRAY(arena, void *, arrays);
    machine->parameters = ARENA_ARRAY(arena, Parameter, parameters);
    machine->results = ARENA_ARRAY(arena, double, results);
    machine->partials = arena_allocate_aligned(
        arena, sizeof(double) * (size_t)results * LAUNCH_PARTIALS, CACHE_LINE);
    machine->transform_arrays = ARENA_ARRAY(arena, TransformArrays, members);
    machine->moving = ARENA_ARRAY(arena, Buffer, plan->slots.count);
    machine->layouts = ARENA_ARRAY(arena, const Layout *, machine->program->arrays.count);
}

Machine *machine_create(const Plan *plan, const Backend *backend, const DeviceContext *context,
                        const Reporter *reporter) {
    Program *program = plan->program;
    Arena *arena = program->graph.arena;
    Machine *machine = ARENA_NEW(arena, Machine);
    *machine = (Machine){program, plan, backend, backend->device, reporter, .context = *context};
    machine->buffers = ARENA_ARRAY(arena, Buffer, plan->slots.count);
    machine->fuser = fuser_create(plan, machine->device, machine->buffers);
    machine->scalars = ARENA_ARRAY(arena, double, program->scalars.count);
    for (int i = 0; i < program->scalars.count; i++)
        machine->scalars[i] = program->scalars.items[i].initial;
    machine->uniforms.scalars = machine->scalars;
    machine->uniforms.reporter = reporter;
    uniform_reserve(&machine->uniforms, program);
    machine->is_compiled = ARENA_ARRAY(arena, bool, program->routines.count);
    machine->tilers = ARENA_ARRAY(arena, Tiler *, program->routines.count);
    machine->is_wanted = ARENA_ARRAY(arena, bool, plan->slots.count);
    reserve_launch_room(machine, arena);
    if (context_is_gpu(context))
        machine->deferred = deferred_create(machine->device, &machine->context, &machine->uniforms,
                                            machine->scalars);
    return machine;
}

bool machine_open(Machine *machine, Error *error) {
    machine->is_open =
        machine->is_open || machine->device->open(&machine->context, machine->room, error);
    return machine->is_open;
}

View machine_view(const Machine *machine, int slot) {
    const Sharing *sharing = machine->plan->sharing;
    const Layout *layout = machine->plan->slots.items[slot];
    View view = view_of_layout(layout, machine->buffers[slot].origin);
    Box part = sharing && slot < sharing->whole_count ? own_part_of_slot(sharing, slot) : (Box){0};
    FOR_EACH_AXIS (axis, part.axes)
        view =
            view_slice(view, axis_rank(part.axes, axis), part.low[axis], box_extent(&part, axis));
    view.is_on_gpu = context_is_gpu(&machine->context);
    return view;
}

bool machine_copy(Machine *machine, View to, View from, Error *error) {
    return machine->device->copy(&machine->context, (ViewCopy){to, from, false}, error);
}

void machine_destroy(Machine *machine) {
    machine_end_quick_starts(machine);
    if (machine->company)
        company_destroy(machine->company);
    for (int i = 0; i < machine->plan->slots.count; i++)
        if (machine->buffers[i].memory.allocation)
            machine->device->release(&machine->context, &machine->buffers[i].memory);
    machine->device->close(&machine->context);
    for (int i = 0; i < machine->modules.count; i++)
        machine->backend->compiler->unload(machine->modules.items[i]);
}

static bool allocate_slot(Machine *machine, DeviceContext *context, int slot) {
    const Layout *layout = machine->plan->slots.items[slot];
    Buffer *buffer = &machine->buffers[slot];
    int64_t element_bytes = storage_bytes(layout->storage);
    if (!machine->device->allocate(context, (size_t)(layout->count * element_bytes), slot,
                                   &buffer->memory))
        return false;
    buffer->origin = (char *)buffer->memory.start - layout->first * element_bytes;
    return true;
}

static bool refuse_memory(Machine *machine, double needed, double available, Error *error) {
    bool is_gpu = context_is_gpu(&machine->context);
    double unit = needed < 0x1p30 ? 0x1p20 : 0x1p30;
    const char *unit_name = needed < 0x1p30 ? "MiB" : "GiB";
    char shortage[64] = "that was refused";
    if (needed > available)
        snprintf(shortage, sizeof shortage, "only %.1f %s is available", available / unit,
                 unit_name);
    machine->device->wait(&machine->context, error); // a failure of the device comes first
    return error_set(error,
                     "the grid needs %.0f bytes (%.1f %s) of memory%s%s, but %s; use fewer points, "
                     "or --real f32%s",
                     needed, needed / unit, unit_name, is_gpu ? " on " : "", machine->context.name,
                     shortage, is_gpu ? ", or --backend cpu" : "");
}

static bool allocate_wanted(Machine *machine, Error *error) {
    const Plan *plan = machine->plan;
    double needed = 0;
    for (int slot = 0; slot < plan->slots.count; slot++) {
        machine->is_wanted[slot] &= !machine->buffers[slot].origin;
        needed += machine->is_wanted[slot] ? layout_bytes(plan->slots.items[slot]) : 0;
    }
    double available =
        needed > CHECKED_BYTES ? machine->device->available_bytes(&machine->context) : needed;
    bool succeeded = needed <= available;
    for (int slot = 0; slot < plan->slots.count; slot++) {
        succeeded = succeeded &&
                    (!machine->is_wanted[slot] || allocate_slot(machine, &machine->context, slot));
        machine->is_wanted[slot] = false;
    }
    return succeeded || refuse_memory(machine, needed, available, error);
}

// The old machine's device is open already.
bool machine_adopt_field(Machine *machine, Machine *old, int slot, Error *error) {
    const Layout *layout = machine->plan->slots.items[slot];
    if (!old->buffers[slot].origin)
        return true;
    if (layout_equals(layout, old->plan->slots.items[slot])) {
        machine->buffers[slot] = old->buffers[slot];
        old->buffers[slot] = (Buffer){0};
        machine_forget_halos(machine, slot);
        return true;
    }
    if (!allocate_slot(machine, &old->context, slot))
        return refuse_memory(old, layout_bytes(layout), INFINITY, error);
    bool is_copied = machine_copy(old, machine_view(machine, slot), machine_view(old, slot), error);
    old->device->release(&old->context, &old->buffers[slot].memory);
    old->buffers[slot] = (Buffer){0};
    return is_copied;
}

bool machine_allocate_fields(Machine *machine, int first_array, int count, Error *error) {
    for (int i = 0; i < count; i++)
        machine->is_wanted[first_array + i] = true;
    return allocate_wanted(machine, error);
}

bool machine_allocate(Machine *machine, RoutineSet routines, Error *error) {
    for (int i = 0; i < routines.count; i++)
        plan_mark_slots(machine->plan, routines.numbers[i], machine->is_wanted);
    return machine_allocate_fields(machine, 0, program_field_arrays(machine->program), error) &&
           (!machine->company || post_open(machine->company->post, error));
}
