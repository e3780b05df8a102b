// Each workload in both forms, beside a copy and a hand-written kernel; and the cost of a step.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "hand_written.h"
#include "sections.h"
#include "verdict.h"

enum { COMPARED_STEPS = 3 };

// The hand-written kernel is last, since only CUDA has one.
enum { DEFAULT_FORM, OTHER_FORM, COPY, HAND_WRITTEN, CONTENDER_COUNT };

typedef struct {
    const Checklist *checklist;
    const Workload *workload;
    int size;
    double updates; // of a cell, in a step
    sj_program *chosen, *other;
    const char *chosen_form, *other_schedule;
    HandWritten *hand; // NULL unless on CUDA
    Contender contenders[CONTENDER_COUNT];
} Contest;

// Of the step's first kernel.
static const char *form_of(sj_program *program) {
    const char *description = program_describe(program);
    require_success(program);
    const char *step = strstr(description, "\nstep:");
    const char *form = step ? strstr(step, "; form ") : NULL;
    for (int i = 0; form && i < FORM_COUNT; i++)
        if (strncmp(form + strlen("; form "), FORMS[i], strlen(FORMS[i])) == 0)
            return FORMS[i];
    fail_check("the description names no form for the step:\n%s", description);
}

static void start_contenders(Contest *contest) {
    const Checklist *checklist = contest->checklist;
    const char *name = contest->workload->name;
    contest->chosen = start_workload(checklist, name, contest->size, "default");
    contest->chosen_form = form_of(contest->chosen);
    contest->other_schedule = contest->chosen_form == FORMS[0] ? "form=stream" : "form=direct";
    contest->other = start_workload(checklist, name, contest->size, contest->other_schedule);
    contest->contenders[DEFAULT_FORM] = program_contender(contest->chosen);
    contest->contenders[OTHER_FORM] = program_contender(contest->other);
    contest->contenders[COPY] = copy_contender(contest->chosen);
    if (checklist->options.is_cuda) {
        contest->hand =
            hand_written_start(checklist, contest->workload, contest->size, contest->chosen);
        contest->contenders[HAND_WRITTEN] = hand_written_contender(contest->hand);
    }
}

static void require_same_change(const Contest *contest) {
    double change = NAN;
    sj_get(contest->chosen, "change", &change);
    require_success(contest->chosen);
    double by_hand = hand_written_change(contest->hand);
    if (!(fabs(change - by_hand) <= 1e-9 * change))
        fail_check("the hand-written kernel finds a change of %g, not %g", by_hand, change);
}

static void require_same_answers(const Contest *contest) {
    const char *field = contest->workload->field;
    sj_run(contest->chosen, COMPARED_STEPS);
    sj_run(contest->other, COMPARED_STEPS);
    require_agreement(contest->chosen, field,
                      program_rival(contest->other_schedule, contest->other), 0);
    if (!contest->hand)
        return;
    sj_type type;
    count_elements(contest->chosen, field, &type);
    hand_written_run(contest->hand, COMPARED_STEPS);
    require_agreement(contest->chosen, field, hand_written_rival(contest->hand),
                      type == SJ_F32 ? 2e-5 : 1e-12);
    if (contest->workload->finds_change)
        require_same_change(contest);
}

static double bandwidth_of(const Contest *contest, int contender) {
    double bytes = contender == COPY ? 1 : contest->updates * contest->workload->bytes_per_cell;
    return bytes / contest->contenders[contender].seconds;
}

static double share_of_copy(const Contest *contest, int contender) {
    return bandwidth_of(contest, contender) / bandwidth_of(contest, COPY);
}

static void report_contender(const Contest *contest, const char *name, int contender) {
    double seconds = contest->contenders[contender].seconds;
    char ratio[64] = "";
    if (contest->hand && contender != HAND_WRITTEN)
        snprintf(ratio, sizeof ratio, ", %.2f x hand-written",
                 contest->contenders[HAND_WRITTEN].seconds / seconds);
    add_speed_row(contest->checklist, name, PASSED, "%6.2f Gcells/s, %4.0f GB/s, %5.1f%% of copy%s",
                  contest->updates / seconds / 1e9, bandwidth_of(contest, contender) / 1e9,
                  100 * share_of_copy(contest, contender), ratio);
}

static void report_target(const Contest *contest) {
    double target = contest->workload->target;
    double share = share_of_copy(contest, DEFAULT_FORM);
    const char *name =
        arena_format(contest->checklist->arena, "target: %.0f%% of copy", 100 * target);
    add_speed_row(contest->checklist, name, share >= target ? MET : MISSED,
                  "%.1f%% with the default schedule", 100 * share);
}

static void report(const Contest *contest) {
    const Checklist *checklist = contest->checklist;
    add_speed_row(checklist, "copy", PASSED, "%.0f GB/s", bandwidth_of(contest, COPY) / 1e9);
    report_contender(contest, arena_format(checklist->arena, "default (%s)", contest->chosen_form),
                     DEFAULT_FORM);
    report_contender(contest, contest->other_schedule, OTHER_FORM);
    if (contest->hand)
        report_contender(contest, "hand-written", HAND_WRITTEN);
    else
        add_row(&(Row){"hand-written", SKIPPED, "CUDA only"});
    if (contest->workload->target > 0)
        report_target(contest);
}

static void time_workload(const Checklist *checklist, const void *subject) {
    const Workload *workload = subject;
    int size = workload_size(checklist, workload);
    double cells = pow(size, workload->rank);
    // Three contenders each hold what a sweep moves, and the copy needs as much again.
    require_memory(checklist, 4 * cells * workload->bytes_per_cell);
    Contest contest = {checklist, workload, size, .updates = cells * workload->sweeps};
    start_contenders(&contest);
    require_same_answers(&contest);
    race(checklist, contest.contenders, contest.hand ? CONTENDER_COUNT : HAND_WRITTEN);
    report(&contest);
    pass_check("%d^%d points; the answers agree", size, workload->rank);
}

static void time_small_steps(const Checklist *checklist, const void *subject) {
    (void)subject;
    static const char *const SCHEDULES[] = {"x-graph=1", "x-graph=0"};
    static const char *const NAMES[] = {"with graphs", "without graphs"};
    int size = is_rehearsal(checklist) ? 16 : 128;
    Contender contenders[COUNT_OF(SCHEDULES)];
    for (int i = 0; i < COUNT_OF(SCHEDULES); i++)
        contenders[i] = program_contender(start_workload(checklist, "heat2d", size, SCHEDULES[i]));
    race(checklist, contenders, COUNT_OF(SCHEDULES));
    for (int i = 0; i < COUNT_OF(SCHEDULES); i++)
        add_speed_row(checklist, NAMES[i], PASSED, "%.2f microseconds a step",
                      1e6 * contenders[i].seconds);
    pass_check("heat2d on %d^2 points", size);
}

void list_speed(Checklist *checklist) {
    for (const Workload *workload = WORKLOADS; workload < WORKLOADS + WORKLOAD_COUNT; workload++)
        add_function(checklist, workload->name, time_workload, workload);
    add_function(checklist, "small grid", time_small_steps, NULL);
}
