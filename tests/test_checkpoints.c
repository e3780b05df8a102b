// --checkpoint and --resume: the bits, the logs, the signals, the format, and bad files.
#include <stdlib.h>
#include <unistd.h>

#include "base/numbers.h"
#include "checkpoint_support.h"
#include "command_support.h"

// The last checkpoint holds every field and scalar, so equal files are equal states.
START_TEST(a_resumed_run_has_the_bits_of_an_unbroken_one_on_any_back_end) {
    write_scratch("restless.stencil", RESTLESS_SPEC);
    EXPECT_STATUS(0, "run", "restless.stencil", "--checkpoint", "whole", "--backend", "reference");
    const char *const *backends = test_backends();
    for (int i = 0; backends[i]; i++) {
        const char *next = backends[i + 1] ? backends[i + 1] : backends[0];
        EXPECT_STATUS(0, "run", "restless.stencil", "--checkpoint", "broken", "--steps", "13",
                      "--backend", backends[i]);
        EXPECT_STATUS(0, "run", "restless.stencil", "--checkpoint", "broken", "--resume", "broken",
                      "--backend", next);
        expect_same_arrays("whole", "broken");
    }
}
END_TEST

START_TEST(solves_transforms_and_chemistry_resume_exactly_on_one_back_end) {
    write_scratch("mixed.stencil", "axis x = 16 cells periodic;  axis y = 12 cells periodic\n"
                                   "field k, p, q, c[A, B]\nspectrum s\n"
                                   "init { k = 1 + random(1);  A = 1 + random(2) }\n"
                                   "step {\n"
                                   "  solve p with method = multigrid { k * p - laplace(p) == A }\n"
                                   "  solve q with method = cg { 2 * q - laplace(q) == p }\n"
                                   "  integrate 0.1 with method = stiff { A -> B : 30 * q^2 }\n"
                                   "  s += fft(B)\n"
                                   "}\nrun 4 steps\n");
    EXPECT_STATUS(0, "run", "mixed.stencil", "--checkpoint", "s{step}", "--every", "2", QUICKLY);
    EXPECT_STATUS(0, "run", "mixed.stencil", "--checkpoint", "broken", "--resume", "s2", QUICKLY);
    expect_same_arrays("s4", "broken");
}
END_TEST

START_TEST(steps_is_the_total_and_an_ended_run_makes_no_more) {
    EXPECT_STATUS(0, "run", RAMP, QUICKLY, "--checkpoint", "state", "--steps", "4");
    ck_assert_str_eq(EXPECT_STATUS(0, "run", RAMP, QUICKLY, "--resume", "state", "--steps=6").out,
                     "total = 264\n");
    CommandResult past = EXPECT_STATUS(0, "run", RAMP, QUICKLY, "--resume", "state", "--steps=2");
    ck_assert_str_eq(past.out, "total = 240\n");
    EXPECT_CONTAINS(past.err, "at step 4, past the 2 asked for");
    const char *ends[] = {"last_step=4", "end_time=1"};
    for (int i = 0; i < COUNT_OF(ends); i++)
        ck_assert_str_eq(
            EXPECT_STATUS(0, "run", RAMP, QUICKLY, "--resume", "state", "--set", ends[i]).out,
            "total = 240\n");
}
END_TEST

START_TEST(a_count_that_the_steps_would_change_stays_that_of_the_first_run) {
    write_scratch("count.stencil", "scalar end = 8\nstep { t += 1 }\noutput now = t\n"
                                   "run end - t steps\n");
    EXPECT_STATUS(0, "run", "count.stencil", "--every", "3", "--checkpoint", "s{step}");
    ck_assert_str_eq(EXPECT_STATUS(0, "run", "count.stencil", "--resume", "s3").out, "now = 8\n");
    EXPECT_STATUS(0, "run", "count.stencil", "--steps", "5", "--checkpoint", "cut");
    ck_assert_str_eq(EXPECT_STATUS(0, "run", "count.stencil", "--resume", "cut").out, "now = 8\n");
    write_scratch("count.stencil",
                  "scalar end = 8\nstep { t += 1 }\noutput now = t\nrun end steps");
    ck_assert_str_eq(
        EXPECT_STATUS(0, "run", "count.stencil", "--resume", "s3", "--set", "end=9").out,
        "now = 9\n");
}
END_TEST

static void expect_resumed(const char *set, const char *outputs, const char *message) {
    CommandResult result = EXPECT_STATUS(0, "run", "grow.stencil", "--resume", "state", "--steps",
                                         "3", "--quiet", "--set", set);
    ck_assert_str_eq(result.out, outputs);
    if (message)
        EXPECT_CONTAINS(result.err, message);
    else
        ck_assert_str_eq(result.err, "");
}

START_TEST(only_a_new_setting_changes_a_scalar_and_other_changes_draw_warnings) {
    write_scratch("grow.stencil", "const factor = 2\nscalar size = 1\nstep { size *= factor }\n"
                                  "output now = size\n");
    EXPECT_STATUS(0, "run", "grow.stencil", "--set", "size=3", "--steps=2", "--checkpoint=state");
    expect_resumed("size=3", "now = 24\n", NULL);
    EXPECT_CONTAINS(
        EXPECT_STATUS(0, "run", "grow.stencil", "--resume=state", "--steps=3", "--set=size=3").err,
        "checkpoint's 12, since it is set to what it started from");
    expect_resumed("size=5", "now = 10\n", "'size' goes on from 5 as set");
    expect_resumed("factor=2", "now = 24\n", "'size' goes on from the checkpoint's 12");
    expect_resumed("factor=10", "now = 120\n", "'factor' is now 10, but was 2");
    EXPECT_STATUS(0, "run", "grow.stencil", "--resume=state", "--steps=2", "--checkpoint=state");
    expect_resumed("size=3", "now = 24\n", NULL);
    write_scratch("grow.stencil", "scalar size = 1, fresh = 7\nstep { size += fresh }\n"
                                  "output now = size\n");
    expect_resumed("size=3", "now = 19\n", "no scalar 'fresh'");
}
END_TEST

#define RECORDING QUICKLY, "--every", "2", "--log", "log.csv", "--save", "u=u_{step}.vti"

START_TEST(logs_and_series_continue_with_no_gap_or_repeat) {
    EXPECT_STATUS(0, "run", RAMP, RECORDING, "--checkpoint", "s{step}");
    char *log = read_whole_file("log.csv", NULL);
    char *collection = read_whole_file("u.pvd", NULL);
    const char *cuts[] = {"true", "truncate -s -3 log.csv u.pvd", "truncate -s -40 u.pvd"};
    const char *checkpoints[] = {"s4", "s8", "s10"};
    for (int i = 0; i < COUNT_OF(cuts); i++) {
        expect_shell_status(0, cuts[i]);
        EXPECT_STATUS(0, "run", RAMP, RECORDING, "--resume", checkpoints[i]);
        expect_file("log.csv", log);
        expect_file("u.pvd", collection);
    }
    ck_assert_int_eq(unlink("log.csv"), 0);
    ck_assert_str_eq(EXPECT_STATUS(0, "run", RAMP, RECORDING, "--resume", "s8").out,
                     "istep = 10\nt = 2.5\ntotal = 312\n");
    expect_file("log.csv", "step,t,total\n10,2.5,312\n");
    free(log);
    free(collection);
}
END_TEST

START_TEST(a_log_of_another_form_is_refused_and_kept) {
    EXPECT_STATUS(0, "run", RAMP, QUICKLY, "--checkpoint", "state", "--steps", "4");
    const char *logs[] = {"step,t,other\n2,0.5,216\n", "step,t,total\n2,0.5,216\nnotes\n6,1,1\n",
                          "step,t,total\n6,1.5,264\n2,0.5,216\n"};
    for (int i = 0; i < COUNT_OF(logs); i++) {
        write_scratch("log.csv", logs[i]);
        EXPECT_ERROR(1, i ? "line 3" : "line 1", "run", RAMP, RECORDING, "--resume", "state");
        expect_file("log.csv", logs[i]);
    }
    write_scratch("log.csv", "step,t,total\n6,1.5,264\n");
    write_scratch("u.pvd", "notes\n");
    EXPECT_ERROR(1, "cannot continue 'u.pvd'", "run", RAMP, RECORDING, "--resume", "state");
    expect_file("log.csv", "step,t,total\n6,1.5,264\n");
}
END_TEST

START_TEST(signals_write_a_checkpoint_and_only_usr1_lets_the_run_go_on) {
    run_numpy_with(SIGNALLER "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
                             "for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:\n"
                             "    run = start([sys.argv[1]])\n"
                             "    run.send_signal(signal.SIGUSR1)\n"
                             "    first = step_in(run, 'wrote the checkpoint')\n"
                             "    run.send_signal(number)\n"
                             "    last = step_in(run, 'stopped by ' + number.name)\n"
                             "    assert run.wait() == -number and last > first\n"
                             "    check_stopped(sys.argv[1], last)\n",
                   build_path("stenjit"));
}
END_TEST

// The quick steps make the pieces long, and then one piece would take hours.
START_TEST(a_signal_is_heard_when_the_steps_have_become_slow) {
    write_scratch("slow.stencil", "axis x = 1e5 cells periodic\nfield u\nrun until 0\n"
                                  "step { if istep >= 2^21 { u = sin(u[ix-1] + 1) } }\n");
    run_numpy_with("import os, subprocess, time\n"
                   "flags = 'slow.stencil --backend=tcc --every=2097152 --checkpoint=state'\n"
                   "run = subprocess.Popen([sys.argv[1], 'run', *flags.split()])\n"
                   "try:\n"
                   "    while not os.path.exists('state') and run.poll() is None:\n"
                   "        time.sleep(0.01)\n"
                   "    time.sleep(0.1)\n"
                   "    run.terminate()\n"
                   "    assert run.wait(50) == -15\n"
                   "finally:\n"
                   "    run.kill()\n",
                   build_path("stenjit"));
}
END_TEST

START_TEST(a_run_that_forgets_to_resume_keeps_the_further_checkpoint) {
    EXPECT_STATUS(0, "run", RAMP, QUICKLY, "--checkpoint=state");
    EXPECT_STATUS(0, "run", RAMP, QUICKLY, "--checkpoint=state");
    expect_shell_status(0, "cp state before && ! ls state.step10");
    EXPECT_CONTAINS(
        EXPECT_STATUS(0, "run", RAMP, QUICKLY, "--checkpoint=state", "--every=2").err,
        "'state' was at step 10, further than this run, so it is kept as 'state.step10'");
    expect_shell_status(0, "cmp before state.step10");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "run", RAMP, QUICKLY, "--checkpoint=s{step:04}").err,
                    "only {step} stands for the step");
}
END_TEST

START_TEST(runs_killed_at_random_moments_resume_to_the_same_bits) {
    expect_success(RUN_PROGRAM("/usr/bin/python3", source_path("tests/kill_and_resume.py"),
                               build_path("stenjit"), "--runs=4"));
}
END_TEST

START_TEST(a_full_disk_leaves_the_last_checkpoint) {
    EXPECT_STATUS(0, "run", RAMP, "--set=n=9000", "--checkpoint=state", "--steps=2", QUICKLY);
    CommandResult result =
        expect_shell_status(1, "cp state before; ulimit -f 100; \"$0\" run " RAMP " --set n=9000 "
                               "--backend tcc --resume state --checkpoint state");
    EXPECT_CONTAINS(result.err, "cannot write 'state': File too large");
    expect_shell_status(0, "cmp state before && ! ls .stenjit-*");
}
END_TEST

START_TEST(the_last_checkpoint_is_written_though_a_save_fails) {
    ck_assert_int_eq(symlink("/dev/full", "u.npy"), 0);
    EXPECT_STATUS(1, "run", RAMP, QUICKLY, "--checkpoint", "state", "--save", "u=u.npy");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "run", RAMP, QUICKLY, "--resume", "state").err, "step 10");
}
END_TEST

START_TEST(paths_are_checked_before_the_run) {
    EXPECT_ERROR(2, "is an input", "run", RAMP, "--checkpoint", RAMP);
    EXPECT_ERROR(2, "written twice", "run", RAMP, "--checkpoint", "u.npy", "--save", "u=u.npy");
    EXPECT_ERROR(1, "folder does not exist", "run", RAMP, "--checkpoint", "absent/state");
    EXPECT_ERROR(1, "cannot resume from 'absent': No such", "run", RAMP, "--resume", "absent");
    EXPECT_ERROR(1, "not a stenjit checkpoint", "run", RAMP, "--resume", RAMP);
    EXPECT_STATUS(0, "run", RAMP, QUICKLY, "--checkpoint", "état 1");
    EXPECT_ERROR(2, "is an input", "run", RAMP, "--resume", "état 1", "--log", "état 1");
    EXPECT_ERROR(2, "is an input", "run", RAMP, "--resume", "état 1", "--save", "u=état 1");
}
END_TEST

// The reader here follows docs/checkpoints.md, and shares nothing with ours.
START_TEST(a_version_1_file_resumes_and_has_the_documented_format) {
    const char *recorded_spec = source_path("tests/recorded/checkpoint-1.stencil");
    const char *recorded_file = source_path("tests/recorded/checkpoint-1.ckpt");
    EXPECT_STATUS(0, "run", recorded_spec, QUICKLY, "--resume", recorded_file, "--checkpoint", "8");
    ck_assert_int_eq(symlink(recorded_file, "5"), 0);
    run_numpy(
        CHECKPOINT_READER
        "x, y, z = np.indices((4, 3, 2))\n"
        "for n in 5, 8:\n"
        "    scalars, a = read_checkpoint(str(n))\n"
        "    total = (2 ** n - 1) / 2\n"
        "    assert scalars == dict(t=n / 4, istep=n, iterations=0, rate=2 ** n / 2,\n"
        "                           total=total)\n"
        "    expected = {\n"
        "        'u': 100 * x + 10 * y + z + total,\n"
        "        'pair[0]': np.float32(n * x[..., 0]), 'pair[1]': np.float32(-n * y[..., 0]),\n"
        "        'NO': np.int32([-n, -2 * n, -3 * n]), 'O3': np.int32([1000 * n] * 3),\n"
        "        'mask': np.uint8(7 * x + z)[:, 0], 'flux': n * np.arange(3.0),\n"
        "        'wave': n * (np.arange(4) + 1j), 'modes': np.full((4, 2), n - 2j * n)}\n"
        "    assert list(a) == list(expected)\n"
        "    for name, values in expected.items():\n"
        "        assert a[name].dtype == values.dtype, name\n"
        "        assert np.array_equal(a[name], values), name\n");
}
END_TEST

Suite *checkpoints_suite(void) {
    TCase *tests = command_case_create("checkpoints");
    tcase_add_test(tests, a_resumed_run_has_the_bits_of_an_unbroken_one_on_any_back_end);
    tcase_add_test(tests, solves_transforms_and_chemistry_resume_exactly_on_one_back_end);
    tcase_add_test(tests, steps_is_the_total_and_an_ended_run_makes_no_more);
    tcase_add_test(tests, a_count_that_the_steps_would_change_stays_that_of_the_first_run);
    tcase_add_test(tests, only_a_new_setting_changes_a_scalar_and_other_changes_draw_warnings);
    tcase_add_test(tests, logs_and_series_continue_with_no_gap_or_repeat);
    tcase_add_test(tests, a_log_of_another_form_is_refused_and_kept);
    tcase_add_test(tests, signals_write_a_checkpoint_and_only_usr1_lets_the_run_go_on);
    tcase_add_test(tests, a_signal_is_heard_when_the_steps_have_become_slow);
    tcase_add_test(tests, a_run_that_forgets_to_resume_keeps_the_further_checkpoint);
    tcase_add_test(tests, runs_killed_at_random_moments_resume_to_the_same_bits);
    tcase_add_test(tests, a_full_disk_leaves_the_last_checkpoint);
    tcase_add_test(tests, the_last_checkpoint_is_written_though_a_save_fails);
    tcase_add_test(tests, paths_are_checked_before_the_run);
    tcase_add_test(tests, a_version_1_file_resumes_and_has_the_documented_format);
    Suite *suite = suite_create("checkpoints");
    suite_add_tcase(suite, tests);
    return suite;
}
