#include "tune/testbed.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "run/guard.h"

// A run that is shorter than this is made once untimed, to load the code and fill the caches.
#define WARM_UP_SECONDS 0.1

enum { MOST_RUNS = 255, MOST_INEXACT_STEPS = 8 };

static double now(void *context) {
    (void)context;
    return clock_seconds();
}

static Ranks *ranks_on(const Testbed *testbed) {
    return ranks_of(testbed->subject->machine);
}

static Candidate *find_candidate(Testbed *testbed, const Trial *trial) {
    if (schedule_is_default(&trial->schedule))
        return &testbed->usual;
    Berth *berth = testbed->berths;
    for (int i = 0; i < KEPT_CANDIDATES && berth->trial != trial->number; i++)
        if (testbed->berths[i].trial == trial->number ||
            testbed->berths[i].last_use < berth->last_use)
            berth = &testbed->berths[i];
    if (berth->trial != trial->number)
        candidate_destroy(&berth->candidate);
    berth->trial = trial->number;
    berth->last_use = ++testbed->uses;
    return &berth->candidate;
}

static bool plan(const Testbed *testbed, Candidate *candidate, const Schedule *schedule,
                 Error *error) {
    if (!candidate->machine)
        candidate_plan(candidate, testbed->subject, schedule, error);
    if (subject_end_task(testbed->subject, error))
        return true;
    candidate_destroy(candidate);
    return false;
}

static bool outline(void *context, Trial *trial, Error *error) {
    Testbed *testbed = context;
    Candidate *candidate = find_candidate(testbed, trial);
    if (!plan(testbed, candidate, &trial->schedule, error))
        return false;
    candidate_outline(candidate, &trial->outline, error);
    return subject_end_task(testbed->subject, error);
}

typedef struct {
    const Testbed *testbed;
    Trial *const *trials;
    Error *errors;
    Candidate *candidates[LARGEST_BATCH];
} Batch;

static bool build_one(void *context, int index) {
    const Batch *batch = context;
    Candidate *candidate = batch->candidates[index];
    Trial *trial = batch->trials[index];
    Error *error = &batch->errors[index];
    if (!candidate->is_compiled && plan(batch->testbed, candidate, &trial->schedule, error)) {
        candidate_compile(candidate, candidate->timed, error);
        candidate->is_compiled = subject_end_task(batch->testbed->subject, error);
    }
    if (candidate->is_compiled)
        trial->outline.spilled_bytes = (int)ranks_maximum(
            ranks_on(batch->testbed), spilled_bytes(candidate->machine, candidate->timed));
    return true;
}

// Ranks share out the work of each compile, and may talk only on the caller's thread.
static void build(void *context, Trial *const *trials, int count, Error *errors) {
    Batch batch = {context, trials, .errors = errors};
    for (int i = 0; i < count; i++)
        batch.candidates[i] = find_candidate(context, trials[i]);
    if (ranks_on(context))
        for (int i = 0; i < count; i++)
            build_one(&batch, i);
    else
        side_by_side(count, build_one, &batch);
}

static bool run_for(Testbed *testbed, Candidate *candidate, int64_t steps, double *seconds,
                    Error *error) {
    return workspace_reset(&testbed->space, candidate, error) &&
           candidate_time(candidate, steps, seconds, error);
}

static bool wipe_spares(Testbed *testbed, Candidate *candidate, Error *error) {
    if (!workspace_lend(&testbed->space, candidate->machine, candidate->timed, error))
        return false;
    workspace_wipe_spares(&testbed->space);
    return true;
}

static bool has_right_result(Testbed *testbed, Candidate *candidate, Error *error) {
    return expectation_is_met(&testbed->expected, &testbed->space, candidate->machine, error) &&
           none_has_failed(candidate->machine, error);
}

static bool all_have_time(const Testbed *testbed, double end) {
    return !ranks_maximum(ranks_on(testbed),
                          clock_seconds() >= end || atomic_load(testbed->pace.interrupt));
}

// A sample is the median of as many runs as its time allows.
static TrialStatus make_runs(Testbed *testbed, Candidate *candidate, bool is_new, double *seconds,
                             Error *error) {
    double end = clock_seconds() + testbed->pace.sample_seconds - testbed->length.seconds / 2;
    double times[MOST_RUNS];
    int64_t first_steps = is_new ? testbed->checked_steps : testbed->rig.steps;
    if ((is_new && !wipe_spares(testbed, candidate, error)) ||
        !run_for(testbed, candidate, first_steps, times, error))
        return TRIAL_NOT_LAUNCHED;
    if (is_new && !has_right_result(testbed, candidate, error))
        return TRIAL_WRONG;
    int count = testbed->length.seconds >= WARM_UP_SECONDS && first_steps == testbed->rig.steps;
    while (count == 0 || (count < MOST_RUNS && all_have_time(testbed, end)))
        if (!run_for(testbed, candidate, testbed->rig.steps, &times[count++], error))
            return TRIAL_NOT_LAUNCHED;
    sort_numbers(times, count);
    *seconds = fmax(times[(count - 1) / 2], 1e-9) / (double)testbed->rig.steps;
    return TRIAL_TIMED;
}

static TrialStatus sample(void *context, Trial *trial, double *seconds, Error *error) {
    Testbed *testbed = context;
    Candidate *candidate = find_candidate(testbed, trial);
    if (!candidate->is_compiled) {
        error_set(error, "its compile was interrupted");
        return TRIAL_NOT_COMPILED;
    }
    TrialStatus status =
        make_runs(testbed, candidate, trial->status == TRIAL_UNTRIED, seconds, error);
    subject_end_task(testbed->subject, error);
    if (candidate->machine->company)
        company_release_memory(candidate->machine->company);
    return status;
}

// A chaotic step would make a long run's rounding look like a fault.
static bool take_expectation(Testbed *testbed, bool needs_bits, Error *error) {
    Candidate *usual = &testbed->usual;
    double unused;
    testbed->checked_steps =
        needs_bits ? testbed->rig.steps : smaller(testbed->rig.steps, MOST_INEXACT_STEPS);
    return run_for(testbed, usual, testbed->checked_steps, &unused, error) &&
           expectation_take(&testbed->expected, &testbed->space, usual->machine,
                            testbed->checked_steps, needs_bits, error);
}

typedef struct {
    Testbed *testbed;
    bool needs_bits;
    int kernels;
} Survey;

static void survey_routines(void *context) {
    Survey *survey = context;
    const Candidate *usual = &survey->testbed->usual;
    Program *program = usual->machine->program;
    for (int i = 0; i < usual->timed.count; i++) {
        const Routine *routine = program->routines.items[usual->timed.numbers[i]];
        survey->kernels += usual->machine->plan->routines[usual->timed.numbers[i]].kernels.count;
        if (routine->kind != ROUTINE_STEP && routine->kind != ROUTINE_PROC)
            continue;
        StepTraffic traffic = routine_traffic(program, routine);
        survey->testbed->traffic.cells += traffic.cells;
        survey->testbed->traffic.bytes += traffic.bytes;
        survey->needs_bits &= routine_promises_bits(program, routine);
    }
}

static bool check_has_kernels(const Survey *survey, Error *error) {
    const Candidate *usual = &survey->testbed->usual;
    if (!none_has_failed(usual->machine, error))
        return false;
    return ranks_maximum(ranks_of(usual->machine), survey->kernels) > 0 ||
           error_set(error, "there is nothing to tune, since %s",
                     usual->has_step ? "the step does not work on the grid"
                                     : "the spec has no step, and no proc that works on the grid");
}

static bool set_up(Testbed *testbed, Error *error) {
    Candidate *usual = &testbed->usual;
    Survey survey = {testbed, .needs_bits = true};
    if (!candidate_plan(usual, testbed->subject, &(Schedule){0}, error) ||
        !try_guarded(&usual->arena, error, survey_routines, &survey) ||
        !check_has_kernels(&survey, error) || !candidate_compile(usual, usual->timed, error))
        return false;
    usual->is_compiled = true;
    testbed->rig.most_threads = usual->machine->context.options.threads;
    if (!workspace_open(&testbed->space, usual, testbed->subject, error) ||
        !run_length_choose(&testbed->length, &testbed->pace, testbed->subject, usual,
                           &testbed->space, error))
        return false;
    testbed->rig.steps = testbed->length.steps;
    return take_expectation(testbed, survey.needs_bits, error);
}

// A budget may follow from a clock, and so differ a little from rank to rank.
static Pace pace_of_first_rank(Ranks *ranks, Pace own) {
    Pace pace = own;
    if (ranks)
        ranks->call->broadcast(ranks, &pace, sizeof pace, 0);
    pace.interrupt = own.interrupt;
    return pace;
}

Testbed *testbed_open(const Subject *subject, Pace pace, Error *error) {
    Ranks *ranks = ranks_of(subject->machine);
    pace = pace_of_first_rank(ranks, pace);
    Testbed *testbed = calloc(1, sizeof *testbed);
    if (!testbed) {
        error_set(error, "out of memory");
        subject_end_task(subject, error);
        return NULL;
    }
    testbed->rig = (Rig){testbed, .cores = ranks ? 1 : usable_cores(), now, outline, build, sample};
    testbed->subject = subject;
    testbed->pace = pace;
    set_up(testbed, error);
    if (subject_end_task(subject, error))
        return testbed;
    testbed_close(testbed);
    return NULL;
}

void testbed_close(Testbed *testbed) {
    for (int i = 0; i < KEPT_CANDIDATES; i++)
        candidate_destroy(&testbed->berths[i].candidate);
    expectation_free(&testbed->expected);
    workspace_close(&testbed->space);
    candidate_destroy(&testbed->usual);
    free(testbed);
}
