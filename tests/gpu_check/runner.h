// Runs checks side by side, within their time limits.
#ifndef GPU_CHECK_RUNNER_H
#define GPU_CHECK_RUNNER_H

#include "checklist.h"

// The times are as clock_seconds gives them.
typedef struct {
    int jobs;
    double last_start; // later checks are skipped
    double end;        // checks that still run are stopped, and count as skipped
} Allowance;

// From now on SIGINT and SIGTERM skip whatever is left, so that the table is still printed.
void catch_interruptions(void);
bool was_interrupted(void);

// Concludes every check from the index `first` on.
void run_checks(const Checklist *checklist, int first, Allowance allowance);

#endif
