// What the spec's `run` line asks for: a count of steps, an end time, and a test.
#include <inttypes.h>
#include <math.h>

#include "api/running.h"

// `to T` allows this share of T for rounding, or of the start time if that is larger.
#define END_TIME_TOLERANCE 1e-9

bool has_reached_end_time(Execution *execution, sj_program *handle, bool *has_reached) {
    int routine = routine_of(handle, ROUTINE_END_TIME);
    double end = INFINITY;
    if (routine == NO_ROUTINE)
        return true;
    if (!evaluate_routine(execution, routine, &end))
        return false;
    const double *scalars = execution->machine->scalars;
    double time = uniform_scalar(&execution->machine->uniforms, SCALAR_TIME);
    if (isnan(end) || isnan(time))
        return error_set_at(execution->error, routine_at(handle, routine)->location,
                            "%s is NaN, with istep = %.0f", isnan(end) ? "the end time" : "t",
                            scalars[SCALAR_STEP]);
    double start = execution->machine->program->scalars.items[SCALAR_TIME].initial;
    *has_reached = time >= end - END_TIME_TOLERANCE * fmax(fabs(end), fabs(start));
    return true;
}

bool holds_until(Execution *execution, sj_program *handle, bool *holds) {
    int routine = routine_of(handle, ROUTINE_UNTIL);
    if (routine == NO_ROUTINE)
        return true;
    const Routine *until = routine_at(handle, routine);
    return execute_routine(execution, routine) &&
           uniform_test(&execution->machine->uniforms, until->result, until->location, holds,
                        execution->error);
}

bool refuse_endless_run(sj_program *handle, const char *cause) {
    return error_set_at(
        &handle->error, routine_at(handle, routine_of(handle, ROUTINE_END_TIME))->location,
        "this run would never end, because %s; advance t in the step, as in t += dt", cause);
}

typedef struct {
    int scalar;
    bool is_set;
} Assignment;

static void note_assignment(Statement *statement, void *context) {
    Assignment *assignment = context;
    assignment->is_set |=
        statement_writes_scalar(statement) && statement->target == assignment->scalar;
}

static bool step_assigns(const sj_program *handle, int scalar) {
    int step = routine_of(handle, ROUTINE_STEP);
    Assignment assignment = {scalar, scalar == SCALAR_STEP};
    if (step != NO_ROUTINE)
        block_visit(&routine_at(handle, step)->body, note_assignment, &assignment);
    return assignment.is_set;
}

bool program_advances_time(sj_program *program) {
    return need_program(program) && step_assigns(program, SCALAR_TIME);
}

typedef struct {
    const sj_program *handle;
    const Routine *routine;
    bool can_change;
} Dependence;

// Only a routine that reads fields has statements.
static void find_dependence(void *context) {
    Dependence *dependence = context;
    const Routine *routine = dependence->routine;
    NodeList nodes =
        graph_reachable(&dependence->handle->build->program->graph, &routine->result, 1);
    dependence->can_change = routine->body.count > 0;
    for (int i = 0; i < nodes.count; i++)
        dependence->can_change |= nodes.items[i]->op == OP_SCALAR &&
                                  step_assigns(dependence->handle, nodes.items[i]->subject);
}

static bool has_stepped(const sj_program *handle) {
    return handle->build->machine->scalars[SCALAR_STEP] > 0;
}

static bool can_change(sj_program *handle, int routine) {
    Dependence dependence = {handle, routine_at(handle, routine), false};
    run_guarded(handle, &handle->build->arena, find_dependence, &dependence);
    return dependence.can_change;
}

// A count such as (end - t) / dt means what it did before the first step.
static bool keeps_first_count(sj_program *handle, int routine) {
    if (!has_stepped(handle) || handle->step_count == NO_STEP_COUNT || !can_change(handle, routine))
        return false;
    char note[160];
    snprintf(note, sizeof note,
             "the run line's count depends on what the steps change, so it is still %" PRId64
             ", as before the first step; --steps replaces it",
             handle->step_count);
    note_message(handle, SJ_PROGRESS, note);
    deliver_messages(handle);
    return true;
}

static int64_t whole_steps(double count) {
    bool is_nearly_whole = fabs(count - round(count)) <= 1e-9 * fmax(1, count);
    return (int64_t)fmin(is_nearly_whole ? round(count) : floor(count), 0x1p62);
}

// A count that cannot change is not worth compiling init apart from the step.
bool note_first_count(sj_program *handle) {
    int routine = routine_of(handle, ROUTINE_STEP_LIMIT);
    double count = 0;
    if (routine == NO_ROUTINE || has_stepped(handle) ||
        !(handle->has_initialised || can_change(handle, routine)))
        return is_usable(handle);
    if (!compute_output(handle, routine, &count))
        return false;
    handle->step_count = count >= 0 ? whole_steps(count) : NO_STEP_COUNT;
    return true;
}

static bool limit_from_count(sj_program *handle, int routine, int64_t *steps) {
    double count = 0;
    if (keeps_first_count(handle, routine)) {
        *steps = handle->step_count;
        return true;
    }
    if (!compute_output(handle, routine, &count))
        return false;
    if (!(count >= 0))
        return error_set_at(&handle->error, routine_at(handle, routine)->location,
                            "the number of steps is %g, but must be at least 0", count);
    *steps = whole_steps(count);
    if (!has_stepped(handle))
        handle->step_count = *steps;
    return true;
}

bool find_step_limit(sj_program *handle, int64_t *steps) {
    *steps = 0;
    if (!need_machine(handle, false))
        return false;
    int step = routine_of(handle, ROUTINE_STEP);
    if (step == NO_ROUTINE)
        return true;
    if (routine_of(handle, ROUTINE_STEP_LIMIT) != NO_ROUTINE)
        return limit_from_count(handle, routine_of(handle, ROUTINE_STEP_LIMIT), steps);
    *steps = INT64_MAX;
    if (routine_of(handle, ROUTINE_UNTIL) != NO_ROUTINE)
        return true;
    if (routine_of(handle, ROUTINE_END_TIME) == NO_ROUTINE)
        return error_set_at(
            &handle->error, routine_at(handle, step)->location,
            "the spec has a step but no run line; add one, such as run 100 steps, or give --steps");
    handle->must_advance = true;
    return step_assigns(handle, SCALAR_TIME) ||
           refuse_endless_run(handle, "the step never assigns t");
}

sj_status program_step_limit(sj_program *program, int64_t *steps) {
    find_step_limit(program, steps);
    return status_of(program);
}

static bool test_until(Execution *execution, void *context) {
    Request *request = context;
    bool holds = false;
    bool succeeded = holds_until(execution, request->handle, &holds);
    request->value = holds;
    return succeeded;
}

bool has_ended_before(sj_program *handle, bool *has_ended) {
    Request request = {handle, .routine = routine_of(handle, ROUTINE_UNTIL)};
    *has_ended = false;
    if (!handle->may_have_ended || request.routine == NO_ROUTINE || !has_stepped(handle))
        return true;
    if (!execute_request(&request, &request.routine, 1, test_until))
        return false;
    *has_ended = request.value != 0;
    return true;
}

sj_status program_has_ended(sj_program *program, bool *has_ended) {
    if (need_machine(program, false))
        has_ended_before(program, has_ended);
    return agreed_status(program);
}

sj_status program_end_time(sj_program *program, double *end) {
    *end = INFINITY;
    if (need_machine(program, false) && routine_of(program, ROUTINE_END_TIME) != NO_ROUTINE)
        compute_output(program, routine_of(program, ROUTINE_END_TIME), end);
    return agreed_status(program);
}
