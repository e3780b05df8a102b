// The numbers that a program reports at one step: the step, `t`, and the outputs that are no grids.
#ifndef SJ_CLI_SNAPSHOT_H
#define SJ_CLI_SNAPSHOT_H

#include <stdint.h>

#include "base/arena.h"
#include "cli/message.h"

typedef struct {
    const char *name; // the program's
    double value;
} NumberOutput;

typedef struct {
    int64_t step;
    double t;
    LIST(NumberOutput) outputs;
} Snapshot;

// Finds the outputs' names, and computes nothing.
ExitStatus snapshot_create(Snapshot *snapshot, Arena *arena, sj_program *program);

ExitStatus snapshot_take(Snapshot *snapshot, sj_program *program);

// Prints a line `name = value` for each output.
void snapshot_print(const Snapshot *snapshot);

// Names each output that is not finite in an error, and returns STATUS_NOT_FINITE if there is one.
ExitStatus snapshot_check_finite(const Snapshot *snapshot);

// The number of finished steps. An error goes into the handle.
bool finished_steps(sj_program *program, int64_t *steps);

#endif
