// The command under a launcher: what each of its commands prints, and how a job fails.
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/numbers.h"
#include "command_support.h"
#include "mpi_support.h"

START_TEST(ranks_print_and_log_what_one_process_does) {
    CommandResult one = STENJIT("run", RAMP, QUICKLY, "--every", "4", "--log", "one.csv");
    CommandResult many =
        succeeded(STENJIT_ON_RANKS(3, "run", RAMP, QUICKLY, "--every", "4", "--log", "many.csv"));
    EXPECT_CONTAINS(many.out, "total = 312\n");
    ck_assert_str_eq(many.out, one.out);
    ck_assert_str_eq(many.err, "");
    expect_success(RUN_PROGRAM("cmp", "one.csv", "many.csv"));
}
END_TEST

START_TEST(json_describes_the_ranks) {
    expect_json(
        succeeded(STENJIT_ON_RANKS(2, "run", RAMP, QUICKLY, "--json", "--parts", "1x2")).out,
        "assert (j['ranks'], j['parts'], j['halo_mode']) == (2, '1x2', 'host')\n"
        "assert j['outputs']['total'] == 312 and j['settings']['w'] == [[1, 2], [3, 4]]");
    expect_json(succeeded(STENJIT_ON_RANKS(1, "run", RAMP, QUICKLY, "--json")).out,
                "assert j['ranks'] == 1 and 'parts' not in j and 'halo_mode' not in j");
}
END_TEST

START_TEST(the_other_commands_print_once) {
    static const char *const LINES[][2] = {
        {"--help", "Usage:"},
        {"cache path", "/cache\n"},
        {"check " RAMP " --json", "\"plan\""},
        {"emit " RAMP " --json", "\"source\""},
        {"compile " RAMP " --backend tcc", "built "},
        {"doctor", "not GPU-aware"},
    };
    char line[256];
    snprintf(line, sizeof line, "exec \"$0\" %s", LINES[_i][0]);
    CommandResult result = succeeded(shell_on_ranks(2, line));
    ck_assert_msg(count_of(result.out, LINES[_i][1]) == 1, "%s printed:\n%s", line, result.out);
}
END_TEST

START_TEST(bench_says_where_the_time_went) {
    write_scratch("cube.stencil", CUBE_SPEC);
    CommandResult result = succeeded(STENJIT_ON_RANKS(4, "bench", "cube.stencil", QUICKLY, "--json",
                                                      "--parts", "2x1x2", "--steps", "20"));
    expect_json(
        result.out,
        "times = j['mean_rank_seconds']\n"
        "assert min(times[key] for key in ('compute', 'exchange', 'wait')) > 0\n"
        "assert sum(times.values()) <= j['seconds']['run'] + 1e-8\n"
        "assert [halo['axis'] for halo in j['halos']] == ['x', 'z']\n"
        "for halo in j['halos']:\n"
        "    assert halo['mode'] == 'host' and halo['depth'] >= 1 and halo['bytes'] > 0\n"
        "    assert np.isclose(halo['gb_per_second'] * halo['seconds'] * 1e9, halo['bytes'])\n"
        "assert j['copy_gb_per_second'] > 0");
    result = succeeded(STENJIT_ON_RANKS(2, "bench", "cube.stencil", QUICKLY, "--parts", "2x1x1"));
    EXPECT_CONTAINS(result.out, "\nranks      2, as 2x1x1\nmean rank  ");
    EXPECT_CONTAINS(result.out, " GB/s across x, host: ");
}
END_TEST

START_TEST(verify_compares_each_part) {
    write_scratch("cube.stencil", CUBE_SPEC);
    CommandResult result =
        succeeded(STENJIT_ON_RANKS(4, "verify", "cube.stencil", QUICKLY, "--parts", "1x2x2"));
    ck_assert_str_eq(result.out,
                     "tcc agrees with the reference bit for bit, after init and 3 steps\n");
}
END_TEST

// Rank 1 alone loads other values, so its reference differs, and the program only in its own part.
START_TEST(verify_names_the_first_difference_in_any_part) {
    write_scratch("shift.stencil", "axis x = 8 cells periodic\naxis y = 3 cells\nfield u\n"
                                   "step { u = u[ix - 1] }\n");
    run_numpy("u = np.zeros((8, 3)); np.save('u0.npy', u)\n"
              "u[3, 1:] = 5; np.save('u1.npy', u)");
    CommandResult result = shell_on_ranks(
        2, "exec \"$0\" verify shift.stencil --backend tcc --parts 2x1 --load u=u$R.npy");
    expect_one_error(result, 1,
                     "after step 1, the field 'u' differs at [4, 1]: tcc gives 0, and the "
                     "reference 5");
}
END_TEST

// Each is run by three ranks, in folders of which that of rank 1 is empty.
static const struct {
    const char *line;
    int status;
    const char *message;
} FAILURES[] = {
    {"exec \"$0\" run " RAMP " --stepz 3", 2, "unknown flag '--stepz'"},
    {"exec \"$0\" run " RAMP " --steps $(($R == 2 ? -1 : 1))", 2, "\n(on rank 2 of 3)"},
    {"exec \"$0\" run " RAMP " --steps $R", 2, "different commands or flags"},
    {"exec \"$0\" run " RAMP " --set nothing=1", 2, "'nothing'"},
    {"exec \"$0\" run " RAMP " --parts 2x2", 1, "into 4, but there are 3"},
    {"exec \"$0\" run " RAMP " --backend reference", 1, "one rank only"},
    {"[ $R = 1 ] && cd empty; exec \"$0\" run " RAMP, 1, "\n(on rank 1 of 3)"},
    {"[ $R = 1 ] && cd empty; exec \"$0\" run \"$SPEC\" --backend tcc --load u=u.npy", 1,
     "cannot load 'u.npy'"},
    {"exec \"$0\" run " RAMP " --backend tcc --log /dev/full", 1, "cannot write '/dev/full'"},
    {"exec \"$0\" run " RAMP " --backend tcc --every 1 >/dev/full", 1, "standard output"},
    {"exec \"$0\" run " RAMP " --save u=missing/u.npy", 1, "its folder does not exist"},
    {"exec \"$0\" run " RAMP " --save u=/dev/zero", 1, "cannot share a device"},
    {"exec \"$0\" run assert.stencil --backend tcc", 1, "assert.stencil:4:"},
    {"[ $R = 1 ] && ulimit -d 400000; exec \"$0\" run " RAMP " --backend tcc --set n=60000000", 1,
     "memory"},
};

START_TEST(a_failure_ends_every_rank_with_one_message) {
    write_scratch("assert.stencil", "axis x = 9 cells\nfield u\ninit { u = ix }\n"
                                    "step { u += 1;  assert maxval(u) < 10 }\nrun 5 steps\n");
    ck_assert_int_eq(mkdir("empty", 0700), 0);
    expect_success(STENJIT("run", RAMP, QUICKLY, "--save", "u=u.npy"));
    setenv("SPEC", scratch_path(RAMP), 1);
    CommandResult result = shell_on_ranks(3, FAILURES[_i].line);
    ck_assert_int_eq(result.status, FAILURES[_i].status);
    ck_assert_msg(count_of(result.err, ": error: ") == 1, "%s", result.err);
    EXPECT_CONTAINS(result.err, FAILURES[_i].message);
    ck_assert_str_eq(result.out, "");
}
END_TEST

START_TEST(ranks_that_leave_unnoticed_end_the_job) {
    setenv("LD_LIBRARY_PATH", build_path(""), 1);
    expect_one_error(ON_RANKS(3, build_path("tests/mpi-host"), "desertion"), 1,
                     "out of memory\n(on rank 1 of 3)");
}
END_TEST

START_TEST(check_plans_for_any_number_of_ranks) {
    CommandResult result =
        EXPECT_STATUS(0, "check", RAMP, "--set", "n=6400", "--set", "ny=6400", "--ranks", "4096");
    EXPECT_CONTAINS(result.out, "4096 ranks");
    EXPECT_ERROR(2, "from 1 to", "check", RAMP, "--ranks", "0");
    EXPECT_ERROR(2, "from 1 to", "check", RAMP, "--ranks", "2147483648");
    EXPECT_ERROR(2, "does not go with 'run'", "run", RAMP, "--ranks", "2");
}
END_TEST

Suite *mpi_command_suite(void) {
    TCase *tests = command_case_create("mpi_command");
    tcase_add_test(tests, ranks_print_and_log_what_one_process_does);
    tcase_add_test(tests, json_describes_the_ranks);
    tcase_add_loop_test(tests, the_other_commands_print_once, 0, 6);
    tcase_add_test(tests, bench_says_where_the_time_went);
    tcase_add_test(tests, verify_compares_each_part);
    tcase_add_test(tests, verify_names_the_first_difference_in_any_part);
    tcase_add_loop_test(tests, a_failure_ends_every_rank_with_one_message, 0, COUNT_OF(FAILURES));
    tcase_add_test(tests, ranks_that_leave_unnoticed_end_the_job);
    tcase_add_test(tests, check_plans_for_any_number_of_ranks);
    Suite *suite = suite_create("mpi_command");
    suite_add_tcase(suite, tests);
    return suite;
}
