// What the calls that run routines share.
#ifndef SJ_API_RUNNING_H
#define SJ_API_RUNNING_H

#include "api/handle.h"

typedef struct {
    sj_program *handle;
    int routine;
    int64_t steps;
    double value;
    bool may_leave_work; // on a GPU, for sj_wait to finish
} Request;

static inline int routine_of(const sj_program *handle, RoutineKind kind) {
    return handle->build->routine_of_kind[kind];
}

static inline const Routine *routine_at(const sj_program *handle, int number) {
    return handle->build->program->routines.items[number];
}

// Gets the routines ready, along with init if that has yet to run, and runs `work` with the
// request.
bool execute_request(Request *request, const int *routines, int count,
                     bool (*work)(Execution *execution, void *context));

// For such work. The first runs init if it has not run.
bool initialise(Execution *execution, sj_program *handle);
bool evaluate_routine(Execution *execution, int routine, double *value);

// run_line.c
// The steps that the `run` line asks for. It also refuses a run that could never end.
bool find_step_limit(sj_program *handle, int64_t *steps);
// Comes before any steps, which may change what the count depends on.
bool note_first_count(sj_program *handle);
bool has_reached_end_time(Execution *execution, sj_program *handle, bool *has_reached);
bool holds_until(Execution *execution, sj_program *handle, bool *holds);
bool refuse_endless_run(sj_program *handle, const char *cause);
// Whether the run that wrote a checkpoint would have stopped there, because `until` held.
bool has_ended_before(sj_program *handle, bool *has_ended);

#endif
