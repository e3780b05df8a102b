// Running programs under Open MPI's launcher, with any number of ranks on this one machine.
#ifndef SJ_TESTS_MPI_SUPPORT_H
#define SJ_TESTS_MPI_SUPPORT_H

#include <stdbool.h>

#include "support.h"

// It has uneven parts, corners, components, a staggered field, and a field that ranks hold copies
// of. No output depends on the order of a sum.
extern const char CUBE_SPEC[];

// Whether to go on. If the build has no MPI it says that the test is skipped, or fails it under
// STENJIT_TEST_REQUIRE_MPI=1.
bool has_mpi(void);

// Runs `mpirun -np RANKS ARGV...`, and fails the test if that has not ended after two minutes.
// `argv` ends with NULL. It may start with more flags for mpirun, and go on after ":" with the
// programs of further ranks. Standard error has nothing of the launcher's own about a failed rank.
// Unless `has_mpi`, the test ends here.
CommandResult run_on_ranks(int ranks, const char *const *argv);
#define ON_RANKS(ranks, ...) run_on_ranks(ranks, (const char *const[]){__VA_ARGS__, NULL})

// The same for the command of this build.
CommandResult run_stenjit_on_ranks(int ranks, const char *const *arguments);
#define STENJIT_ON_RANKS(ranks, ...)                                                               \
    run_stenjit_on_ranks(ranks, (const char *const[]){__VA_ARGS__, NULL})

// Each of the ranks runs a line of shell, in which "$0" is the command and $R its number.
CommandResult shell_on_ranks(int ranks, const char *line);

// Makes $SHIM the path of tests/mpi_shim, for such a line to preload.
void use_shim(void);

// The job must end with that status and just one error, which holds the text.
void expect_one_error(CommandResult result, int status, const char *text);

#endif
