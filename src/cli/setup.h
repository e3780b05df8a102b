// From the command line to a program that is ready to run.
#ifndef SJ_CLI_SETUP_H
#define SJ_CLI_SETUP_H

#include "cli/arguments.h"

typedef ExitStatus ProgramWork(sj_program *program, const Arguments *arguments);

// Opens the spec with the options and --set applied, does the work, and closes it.
ExitStatus setup_with_program(const Arguments *arguments, ProgramWork *work);

// Opens the same spec for the reference interpreter. It repeats none of the other program's
// warnings. The caller closes `*program`, even after a failure.
ExitStatus setup_open_reference(const Arguments *arguments, const char *arch, sj_program **program);

// Compiles what a run and its saves need, allocates, and writes the loads. `init` has not run yet.
ExitStatus setup_prepare(sj_program *program, const Arguments *arguments, bool warn);

// Runs `init`, and finds how many steps --steps or else the `run` line asks for.
ExitStatus setup_start(sj_program *program, const Arguments *arguments, int64_t *step_limit);

#endif
