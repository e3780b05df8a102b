// The caller's spec, translated and planned anew with a schedule that is being tried. Among ranks,
// all call each function that can fail. It may do so on some only, which must then go on to agree.
#ifndef SJ_TUNE_CANDIDATE_H
#define SJ_TUNE_CANDIDATE_H

#include "lang/translate.h"
#include "run/company.h"
#include "tune/outline.h"

// The program to be tuned. All of it is borrowed, and none is changed.
typedef struct {
    Spec spec;
    const Settings *settings;
    const Machine *machine; // gives the back end, the device, the fields' layouts and the scalars
    int threads;            // that the caller asked for, or 0
    const View *fields;     // by field array; one with no origin is all zeros
    bool has_initialised;

    // Only if the machine has company.
    const DecompositionRequest *parts;
    const Target *first_target;
} Subject;

// NULL for a lone process.
static inline Ranks *ranks_of(const Machine *machine) {
    return machine->company ? machine->company->ranks : NULL;
}

// Whether no rank has an error. If one has, all get it, and hold no more talks until that is
// cleared from the pact.
static inline bool none_has_failed(Machine *machine, Error *error) {
    return machine->company ? company_agree(machine, error) : !error_is_set(error);
}

// A rank that fails goes straight to the end of its task, where this meets the others at whichever
// agreement they have reached. All can then take up another task. Returns whether none failed.
bool subject_end_task(const Subject *subject, Error *error);

double slowest_of_ranks(const Machine *machine, double seconds);

// Zero-initialise it. It must stay in place.
typedef struct {
    Arena arena;
    Schedule schedule;
    Machine *machine;
    // The step between its stop tests, or, if there is no step, every proc.
    RoutineSet timed;
    bool has_step, is_compiled;
} Candidate;

// In a lone process, separate candidates may be planned and compiled on separate threads.
bool candidate_plan(Candidate *candidate, const Subject *subject, const Schedule *schedule,
                    Error *error);
bool candidate_compile(Candidate *candidate, RoutineSet routines, Error *error);
// Of its timed routines. All ranks get the same one.
bool candidate_outline(Candidate *candidate, Outline *outline, Error *error);
void candidate_destroy(Candidate *candidate);

// The number of the routine of that kind, or -1.
int candidate_routine(const Candidate *candidate, RoutineKind kind);

// These need the routines compiled, and buffers for them.
bool candidate_evaluate(Candidate *candidate, int routine, double *value, Error *error);
// Makes the steps in one call, and does not stop when a stop test holds. The time is the
// slowest rank's.
bool candidate_time(Candidate *candidate, int64_t steps, double *seconds, Error *error);

#endif
