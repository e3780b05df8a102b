// Walks a routine's plan: launches its kernels, and does the host's part between them.
#include "base/clock.h"
#include "device/float_mode.h"
#include "plan/stiff_form.h"
#include "reference/reference.h"
#include "run/company.h"

typedef struct {
    Execution execution;
    bool (*work)(Execution *execution, void *context);
    void *context;
    bool succeeded;
} Session;

void machine_assign(Machine *machine, int scalar, double value) {
    if (machine->deferred)
        deferred_assign(machine->deferred, scalar, value);
    else
        machine->scalars[scalar] = value;
}

void machine_assign_results(Machine *machine, const Kernel *kernel, const double *results) {
    for (int i = 0; i < kernel->outputs.count && kernel->result_count; i++) {
        const KernelOutput *output = &kernel->outputs.items[i];
        if (output->array != NO_ARRAY)
            continue;
        machine_assign(machine, output->scalar,
                       results ? results[output->result] : reduction_identity(output->reduction));
    }
}

static void gather_arguments(Machine *machine, const Kernel *kernel) {
    for (int i = 0; i < kernel->arrays.count; i++)
        machine->arrays[i] = machine->buffers[kernel->arrays.items[i].slot].origin;
    for (int i = 0; i < kernel->parameters.count; i++) {
        const Node *node = kernel->parameters.items[i];
        machine->parameters[i] = parameter_of(node->type, uniform_value(&machine->uniforms, node));
    }
}

// A CPU's tiler or a GPU's fuser may put the launch off. Returns false if the device has failed.
static bool hand_over(Execution *execution, const Launch *launch) {
    Machine *machine = execution->machine;
    return (machine->tiler && tiler_take(machine->tiler, launch)) ||
           (machine->fuser && fuser_take(machine->fuser, execution->queue, launch)) ||
           machine->device->launch(execution->queue, launch);
}

void execution_launch(Execution *execution, const Kernel *kernel, const Box *box, double *results) {
    Machine *machine = execution->machine;
    uniform_forget(&machine->uniforms);
    gather_arguments(machine, kernel);
    hand_over(execution, &(Launch){kernel, *box, machine->arrays, machine->parameters,
                                   results ? results : machine->results, machine->partials});
}

static bool launch(Execution *execution, const Kernel *kernel) {
    Machine *machine = execution->machine;
    if (machine->builds_waiting && !execution_switch_code(execution))
        return false;
    uniform_forget(&machine->uniforms);
    Launch launch = {
        kernel,           uniform_limited_box(&machine->uniforms, &kernel->box, &kernel->limits),
        machine->arrays,  machine->parameters,
        machine->results, machine->partials};
    if (kernel->limits.count && box_is_empty(&launch.box)) {
        machine_assign_results(machine, kernel, NULL);
        return true;
    }
    gather_arguments(machine, kernel);
    if (machine->deferred && kernel->result_count)
        launch.results = deferred_expect(machine->deferred, kernel);
    if (!hand_over(execution, &launch))
        return machine_finish(machine, execution->error);
    if (!machine->deferred)
        machine_assign_results(machine, kernel, launch.results);
    return true;
}

double *machine_results(const Machine *machine) {
    return machine->deferred ? machine->context.results : machine->results;
}

void machine_make_held_launches(Machine *machine) {
    if (machine->tiler)
        tiler_flush(machine->tiler);
    if (machine->fuser)
        fuser_flush(machine->fuser);
}

static void *origin_in(const Machine *machine, int slot) {
    return slot == NO_SLOT ? NULL : machine->buffers[slot].origin;
}

static bool transform(Execution *execution, const TransformBatch *batch) {
    Machine *machine = execution->machine;
    machine_make_held_launches(machine);
    for (int i = 0; i < batch->members.count; i++) {
        for (int part = 0; part < PART_COUNT; part++) {
            machine->transform_arrays[i].from[part] =
                origin_in(machine, batch->members.items[i].from[part]);
            machine->transform_arrays[i].to[part] =
                origin_in(machine, batch->members.items[i].to[part]);
        }
    }
    return machine->device->run_transforms(execution->queue, batch, machine->transform_arrays) ||
           machine_finish(machine, execution->error);
}

// The host waits for the report, and until then nothing else needs a GPU's room for results.
bool execution_integrate(Execution *execution, const Kernel *kernel, StiffTally *tally) {
    Machine *machine = execution->machine;
    machine_make_held_launches(machine);
    if (machine->deferred)
        deferred_settle(machine->deferred);
    uniform_forget(&machine->uniforms);
    gather_arguments(machine, kernel);
    Launch launch = {kernel, kernel->box, machine->arrays, machine->parameters,
                     .results = machine_results(machine)};
    machine->device->launch(execution->queue, &launch);
    return machine->device->wait(&machine->context, execution->error) &&
           stiff_conclude(machine->program, kernel->stiff->statement, launch.results,
                          machine->scalars[SCALAR_STEP], tally, execution->error);
}

static void set_scalar(Machine *machine, const Step *set) {
    if (machine->deferred)
        deferred_set(machine->deferred, set);
    else
        machine->scalars[set->scalar] = uniform_number(&machine->uniforms, set->value);
}

static void rotate(Machine *machine, const Step *step) {
    if (machine->tiler)
        tiler_rotate(machine->tiler, step);
    if (machine->fuser)
        fuser_rotate(machine->fuser, step);
    for (int i = 0; i < step->moves.count; i++)
        machine->moving[i] = machine->buffers[step->moves.items[i].from];
    for (int i = 0; i < step->moves.count; i++)
        machine->buffers[step->moves.items[i].to] = machine->moving[i];
}

static bool execute_steps(Execution *execution, const Steps *steps);

static bool execute_repeat(Execution *execution, const Step *step) {
    Uniforms *uniforms = &execution->machine->uniforms;
    const Statement *repeat = step->control;
    int64_t count;
    if (!uniform_repeat_count(uniforms, repeat, &count, execution->error))
        return false;
    bool is_done = false;
    for (int64_t turn = 0; turn < count && !is_done; turn++) {
        if (!execute_steps(execution, &step->body))
            return false;
        if (repeat->test &&
            !uniform_test(uniforms, repeat->test, repeat->location, &is_done, execution->error))
            return false;
    }
    return true;
}

static bool execute_step(Execution *execution, const Step *step) {
    Machine *machine = execution->machine;
    bool holds;
    if (step->shared || step->kind == STEP_SHIP || step->kind == STEP_GATHER)
        return execute_shared_step(execution, step);
    switch (step->kind) {
    case STEP_SET:
        set_scalar(machine, step);
        return true;
    case STEP_LAUNCH:
        return launch(execution, step->kernel);
    case STEP_TRANSFORM:
        return transform(execution, step->batch);
    case STEP_STIFF:
        return execution_integrate(execution, step->kernel, &machine->stiff_tally);
    case STEP_ROTATE:
        rotate(machine, step);
        return true;
    case STEP_IF:
        return uniform_test(&machine->uniforms, step->control->test, step->control->location,
                            &holds, execution->error) &&
               execute_steps(execution, holds ? &step->body : &step->otherwise);
    case STEP_REPEAT:
        return execute_repeat(execution, step);
    default:
        return uniform_assert(&machine->uniforms, step->control, execution->error);
    }
}

static bool execute_steps(Execution *execution, const Steps *steps) {
    for (int i = 0; i < steps->count; i++)
        if (!execute_step(execution, steps->items[i]))
            return false;
    return true;
}

static bool interpret(Execution *execution, int routine) {
    Machine *machine = execution->machine;
    const Plan *plan = machine->plan;
    for (int i = 0; i < plan->array_count; i++) {
        int slot = plan->slot_of_array[i];
        machine->layouts[i] = slot == NO_SLOT ? NULL : plan->slots.items[slot];
        machine->arrays[i] = origin_in(machine, slot);
    }
    ReferenceState state = {machine->program, machine->layouts,   machine->arrays,
                            machine->scalars, &machine->uniforms, &machine->stiff_tally};
    return reference_run(&state, &machine->program->routines.items[routine]->body,
                         execution->error);
}

bool execute_routine(Execution *execution, int routine) {
    Machine *machine = execution->machine;
    Tiler *tiler = machine->tilers[routine];
    if (tiler && tiler != machine->tiler) {
        machine_make_held_launches(machine);
        machine->tiler = tiler;
        tiler_start(tiler, execution->queue, &machine->uniforms);
    }
    return machine->backend->compiler
               ? execute_steps(execution, &machine->plan->routines[routine].steps)
               : interpret(execution, routine);
}

static void work_with_queue(Queue *queue, void *context) {
    Session *session = context;
    session->execution.queue = queue;
    session->succeeded = session->work(&session->execution, session->context);
    machine_make_held_launches(session->execution.machine);
    session->execution.machine->tiler = NULL;
}

// A device that fails turns its results into NaN, which a test may have reported first.
static void blame_device(Machine *machine, Error *error) {
    Error failure = {""};
    if (!machine_finish(machine, &failure))
        *error = failure;
}

// The first agreement is on the devices alone, whose failure comes before what it has caused.
static bool conclude_together(Machine *machine, Error *error) {
    Error failure = {""};
    if (!company_agree(machine, &failure) && error_is_set(&failure))
        *error = failure;
    return company_agree(machine, error);
}

bool machine_execute(Machine *machine, RoutineSet routines,
                     bool (*work)(Execution *execution, void *context), void *context,
                     Error *error) {
    const KernelList *kernels[MOST_ROUTINES_AT_ONCE];
    for (int i = 0; i < routines.count; i++)
        kernels[i] = &machine->plan->routines[routines.numbers[i]].kernels;
    Session session = {{machine, NULL, error, machine->builds_waiting ? clock_seconds() : 0},
                       work,
                       context,
                       false};
    machine->device->with_queue(&machine->context, kernels, routines.count, work_with_queue,
                                &session);
    if (machine->company)
        return conclude_together(machine, error);
    if (!session.succeeded)
        blame_device(machine, error);
    return session.succeeded;
}

bool machine_finish(Machine *machine, Error *error) {
    machine_make_held_launches(machine);
    if (!machine->deferred)
        return true;
    fenv_t mode = float_mode_enter(machine->context.options.flushes_denormals);
    deferred_settle(machine->deferred);
    fesetenv(&mode);
    if (!machine->company)
        return machine->device->wait(&machine->context, error);
    machine->device->wait(&machine->context, &(Error){""});
    return true;
}
