// The steps of `stenjit run`, with the reports, checks and checkpoints between them.
#ifndef SJ_CLI_SIMULATION_H
#define SJ_CLI_SIMULATION_H

#include "cli/blow_up.h"
#include "cli/pace.h"
#include "cli/progress.h"
#include "cli/reports.h"

// Zero-initialise it, and create its reports.
typedef struct {
    sj_program *program;
    const Arguments *arguments;
    Reports reports;
    Watch watch; // it has no program under --allow-nonfinite
    Pace pace;
    Progress progress;
    int64_t step, limit;
    bool has_ended;
} Simulation;

// Runs a prepared program from `init` or from its checkpoint, until it ends, blows up or is
// stopped by a signal. A blow-up is no failure here: it is left in the watch. Among ranks it is
// collective, and gives all the same status.
ExitStatus simulation_run(Simulation *simulation);

#endif
