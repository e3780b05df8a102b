// `stenjit check`, `emit`, `compile`, `bench`, `cache` and `doctor`.
#include <stdlib.h>

#include "base/target.h"
#include "command_support.h"

START_TEST(check_and_emit_print_the_same_text_with_and_without_json) {
    use_cold_cache();
    write_scratch("plan", EXPECT_STATUS(0, "check", RAMP).out);
    expect_json(
        EXPECT_STATUS(0, "check", RAMP, "--json").out,
        "assert 'kernel' in j['plan'] and j['plan'].strip() == open('plan').read().strip()");
    write_scratch("source", EXPECT_STATUS(0, "emit", RAMP).out);
    expect_json(EXPECT_STATUS(0, "emit", RAMP, "--json").out,
                "assert 'double' in j['source']\n"
                "assert j['source'].strip() == open('source').read().strip()");
    ck_assert_str_eq(EXPECT_STATUS(0, "cache", "list").out, "");
}
END_TEST

START_TEST(compile_fills_the_cache_for_a_run) {
    use_cold_cache();
    Target target;
    ck_assert(target_describe(&target, NULL, &(Error){""}));
    expect_json(EXPECT_STATUS(0, "compile", RAMP, "--arch", target.arch, "--json").out,
                "assert j['compiled'] > 0 and j['seconds']['compile'] > 0\n"
                "assert (j['backend'], j['real']) == ('cpu', 'f64')");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "compile", RAMP).out, "built 0 binaries");
    ck_assert_double_eq(json_number(EXPECT_STATUS(0, "run", RAMP, "--json").out, "compiled"), 0);
}
END_TEST

START_TEST(cache_lists_clears_and_names_its_folder) {
    use_cold_cache();
    EXPECT_CONTAINS(EXPECT_STATUS(0, "cache", "path").out, scratch_path("cache\n"));
    EXPECT_STATUS(0, "run", RAMP);
    ck_assert_str_ne(EXPECT_STATUS(0, "cache", "list").out, "");
    ck_assert_str_ne(EXPECT_STATUS(0, "cache", "clear").out, "removed 0 binaries\n");
    ck_assert_str_eq(EXPECT_STATUS(0, "cache", "list").out, "");
    ck_assert_str_eq(EXPECT_STATUS(0, "cache", "clear").out, "removed 0 binaries\n");
}
END_TEST

START_TEST(bench_times_the_steps_after_the_warm_up) {
    expect_json(
        EXPECT_STATUS(0, "bench", RAMP, "--json", "--steps", "50").out,
        "assert j['steps'] == 50 and j['warmup_steps'] >= 2\n"
        "assert j['outputs']['total'] == 192 + 12 * (50 + j['warmup_steps'])\n"
        "gcells = 12 * 50 / j['seconds']['run'] / 1e9\n"
        "assert np.isclose(j['gcells_per_second'] / gcells, 1)\n"
        "assert np.isclose(j['effective_gb_per_second'] / gcells, 16)\n"
        "assert 0.01 < j['copy_gb_per_second'] < 1e4\n"
        "assert {'t', 'backend', 'real', 'ranks', 'schedule', 'settings', 'compiled'} < set(j)");
    const char *table = EXPECT_STATUS(0, "bench", RAMP).out;
    EXPECT_CONTAINS(table, " 10 steps in ");
    EXPECT_CONTAINS(table, "Gcells/s");
}
END_TEST

START_TEST(bench_says_when_the_run_ends_early) {
    CommandResult result = EXPECT_STATUS(0, "bench", RAMP, "--json", "--set", "last_step=2");
    EXPECT_CONTAINS(result.err, "`until` ended the run during the warm-up");
    expect_json(result.out,
                "assert (j['steps'], j['warmup_steps']) == (0, 2)\n"
                "assert j['gcells_per_second'] is j['effective_gb_per_second'] is None");
    result = EXPECT_STATUS(0, "bench", RAMP, "--json", "--set", "end_time=2");
    EXPECT_CONTAINS(result.err, "`to` ended the run after");
    expect_json(result.out, "assert j['steps'] + j['warmup_steps'] == 8");
}
END_TEST

START_TEST(bench_needs_steps_to_time) {
    EXPECT_ERROR(2, "--steps", "bench", RAMP, "--steps", "0");
    EXPECT_ERROR(1, "no `step`", "bench", write_scratch("still.stencil", "output one = 1\n"));
}
END_TEST

START_TEST(doctor_reports_each_part) {
    use_cold_cache();
    EXPECT_CONTAINS(EXPECT_STATUS(0, "doctor").out, scratch_path("cache is writable"));
    expect_json(
        EXPECT_STATUS(0, "doctor", "--json").out,
        "assert all(j[part]['works'] for part in 'processor openmp cache cpu tcc fftw'.split())\n"
        "assert j['png']['works']\n"
        "for part in 'cuda', 'hip':\n"
        "    assert not j[part]['works'] and part.upper() in j[part]['detail']");
}
END_TEST

START_TEST(doctor_finds_a_compiler_that_does_not_work) {
    setenv("STENJIT_CC", "false", 1);
    expect_json(EXPECT_STATUS(0, "doctor", "--json").out,
                "assert not j['cpu']['works'] and 'trial failed' in j['cpu']['detail']");
    setenv("STENJIT_CC", "no-such-compiler", 1);
    expect_json(EXPECT_STATUS(0, "doctor", "--json").out,
                "assert not j['cpu']['works'] and 'no-such-compiler' in j['cpu']['detail']");
}
END_TEST

START_TEST(doctor_names_the_package_for_fftw) {
    write_scratch("libfftw3f.so.3", "");
    setenv("LD_LIBRARY_PATH", scratch_path("."), 1);
    expect_json(EXPECT_STATUS(0, "doctor", "--json").out,
                "assert not j['fftw']['works'] and 'only f64 works' in j['fftw']['detail']\n"
                "assert 'libfftw3-dev' in j['fftw']['detail']");
}
END_TEST

START_TEST(doctor_finds_an_unwritable_cache_and_escapes_its_name) {
    setenv("STENJIT_CACHE", scratch_path(RAMP "/\"\\\t\n\xc3\xa9\xff\xed\xa0\x80"), 1);
    expect_json(EXPECT_STATUS(0, "doctor", "--json").out,
                "assert not j['cache']['works']\n"
                "assert '/\"\\\\\\t\\n\\xe9' + 4 * '\\ufffd' + ' is not' in j['cache']['detail']");
}
END_TEST

Suite *command_tools_suite(void) {
    TCase *tests = command_case_create("command_tools");
    tcase_add_test(tests, check_and_emit_print_the_same_text_with_and_without_json);
    tcase_add_test(tests, compile_fills_the_cache_for_a_run);
    tcase_add_test(tests, cache_lists_clears_and_names_its_folder);
    tcase_add_test(tests, bench_times_the_steps_after_the_warm_up);
    tcase_add_test(tests, bench_says_when_the_run_ends_early);
    tcase_add_test(tests, bench_needs_steps_to_time);
    tcase_add_test(tests, doctor_reports_each_part);
    tcase_add_test(tests, doctor_finds_a_compiler_that_does_not_work);
    tcase_add_test(tests, doctor_names_the_package_for_fftw);
    tcase_add_test(tests, doctor_finds_an_unwritable_cache_and_escapes_its_name);
    Suite *suite = suite_create("command_tools");
    suite_add_tcase(suite, tests);
    return suite;
}
