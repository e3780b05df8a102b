// The rig that builds and times candidates on the real device. Among ranks, each has one, and all
// make the same calls on it and get the same results.
#ifndef SJ_TUNE_TESTBED_H
#define SJ_TUNE_TESTBED_H

#include "plan/routine_facts.h"
#include "tune/expectation.h"
#include "tune/run_length.h"
#include "tune/study.h"

// Each holds a file descriptor or a GPU's stream, so only the latest are kept built.
enum { KEPT_CANDIDATES = 2 * LARGEST_BATCH + 4 };

typedef struct {
    Candidate candidate;
    int trial; // its number, or 0 if the place is free
    int64_t last_use;
} Berth;

typedef struct {
    Rig rig;
    StepTraffic traffic;

    const Subject *subject;
    Pace pace;
    Candidate usual; // with the default schedule
    Berth berths[KEPT_CANDIDATES];
    int64_t uses;
    Workspace space;
    RunLength length;
    Expectation expected;
    int64_t checked_steps; // after which a result is held to that
} Testbed;

// Runs the default schedule, to choose the steps of a run and to learn its result. NULL on an
// error.
Testbed *testbed_open(const Subject *subject, Pace pace, Error *error);
void testbed_close(Testbed *testbed);

#endif
