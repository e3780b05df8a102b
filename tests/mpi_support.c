#include "mpi_support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_WORDS = 256, TIMED_OUT = 124 };

const char CUBE_SPEC[] = "const n = 7, m = 5\n"
                         "axis x = n cells periodic\n"
                         "axis y = 6 cells periodic\n"
                         "axis z = m cells\n"
                         "field u, f[2]\n"
                         "field lid over x, y\n"
                         "field flux staggered z\n"
                         "field mask: u8\n"
                         "field wave: complex\n"
                         "boundary u: gradient 0\n"
                         "init {\n"
                         "  u = ix + 0.3 * iy * iz\n"
                         "  lid = 10 * ix + iy\n"
                         "  mask = ix + iz\n"
                         "}\n"
                         "step {\n"
                         "  u = 0.5 * u + 0.25 * (u[ix + 1, iy - 1] + u[iz + 1]) + lid\n"
                         "  f[0] += u;  f[1] -= u * u\n"
                         "  flux += ix + iy * iz\n"
                         "  wave += u\n"
                         "}\n"
                         "output top = maxval(u)\n"
                         "output twice = 2 * u\n"
                         "run 3 steps\n";

// A rank that waits yields its core, and a failed job's processes are killed with no pause.
static const char *const PREFIX[] = {"OMPI_MCA_mpi_yield_when_idle=1",
                                     "OMPI_MCA_odls_base_sigkill_timeout=0",
                                     "timeout",
                                     "--kill-after=5",
                                     "120",
                                     NULL};

bool has_mpi(void) {
    if (access(build_path("libstenjit_mpi.so"), R_OK) == 0)
        return true;
    const char *required = getenv("STENJIT_TEST_REQUIRE_MPI");
    ck_assert_msg(!required || strcmp(required, "1") != 0, "MPI is required but was not built");
    fputs("skipped a test, since this build has no MPI\n", stderr);
    return false;
}

// The list stays ended with NULL.
static void append(const char *list[MOST_WORDS], const char *const *words) {
    int count = 0;
    while (list[count])
        count++;
    for (; *words; words++) {
        ck_assert_int_lt(count, MOST_WORDS - 1);
        list[count++] = *words;
    }
}

CommandResult run_on_ranks(int ranks, const char *const *argv) {
    if (!has_mpi())
        exit(EXIT_SUCCESS);
    char count[16];
    snprintf(count, sizeof count, "%d", ranks);
    // Launchers that start at once race to make a session folder, if they have the same one.
    char session[4096];
    snprintf(session, sizeof session, "OMPI_MCA_orte_tmpdir_base=%s", scratch_path(""));
    const char *line[MOST_WORDS] = {"env", session};
    append(line, PREFIX);
    append(line,
           (const char *const[]){"sh", source_path("mk/mpirun.sh"), "--quiet", "-np", count, NULL});
    append(line, argv);
    CommandResult result = run_program(line);
    ck_assert_msg(result.status != TIMED_OUT, "%d ranks hung, after printing:\n%.2000s%.4000s",
                  ranks, result.out, result.err);
    return result;
}

CommandResult run_stenjit_on_ranks(int ranks, const char *const *arguments) {
    const char *argv[MOST_WORDS] = {build_path("stenjit")};
    append(argv, arguments);
    return run_on_ranks(ranks, argv);
}

CommandResult shell_on_ranks(int ranks, const char *line) {
    char whole[2048];
    snprintf(whole, sizeof whole, "R=$OMPI_COMM_WORLD_RANK; %s", line);
    return ON_RANKS(ranks, "sh", "-c", whole, build_path("stenjit"));
}

void use_shim(void) {
    setenv("SHIM", build_path("tests/mpi_shim.so"), 1);
}

void expect_one_error(CommandResult result, int status, const char *text) {
    ck_assert_msg(result.status == status && count_of(result.err, ": error: ") == 1 &&
                      count_of(result.err, text) == 1,
                  "not status %d and one '%s', but %d and:\n%.4000s", status, text, result.status,
                  result.err);
}
