// Warms contenders up, runs their rounds, and takes medians.
#include "race.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/internal.h"
#include "base/clock.h"
#include "verdict.h"

#define ROUND_SECONDS 0.1

enum { FEWEST_STEPS = 2, MOST_STEPS = 100000 };

static double time_program(void *program, int steps) {
    double start = clock_seconds();
    sj_run(program, steps);
    require_success(program);
    return (clock_seconds() - start) / steps;
}

Contender program_contender(sj_program *program) {
    return (Contender){.time_steps = time_program, .state = program};
}

static double time_copy(void *program, int steps) {
    (void)steps;
    double bytes_per_second = NAN;
    program_gpu_copy_rate(program, &bytes_per_second);
    require_success(program);
    return 1 / bytes_per_second;
}

Contender copy_contender(sj_program *program) {
    return (Contender){.time_steps = time_copy, .state = program};
}

// Each pass is a better guess at the steps that fill a round. The first may compile, and a later
// one make graphs. An even count leaves swapped arrays as they were.
static void warm_up(Contender *contender, int most_steps) {
    enum { PASSES = 4 };
    contender->steps = FEWEST_STEPS;
    for (int pass = 0; pass < PASSES; pass++) {
        double steps = ROUND_SECONDS / contender->time_steps(contender->state, contender->steps);
        contender->steps = (int)fmin(fmax(steps, FEWEST_STEPS), most_steps) / 2 * 2;
    }
}

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void race(const Checklist *checklist, Contender *contenders, int count) {
    for (int i = 0; i < count; i++)
        warm_up(&contenders[i], is_rehearsal(checklist) ? FEWEST_STEPS : MOST_STEPS);
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = 0; turn < count; turn++) {
            Contender *contender = &contenders[(round + turn) % count];
            contender->rounds[round] = contender->time_steps(contender->state, contender->steps);
        }
    }
    for (int i = 0; i < count; i++) {
        qsort(contenders[i].rounds, ROUNDS, sizeof(double), compare_times);
        contenders[i].seconds = is_rehearsal(checklist) ? NAN : contenders[i].rounds[ROUNDS / 2];
    }
}

void add_speed_row(const Checklist *checklist, const char *name, Outcome outcome,
                   const char *format, ...) {
    Row row = {.outcome = is_rehearsal(checklist) ? SKIPPED : outcome};
    snprintf(row.name, sizeof row.name, "%s", name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(row.detail, sizeof row.detail, format, arguments);
    va_end(arguments);
    if (is_rehearsal(checklist))
        snprintf(row.detail, sizeof row.detail, "not timed %s",
                 checklist->gpu->is_double ? "on the test double" : "in a trial");
    add_row(&row);
}
