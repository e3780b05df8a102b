// Cuts a run into pieces, between which signals are heard, progress is shown and fields are
// checked. No result depends on where the cuts fall.
#ifndef SJ_CLI_PACE_H
#define SJ_CLI_PACE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t steps_per_pass;
    int64_t steps, most_steps; // of the next piece
    double check_seconds, unchecked_seconds;
} Pace;

// It `listens` if the run acts on signals.
Pace pace_create(int steps_per_pass, bool listens);

// What all ranks have agreed on after a piece.
typedef struct {
    int stop_signal; // or 0
    bool wants_checkpoint;
    bool can_afford_check;
} Pulse;

// Every rank calls it after a piece of so many steps.
Pulse pace_after_piece(Pace *pace, int64_t steps, double seconds);

// Every rank calls it after a check of the fields.
void pace_after_check(Pace *pace, double seconds);

#endif
