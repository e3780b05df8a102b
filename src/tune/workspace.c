#include "tune/workspace.h"

#include <stdlib.h>
#include <string.h>

// As any type of number, bytes of this are ordinary and unlikely.
enum { WIPED_BYTE = 0x47 };

static bool take_over(Workspace *space, Machine *machine, int slot) {
    if (space->count == space->capacity) {
        int capacity = 2 * space->capacity + 8;
        SharedBuffer *buffers = realloc(space->buffers, sizeof *buffers * (size_t)capacity);
        if (!buffers)
            return false;
        space->buffers = buffers;
        space->capacity = capacity;
    }
    space->buffers[space->count++] =
        (SharedBuffer){*machine->plan->slots.items[slot], machine->buffers[slot], true};
    machine->buffers[slot].memory = (Memory){0};
    return true;
}

static void *lend_buffer(Workspace *space, const Layout *layout, int first) {
    for (int i = first; i < space->count; i++) {
        SharedBuffer *shared = &space->buffers[i];
        if (!shared->is_lent && layout_equals(&shared->layout, layout)) {
            shared->is_lent = true;
            return shared->buffer.origin;
        }
    }
    return NULL;
}

static bool refuse_memory(const Error *cause, Error *error) {
    return error_set(error, "tuning works on a copy of the fields: %s", cause->message);
}

static void release_buffers(Workspace *space) {
    for (int i = 0; i < space->count; i++)
        space->owner->device->release(&space->owner->context, &space->buffers[i].buffer.memory);
    space->count = 0;
}

// Among ranks, a schedule changes the depth of the halos, and so the layouts.
static bool has_fields_for(const Workspace *space, const Plan *plan) {
    bool has_all = space->count >= space->field_count;
    for (int i = 0; i < space->field_count && has_all; i++)
        has_all = layout_equals(&space->buffers[i].layout, plan->slots.items[i]);
    return has_all;
}

// Whatever the workspace lacks, the machine allocates, and the workspace then keeps.
bool workspace_lend(Workspace *space, Machine *machine, RoutineSet routines, Error *error) {
    const Plan *plan = machine->plan;
    if (!has_fields_for(space, plan))
        release_buffers(space);
    for (int i = 0; i < space->count; i++)
        space->buffers[i].is_lent = false;
    for (int i = 0; i < routines.count; i++)
        plan_mark_slots(plan, routines.numbers[i], machine->is_wanted);
    for (int slot = 0; slot < plan->slots.count; slot++) {
        bool is_field = slot < space->field_count;
        machine->buffers[slot].origin =
            is_field || machine->is_wanted[slot]
                ? lend_buffer(space, plan->slots.items[slot], is_field ? slot : space->field_count)
                : NULL;
        machine_forget_halos(machine, slot);
    }
    Error cause = {""};
    bool is_allocated = machine_allocate(machine, routines, &cause);
    for (int slot = 0; slot < plan->slots.count; slot++)
        if (machine->buffers[slot].memory.allocation && !take_over(space, machine, slot))
            return error_set(error, "out of memory");
    return is_allocated ? machine_finish(machine, error) : refuse_memory(&cause, error);
}

// A solve then sets itself up again, as it must in buffers that others have used.
static void set_scalars(const Workspace *space, Machine *machine) {
    for (int i = 0; i < machine->program->scalars.count; i++)
        if (i < space->scalar_count || machine->program->scalars.items[i].is_reassigned)
            machine_assign(machine, i, i < space->scalar_count ? space->scalars[i] : 0);
}

bool workspace_reset(Workspace *space, Candidate *candidate, Error *error) {
    if (!workspace_lend(space, candidate->machine, candidate->timed, error))
        return false;
    for (int i = 0; i < space->field_count; i++)
        if (space->is_restored[i] &&
            !machine_copy(space->owner, machine_view(candidate->machine, i), space->start[i],
                          error))
            return false;
    set_scalars(space, candidate->machine);
    return machine_finish(space->owner, error);
}

void workspace_wipe_spares(Workspace *space) {
    for (int i = space->field_count; i < space->count; i++) {
        const SharedBuffer *shared = &space->buffers[i];
        if (shared->is_lent)
            space->owner->device->fill(&space->owner->context, &shared->buffer.memory,
                                       (size_t)layout_bytes(&shared->layout), WIPED_BYTE);
    }
}

// `init` rotates buffers, so each field's goes back to the field's place.
static void follow_rotation(Workspace *space) {
    for (int array = 0; array < space->field_count; array++) {
        int holder = array;
        while (space->buffers[holder].buffer.origin != space->owner->buffers[array].origin)
            holder++;
        SharedBuffer displaced = space->buffers[array];
        space->buffers[array] = space->buffers[holder];
        space->buffers[holder] = displaced;
    }
}

static bool keep_copy(Workspace *space, int array, Error *error) {
    Machine *owner = space->owner;
    double bytes = layout_bytes(&space->buffers[array].layout);
    if (bytes > owner->device->available_bytes(&owner->context) ||
        !owner->device->allocate(&owner->context, (size_t)bytes, array, &space->copies[array]))
        return error_set(error, "tuning keeps a copy of the fields to start each run from, and "
                                "there is no memory for that");
    View working = machine_view(owner, array);
    ptrdiff_t offset = (char *)working.origin - (char *)space->buffers[array].buffer.memory.start;
    space->start[array] = working;
    space->start[array].origin = (char *)space->copies[array].start + offset;
    return machine_copy(space->owner, space->start[array], working, error);
}

static bool initialise(Workspace *space, Candidate *candidate, Error *error) {
    int init = candidate_routine(candidate, ROUTINE_INIT);
    RoutineSet routines = {&init, 1};
    double unused;
    if (!candidate_compile(candidate, routines, error) ||
        !workspace_lend(space, space->owner, routines, error))
        return false;
    set_scalars(space, space->owner);
    if (!candidate_evaluate(candidate, init, &unused, error))
        return false;
    follow_rotation(space);
    memcpy(space->scalars, space->owner->scalars, sizeof(double) * (size_t)space->scalar_count);
    for (int i = 0; i < space->field_count; i++)
        if (space->is_restored[i] && !keep_copy(space, i, error))
            return false;
    return true;
}

static void note_written(Statement *statement, void *context) {
    Workspace *space = context;
    Targets targets = statement_targets(statement);
    for (int i = 0; i < targets.count; i++)
        if (targets.items[i] < space->field_count)
            space->is_restored[targets.items[i]] = true;
}

static bool make_tables(Workspace *space, const Candidate *candidate, const Subject *subject) {
    const Program *program = candidate->machine->program;
    size_t fields = (size_t)space->field_count + 1;
    space->scalar_count = program_named_scalars(program);
    space->start = calloc(fields, sizeof(View));
    space->copies = calloc(fields, sizeof(Memory));
    space->is_restored = calloc(fields, sizeof(bool));
    space->scalars = calloc((size_t)space->scalar_count + 1, sizeof(double));
    if (!space->start || !space->copies || !space->is_restored || !space->scalars)
        return false;
    memcpy(space->scalars, subject->machine->scalars, sizeof(double) * (size_t)space->scalar_count);
    for (int i = 0; i < space->field_count; i++)
        space->is_restored[i] = candidate->machine->company != NULL;
    for (int i = 0; i < candidate->timed.count; i++)
        block_visit(&program->routines.items[candidate->timed.numbers[i]]->body, note_written,
                    space);
    return true;
}

bool workspace_open(Workspace *space, Candidate *candidate, const Subject *subject, Error *error) {
    space->owner = candidate->machine;
    space->field_count = program_field_arrays(space->owner->program);
    if (!make_tables(space, candidate, subject))
        return error_set(error, "out of memory");
    if (!workspace_lend(space, space->owner, candidate->timed, error))
        return false;
    for (int i = 0; i < space->field_count; i++) {
        space->start[i] = subject->fields[i];
        if (space->start[i].origin &&
            !machine_copy(space->owner, machine_view(space->owner, i), space->start[i], error))
            return false;
    }
    return subject->has_initialised || initialise(space, candidate, error);
}

void workspace_close(Workspace *space) {
    Machine *owner = space->owner;
    release_buffers(space);
    for (int i = 0; i < space->field_count && space->copies; i++)
        if (space->copies[i].allocation)
            owner->device->release(&owner->context, &space->copies[i]);
    free(space->buffers);
    free(space->start);
    free(space->copies);
    free(space->is_restored);
    free(space->scalars);
}
