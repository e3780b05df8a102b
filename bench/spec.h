// The specs in bench/, as text and as programs. Any error ends the process.
#ifndef BENCH_SPEC_H
#define BENCH_SPEC_H

#include "options.h"
#include "race.h"
#include "stenjit.h"

// The text of bench/NAME.stencil, for the caller to free.
char *spec_read(const char *name);
char *spec_read_in(const char *folder, const char *name);

// Frees `text`, and gives it back with every `old` replaced. There must be at least one.
char *spec_substitute(char *text, const char *old, const char *replacement);

// Both set the const `n` and the schedule, and run nothing. The caller closes the program.
sj_program *spec_open_text(const char *text, long size, const Options *options);
sj_program *spec_open(const char *name, long size, const Options *options);

void spec_check(const sj_program *program);
void spec_initialise(void *program);
void spec_run(void *program, long steps);

// Runs steps of the program, which it borrows.
Contender spec_contender(sj_program *program, double updates_per_step);

// The largest prime below `size`, which is at least 3.
long prime_below(long size);

#endif
