// Watches for a field that was wholly finite and no longer is. Among ranks each call is collective,
// and gives all the same result. An error goes into the handle.
#ifndef SJ_CLI_BLOW_UP_H
#define SJ_CLI_BLOW_UP_H

#include "base/arena.h"
#include "cli/message.h"

typedef struct {
    sj_program *program;
    LIST(const char *) fields; // that the step writes
    int64_t *are_spoiled;      // by field, at the last check
    int64_t *were_spoiled;     // and at the one before
    int64_t step, step_before; // of those two
    const char *culprit;       // NULL until one has blown up
} Watch;

// Makes the first check, which only finds out how things stand.
Watch watch_create(Arena *arena, sj_program *program, int64_t step);

// Returns whether a field has blown up.
bool watch_check(Watch *watch, int64_t step);

// Names the field and the steps, and returns STATUS_NOT_FINITE.
ExitStatus watch_say(const Watch *watch);

#endif
