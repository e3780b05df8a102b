#include "tune/run_length.h"

#include <math.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "tune/moves.h"

// In samples: the usual length of a run, and what it may take to give deep passes their chance.
#define USUAL_RUN 2.0
#define DEEP_RUN 7.0
#define LONGEST_USUAL_SECONDS 1.0

enum { MOST_STEPS = 1 << 14, FEW_STEPS = 8, GROWTH = 64 };

// A count that a run could not use is left for the run to report.
static bool find_most_steps(const Pace *pace, Candidate *usual, Workspace *space, int64_t *most,
                            Error *error) {
    int routine = candidate_routine(usual, ROUTINE_STEP_LIMIT);
    RoutineSet routines = {&routine, 1};
    double count = (double)pace->most_steps;
    if (count == 0 && routine >= 0 &&
        !(candidate_compile(usual, routines, error) && workspace_reset(space, usual, error) &&
          workspace_lend(space, usual->machine, routines, error) &&
          candidate_evaluate(usual, routine, &count, error)))
        return false;
    *most = !usual->has_step ? 1
            : count >= 1     ? (int64_t)fmin(round(count), MOST_STEPS)
                             : MOST_STEPS;
    return true;
}

// The whole run if it is short enough, or else a number that many depths divide.
static int64_t fitting_steps(const Pace *pace, RunLength tried, const Outline *made, int64_t most) {
    double steps_in_sample = pace->sample_seconds / tried.seconds * (double)tried.steps;
    double usual = steps_in_sample * fmin(USUAL_RUN, LONGEST_USUAL_SECONDS / pace->sample_seconds);
    int64_t turns = larger(made->turns, 1);
    int64_t deep =
        divide_up(larger(2 * outline_value(made, ALL_KERNELS, KEY_DEPTH), FEW_STEPS), turns);
    double steps = fmax(usual, fmin((double)deep, DEEP_RUN * steps_in_sample));
    if (1.25 * steps >= (double)most)
        return most;
    int64_t rung = ladder_move((int64_t)fmax(steps, 1) + 1, -1);
    return clamp(divide_up(pace->least_depth, turns), rung, most);
}

// A failure leaves `length` as it was.
static bool try_steps(RunLength *length, int64_t steps, Candidate *usual, Workspace *space,
                      Error *error) {
    double unused;
    if (!workspace_reset(space, usual, error))
        return false;
    double start = clock_seconds();
    if (!candidate_time(usual, steps, &unused, error))
        return false;
    *length = (RunLength){steps, slowest_of_ranks(usual->machine, clock_seconds() - start)};
    return true;
}

// A longer run may be quicker a step, so the choice is made again until it settles. A spec may fail
// past the end of its run, and then gets fewer steps.
bool run_length_choose(RunLength *length, const Pace *pace, const Subject *subject,
                       Candidate *usual, Workspace *space, Error *error) {
    Outline made;
    int64_t most;
    if (!candidate_outline(usual, &made, error) ||
        !find_most_steps(pace, usual, space, &most, error) ||
        !try_steps(length, 1, usual, space, error))
        return false;
    for (;;) {
        int64_t steps = smaller(fitting_steps(pace, *length, &made, most), GROWTH * length->steps);
        if (steps <= length->steps)
            return true;
        Error failure = {""};
        try_steps(length, steps, usual, space, &failure);
        if (!subject_end_task(subject, &failure))
            most = steps / 2;
    }
}
