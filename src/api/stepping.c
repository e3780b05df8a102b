// sj_run: steps, with the stop tests between them.
#include "api/running.h"
#include "base/clock.h"
#include "run/company.h"

enum { MOST_STALLED_STEPS = 1000 };

// A run that only `to` can end has tested t just before.
static bool make_step(Execution *execution, sj_program *handle) {
    Machine *machine = execution->machine;
    double time = machine->scalars[SCALAR_TIME];
    if (!execute_routine(execution, routine_of(handle, ROUTINE_STEP)))
        return false;
    machine->scalars[SCALAR_STEP]++;
    handle->steps_made++;
    handle->may_have_ended = false;
    bool has_stalled =
        handle->must_advance && uniform_scalar(&machine->uniforms, SCALAR_TIME) <= time;
    handle->stalled_steps = has_stalled ? handle->stalled_steps + 1 : 0;
    return handle->stalled_steps < MOST_STALLED_STEPS ||
           refuse_endless_run(handle, "t has not grown in 1000 steps");
}

static sj_stop make_steps(Execution *execution, sj_program *handle, int64_t steps) {
    for (;;) {
        bool is_over = false;
        if (!has_reached_end_time(execution, handle, &is_over))
            return SJ_STOP_NONE;
        if (is_over || handle->steps_made == steps)
            return is_over ? SJ_STOP_TIME : SJ_STOP_STEPS;
        if (!make_step(execution, handle) || !holds_until(execution, handle, &is_over))
            return SJ_STOP_NONE;
        if (is_over)
            return SJ_STOP_UNTIL;
        if (handle->pause && atomic_load_explicit(handle->pause, memory_order_relaxed))
            steps = handle->steps_made;
    }
}

static bool run_steps(Execution *execution, void *context) {
    const Request *request = context;
    sj_program *handle = request->handle;
    if (!initialise(execution, handle) || !machine_finish(execution->machine, execution->error))
        return false;
    double start = clock_seconds() - execution->machine->waited_seconds;
    const Company *company = execution->machine->company;
    PostSeconds before = company ? company->seconds : (PostSeconds){0};
    handle->stop = make_steps(execution, handle, request->steps);
    if (!machine_finish(execution->machine, execution->error))
        handle->stop = SJ_STOP_NONE;
    handle->step_seconds += clock_seconds() - execution->machine->waited_seconds - start;
    if (company) {
        handle->exchange_seconds += company->seconds.packing - before.packing;
        handle->wait_seconds += company->seconds.waiting - before.waiting;
    }
    return handle->stop != SJ_STOP_NONE;
}

static sj_status run(sj_program *program, int64_t steps) {
    if (!is_usable(program))
        return SJ_ERROR;
    program->steps_made = 0;
    program->stop = SJ_STOP_NONE;
    if (steps < SJ_TO_END)
        error_set(&program->error,
                  "the number of steps is %lld, but must be at least 0, or SJ_TO_END",
                  (long long)steps);
    bool runs_to_end = steps == SJ_TO_END;
    if (!need_machine(program, false) || (runs_to_end && !find_step_limit(program, &steps)))
        return SJ_ERROR;
    bool has_ended = false;
    if (runs_to_end && (!has_ended_before(program, &has_ended) || has_ended)) {
        program->stop = has_ended ? SJ_STOP_UNTIL : SJ_STOP_NONE;
        return status_of(program);
    }
    int64_t done = runs_to_end ? (int64_t)program->build->machine->scalars[SCALAR_STEP] : 0;
    int routines[] = {routine_of(program, ROUTINE_STEP), routine_of(program, ROUTINE_END_TIME),
                      routine_of(program, ROUTINE_UNTIL)};
    Request request = {program,
                       .steps = routines[0] == NO_ROUTINE || steps < done ? 0 : steps - done};
    if (request.steps == 0 || note_first_count(program))
        execute_request(&request, routines, 3, run_steps);
    program->must_advance &= !runs_to_end;
    return status_of(program);
}

sj_status sj_run(sj_program *program, int64_t steps) {
    run(program, steps);
    return agreed_status(program);
}

void program_pause_on(sj_program *program, const atomic_bool *flag) {
    program->pause = flag;
}

int64_t sj_steps_made(const sj_program *program) {
    return program ? program->steps_made : 0;
}

sj_stop sj_stop_reason(const sj_program *program) {
    return program ? program->stop : SJ_STOP_NONE;
}
