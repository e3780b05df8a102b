// sj_checkpoint and sj_resume.
#include <math.h>
#include <stdlib.h>

#include "api_support.h"

#define GRID "axis x = 3 cells periodic;  axis y = 2 cells periodic;  "
#define COUNTER                                                                                    \
    GRID "scalar rate = 1;  field u, c[A, B];  init { u = 10 * ix + iy;  B = 5 }"                  \
         "step { u += rate;  A += B;  rate += 1 }  output top = maxval(u);  "

static void write_counter(const char *backend, int64_t steps) {
    sj_program *program = open_on(backend, COUNTER);
    sj_run(program, steps);
    ASSERT_OK(program, sj_checkpoint(program, "state"));
    ck_assert_int_eq(sj_steps_made(program), steps);
    sj_close(program);
}

START_TEST(resumes_into_a_bound_array_with_other_strides) {
    write_counter(BACKEND, 2);
    double u[6] = {0};
    sj_program *program = open_on(BACKEND, COUNTER);
    sj_bind(program, "u", u, SJ_F64, SJ_HOST, 2, SIZES(3, 2), SIZES(1, 3));
    ASSERT_OK(program, sj_resume(program, "state"));
    ASSERT_ARRAY(u, 3, 13, 23, 4, 14, 24);
    ck_assert_double_eq(number_named(program, "istep"), 2);
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_ARRAY(u, 6, 16, 26, 7, 17, 27);
    u[0] = 100;
    ASSERT_OK(program, sj_checkpoint(program, "state"));
    sj_close(program);
    program = open_on(BACKEND, COUNTER);
    ASSERT_OK(program, sj_resume(program, "state"));
    ck_assert_double_eq(number_named(program, "top"), 100);
    sj_close(program);
}
END_TEST

START_TEST(a_running_program_can_go_back) {
    sj_program *program = open_on(BACKEND, COUNTER);
    ASSERT_OK(program, sj_checkpoint(program, "state"));
    for (int i = 0; i < 2; i++) {
        sj_enqueue(program, "step");
        sj_run(program, 2);
        ck_assert_double_eq(number_named(program, "top"), 27);
        sj_set(program, "rate", 50);
        sj_enqueue(program, "step");
        ASSERT_OK(program, sj_resume(program, "state"));
        ck_assert_double_eq(number_named(program, "top"), 21);
    }
    sj_close(program);
}
END_TEST

START_TEST(a_run_that_until_had_ended_makes_no_further_step) {
    write_counter(BACKEND, 2);
    sj_program *program = open_on(BACKEND, COUNTER "run until maxval(u) > 23");
    sj_resume(program, "state");
    ASSERT_OK(program, sj_run(program, SJ_TO_END));
    ck_assert_int_eq(sj_steps_made(program), 0);
    ck_assert_int_eq(sj_stop_reason(program), SJ_STOP_UNTIL);
    sj_close(program);
}
END_TEST

START_TEST(a_good_checkpoint_is_not_replaced_by_a_blown_up_one) {
    write_counter(BACKEND, 2);
    sj_program *program = open_on(BACKEND, COUNTER);
    sj_set(program, "rate", INFINITY);
    sj_run(program, 1);
    ASSERT_REFUSED(program, sj_checkpoint(program, "state"), "'u' is not finite");
    ASSERT_OK(program, sj_checkpoint(program, "other"));
    ASSERT_OK(program, sj_checkpoint(program, "other"));
    ASSERT_OK(program, sj_resume(program, "state"));
    ck_assert_double_eq(number_named(program, "top"), 24);
    sj_close(program);
}
END_TEST

START_TEST(nor_by_one_in_which_a_scalar_has_become_nan) {
    sj_program *program = open_on("reference", COUNTER);
    ASSERT_OK(program, sj_checkpoint(program, "state"));
    sj_set(program, "rate", NAN);
    ASSERT_REFUSED(program, sj_checkpoint(program, "state"), "'rate' is not finite");
    sj_close(program);
}
END_TEST

START_TEST(the_run_lines_count_is_that_before_the_first_step) {
    for (int by_call = 0; by_call < 2; by_call++) {
        sj_program *program = open_on("reference", "step { t += 1 }  run 10 - t steps");
        ASSERT_OK(program, by_call ? sj_call(program, "step") : sj_run(program, 4));
        ASSERT_OK(program, sj_run(program, SJ_TO_END));
        ck_assert_double_eq(number_named(program, "t"), 10);
        sj_close(program);
    }
}
END_TEST

START_TEST(fields_go_by_their_names) {
    write_counter("reference", 2);
    sj_program *program = open_on("reference", GRID "field c[B, A], u;  output a = mean(A)");
    ASSERT_OK(program, sj_resume(program, "state"));
    ck_assert_double_eq(number_named(program, "a"), 10);
    sj_close(program);
}
END_TEST

START_TEST(other_fields_and_shapes_are_refused_with_the_difference) {
    static const char *const CASES[][2] = {
        {GRID "field u", "has a field 'A', which this spec lacks"},
        {GRID "field u, c[A, B], p", "lacks this spec's field 'p'"},
        {GRID "field u, c[2]", "has a field 'A'"},
        {GRID "field u : f32;  field c[A, B]", "there 'u' has shape (3, 2) of f64 over x, y, but "
                                               "in this spec it has shape (3, 2) of f32"},
        {GRID "field u staggered y;  field c[A, B]", "over x, y staggered"},
        {GRID "field u over x;  field c[A, B]", "has shape (3) of f64 over x;"},
        {"axis x = 2 cells;  axis y = 3 cells;  field u, c[A, B]", "has shape (2, 3)"},
    };
    write_counter("reference", 2);
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        sj_program *program = open_on("reference", CASES[i][0]);
        ASSERT_REFUSED(program, sj_resume(program, "state"), CASES[i][1]);
        sj_close(program);
    }
}
END_TEST

START_TEST(every_truncation_and_every_changed_byte_is_refused_and_changes_nothing) {
    enum { VERSION_PLACE = 8 };
    write_counter("reference", 2);
    size_t size;
    char *good = read_whole_file("state", &size);
    sj_program *program = open_on("reference", COUNTER);
    sj_run(program, 1);
    for (size_t place = 0; place < size; place++) {
        write_whole_file("bad", good, place);
        ASSERT_REFUSED(program, sj_resume(program, "bad"), place ? "truncated" : "empty");
        good[place] ^= (char)(1 << place % 8);
        write_whole_file("bad", good, size);
        good[place] ^= (char)(1 << place % 8);
        ASSERT_REFUSED(program, sj_resume(program, "bad"), "damaged");
    }
    write_whole_file("bad", good, size + 1);
    ASSERT_REFUSED(program, sj_resume(program, "bad"), "damaged");
    good[VERSION_PLACE]++;
    write_whole_file("bad", good, size);
    ASSERT_REFUSED(program, sj_resume(program, "bad"), "version 2, but stenjit " SJ_VERSION);
    ASSERT_REFUSED(program, sj_resume(program, NULL), "NULL");
    ASSERT_REFUSED(program, sj_checkpoint(program, "."), "directory");
    ck_assert_double_eq(number_named(program, "top"), 22);
    ck_assert_double_eq(number_named(program, "rate"), 2);
    sj_close(program);
    free(good);
    ck_assert_int_eq(sj_resume(NULL, "state"), SJ_ERROR);
    ck_assert_int_eq(sj_checkpoint(NULL, "state"), SJ_ERROR);
}
END_TEST

// Every place of a vector and of a row's tail is tried.
START_TEST(one_bad_value_is_found_wherever_it_is) {
    enum { ROWS = 3, LENGTH = 11 };
    const double bad[] = {NAN, INFINITY, -INFINITY};
    sj_program *program = open_on(BACKEND, "axis x = 3 cells;  axis y = 11 cells;  field wide;  "
                                           "field narrow : f32");
    double values[ROWS * LENGTH];
    for (int place = -1; place < 2 * ROWS * LENGTH; place++) {
        const char *name = place < ROWS * LENGTH ? "wide" : "narrow";
        for (int i = 0; i < ROWS * LENGTH; i++)
            values[i] = place >= 0 && i == place % (ROWS * LENGTH) ? bad[place % 3] : -3e38;
        bool is_finite;
        sj_write(program, name, values, SJ_F64, 2, SIZES(ROWS, LENGTH), NULL);
        ASSERT_OK(program, program_test_finite(program, name, &is_finite));
        ck_assert_int_eq(is_finite, place < 0);
    }
    sj_close(program);
}
END_TEST

Suite *api_checkpoints_suite(void) {
    Suite *suite = suite_create("api_checkpoints");
    TCase *tests = add_case(suite, "checkpoints");
    tcase_add_checked_fixture(tests, enter_scratch_folder, NULL);
    add_on_each_backend(tests, resumes_into_a_bound_array_with_other_strides);
    add_on_each_backend(tests, a_running_program_can_go_back);
    add_on_each_backend(tests, a_run_that_until_had_ended_makes_no_further_step);
    add_on_each_backend(tests, a_good_checkpoint_is_not_replaced_by_a_blown_up_one);
    add_on_each_backend(tests, one_bad_value_is_found_wherever_it_is);
    tcase_add_test(tests, nor_by_one_in_which_a_scalar_has_become_nan);
    tcase_add_test(tests, the_run_lines_count_is_that_before_the_first_step);
    tcase_add_test(tests, fields_go_by_their_names);
    tcase_add_test(tests, other_fields_and_shapes_are_refused_with_the_difference);
    tcase_add_test(tests, every_truncation_and_every_changed_byte_is_refused_and_changes_nothing);
    return suite;
}
