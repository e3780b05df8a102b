// `stenjit run`: its outputs, JSON, log, loads, saves and exit statuses.
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command_support.h"

START_TEST(prints_the_outputs_that_are_numbers_on_every_back_end) {
    for (const char *const *backend = test_backends(); *backend; backend++) {
        ck_assert_str_eq(EXPECT_STATUS(0, "run", RAMP, "--backend", *backend).out, "total = 312\n");
        EXPECT_CONTAINS(EXPECT_STATUS(0, "run", RAMP, "--backend", *backend, "--json").out,
                        *backend);
    }
}
END_TEST

START_TEST(outputs_have_the_digits_that_round_trip) {
    write_scratch("digits.stencil", "output a = 0.1\noutput b = 0.1 + 0.2\noutput θ = 1 / 3\n");
    ck_assert_str_eq(EXPECT_STATUS(0, "run", "digits.stencil").out,
                     "a = 0.1\nb = 0.30000000000000004\nθ = 0.3333333333333333\n");
    const char *json = EXPECT_STATUS(0, "run", "digits.stencil", "--json").out;
    EXPECT_CONTAINS(json, "0.10000000000000001");
    expect_json(json, "assert j['outputs'] == {'a': 0.1, 'b': 0.1 + 0.2, '\\u03b8': 1 / 3}\n"
                      "assert j['steps'] == 0");
}
END_TEST

START_TEST(steps_replaces_the_count_and_keeps_to_and_until) {
    ck_assert_str_eq(EXPECT_STATUS(0, "run", RAMP, "--steps", "0").out, "total = 192\n");
    ck_assert_str_eq(EXPECT_STATUS(0, "run", RAMP, "--steps", "20").out, "total = 432\n");
    ck_assert_str_eq(EXPECT_STATUS(0, "run", RAMP, "--steps=20", "--set=end_time=1").out,
                     "total = 240\n");
    ck_assert_str_eq(EXPECT_STATUS(0, "run", RAMP, "--steps=20", "--set=last_step=2").out,
                     "total = 216\n");
}
END_TEST

START_TEST(a_step_needs_a_run_line_or_steps) {
    write_scratch("open.stencil", "step { t += 1 }\noutput now = t\n");
    EXPECT_ERROR(1, "run", "run", "open.stencil");
    ck_assert_str_eq(EXPECT_STATUS(0, "run", "open.stencil", "--steps", "3").out, "now = 3\n");
    write_scratch("still.stencil", "output one = 1\n");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "run", "still.stencil", "--steps", "3").err, "no `step`");
}
END_TEST

START_TEST(a_failed_assert_is_status_one) {
    write_scratch("stops.stencil", "step { assert istep < 2, \"far enough\" }\nrun 5 steps\n");
    EXPECT_ERROR(1, "far enough", "run", "stops.stencil", "--json");
}
END_TEST

START_TEST(json_has_every_key) {
    use_cold_cache();
    expect_json(
        EXPECT_STATUS(0, "run", RAMP, "--json", "--every", "3", "--backend", "cpu").out,
        "assert (j['steps'], j['t'], j['outputs']) == (10, 2.5, {'total': 312})\n"
        "assert (j['backend'], j['real'], j['ranks']) == ('cpu', 'f64', 1)\n"
        "assert isinstance(j['schedule'], str) and j['compiled'] > 0\n"
        "assert j['seconds']['compile'] > j['seconds']['run'] > 0\n"
        "j['settings'].pop('t', None)\n"
        "assert j['settings'] == dict(n=4, end_time=1e9, last_step=1e9, rate=1, nx=4, ny=3,\n"
        "                             w=[[1, 2], [3, 4]])\n");
    const char *warm = EXPECT_STATUS(0, "run", RAMP, "--json", "--backend", "cpu").out;
    ck_assert_double_eq(json_number(warm, "compiled"), 0);
}
END_TEST

START_TEST(options_and_sets_reach_the_program) {
    CommandResult result = EXPECT_STATUS(
        0, "run", RAMP, "--json", "--real", "f32", "--threads", "2", "--device", "0", "--schedule",
        "naive", "--set", "rate=2*pi", "--set", "ny=5", "--set", "w=[[5, 6], [7, 8]]");
    expect_json(result.out,
                "assert (j['real'], j['threads'], j['schedule']) == ('f32', 2, 'naive')\n"
                "s = j['settings']\n"
                "assert (s['rate'], s['ny'], s['w']) == (2 * np.pi, 5, [[5, 6], [7, 8]])");
}
END_TEST

START_TEST(settings_are_those_from_before_init) {
    write_scratch("drift.stencil", "const nx = 4\naxis x = nx cells\nscalar s = 1\n"
                                   "init { s = 2 }\nstep { s += 1 }\nrun 3 steps\n");
    expect_json(EXPECT_STATUS(0, "run", "drift.stencil", "--json").out,
                "assert (j['settings']['s'], j['settings']['nx'], j['outputs']) == (1, 4, {})");
}
END_TEST

START_TEST(flush_denormals_flushes) {
    write_scratch("tiny.stencil", "axis x = 4 cells\nfield u\ninit { u = 1e-300 }\n"
                                  "step { u = u * 1e-10 }\noutput top = maxval(u)\nrun 1 steps\n");
    ck_assert_double_gt(json_number(EXPECT_STATUS(0, "run", "tiny.stencil", "--json").out, "top"),
                        0);
    ck_assert_str_eq(EXPECT_STATUS(0, "run", "tiny.stencil", "--flush-denormals").out, "top = 0\n");
}
END_TEST

START_TEST(every_prints_logs_and_saves_on_the_way_and_at_the_end) {
    CommandResult result = EXPECT_STATUS(0, "run", RAMP, "--every", "4", "--log", "log.csv",
                                         "--save", "u=u{step}.npy", "--save", "u=last.npy");
    ck_assert_str_eq(result.out, "istep = 4\nt = 1\ntotal = 240\n"
                                 "istep = 8\nt = 2\ntotal = 288\n"
                                 "istep = 10\nt = 2.5\ntotal = 312\n");
    expect_file("log.csv", "step,t,total\n4,1,240\n8,2,288\n10,2.5,312\n");
    run_numpy("import glob\n"
              "found = {name: np.load(name)[0, 0] for name in glob.glob('*.npy')}\n"
              "assert found == {'u4.npy': 4, 'u8.npy': 8, 'u10.npy': 10, 'last.npy': 10}, found");
}
END_TEST

START_TEST(a_run_that_ends_on_a_report_makes_it_once) {
    const char *endings[] = {"--steps=4", "--set=end_time=1", "--set=last_step=4"};
    for (int i = 0; i < 3; i++) {
        EXPECT_STATUS(0, "run", RAMP, "--every", "2", "--log", "log.csv", endings[i]);
        expect_file("log.csv", "step,t,total\n2,0.5,216\n4,1,240\n");
    }
    EXPECT_STATUS(0, "run", RAMP, "--log", "log.csv");
    expect_file("log.csv", "step,t,total\n10,2.5,312\n");
}
END_TEST

START_TEST(the_log_keeps_its_rows_when_the_run_fails) {
    write_scratch("fails.stencil", "step { assert istep < 2 }\noutput a = 0.1\nrun 5 steps\n");
    EXPECT_STATUS(1, "run", "fails.stencil", "--every", "1", "--log", "log.csv");
    expect_file("log.csv", "step,t,a\n1,0,0.10000000000000001\n2,0,0.10000000000000001\n");
}
END_TEST

START_TEST(a_load_replaces_init_and_comes_back_in_a_save) {
    run_numpy("a = np.arange(30000 * 3).reshape(30000, 3)\n"
              "np.save('in.npy', a.astype('>i4', order='F'))");
    EXPECT_STATUS(0, "run", RAMP, "--set", "n=30000", "--real", "f32", "--load", "u=in.npy",
                  "--save", "u=u.npy", "--save", "doubled=doubled.npy");
    run_numpy("a, u, doubled = np.load('in.npy'), np.load('u.npy'), np.load('doubled.npy')\n"
              "assert u.dtype == 'f4' and u.shape == a.shape and u.flags.c_contiguous\n"
              "assert (u == a + 10).all() and (doubled == 2 * u).all()");
}
END_TEST

START_TEST(components_and_integer_fields_load_and_save) {
    write_scratch("kinds.stencil", "axis x = 3 cells\nfield c[A, B]\nfield mask: u8\n");
    run_numpy("np.save('b.npy', [4, 5, 6])\nnp.save('mask.npy', [7, 2.5, 300])");
    CommandResult result =
        EXPECT_STATUS(0, "run", "kinds.stencil", "--load", "B=b.npy", "--load", "mask=mask.npy",
                      "--save", "c=c.npy", "--save", "mask=mask.npy");
    EXPECT_CONTAINS(result.err, "warning: the type of 'mask' cannot hold 2 of the values");
    run_numpy("assert np.load('c.npy').tolist() == [[0, 0, 0], [4, 5, 6]]\n"
              "mask = np.load('mask.npy')\n"
              "assert mask.dtype == 'u1' and mask.tolist() == [7, 2, 255]");
}
END_TEST

START_TEST(refuses_a_bad_load) {
    run_numpy("np.save('wide.npy', np.zeros((4, 5)))");
    EXPECT_ERROR(1, "(4, 5), but that of 'u' is (4, 3)", "run", RAMP, "--load", "u=wide.npy");
    EXPECT_ERROR(1, "absent.npy", "run", RAMP, "--load", "u=absent.npy");
    EXPECT_ERROR(2, "nobody", "run", RAMP, "--load", "nobody=wide.npy");
    EXPECT_ERROR(2, "twice", "run", RAMP, "--load", "u=a.npy", "--load", "u=b.npy");
}
END_TEST

START_TEST(refuses_a_bad_save) {
    EXPECT_ERROR(2, "nobody", "run", RAMP, "--save", "nobody=u.npy");
    EXPECT_ERROR(2, "is a number", "run", RAMP, "--save", "total=u.npy");
    EXPECT_ERROR(2, "format", "run", RAMP, "--save", "u=u.txt");
    EXPECT_ERROR(2, "folder", "run", RAMP, "--save", "u=at{step}/u.npy");
    EXPECT_ERROR(2, "{step}", "run", RAMP, "--log", "log{step}.csv");
    EXPECT_ERROR(2, "twice", "run", RAMP, "--save", "u=u.npy", "--save", "doubled=./u.npy");
    EXPECT_ERROR(2, "twice", "run", RAMP, "--save", "u={step}.npy", "--save", "doubled=10.npy");
    EXPECT_ERROR(2, "twice", "run", RAMP, "--save", "u=u.npy", "--log", "u.npy");
    ck_assert_int_ne(access("u.npy", F_OK), 0);
}
END_TEST

// A run that began would fail with the assert's message instead.
START_TEST(an_unwritable_path_is_reported_before_the_run) {
    const char *spec = write_scratch("doomed.stencil",
                                     "axis x = 2 cells\nfield u\nstep { assert 0 }\nrun 9 steps\n");
    ck_assert_int_eq(mkdir("u9.npy", 0777), 0);
    EXPECT_ERROR(1, "folder does not exist", "run", spec, "--save", "u=absent/u.npy");
    EXPECT_ERROR(1, "folder does not exist", "run", spec, "--save", "u=absent/u{step}.npy");
    EXPECT_ERROR(1, "is a directory", "run", spec, "--save", "u=u9.npy");
    EXPECT_ERROR(1, "is a directory", "run", spec, "--save", "u=u{step}.npy");
    EXPECT_ERROR(1, "folder does not exist", "run", spec, "--log", "absent/log.csv");
    EXPECT_ERROR(1, "No space left", "run", spec, "--log", "/dev/full");
}
END_TEST

START_TEST(a_save_that_fails_does_not_cost_the_others) {
    CommandResult result =
        expect_shell_status(1, "ulimit -f 8; \"$0\" run " RAMP " --backend reference --set n=1000 "
                               "--save u=u.npy --save w=w.npy");
    EXPECT_CONTAINS(result.err, "cannot write 'u.npy': File too large");
    run_numpy("import os\n"
              "assert sorted(os.listdir()) == ['" RAMP "', 'w.npy']\n"
              "assert np.load('w.npy').tolist() == [[1, 2], [3, 4]]");
}
END_TEST

START_TEST(a_save_may_go_to_a_pipe_of_any_name) {
    expect_shell_status(0, "\"$0\" run " RAMP " --save u=/dev/fd/3 3>&1 >&2 | cat >piped.npy");
    run_numpy("assert np.load('piped.npy').sum() == 312");
}
END_TEST

START_TEST(an_output_that_is_not_finite_is_status_three) {
    CommandResult result = EXPECT_STATUS(3, "run", RAMP, "--set", "rate=1e308");
    ck_assert_str_eq(result.out, "total = inf\n");
    EXPECT_CONTAINS(result.err, "'total' is not finite");
    expect_json(EXPECT_STATUS(3, "run", RAMP, "--set", "rate=1e308", "--json").out,
                "assert j['outputs'] == {'total': None}");
}
END_TEST

START_TEST(a_saved_value_that_is_not_finite_is_status_three) {
    write_scratch("root.stencil", "axis x = 3 cells\nfield u\ninit { u = sqrt(ix - 1) }\n");
    EXPECT_STATUS(0, "run", "root.stencil");
    EXPECT_CONTAINS(EXPECT_STATUS(3, "run", "root.stencil", "--save", "u=u.npy").err,
                    "'u' was saved, but is not finite at 1 of");
    run_numpy("assert np.isnan(np.load('u.npy')).tolist() == [True, False, False]");
}
END_TEST

START_TEST(only_the_end_of_the_run_decides_status_three) {
    write_scratch("pole.stencil", "step { t += 1 }\noutput pole = 1 / (t - 1)\nrun 2 steps\n");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "run", "pole.stencil", "--every", "1").err,
                    "warning: 'pole' was not finite after step 1");
}
END_TEST

static const char *write_complex_spec(void) {
    return write_scratch("complex.stencil", "axis x = 201 cells\naxis y = 199 cells\n"
                                            "field z[2] : complex\nfield u\n"
                                            "init { z[q < 2] = I }\noutput turned = I * z[1]\n");
}

// The field has more elements than are moved at once.
START_TEST(loads_and_saves_complex_files) {
    const char *spec = write_complex_spec();
    run_numpy("a = np.arange(2 * 201 * 199).reshape(2, 201, 199) * (1 - 2j)\n"
              "for i, (kind, order) in enumerate(zip(['<c16', '>c16', '>c8', 'G'], 'CFCF')):\n"
              "    np.save(f'{i}.npy', a.astype(kind, order=order))\n"
              "np.save('4.npy', a.real.astype('>i4', order='F'))\n");
    for (int i = 0; i < 5; i++) {
        char load[32], save[32], save_output[48];
        snprintf(load, sizeof load, "--load=z=%d.npy", i);
        snprintf(save, sizeof save, "--save=z=z%d.npy", i);
        snprintf(save_output, sizeof save_output, "--save=turned=turned%d.npy", i);
        EXPECT_STATUS(0, "run", spec, "--backend", "tcc", "--real", i % 2 ? "f32" : "f64", load,
                      save, save_output);
    }
    run_numpy("for i in range(5):\n"
              "    a, z, turned = (np.load(f'{name}{i}.npy') for name in ('', 'z', 'turned'))\n"
              "    assert z.dtype == turned.dtype == ('c8' if i % 2 else 'c16')\n"
              "    assert np.array_equal(z, a) and np.array_equal(turned, 1j * a[1])\n");
}
END_TEST

START_TEST(either_part_of_a_complex_value_can_be_at_fault) {
    const char *spec = write_complex_spec();
    run_numpy("a = np.zeros((201, 199), complex)\n"
              "a[0, :3] = complex(1e300, 1), complex(1, 1e300), complex(1e300, 1e300)\n"
              "np.save('a.npy', a)\n");
    CommandResult result = EXPECT_STATUS(3, "run", spec, "--backend", "tcc", "--real", "f32",
                                         "--load", "z[0]=a.npy", "--save", "z=z.npy");
    EXPECT_CONTAINS(result.err, "cannot hold 3 of the values");
    EXPECT_CONTAINS(result.err, "not finite at 3 of its points");
    EXPECT_ERROR(1, "it holds complex numbers, but 'u' is real", "run", spec, "--backend", "tcc",
                 "--load", "u=a.npy");
    EXPECT_ERROR(2, "im(z[0])", "run", spec, "--save", "im(z[0])=part.npy");
}
END_TEST

Suite *command_run_suite(void) {
    TCase *tests = command_case_create("command_run");
    tcase_add_test(tests, prints_the_outputs_that_are_numbers_on_every_back_end);
    tcase_add_test(tests, outputs_have_the_digits_that_round_trip);
    tcase_add_test(tests, steps_replaces_the_count_and_keeps_to_and_until);
    tcase_add_test(tests, a_step_needs_a_run_line_or_steps);
    tcase_add_test(tests, a_failed_assert_is_status_one);
    tcase_add_test(tests, json_has_every_key);
    tcase_add_test(tests, options_and_sets_reach_the_program);
    tcase_add_test(tests, settings_are_those_from_before_init);
    tcase_add_test(tests, flush_denormals_flushes);
    tcase_add_test(tests, every_prints_logs_and_saves_on_the_way_and_at_the_end);
    tcase_add_test(tests, a_run_that_ends_on_a_report_makes_it_once);
    tcase_add_test(tests, the_log_keeps_its_rows_when_the_run_fails);
    tcase_add_test(tests, a_load_replaces_init_and_comes_back_in_a_save);
    tcase_add_test(tests, components_and_integer_fields_load_and_save);
    tcase_add_test(tests, refuses_a_bad_load);
    tcase_add_test(tests, refuses_a_bad_save);
    tcase_add_test(tests, an_unwritable_path_is_reported_before_the_run);
    tcase_add_test(tests, a_save_that_fails_does_not_cost_the_others);
    tcase_add_test(tests, a_save_may_go_to_a_pipe_of_any_name);
    tcase_add_test(tests, an_output_that_is_not_finite_is_status_three);
    tcase_add_test(tests, a_saved_value_that_is_not_finite_is_status_three);
    tcase_add_test(tests, only_the_end_of_the_run_decides_status_three);
    tcase_add_test(tests, loads_and_saves_complex_files);
    tcase_add_test(tests, either_part_of_a_complex_value_can_be_at_fault);
    Suite *suite = suite_create("command_run");
    suite_add_tcase(suite, tests);
    return suite;
}
