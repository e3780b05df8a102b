// How many steps a timed run makes: enough to time and to fill deep passes, within a sample's time.
#ifndef SJ_TUNE_RUN_LENGTH_H
#define SJ_TUNE_RUN_LENGTH_H

#include <stdatomic.h>

#include "tune/workspace.h"

// How long to spend on a trial.
typedef struct {
    double sample_seconds;
    int64_t most_steps;  // of a run; 0 leaves that to the spec's `run` line
    int64_t least_depth; // that a run should have room for, whatever it costs
    const atomic_bool *interrupt;
} Pace;

typedef struct {
    int64_t steps;
    double seconds; // that the default schedule takes for them
} RunLength;

// Tries ever longer runs of `usual`, which has the default schedule and owns the workspace.
bool run_length_choose(RunLength *length, const Pace *pace, const Subject *subject,
                       Candidate *usual, Workspace *space, Error *error);

#endif
