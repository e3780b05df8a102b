// Tuning among ranks. Nothing here depends on which schedule wins.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/internal.h"
#include "command_support.h"
#include "gpu_support.h"
#include "mpi_support.h"
#include "record_support.h"
#include "tiny_kernels.h"
#include "tune/record_key.h"

#define TUNE "tune u.stencil --threads 1 --json "
#define USE_OWN_CACHE "export STENJIT_CACHE=$STENJIT_CACHE-own"
#define BE_FAULTY USE_OWN_CACHE " IS_FAULTY=1"
#define IF_FAULTY(action) "if [ \"$IS_FAULTY\" ]; then " action "; fi"
#define BY_SCHEDULE "t = {each['schedule']: each for each in j['trials']}\n"
#define ALL_TIMED "assert all(t['status'] == 'timed' for t in j['trials']), j['trials']\n"

// No step writes `rate`, whose halos are read all the same.
static const char DIFFUSION[] = "const n = 32\n"
                                "axis x = n cells periodic; axis y = 64 cells periodic\n"
                                "field u, rate\n"
                                "init { u = random(1); rate = 0.1 * random(2) }\n"
                                "step { u += rate[ix + 1, iy - 1] * laplace(u) }\n"
                                "output top = maxval(u)\n"
                                "run 8 steps\n";

static void set_up(void) {
    use_cold_cache();
    write_scratch("u.stencil", DIFFUSION);
}

// The last rank first runs a line of shell.
static CommandResult on_ranks(int ranks, const char *on_last, const char *arguments) {
    char line[1024];
    snprintf(line, sizeof line, "if [ $R = %d ]; then %s; fi; exec \"$0\" %s", ranks - 1, on_last,
             arguments);
    return shell_on_ranks(ranks, line);
}

static const char *output_of(int ranks, const char *arguments) {
    return succeeded(on_ranks(ranks, ":", arguments)).out;
}

START_TEST(halos_of_any_depth_give_the_defaults_result) {
    expect_json(output_of(4, TUNE "--backend tcc --parts 2x2 --sweep depth=0,2,7 --sweep n=9,32 "
                                  "--budget 10 --log log.csv --heat-map map.svg"),
                "assert j['ranks'] == 4 and len(j['trials']) == 8\n" ALL_TIMED
                "deep = [t for t in j['trials'] if t['swept'].get('depth') in ('2', '7')]\n"
                "assert not any(t['same_as'] for t in deep), deep\n"
                "assert len(open('log.csv').readlines()) == 9\n"
                "assert '4 ranks of 1 thread' in open('map.svg').read()");
}
END_TEST

// A part is two points thick, so halos for six steps would be far larger.
START_TEST(a_search_finds_no_schedule_wrong_and_skips_vast_halos) {
    expect_json(output_of(3, TUNE "--backend tcc --budget 1 --set n=6 --parts 3x1"),
                "import re\n"
                "for t in j['trials']:\n"
                "    assert t['status'] == 'timed' or 'halos' in t['reason'], t\n"
                "    assert t['reason'] or not re.search('depth=[678]', t['schedule']), t");
}
END_TEST

static const char *const AWKWARD_STEPS[] = {
    "where ix > 20 { u += 0.1 * laplace(u) }", // the first rank has no kernel
    "u = (u + 0.1 * laplace(u)) / sum(u); where ix < 16 { u = 1e-3 * (sum(u) - 1) }",
    "u += 0.1 * u[(7 * ix) % 32, iy] + mean(u over x)"};

START_TEST(ranks_with_unlike_work_agree) {
    char spec[512];
    snprintf(spec, sizeof spec,
             "axis x = 32 cells periodic; axis y = 24 cells periodic\n"
             "field u\ninit { u = random(1) }\nstep { %s }\nrun 3 steps\n",
             AWKWARD_STEPS[_i]);
    write_scratch("u.stencil", spec);
    expect_json(
        output_of(2, TUNE "--backend cpu --parts 2x1 --sweep x-vector=0"),
        "assert len(j['trials']) == 2 and not any(t['same_as'] for t in j['trials'])\n" ALL_TIMED);
}
END_TEST

static const struct {
    const char *action, *check;
} FAULTS[] = {
    {IF_FAULTY(CRASH_COMPILER),
     "assert bad['status'] == 'not-compiled' and 'internal compiler error' in bad['reason'], bad"},
    {IF_FAULTY(SPOIL_SOURCE), "assert bad['status'] == 'wrong' and \"'u'\" in bad['reason'], bad"}};

// Nothing is read across the cut, so a wrong result stays on the rank that made it.
START_TEST(a_candidate_that_fails_on_one_rank_is_skipped_on_all) {
    char text[1024];
    write_scratch("u.stencil", "axis x = 64 cells periodic; axis y = 32 cells periodic\n"
                               "field u\ninit { u = random(1) }\n"
                               "step { u += 0.1 * (u[ix + 1] + u[ix - 1]) }\nrun 1 steps\n");
    use_faulty_compiler(FAULTS[_i].action);
    CommandResult result =
        on_ranks(2, BE_FAULTY, TUNE "--backend cpu --parts 1x2 --sweep unroll=3,1");
    snprintf(text, sizeof text,
             BY_SCHEDULE "bad = t['unroll=3']\n%s\n"
                         "assert t['unroll=1']['samples'] == t['default']['samples'] == 3",
             FAULTS[_i].check);
    expect_json(succeeded(result).out, text);
}
END_TEST

START_TEST(a_gpu_that_refuses_or_spoils_a_block_has_it_skipped_on_all) {
    use_double(CUDA);
    setenv("GPU_DOUBLE_MEMORY_MB", "48", 1); // which keeps the copy benchmark short
    CommandResult result =
        on_ranks(2, "export GPU_DOUBLE_WRONG_BLOCK=192 GPU_DOUBLE_REFUSED_BLOCK=320",
                 TUNE "--backend cuda --steps 2 --sweep block=64x3,64x5,16x2");
    expect_json(succeeded(result).out,
                BY_SCHEDULE "assert t['block=64x3']['status'] == 'wrong', t\n"
                            "assert t['block=64x5']['status'] == 'not-launched', t\n"
                            "assert t['block=16x2']['samples'] == t['default']['samples'] == 3");
}
END_TEST

START_TEST(a_size_that_one_rank_has_no_room_for_does_not_end_the_sweep) {
    use_double(CUDA);
    setenv("GPU_DOUBLE_MEMORY_MB", "48", 1);
    CommandResult result = on_ranks(2, "export GPU_DOUBLE_MEMORY_MB=8",
                                    TUNE "--backend cuda --steps 1 --sweep n=16000,32");
    expect_json(succeeded(result).out, "assert 'memory' in j['results'][0]['error'], j\n"
                                       "assert j['results'][1]['error'] is None, j");
}
END_TEST

static Record record_on(int ranks, const char *parts, const char *backend, const char *schedule) {
    sj_program *program = open_on(backend, DIFFUSION);
    sj_set_option(program, "threads", "1");
    sj_set_option(program, "parts", parts);
    program_assume_ranks(program, ranks);
    return record_for(program, schedule);
}

#define RUN "run u.stencil --backend tcc --threads 1 "

START_TEST(a_record_is_for_runs_with_the_same_parts) {
    store_record(record_on(1, "1x1", "tcc", "depth=2"));
    store_record(record_on(2, "2x1", "tcc", "depth=3"));
    CommandResult alone = expect_shell_status(0, "\"$0\" " RUN);
    ck_assert_str_eq(alone.err, "stenjit: using the tuned schedule depth=2\n");
    char *expected = strdup(alone.out);
    CommandResult result = succeeded(on_ranks(2, USE_OWN_CACHE, RUN "--parts 2x1"));
    ck_assert_str_eq(result.err, "stenjit: using the tuned schedule depth=3\n");
    ck_assert_str_eq(result.out, expected);
    ck_assert_str_eq(succeeded(on_ranks(2, ":", RUN "--parts 1x2")).err, "");
    free(expected);
}
END_TEST

START_TEST(a_search_starts_from_other_parts_but_not_from_a_lone_process) {
    Record alone = record_on(1, "1x1", "tcc", "depth=2");
    Record two = record_on(2, "2x1", "tcc", "depth=2");
    Record four = record_on(4, "2x2", "tcc", "depth=2");
    Record eight = record_on(8, "4x2", "tcc", "depth=2");
    ck_assert_double_infinite(record_distance(&alone, &two));
    ck_assert_double_infinite(record_distance(&two, &alone));
    ck_assert_double_gt(record_distance(&four, &two), 0);
    ck_assert_double_lt(record_distance(&four, &two), record_distance(&eight, &two));
}
END_TEST

// A record that cannot be timed loses, whatever the times of the others.
START_TEST(the_first_rank_alone_replaces_a_record) {
    use_faulty_compiler(IF_FAULTY("exit 1"));
    store_record(record_on(2, "1x2", "cpu", "unroll=3"));
    CommandResult result = on_ranks(2, BE_FAULTY, TUNE "--backend cpu --parts 1x2 --sweep n=32");
    expect_json(succeeded(result).out, BY_SCHEDULE "assert t['unroll=3']['origin'] == 'record'\n"
                                                   "assert j['results'][0]['recorded']");
    const char *records = EXPECT_STATUS(0, "cache", "records").out;
    EXPECT_CONTAINS(records, "u.stencil  32x64 in 1x2 f64");
    ck_assert_ptr_null(strstr(records, "unroll"));
    expect_shell_status(0, "cd \"$STENJIT_CACHE-own\" && test ! -e tuning");
}
END_TEST

// The budget is longer than the suite waits. The default's compile comes after signals are caught.
START_TEST(a_signal_to_one_rank_ends_the_search_on_all) {
    use_compiler_script("signalling-cc", "if [ \"$VICTIM\" ] && mkdir sent 2>&-\n"
                                         "then kill -TERM $VICTIM; fi\n"
                                         "exec cc \"$@\"");
    CommandResult result =
        on_ranks(2, USE_OWN_CACHE " VICTIM=$$", TUNE "--backend cpu --budget 1000");
    expect_json(succeeded(result).out, "assert j['interrupted'] and j['schedule']");
}
END_TEST

START_TEST(a_mistake_is_reported_once) {
    static const char *const MISTAKES[][2] = {{TUNE "--sweep unroll=99", "1 to 8"},
                                              {TUNE "--log missing/log.csv", "missing"}};
    CommandResult result = on_ranks(3, ":", MISTAKES[_i][0]);
    ck_assert_msg(result.status && count_of(result.err, "error: ") == 1, "%s", result.err);
    EXPECT_CONTAINS(result.err, MISTAKES[_i][1]);
}
END_TEST

START_TEST(a_host_keeps_its_state_and_gets_one_answer) {
    expect_success(ON_RANKS(3, build_path("tests/mpi-tuner")));
}
END_TEST

Suite *mpi_tune_suite(void) {
    Suite *suite = suite_create("mpi_tune");
    TCase *tests = command_case_create("mpi_tune");
    tcase_add_checked_fixture(tests, set_up, NULL);
    suite_add_tcase(suite, tests);
    tcase_add_test(tests, a_search_starts_from_other_parts_but_not_from_a_lone_process);
    tcase_add_test(tests, halos_of_any_depth_give_the_defaults_result);
    tcase_add_test(tests, a_search_finds_no_schedule_wrong_and_skips_vast_halos);
    tcase_add_loop_test(tests, ranks_with_unlike_work_agree, 0, COUNT_OF(AWKWARD_STEPS));
    tcase_add_loop_test(tests, a_candidate_that_fails_on_one_rank_is_skipped_on_all, 0,
                        COUNT_OF(FAULTS));
    tcase_add_test(tests, a_gpu_that_refuses_or_spoils_a_block_has_it_skipped_on_all);
    tcase_add_test(tests, a_size_that_one_rank_has_no_room_for_does_not_end_the_sweep);
    tcase_add_test(tests, a_record_is_for_runs_with_the_same_parts);
    tcase_add_test(tests, the_first_rank_alone_replaces_a_record);
    tcase_add_test(tests, a_signal_to_one_rank_ends_the_search_on_all);
    tcase_add_loop_test(tests, a_mistake_is_reported_once, 0, 2);
    tcase_add_test(tests, a_host_keeps_its_state_and_gets_one_answer);
    return suite;
}
