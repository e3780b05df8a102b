// Running init, procs and outputs.
#include "api/running.h"

#include <string.h>

#include "base/suggest.h"

bool initialise(Execution *execution, sj_program *handle) {
    if (!handle->has_initialised && !execute_routine(execution, routine_of(handle, ROUTINE_INIT)))
        return false;
    return handle->has_initialised = true;
}

bool evaluate_routine(Execution *execution, int routine, double *value) {
    Machine *machine = execution->machine;
    const Node *result = machine->program->routines.items[routine]->result;
    if (!execute_routine(execution, routine))
        return false;
    if (result)
        *value = uniform_number(&machine->uniforms, result);
    return true;
}

bool execute_request(Request *request, const int *routines, int count,
                     bool (*work)(Execution *execution, void *context)) {
    sj_program *handle = request->handle;
    int numbers[MOST_ROUTINES_AT_ONCE];
    RoutineSet set = {numbers, 0};
    if (!handle->has_initialised)
        numbers[set.count++] = routine_of(handle, ROUTINE_INIT);
    for (int i = 0; i < count; i++)
        if (routines[i] != NO_ROUTINE)
            numbers[set.count++] = routines[i];
    if (!check_same_call(handle, set, request->steps) ||
        !need_routines(handle, set, COMPILE_FOR_QUICK_START) || !bring_in_bound_fields(handle))
        return false;
    bool succeeded = machine_execute(handle->build->machine, set, work, request, &handle->error);
    succeeded &= send_out_bound_fields(handle, set);
    deliver_messages(handle);
    if (succeeded && request->may_leave_work)
        return true;
    return machine_finish(handle->build->machine, &handle->error) && succeeded;
}

static bool run_one_routine(Execution *execution, void *context) {
    Request *request = context;
    sj_program *handle = request->handle;
    RoutineKind kind = routine_at(handle, request->routine)->kind;
    if (kind == ROUTINE_INIT)
        handle->has_initialised = false;
    if (!initialise(execution, handle))
        return false;
    if (kind != ROUTINE_INIT && !evaluate_routine(execution, request->routine, &request->value))
        return false;
    execution->machine->scalars[SCALAR_STEP] += kind == ROUTINE_STEP;
    handle->may_have_ended &= kind != ROUTINE_STEP;
    return true;
}

bool need_initialised(sj_program *handle) {
    double unused;
    return handle->has_initialised ||
           (need_machine(handle, false) &&
            compute_output(handle, routine_of(handle, ROUTINE_INIT), &unused));
}

bool compute_output(sj_program *handle, int routine, double *value) {
    Request request = {handle, .routine = routine};
    if (!need_machine(handle, false) || !execute_request(&request, &routine, 1, run_one_routine))
        return false;
    *value = request.value;
    return true;
}

static bool is_callable(const Routine *routine) {
    return routine->kind == ROUTINE_INIT || routine->kind == ROUTINE_STEP ||
           routine->kind == ROUTINE_PROC;
}

static bool refuse_proc(sj_program *handle, const char *name) {
    const Program *program = handle->build->program;
    Suggestion suggestion = {.typed = name};
    for (int i = 0; i < program->routines.count; i++)
        if (is_callable(program->routines.items[i]))
            suggestion_consider(&suggestion, program->routines.items[i]->name);
    return error_set(&handle->error, "the spec has no proc '%s'%s", name,
                     suggestion_text(&suggestion));
}

static sj_status call(sj_program *program, const char *name, bool may_leave_work) {
    if (!need_machine(program, false) || !check_given(program, name, "the proc's name"))
        return SJ_ERROR;
    for (int i = 0; i < program->build->program->routines.count; i++) {
        const Routine *routine = routine_at(program, i);
        if (!is_callable(routine) || strcmp(routine->name, name) != 0)
            continue;
        if (routine->failure)
            error_set(&program->error, "%s", routine->failure);
        else if (routine->kind != ROUTINE_STEP || note_first_count(program))
            execute_request(&(Request){program, .routine = i, .may_leave_work = may_leave_work}, &i,
                            1, run_one_routine);
        return status_of(program);
    }
    refuse_proc(program, name);
    return SJ_ERROR;
}

sj_status sj_call(sj_program *program, const char *name) {
    call(program, name, false);
    return agreed_status(program);
}

sj_status sj_enqueue(sj_program *program, const char *name) {
    call(program, name, true);
    return agreed_status(program);
}

sj_status sj_wait(sj_program *program) {
    finish_work(program);
    return status_of(program);
}
