// Checkpoints, VTK images, signals and blow-ups among ranks.
#include "checkpoint_support.h"
#include "command_support.h"
#include "mpi_support.h"

#define RESTLESS "run", "restless.stencil", "--backend", "tcc"
#define RECORDING(tag)                                                                             \
    "--every=10", "--log=" tag ".csv", "--checkpoint=" tag, "--save=v=" tag "_v{step}.vti",        \
        "--save=wave=" tag "_wave.vti", "--save=line=" tag "_line.vti"

START_TEST(a_run_resumes_on_other_counts_of_ranks_and_writes_the_same_files) {
    write_scratch("restless.stencil", RESTLESS_SPEC);
    EXPECT_STATUS(0, RESTLESS, RECORDING("one"));
    expect_success(STENJIT_ON_RANKS(4, RESTLESS, RECORDING("many"), "--steps=10", "--parts=2x2"));
    EXPECT_STATUS(0, RESTLESS, RECORDING("many"), "--steps=20", "--resume=many");
    expect_success(STENJIT_ON_RANKS(3, RESTLESS, RECORDING("many"), "--resume=many"));
    expect_shell_status(0, "for end in '' .csv _v10.vti _v30.vti _wave.vti _line.vti; do "
                           "cmp one$end many$end || exit; done; "
                           "sed s/many/one/ many_v.pvd | cmp - one_v.pvd");
}
END_TEST

START_TEST(damage_in_one_ranks_part_is_one_error) {
    write_scratch("restless.stencil", RESTLESS_SPEC);
    EXPECT_STATUS(0, RESTLESS, "--checkpoint=state");
    run_numpy("bytes = np.fromfile('state', 'u1')\nbytes[-1] ^= 1\nbytes.tofile('state')");
    expect_one_error(STENJIT_ON_RANKS(3, RESTLESS, "--resume=state"), 1, "checksum of 'wave'");
}
END_TEST

START_TEST(a_blow_up_on_one_rank_stops_all_and_spares_the_checkpoint) {
    write_scratch("unstable.stencil", "axis x = 12 cells\nfield u\nrun 1e15 steps\n"
                                      "step { u += 1 / (abs(istep - 25) + 11 - ix) }\n");
    expect_one_error(STENJIT_ON_RANKS(3, "run", "unstable.stencil", "--backend=tcc", "--every=10",
                                      "--checkpoint=state"),
                     3, "'u' is not finite after step");
    expect_success(STENJIT_ON_RANKS(2, "run", "unstable.stencil", "--backend=tcc", "--steps=40",
                                    "--resume=state", "--checkpoint=state", "--allow-nonfinite"));
    EXPECT_CONTAINS(EXPECT_STATUS(0, "run", "unstable.stencil", "--resume=state", "--steps=21").err,
                    "at step 20");
}
END_TEST

// Only the last rank gets the signals, from a shell that runs beside it.
START_TEST(a_signal_to_one_rank_makes_all_write_a_checkpoint) {
    write_scratch("signalled", "await() { until [ -e $1 ]; do sleep 0.02; done; }\n"
                               "if [ $OMPI_COMM_WORLD_RANK = 2 ]; then\n"
                               "    (await log.csv; kill -USR1 $$; await state; kill -TERM $$) &\n"
                               "fi\n"
                               "exec \"$@\"\n");
    write_scratch("count.stencil", "axis x = 8 cells\nfield u\nstep { u += 1 }\nrun until 0\n"
                                   "output behind = istep - minval(u)");
    CommandResult result =
        ON_RANKS(3, "sh", "signalled", build_path("stenjit"), "run", "count.stencil",
                 "--backend=tcc", "--log=log.csv", "--checkpoint=state");
    ck_assert_int_eq(count_of(result.err, "wrote the checkpoint"), 2);
    expect_one_error(result, 143, "stopped by SIGTERM");
    ck_assert_str_eq(EXPECT_STATUS(0, "run", "count.stencil", "--resume=state", "--steps=0").out,
                     "behind = 0\n");
}
END_TEST

Suite *mpi_checkpoints_suite(void) {
    TCase *tests = command_case_create("mpi_checkpoints");
    tcase_add_test(tests, a_run_resumes_on_other_counts_of_ranks_and_writes_the_same_files);
    tcase_add_test(tests, damage_in_one_ranks_part_is_one_error);
    tcase_add_test(tests, a_blow_up_on_one_rank_stops_all_and_spares_the_checkpoint);
    tcase_add_test(tests, a_signal_to_one_rank_makes_all_write_a_checkpoint);
    Suite *suite = suite_create("mpi_checkpoints");
    suite_add_tcase(suite, tests);
    return suite;
}
