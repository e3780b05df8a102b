// sj_tune on real programs. Nothing here depends on which schedule wins.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "api_support.h"
#include "random_spec.h"
#include "tiny_kernels.h"

#define BRIEF 0.05

enum { WIDTH = 24, HEIGHT = 40 };

static const char DRIVEN_WAVE[] = "axis x = 24 cells periodic; axis y = 40 cells periodic\n"
                                  "field u, v\n"
                                  "scalar phase = 0\n"
                                  "init { u = random(1); v = 0; phase = 1 }\n"
                                  "step { v += 0.1 * laplace(u) + 0.01 * phase; u += v\n"
                                  "       phase += istep }\n"
                                  "run 12 steps\n";

static sj_program *open_wave(const char *backend) {
    use_cold_cache();
    return open_on(backend, DRIVEN_WAVE);
}

static int count_trials(sj_program *program) {
    int count = 0;
    while (sj_trial(program, count, NULL, NULL))
        count++;
    return count;
}

static const char *reason_for(sj_program *program, const char *schedule) {
    const char *reason;
    for (int rank = 0; rank < count_trials(program); rank++)
        if (strcmp(sj_trial(program, rank, NULL, &reason), schedule) == 0)
            return reason;
    ck_abort_msg("%s was not tried", schedule);
}

static void sweep_depths(sj_program *program) {
    sj_sweep(program, "depth", "0,3");
    ASSERT_OK(program, sj_tune(program, 60, 6));
}

static void assert_goes_on_alike(sj_program *tuned, sj_program *plain) {
    assert_same_state(tuned, plain);
    ck_assert_double_eq(number_named(tuned, "istep"), number_named(plain, "istep"));
    ASSERT_OK(tuned, sj_run(tuned, 5));
    ASSERT_OK(plain, sj_run(plain, 5));
    assert_same_state(tuned, plain);
    sj_close(tuned);
    sj_close(plain);
}

START_TEST(tuning_in_the_middle_of_a_run_changes_nothing) {
    sj_program *tuned = open_wave(BACKEND);
    sj_program *plain = open_on("reference", DRIVEN_WAVE);
    sj_run(tuned, 3);
    sj_run(plain, 3);
    ASSERT_OK(tuned, sj_tune(tuned, 0.5, SJ_TO_END));
    ck_assert_int_eq(sj_steps_made(tuned), 3);
    assert_goes_on_alike(tuned, plain);
}
END_TEST

START_TEST(init_is_still_to_run_and_skips_what_was_written) {
    static double start[WIDTH * HEIGHT] = {[77] = 1};
    sj_program *tuned = open_wave("cpu");
    sj_program *plain = open_on("reference", DRIVEN_WAVE);
    write_values(tuned, "v", start);
    write_values(plain, "v", start);
    sweep_depths(tuned);
    ck_assert_double_eq(number_named(tuned, "phase"), 0);
    assert_goes_on_alike(tuned, plain);
}
END_TEST

START_TEST(a_bound_array_and_its_surroundings_are_untouched) {
    static double arrays[2][HEIGHT + 2][WIDTH + 3];
    sj_program *programs[] = {open_wave("cpu"), open_on("reference", DRIVEN_WAVE)};
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < (HEIGHT + 2) * (WIDTH + 3); j++)
            arrays[i][j / (WIDTH + 3)][j % (WIDTH + 3)] = j % 7;
        sj_bind(programs[i], "u", &arrays[i][1][2], SJ_F64, SJ_HOST, 2, SIZES(WIDTH, HEIGHT),
                SIZES(1, WIDTH + 3));
    }
    sweep_depths(programs[0]);
    ck_assert_mem_eq(arrays[0], arrays[1], sizeof arrays[0]);
    assert_goes_on_alike(programs[0], programs[1]);
    ck_assert_mem_eq(arrays[0], arrays[1], sizeof arrays[0]);
}
END_TEST

START_TEST(sizes_can_still_be_set_afterwards) {
    sj_program *tuned = open_wave("cpu");
    sj_program *plain = open_on("reference", DRIVEN_WAVE);
    sweep_depths(tuned);
    ASSERT_OK(tuned, sj_set(tuned, "nx", 9));
    sj_set(plain, "nx", 9);
    ck_assert_str_eq(sj_schedule(tuned), "default");
    assert_goes_on_alike(tuned, plain);
}
END_TEST

START_TEST(a_sweep_tries_the_whole_product_and_ranks_it) {
    sj_program *program = open_wave("cpu");
    sj_sweep(program, "depth", "0, 2,4");
    sj_sweep(program, "unroll", "1,2");
    ASSERT_OK(program, sj_tune(program, 20, SJ_TO_END));
    ck_assert_int_eq(count_trials(program), 1 + 3 * 2);
    for (int cell = 0; cell < 3 * 2; cell++) {
        char schedule[32];
        snprintf(schedule, sizeof schedule, "unroll=%d,depth=%d", 1 + cell % 2, cell / 2 * 2);
        ck_assert_pstr_eq(reason_for(program, schedule), NULL);
    }
    double seconds;
    double quicker = 0;
    for (int rank = 0; sj_trial(program, rank, &seconds, NULL); rank++) {
        ck_assert(seconds > 0 && seconds >= quicker);
        quicker = seconds;
    }
    sj_close(program);
}
END_TEST

START_TEST(procs_are_tuned_if_there_is_no_step) {
    use_cold_cache();
    sj_program *program = open_on("cpu", "axis x = 30 cells periodic; axis y = 30 cells periodic\n"
                                         "field a, b\n"
                                         "proc smooth { b = laplace(a) + 1 }");
    sj_sweep(program, "unroll", "1,2");
    ASSERT_OK(program, sj_tune(program, 20, SJ_TO_END));
    ck_assert_pstr_eq(reason_for(program, "unroll=2"), NULL);
    double *values = values_named(program, "b", NULL);
    ck_assert_double_eq(values[0], 0);
    free(values);
    sj_close(program);
}
END_TEST

START_TEST(the_rounding_of_a_sum_does_not_make_a_candidate_wrong) {
    use_cold_cache();
    sj_program *program = open_on("cpu", "axis x = 37 cells periodic; axis y = 53 cells periodic\n"
                                         "field a\n"
                                         "init { a = random(1) }\n"
                                         "step { a = (a + 0.1 * laplace(a)) / sum(a) }");
    sj_sweep(program, "x-vector", "0,1");
    ASSERT_OK(program, sj_tune(program, 20, 4));
    ck_assert_pstr_eq(reason_for(program, "x-vector=0"), NULL);
    sj_close(program);
}
END_TEST

START_TEST(no_schedule_of_a_random_spec_is_rejected) {
    char *spec = random_spec(random_first_seed() + _i);
    use_cold_cache();
    sj_program *program = open_on("tcc", spec);
    sj_sweep(program, "depth", "0,2");
    sj_sweep(program, "fuse", "0,1");
    ASSERT_OK(program, sj_tune(program, 1, 3));
    const char *schedule;
    const char *reason;
    for (int rank = 0; (schedule = sj_trial(program, rank, NULL, &reason)); rank++)
        ck_assert_msg(!reason || strstr(reason, "before its turn"), "%s: %s\n%s", schedule, reason,
                      spec);
    sj_close(program);
    free(spec);
}
END_TEST

static const struct {
    const char *action, *reason;
} FAULTS[] = {{CRASH_COMPILER, "internal compiler error"}, {SPOIL_SOURCE, "'u'"}};

START_TEST(a_candidate_that_the_compiler_spoils_is_skipped) {
    use_faulty_compiler(FAULTS[_i].action);
    use_cold_cache();
    sj_program *program = open_on("cpu", "axis x = 32 cells periodic; axis y = 64 cells periodic\n"
                                         "field u\n"
                                         "init { u = random(1) }\n"
                                         "step { u += 0.1 * laplace(u) }");
    sj_sweep(program, "unroll", "1,3");
    ASSERT_OK(program, sj_tune(program, 20, 2));
    EXPECT_CONTAINS(reason_for(program, "unroll=3"), FAULTS[_i].reason);
    double seconds;
    ck_assert_str_eq(sj_trial(program, 2, &seconds, NULL), "unroll=3");
    ck_assert_double_nan(seconds);
    ck_assert_str_eq(sj_schedule(program), "default");
    sj_close(program);
}
END_TEST

static void stop_at_first_progress(void *program, sj_level level, const char *message) {
    if (level == SJ_PROGRESS && strstr(message, "tuning:"))
        sj_stop_tuning(program);
}

START_TEST(the_callback_can_stop_a_long_search) {
    sj_program *program = open_wave("cpu");
    sj_set_callback(program, stop_at_first_progress, program);
    ASSERT_OK(program, sj_tune(program, 300, SJ_TO_END));
    ck_assert_int_eq(count_trials(program), 1);

    sj_set_callback(program, NULL, NULL);
    sweep_depths(program);
    ck_assert_pstr_eq(reason_for(program, "depth=3"), NULL);
    sj_close(program);
}
END_TEST

START_TEST(bad_requests_are_refused_with_the_cause) {
    sj_program *program = open_wave("cpu");
    ASSERT_REFUSED(program, sj_tune(program, 0, 1), "budget");
    ASSERT_REFUSED(program, sj_tune(program, NAN, 1), "budget");
    ASSERT_REFUSED(program, sj_tune(program, INFINITY, 1), "finite");
    ASSERT_REFUSED(program, sj_tune(program, 1, 0), "steps");
    ASSERT_REFUSED(program, sj_sweep(program, "unrol", "1"), "time-tile");
    ASSERT_REFUSED(program, sj_sweep(program, "block", "32x8"), "time-tile");
    ASSERT_REFUSED(program, sj_sweep(program, "unroll", "1,9"), "8");
    ASSERT_REFUSED(program, sj_sweep(program, "unroll", "1,,2"), "empty");
    ASSERT_REFUSED(program, sj_sweep(program, "unroll", "2,2"), "twice");
    ASSERT_REFUSED(program, sj_sweep(program, "7:unroll", "1"), "no kernel 7");
    ASSERT_REFUSED(program, sj_sweep(program, NULL, "1"), "key");
    ASSERT_OK(program, sj_sweep(program, "unroll", "1"));
    ASSERT_REFUSED(program, sj_sweep(program, "unroll", "2"), "twice");
    ck_assert_ptr_null(sj_trial(program, 0, NULL, NULL));
    sj_close(program);

    program = open_on("reference", DRIVEN_WAVE);
    ASSERT_REFUSED(program, sj_tune(program, BRIEF, 1), "interpreter");
    sj_close(program);
    program = open_on("cpu", "axis x = 4 cells; field u; scalar s = 0; step { s += 1 }");
    ASSERT_REFUSED(program, sj_tune(program, BRIEF, 1), "nothing to tune");
    sj_close(program);
    ck_assert_int_eq(sj_tune(NULL, 1, 1), SJ_ERROR);
    sj_stop_tuning(NULL);
}
END_TEST

START_TEST(a_failure_while_tuning_leaves_the_program_usable) {
    use_cold_cache();
    sj_program *program = open_on("cpu", "axis x = 8 cells; field u; scalar end = 0\n"
                                         "step { u += 1; assert istep < end, \"too far\" }");
    ASSERT_REFUSED(program, sj_tune(program, 20, 8), "too far");
    ASSERT_OK(program, sj_set(program, "end", 2));
    ASSERT_OK(program, sj_tune(program, BRIEF, 8)); // with shorter runs
    ASSERT_OK(program, sj_run(program, 2));
    ASSERT_VALUES(program, "u", 2, 2, 2, 2, 2, 2, 2, 2);
    sj_close(program);
}
END_TEST

Suite *tune_suite(void) {
    Suite *suite = suite_create("tune");
    TCase *tests = add_case(suite, "state");
    add_on_compiled_backends(tests, tuning_in_the_middle_of_a_run_changes_nothing);
    add_on_backend(tests, init_is_still_to_run_and_skips_what_was_written, "cpu");
    add_on_backend(tests, a_bound_array_and_its_surroundings_are_untouched, "cpu");
    add_on_backend(tests, sizes_can_still_be_set_afterwards, "cpu");
    tests = add_case(suite, "trials");
    tcase_add_test(tests, a_sweep_tries_the_whole_product_and_ranks_it);
    tcase_add_test(tests, procs_are_tuned_if_there_is_no_step);
    tcase_add_test(tests, the_rounding_of_a_sum_does_not_make_a_candidate_wrong);
    tcase_add_loop_test(tests, no_schedule_of_a_random_spec_is_rejected, 0,
                        is_backend_tested("tcc") ? random_seed_count() / 2 : 0);
    tests = add_case(suite, "faults");
    tcase_add_loop_test(tests, a_candidate_that_the_compiler_spoils_is_skipped, 0,
                        COUNT_OF(FAULTS));
    tcase_add_test(tests, the_callback_can_stop_a_long_search);
    tcase_add_test(tests, bad_requests_are_refused_with_the_cause);
    tcase_add_test(tests, a_failure_while_tuning_leaves_the_program_usable);
    return suite;
}
