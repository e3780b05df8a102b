// What a run prints, logs and saves at one step. Among ranks, each call is collective, and gives
// all the same status.
#ifndef SJ_CLI_REPORTS_H
#define SJ_CLI_REPORTS_H

#include "cli/save.h"
#include "cli/snapshot.h"

// Zero-initialise it, and close it even after a failure.
typedef struct {
    sj_program *program;
    const Arguments *arguments;
    Save *saves;
    Journal log;
    Snapshot snapshot; // of the last report
    bool has_reported;
    bool saw_not_finite;       // in the last
    const char *first_culprit; // the first output or save to be reported with such a value
    int64_t first_culprit_step;
} Reports;

// Checks the flags against the spec, and touches no file.
ExitStatus reports_create(Reports *reports, sj_program *program, const Arguments *arguments);

// Starts the log and the collections, or continues them from a step.
ExitStatus reports_open(Reports *reports, int64_t resumed_step);

ExitStatus reports_make(Reports *reports);

// Sees that what has been reported would outlast a loss of power, as a checkpoint assumes.
ExitStatus reports_sync(Reports *reports);

ExitStatus reports_close(Reports *reports);

// Names what was not finite in the last report, and then returns STATUS_NOT_FINITE.
ExitStatus reports_check_finite(const Reports *reports);

#endif
