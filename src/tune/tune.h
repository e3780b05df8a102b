// Tuning from start to finish: the earlier records, a search or a sweep, and the new record.
#ifndef SJ_TUNE_TUNE_H
#define SJ_TUNE_TUNE_H

#include "plan/routine_facts.h"
#include "tune/candidate.h"
#include "tune/record.h"
#include "tune/sweep.h"

typedef struct {
    double budget;      // in seconds; infinite only for a sweep
    int64_t most_steps; // of a call, or 0 to leave that to the spec
    bool sweeps;        // with no keys, it times the baseline alone
    SweptKeys keys;     // checked
    const atomic_bool *interrupt;
    void (*progress)(void *context, const char *line); // about once a second; may be NULL
    void *progress_context;
} TuneRequest;

typedef struct {
    const Subject *subject;
    const Schedule *baseline;
    const Record *key; // with the spec's name
    const Reporter *reporter;
} TuneInputs;

typedef struct {
    Study study; // without its rig
    int64_t steps;
    StepTraffic traffic;
    double seconds;
    bool was_interrupted;
    bool has_record; // `record` is what later runs should use, even if it could not be stored
    bool is_stored;
    Record record;
} Tuning;

// The result lives in the arena. Returns NULL on an error. Among ranks, it is the first's request
// that counts, and the others' results hold only what relay_results gives them.
Tuning *tune(Arena *arena, const TuneInputs *inputs, const TuneRequest *request, Error *error);

// The time of the best schedule: in the final, if it ran in one.
double tuning_best_seconds(const Tuning *tuning);
// How many times as fast as the baseline that is, or NaN if the two were not compared.
double tuning_speedup(const Tuning *tuning);

#endif
