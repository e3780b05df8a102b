// The C API: preparing, running, stopping, and calling procs.
#include "api_support.h"

#define COUNTER_TEXT                                                                               \
    "axis x = 2 cells\n"                                                                           \
    "scalar inits = 0, ceiling = 1000\n"                                                           \
    "field f\n"                                                                                    \
    "init { inits += 1   f = 10 + ix }\n"                                                          \
    "step { assert istep < ceiling, \"too many steps\"   f += 1   t += 0.25 }\n"                   \
    "proc twice { f *= 2 }\n"                                                                      \
    "output largest = maxval(f)\n"                                                                 \
    "output negated = -f\n"

static void assert_run(sj_program *program, int64_t asked, int64_t made, sj_stop reason) {
    ASSERT_OK(program, sj_run(program, asked));
    ck_assert_int_eq(sj_steps_made(program), made);
    ck_assert_int_eq(sj_stop_reason(program), reason);
}

START_TEST(init_runs_once_and_runs_add_up) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT);
    ck_assert_int_eq(sj_steps_made(program), 0);
    ck_assert_int_eq(sj_stop_reason(program), SJ_STOP_NONE);
    assert_run(program, 0, 0, SJ_STOP_STEPS);
    ASSERT_VALUES(program, "f", 10, 11);
    assert_run(program, 3, 3, SJ_STOP_STEPS);
    assert_run(program, 2, 2, SJ_STOP_STEPS);
    ASSERT_VALUES(program, "f", 15, 16);
    ck_assert_double_eq(number_named(program, "istep"), 5);
    ck_assert_double_eq(number_named(program, "inits"), 1);
    sj_close(program);
}
END_TEST

START_TEST(to_end_makes_the_steps_of_the_run_line) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT "run 7 steps");
    assert_run(program, SJ_TO_END, 7, SJ_STOP_STEPS);
    ASSERT_VALUES(program, "f", 17, 18);
    sj_close(program);
}
END_TEST

START_TEST(a_count_replaces_that_of_the_run_line) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT "run 7 steps");
    assert_run(program, 9, 9, SJ_STOP_STEPS);
    sj_close(program);
}
END_TEST

START_TEST(a_run_needs_an_end) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT);
    ASSERT_REFUSED(program, sj_run(program, SJ_TO_END), "run");
    ASSERT_REFUSED(program, sj_run(program, -2), "at least 0");
    ck_assert_double_eq(number_named(program, "istep"), 0);
    sj_close(program);
}
END_TEST

START_TEST(the_time_limit_is_tested_before_each_step) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT "run to 1");
    assert_run(program, 1, 1, SJ_STOP_STEPS);
    assert_run(program, 100, 3, SJ_STOP_TIME);
    assert_run(program, SJ_TO_END, 0, SJ_STOP_TIME);
    sj_close(program);
}
END_TEST

START_TEST(the_until_condition_is_tested_after_each_step) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT "run until largest >= 14");
    assert_run(program, 100, 3, SJ_STOP_UNTIL);
    assert_run(program, SJ_TO_END, 1, SJ_STOP_UNTIL);
    sj_close(program);
}
END_TEST

START_TEST(a_failed_run_has_no_stop_reason_and_can_be_resumed) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT);
    ASSERT_OK(program, sj_set(program, "ceiling", 3));
    assert_run(program, 1, 1, SJ_STOP_STEPS);
    ASSERT_REFUSED(program, sj_run(program, 10), "too many steps");
    ck_assert_int_eq(sj_stop_reason(program), SJ_STOP_NONE);
    ck_assert_double_eq(number_named(program, "istep"), 3);
    ASSERT_OK(program, sj_set(program, "ceiling", 100));
    assert_run(program, 1, 1, SJ_STOP_STEPS);
    ASSERT_VALUES(program, "f", 14, 15);
    sj_close(program);
}
END_TEST

START_TEST(a_call_runs_init_first_and_is_no_step) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT);
    ASSERT_OK(program, sj_call(program, "twice"));
    ASSERT_OK(program, sj_call(program, "twice"));
    ASSERT_VALUES(program, "f", 40, 44);
    ck_assert_double_eq(number_named(program, "inits"), 1);
    ck_assert_double_eq(number_named(program, "istep"), 0);
    sj_close(program);
}
END_TEST

START_TEST(calling_step_counts_as_a_step) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT);
    ASSERT_OK(program, sj_call(program, "step"));
    ck_assert_double_eq(number_named(program, "istep"), 1);
    ASSERT_VALUES(program, "f", 11, 12);
    sj_close(program);
}
END_TEST

START_TEST(each_call_of_init_runs_it_once) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT);
    ASSERT_OK(program, sj_call(program, "init"));
    ASSERT_OK(program, sj_run(program, 2));
    ck_assert_double_eq(number_named(program, "inits"), 1);
    ASSERT_OK(program, sj_call(program, "init"));
    ck_assert_double_eq(number_named(program, "inits"), 2);
    ASSERT_VALUES(program, "f", 10, 11);
    sj_close(program);
}
END_TEST

START_TEST(only_a_proc_can_be_called) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT);
    ASSERT_REFUSED(program, sj_call(program, "thrice"), "thrice");
    ASSERT_REFUSED(program, sj_call(program, "largest"), "largest");
    sj_enqueue(program, "thrice");
    ASSERT_REFUSED(program, sj_wait(program), "thrice");
    sj_close(program);
}
END_TEST

START_TEST(queued_calls_run_in_order) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT);
    ASSERT_OK(program, sj_wait(program));
    ASSERT_OK(program, sj_enqueue(program, "step"));
    ASSERT_OK(program, sj_enqueue(program, "twice"));
    ASSERT_OK(program, sj_enqueue(program, "step"));
    ASSERT_OK(program, sj_wait(program));
    ASSERT_VALUES(program, "f", 23, 25);
    sj_close(program);
}
END_TEST

START_TEST(reading_a_field_does_not_run_init_but_an_output_does) {
    sj_program *program = open_on(BACKEND, COUNTER_TEXT);
    ASSERT_OK(program, sj_prepare(program));
    ASSERT_VALUES(program, "f", 0, 0);
    ck_assert_double_eq(number_named(program, "largest"), 11);
    ASSERT_VALUES(program, "f", 10, 11);
    ASSERT_OK(program, sj_run(program, 1));
    ck_assert_double_eq(number_named(program, "largest"), 12);
    ck_assert_double_eq(number_named(program, "inits"), 1);
    sj_close(program);
}
END_TEST

START_TEST(nothing_is_compiled_after_preparing) {
    use_cold_cache();
    sj_program *program = open_on(BACKEND, COUNTER_TEXT "run until largest > 100");
    ASSERT_OK(program, sj_prepare(program));
    int compiled = facts_of(program).compiled;
    ck_assert_int_gt(compiled, 0);
    ASSERT_OK(program, sj_prepare(program));
    ASSERT_OK(program, sj_run(program, 2));
    ASSERT_OK(program, sj_call(program, "twice"));
    ck_assert_double_eq(number_named(program, "largest"), 26);
    ASSERT_VALUES(program, "negated", -24, -26);
    ck_assert_int_eq(facts_of(program).compiled, compiled);
    sj_close(program);
}
END_TEST

Suite *api_running_suite(void) {
    Suite *suite = suite_create("api_running");
    TCase *tests = add_case(suite, "runs");
    add_on_each_backend(tests, init_runs_once_and_runs_add_up);
    add_on_each_backend(tests, to_end_makes_the_steps_of_the_run_line);
    add_on_each_backend(tests, a_count_replaces_that_of_the_run_line);
    add_on_each_backend(tests, a_run_needs_an_end);
    add_on_each_backend(tests, the_time_limit_is_tested_before_each_step);
    add_on_each_backend(tests, the_until_condition_is_tested_after_each_step);
    add_on_each_backend(tests, a_failed_run_has_no_stop_reason_and_can_be_resumed);

    tests = add_case(suite, "calls");
    add_on_each_backend(tests, a_call_runs_init_first_and_is_no_step);
    add_on_each_backend(tests, calling_step_counts_as_a_step);
    add_on_each_backend(tests, each_call_of_init_runs_it_once);
    add_on_each_backend(tests, only_a_proc_can_be_called);
    add_on_each_backend(tests, queued_calls_run_in_order);
    add_on_each_backend(tests, reading_a_field_does_not_run_init_but_an_output_does);
    add_on_backend(tests, nothing_is_compiled_after_preparing, "cpu");
    return suite;
}
