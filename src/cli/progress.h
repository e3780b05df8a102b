// How far a long run has come, on standard error: one changing line on a terminal, and otherwise
// plain lines that grow rarer.
#ifndef SJ_CLI_PROGRESS_H
#define SJ_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t step;
    double t;
    double clock;
} Milestone;

typedef struct {
    int64_t step_limit; // INT64_MAX if there is none
    double end_time;    // infinite if there is none
    bool advances_time;
    double cells_per_step;
} RunGoal;

typedef struct {
    RunGoal goal;
    Milestone start;
    bool is_on_terminal;
    double next_line; // on the clock
} Progress;

Progress progress_create(RunGoal goal, Milestone start);

// Prints a line if one is due.
void progress_show(Progress *progress, Milestone now);

enum { PROGRESS_CAPACITY = 160 };
void progress_format(const Progress *progress, Milestone now, char line[PROGRESS_CAPACITY]);

#endif
