#include "tune/candidate.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "run/guard.h"

typedef struct {
    Candidate *candidate;
    const Subject *subject;
    Outline *outline;
    RoutineSet routines;
    int64_t repeats;
    double value;
} Job;

int candidate_routine(const Candidate *candidate, RoutineKind kind) {
    const Program *program = candidate->machine->program;
    for (int i = 0; i < program->routines.count; i++)
        if (program->routines.items[i]->kind == kind)
            return i;
    return -1;
}

static void find_timed_routines(Candidate *candidate) {
    static const RoutineKind STEPPING[] = {ROUTINE_END_TIME, ROUTINE_STEP, ROUTINE_UNTIL};
    const Program *program = candidate->machine->program;
    LIST(int) numbers = {0};
    candidate->has_step = candidate_routine(candidate, ROUTINE_STEP) >= 0;
    for (int i = 0; i < COUNT_OF(STEPPING) && candidate->has_step; i++)
        if (candidate_routine(candidate, STEPPING[i]) >= 0)
            LIST_APPEND(&candidate->arena, numbers, candidate_routine(candidate, STEPPING[i]));
    for (int i = 0; i < program->routines.count && !candidate->has_step; i++)
        if (program->routines.items[i]->kind == ROUTINE_PROC)
            LIST_APPEND(&candidate->arena, numbers, i);
    candidate->timed = (RoutineSet){numbers.items, numbers.count};
}

static void meet_other_ranks(Arena *arena, Pact *pact) {
    if (!pact_holds(pact, arena->error))
        arena_fail(arena, "another rank has failed");
}

static void plan_for_own_part(Program *program, const Subject *subject, PlanInputs *inputs) {
    const Company *company = subject->machine->company;
    Ranks *ranks = company->ranks;
    inputs->decomposition = decompose(program, subject->parts);
    inputs->first_target = subject->first_target;
    inputs->first_threads = inputs->threads;
    inputs->ranks_on_node = ranks->node_count;
    meet_other_ranks(program->graph.arena, company->pact);
    ranks->call->broadcast(ranks, &inputs->first_threads, sizeof inputs->first_threads, 0);
}

static void join_company(Machine *machine, const Company *model) {
    Arena *arena = machine->program->graph.arena;
    machine->company = company_create(machine, model->pact, model->is_direct);
    meet_other_ranks(arena, model->pact);
    if (!ranks_are_alike(model->ranks, machine->plan->sharing->signature))
        arena_fail(arena, "the ranks have made different plans of it");
}

// The caller's program has given every warning already.
static void plan(void *context) {
    static const Reporter SILENT = {NULL, NULL};
    const Job *job = context;
    Candidate *candidate = job->candidate;
    const Machine *model = job->subject->machine;
    Settings settings = *job->subject->settings;
    settings.reporter = &SILENT;
    Program *program = translate_spec(&candidate->arena, job->subject->spec, &settings);

    DeviceOptions asked = model->context.options;
    asked.threads = job->subject->threads;
    DeviceContext device = {options_for_schedule(asked, &candidate->schedule),
                            .target = model->context.target};
    PlanInputs inputs = {model->plan->slots.items,
                         model->plan->order,
                         &candidate->schedule,
                         &device.target,
                         model->backend->compiler->has_vectors,
                         .threads = device.options.threads};
    if (model->company)
        plan_for_own_part(program, job->subject, &inputs);
    candidate->machine =
        machine_create(plan_program(program, &inputs), model->backend, &device, &SILENT);
    find_timed_routines(candidate);
    if (model->company)
        join_company(candidate->machine, model->company);
}

bool candidate_plan(Candidate *candidate, const Subject *subject, const Schedule *schedule,
                    Error *error) {
    candidate->schedule = *schedule;
    return try_guarded(&candidate->arena, error, plan, &(Job){candidate, .subject = subject});
}

static void compile(void *context) {
    const Job *job = context;
    machine_compile(job->candidate->machine, job->routines, COMPILE_FOR_RUN);
}

bool candidate_compile(Candidate *candidate, RoutineSet routines, Error *error) {
    return machine_open(candidate->machine, error) &&
           try_guarded(&candidate->arena, error, compile, &(Job){candidate, .routines = routines});
}

static void make_outline(void *context) {
    const Job *job = context;
    outline_plan(job->outline, job->candidate->machine, job->candidate->timed);
}

bool candidate_outline(Candidate *candidate, Outline *outline, Error *error) {
    if (!try_guarded(&candidate->arena, error, make_outline,
                     &(Job){candidate, .outline = outline}) ||
        !none_has_failed(candidate->machine, error))
        return false;
    outline_share(outline, ranks_of(candidate->machine));
    return true;
}

void candidate_destroy(Candidate *candidate) {
    if (candidate->machine)
        machine_destroy(candidate->machine);
    arena_destroy(&candidate->arena);
    memset(candidate, 0, sizeof *candidate);
}

// A stop test's value is worked out, as a run would wait for it.
static bool repeat_routines(Execution *execution, void *context) {
    Job *job = context;
    Machine *machine = execution->machine;
    for (int64_t turn = 0; turn < job->repeats; turn++) {
        for (int i = 0; i < job->routines.count; i++) {
            const Routine *routine = machine->program->routines.items[job->routines.numbers[i]];
            if (!execute_routine(execution, job->routines.numbers[i]))
                return false;
            if (routine->result)
                job->value = uniform_number(&machine->uniforms, routine->result);
            machine->scalars[SCALAR_STEP] += routine->kind == ROUTINE_STEP;
        }
    }
    return true;
}

bool candidate_evaluate(Candidate *candidate, int routine, double *value, Error *error) {
    Job job = {.routines = {&routine, 1}, .repeats = 1};
    bool succeeded =
        none_has_failed(candidate->machine, error) &&
        machine_execute(candidate->machine, job.routines, repeat_routines, &job, error) &&
        machine_finish(candidate->machine, error);
    *value = job.value;
    return succeeded;
}

bool subject_end_task(const Subject *subject, Error *error) {
    const Company *company = subject->machine->company;
    if (!company)
        return !error_is_set(error);
    bool succeeded = pact_holds(company->pact, error);
    company->pact->has_failed = false;
    return succeeded;
}

double slowest_of_ranks(const Machine *machine, double seconds) {
    Ranks *ranks = ranks_of(machine);
    return ranks ? 1e-9 * (double)ranks_maximum(ranks, llround(1e9 * seconds)) : seconds;
}

// Each proc is a call of its own, as it is for a host. Agreeing first also starts the ranks' clocks
// together.
bool candidate_time(Candidate *candidate, int64_t steps, double *seconds, Error *error) {
    Machine *machine = candidate->machine;
    RoutineSet timed = candidate->timed;
    int in_one_call = candidate->has_step ? timed.count : 1;
    if (!none_has_failed(machine, error))
        return false;
    machine->device->start_clock(&machine->context);
    for (int i = 0; i < timed.count; i += in_one_call) {
        Job job = {.routines = {timed.numbers + i, in_one_call}, .repeats = steps};
        if (!machine_execute(machine, job.routines, repeat_routines, &job, error))
            return false;
    }
    if (!machine->device->read_clock(&machine->context, seconds, error) ||
        !machine_finish(machine, error) || !none_has_failed(machine, error))
        return false;
    *seconds = slowest_of_ranks(machine, *seconds);
    return true;
}
