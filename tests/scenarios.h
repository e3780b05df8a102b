// Whole uses of the C API, from opening to closing, for the suites that repeat them under strain.
// They hold no Check assertion, so that any thread may play one.
#ifndef SJ_TESTS_SCENARIOS_H
#define SJ_TESTS_SCENARIOS_H

#include <stdbool.h>

#include "base/error.h"
#include "stenjit.h"

typedef struct {
    const char *backend;
    const char *folder; // its own, for the files that it writes
    int threads;        // 0 for one
    int variant;        // changes the generated code and the result
    bool retries;       // clears the first error and repeats that call, where that is allowed

    double digest;    // of every number that the program gave
    bool is_complete; // and so the digest counts
    Error error;      // the first, even if it was cleared
} Play;

typedef struct Stage Stage;

typedef struct {
    const char *name;
    const char *text; // or NULL if `act` opens a file
    void (*act)(Stage *stage);
    bool needs_compiler;
} Scenario;

// It ends with one that has no name.
extern const Scenario SCENARIOS[];

const Scenario *scenario_named(const char *name);
bool scenario_runs_on(const Scenario *scenario, const char *backend);
void scenario_play(const Scenario *scenario, Play *play);

// FFTW may choose another plan each time, so the last digits may differ.
bool plays_agree(const Play *play, const Play *other);

#endif
