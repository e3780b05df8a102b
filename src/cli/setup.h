// From the command line to a program that is ready to run. Under a launcher the program is shared
// among the ranks, and each of these is collective and gives all the same status.
#ifndef SJ_CLI_SETUP_H
#define SJ_CLI_SETUP_H

#include "cli/arguments.h"

typedef ExitStatus ProgramWork(sj_program *program, const Arguments *arguments);

// Opens the spec with the options and --set applied, does the work, and closes it.
ExitStatus setup_with_program(const Arguments *arguments, ProgramWork *work);

// The first part of that. The caller closes `*program`, even after a failure.
ExitStatus setup_open(const Arguments *arguments, sj_program **program);

// Opens the spec once more, as the other program was opened. It repeats none of that one's
// warnings. The caller closes `*program`, even after a failure.
ExitStatus setup_open_again(const Arguments *arguments, sj_program **program);

// The same, for the reference interpreter, of which each rank has its own with the whole grid.
ExitStatus setup_open_reference(const Arguments *arguments, const char *arch, sj_program **program);

// Checks the names of the loads, which `init` must know of before the spec is first translated.
ExitStatus setup_check_loads(sj_program *program, const Arguments *arguments);

typedef enum {
    PREPARE_FULLY,
    PREPARE_QUICKLY, // the first steps may run on slower code
    PREPARE_AGAIN    // fully, and with no warnings, since an earlier program has given them
} Preparation;

// Compiles what a run and its saves need, allocates, and writes the loads. `init` has not run yet.
ExitStatus setup_prepare(sj_program *program, const Arguments *arguments, Preparation preparation);

// Writes the loads, and does no more.
ExitStatus setup_load(sj_program *program, const Arguments *arguments);

// Runs `init`, and finds how many steps --steps or else the `run` line asks for.
ExitStatus setup_start(sj_program *program, const Arguments *arguments, int64_t *step_limit);

#endif
