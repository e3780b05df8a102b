// A pass: launches that have been put off, and the order of tiles in which threads make them.
#ifndef SJ_RUN_PASS_H
#define SJ_RUN_PASS_H

#include <stdatomic.h>

#include "device/device.h"
#include "plan/ledger.h"
#include "run/sites.h"

typedef struct {
    const Kernel *kernel;
    const Sites *sites; // NULL if it is dense
    void **arrays;
    const Parameter *parameters;
    Skew skew;
    int64_t box[2 * MAX_AXES]; // as a CPU kernel takes it
} Stage;

typedef struct {
    _Alignas(CACHE_LINE) atomic_int_fast64_t value;
} Counter;

typedef struct {
    const Tiling *tiling;
    Stage *stages;
    int stage_count;
    Counter *counters; // as many as pass_counters says
    double *partials;  // as in a launch
} Pass;

int64_t pass_counters(const Tiling *tiling, int threads);

// Makes all the launches. Only the last may have results.
void pass_run(const Pass *pass, Queue *team, double *results);

#endif
