// How the command tells that a launcher started it, and what it does without the right MPI.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "command_support.h"
#include "mpi_support.h"

// A copy of the command has no library beside it, so it refuses exactly what it takes for a launch.
START_TEST(a_launcher_is_told_from_its_variables) {
    static const struct {
        const char *variables;
        bool is_launch;
    } CASES[] = {
        {"OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2", true},
        {"MV2_COMM_WORLD_RANK=0 MV2_COMM_WORLD_SIZE=2", true},
        {"PMI_RANK=0 PMI_SIZE=2", true},
        {"PMIX_RANK=0", true},
        {"SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4", true},
        {"SLURM_PROCID=0 SLURM_NTASKS=4", false},
        {"SLURM_PROCID=0 SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=1 PMIX_RANK=0", false},
        {"OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4",
         false},
        {"PMI_RANK=0 PMI_SIZE=2 STENJIT_MPI=0", false},
    };
    expect_shell_status(0, "cp \"$0\" stenjit");
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        char line[256];
        snprintf(line, sizeof line, "%s ./stenjit --version", CASES[i].variables);
        expect_shell_status(CASES[i].is_launch, line);
    }
    EXPECT_CONTAINS(expect_shell_status(0, "./stenjit doctor").out, "install libopenmpi-dev");
}
END_TEST

START_TEST(a_run_outside_a_launcher_loads_no_mpi) {
    CommandResult result = expect_shell_status(0, "LD_DEBUG=files \"$0\" run " RAMP);
    EXPECT_CONTAINS(result.err, "file=libc.so");
    ck_assert(!strstr(result.err, "libmpi") && !strstr(result.err, "libstenjit_mpi"));
}
END_TEST

START_TEST(a_build_without_mpi_says_so_once) {
    expect_shell_status(0, "cp \"$0\" stenjit");
    CommandResult result = ON_RANKS(3, "./stenjit", "run", RAMP);
    expect_one_error(result, 1, "no MPI support");
    ck_assert_str_eq(result.out, "");
    setenv("LD_LIBRARY_PATH", build_path(""), 1);
    result = succeeded(ON_RANKS(2, "./stenjit", "run", RAMP, QUICKLY));
    ck_assert_str_eq(result.out, "total = 312\n");
}
END_TEST

START_TEST(another_mpis_launcher_is_refused) {
    if (!has_mpi())
        return;
    CommandResult result = expect_shell_status(
        1, "OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self "
           "PMI_RANK=0 PMI_SIZE=2 \"$0\" run " RAMP);
    expect_one_error(result, 1, "sees only one");
    ck_assert_str_eq(result.out, "");
}
END_TEST

START_TEST(a_switch_runs_independent_copies) {
    setenv("STENJIT_MPI", "0", 1);
    CommandResult result =
        succeeded(shell_on_ranks(2, "exec \"$0\" run " RAMP " --backend tcc --set rate=$R"));
    EXPECT_CONTAINS(result.out, "total = 192\n");
    EXPECT_CONTAINS(result.out, "total = 312\n");
}
END_TEST

Suite *mpi_launchers_suite(void) {
    TCase *tests = command_case_create("mpi_launchers");
    tcase_add_test(tests, a_launcher_is_told_from_its_variables);
    tcase_add_test(tests, a_run_outside_a_launcher_loads_no_mpi);
    tcase_add_test(tests, a_build_without_mpi_says_so_once);
    tcase_add_test(tests, another_mpis_launcher_is_refused);
    tcase_add_test(tests, a_switch_runs_independent_copies);
    Suite *suite = suite_create("mpi_launchers");
    suite_add_tcase(suite, tests);
    return suite;
}
