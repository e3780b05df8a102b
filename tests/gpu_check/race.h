// Times contenders in turns, so that a drift in the GPU's clocks touches them alike.
#ifndef GPU_CHECK_RACE_H
#define GPU_CHECK_RACE_H

#include "checklist.h"
#include "stenjit.h"

enum { ROUNDS = 7 };

typedef struct {
    // Makes that many steps, waits for them, and gives the seconds that each took.
    double (*time_steps)(void *state, int steps);
    void *state;
    int steps;
    double rounds[ROUNDS];
    double seconds; // for a step: the median
} Contender;

Contender program_contender(sj_program *program);

// Its step is a byte read or written, in a large copy on the program's GPU.
Contender copy_contender(sj_program *program);

// In a rehearsal each makes a few steps, and `seconds` is NaN.
void race(const Checklist *checklist, Contender *contenders, int count);

// Adds a row of measurements to the table, or in a rehearsal says why there are none.
void add_speed_row(const Checklist *checklist, const char *name, Outcome outcome,
                   const char *format, ...) PRINTF_LIKE(4, 5);

#endif
