// What the command does during a long run: it stops one that blows up, and shows its progress.
#include <math.h>
#include <unistd.h>

#include "cli/progress.h"
#include "command_support.h"

// One point of `hot` becomes infinite in step 100. `marked` is never finite, and that is no
// blow-up.
static void write_unstable_spec(void) {
    write_scratch("unstable.stencil",
                  "const n = 8\naxis x = n cells;  axis y = n cells\nfield calm, marked, hot[2]\n"
                  "init { marked = 1 / (ix - 2) }\n"
                  "step { calm += 1;  marked *= 2;  marked /= 2\n"
                  "       hot[1] += 1 / (abs(istep - 99) + abs(ix - n + 2) + abs(iy - 1)) }\n"
                  "output level = maxval(calm)\nrun 1e15 steps\n");
}

START_TEST(a_blow_up_stops_the_run_soon_and_names_the_field) {
    write_unstable_spec();
    for (const char *const *backend = test_backends(); *backend; backend++) {
        CommandResult result =
            EXPECT_STATUS(3, "run", "unstable.stencil", "--json", "--backend", *backend);
        EXPECT_CONTAINS(result.err, "the run blew up: 'hot' is not finite after step ");
        ck_assert_double_ge(json_number(result.out, "steps"), 100);
    }
    EXPECT_STATUS(0, "run", "unstable.stencil", QUICKLY, "--steps", "99");
    EXPECT_CONTAINS(EXPECT_STATUS(3, "run", "unstable.stencil", "--steps", "100", "--set", "n=600",
                                  "--threads", "2")
                        .err,
                    "'hot' is not finite after step 100");
}
END_TEST

START_TEST(a_blow_up_leaves_the_last_good_checkpoint) {
    write_unstable_spec();
    EXPECT_CONTAINS(
        EXPECT_STATUS(3, "run", "unstable.stencil", QUICKLY, "--every=33", "--checkpoint=state")
            .err,
        "'hot' is not finite");
    ck_assert_str_eq(
        EXPECT_STATUS(0, "run", "unstable.stencil", QUICKLY, "--resume=state", "--steps=99").out,
        "level = 99\n");
    ck_assert_int_ne(access("state.nonfinite", F_OK), 0);
}
END_TEST

START_TEST(allow_nonfinite_goes_on_and_keeps_its_checkpoint_beside_the_good_one) {
    write_unstable_spec();
    CommandResult result = EXPECT_STATUS(0, "run", "unstable.stencil", QUICKLY, "--every=60",
                                         "--steps=200", "--checkpoint=state", "--allow-nonfinite");
    EXPECT_CONTAINS(result.out, "level = 200\n");
    EXPECT_CONTAINS(result.err, "'hot[1]' is not finite, so 'state' is kept");
    EXPECT_CONTAINS(
        EXPECT_STATUS(0, "run", "unstable.stencil", QUICKLY, "--resume=state", "--steps=70").err,
        "at step 60");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "run", "unstable.stencil", QUICKLY, "--steps=210",
                                  "--resume=state.nonfinite")
                        .err,
                    "at step 200");
    EXPECT_STATUS(3, "run", "unstable.stencil", QUICKLY, "--steps=200", "--allow-nonfinite",
                  "--save", "hot=hot.npy");
}
END_TEST

START_TEST(a_test_that_meets_the_nan_first_still_names_the_field) {
    write_scratch("tested.stencil", "axis x = 4 cells\nfield u\nstep { u = sqrt(2 - istep) }\n"
                                    "run until maxval(u) > 9\n");
    EXPECT_ERROR(1, "by then 'u' was not finite", "run", "tested.stencil", QUICKLY);
}
END_TEST

static void expect_progress(RunGoal goal, Milestone start, Milestone now, const char *expected) {
    char line[PROGRESS_CAPACITY];
    Progress progress = progress_create(goal, start);
    progress_format(&progress, now, line);
    ck_assert_str_eq(line, expected);
}

START_TEST(progress_gives_the_rate_and_the_time_to_the_nearer_end) {
    Milestone start = {0, 0, 100};
    expect_progress((RunGoal){10000, INFINITY, false, 1e7}, start, (Milestone){1000, 0, 110},
                    "step 1000 (10%), 100 steps/s, 1.00 Gcell/s, 1 min 30 s left");
    expect_progress((RunGoal){10000, 4, true, 1e4}, start, (Milestone){1000, 1, 102},
                    "step 1000 (25%), t = 1, 500 steps/s, 5 Mcell/s, 6 s left");
    expect_progress((RunGoal){INT64_MAX, INFINITY, true, 10}, start, (Milestone){5, 0.5, 110},
                    "step 5, t = 0.5, 0.5 steps/s");
    expect_progress((RunGoal){1000, INFINITY, false, 10}, (Milestone){500, 0, 0},
                    (Milestone){501, 0, 10}, "step 501 (50%), 0.1 steps/s, 1 h 23 min left");
}
END_TEST

START_TEST(a_terminal_gets_one_changing_line_and_a_log_plain_ones) {
    write_scratch("endless.stencil", "step { t += 1 }\nrun 1e15 steps\n");
    run_numpy_with(
        "import os, pty, re, subprocess\n"
        "command = [sys.argv[1], 'run', 'endless.stencil']\n"
        "LINE = rb'step \\d+ \\(0%\\), t = \\S+, \\d+ steps/s, \\S+ days left'\n"
        "screen, terminal = pty.openpty()\n"
        "runs = [subprocess.Popen(command, stderr=err) for err in (terminal, subprocess.PIPE)]\n"
        "try:\n"
        "    shown = b''\n"
        "    while shown.count(b'left') < 2:\n"
        "        shown += os.read(screen, 1000)\n"
        "    runs[0].kill()\n"
        "    assert re.match(LINE + rb'\\r\\033\\[K' + LINE, shown), shown\n"
        "    line = runs[1].stderr.readline()\n"
        "    assert re.fullmatch(b'stenjit: ' + LINE + b'\\n', line), line\n"
        "finally:\n"
        "    [(run.kill(), run.wait()) for run in runs]\n",
        build_path("stenjit"));
}
END_TEST

Suite *long_runs_suite(void) {
    TCase *tests = command_case_create("long_runs");
    tcase_add_test(tests, a_blow_up_stops_the_run_soon_and_names_the_field);
    tcase_add_test(tests, a_blow_up_leaves_the_last_good_checkpoint);
    tcase_add_test(tests, allow_nonfinite_goes_on_and_keeps_its_checkpoint_beside_the_good_one);
    tcase_add_test(tests, a_test_that_meets_the_nan_first_still_names_the_field);
    tcase_add_test(tests, progress_gives_the_rate_and_the_time_to_the_nearer_end);
    tcase_add_test(tests, a_terminal_gets_one_changing_line_and_a_log_plain_ones);
    Suite *suite = suite_create("long_runs");
    suite_add_tcase(suite, tests);
    return suite;
}
