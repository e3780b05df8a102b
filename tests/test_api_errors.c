// The C API: opening specs, errors that stay in the handle, and warnings.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "api_support.h"

static const char COUNTER[] = SJ_SPEC(
    axis x = 3 cells;
    const table = [1, 2];
    scalar count = 0;
    field f;
    step { count += 1; f += 1; }
);

// The second turn reads the component that the first stored.
static const char SUSPECT[] = "axis x = 3 cells\n"
                              "field f[2]\n"
                              "step { for q < 2 { f[q] = f[1 - q] + 1 } }\n";

START_TEST(the_version_is_the_headers) {
    ck_assert_str_eq(sj_version(), SJ_VERSION);
}
END_TEST

START_TEST(a_file_is_opened_and_run) {
    const char *text = "axis x = 4 cells\nfield f\ninit { f = ix }\noutput total = sum(f)\n";
    sj_program *program = sj_open_file(write_scratch("sum.stencil", text));
    ck_assert_ptr_null(sj_error(program));
    ASSERT_OK(program, sj_set_option(program, "backend", BACKEND));
    ck_assert_double_eq(number_named(program, "total"), 6);
    sj_close(program);
}
END_TEST

START_TEST(a_missing_file_gives_a_handle_that_names_it) {
    sj_program *program = sj_open_file(scratch_path("absent.stencil"));
    ck_assert_ptr_nonnull(program);
    EXPECT_CONTAINS(sj_error(program), "absent.stencil");
    sj_close(program);
}
END_TEST

START_TEST(a_syntax_error_gives_the_place_the_line_and_a_caret) {
    const char *text = "axis x = 4 cells\nfield f\nstep { f = * 2 }\n";
    sj_program *program = sj_open_file(write_scratch("broken.stencil", text));
    EXPECT_CONTAINS(sj_error(program), "broken.stencil:3:12: error: ");
    EXPECT_CONTAINS(sj_error(program), "step { f = * 2 }");
    EXPECT_CONTAINS(sj_error(program), "^");
    sj_close(program);
}
END_TEST

START_TEST(clearing_the_error_does_not_make_a_bad_spec_run) {
    sj_program *program = sj_open_text("axis x = 4 cells field f step { f = * 2 }");
    ck_assert_ptr_nonnull(sj_error(program));
    sj_clear_error(program);
    ASSERT_REFUSED(program, sj_run(program, 1), "can only be closed");
    sj_close(program);
}
END_TEST

START_TEST(an_error_in_an_inline_spec_names_the_c_file_and_quotes_the_text) {
    char place[256];
    snprintf(place, sizeof place, "%s:%d", __FILE__, __LINE__ + 1);
    sj_program *program = sj_open_text(SJ_SPEC(axis x = 4 cells; field f; step { f = 2 * g; }));
    ck_assert_int_eq(sj_prepare(program), SJ_ERROR);
    EXPECT_CONTAINS(sj_error(program), place);
    EXPECT_CONTAINS(sj_error(program), "f = 2 * g");
    ck_assert_ptr_null(strpbrk(sj_error(program), "\001\002"));
    sj_close(program);
}
END_TEST

// The rest of the spec, which arrives as one line, would be lost in the comment.
START_TEST(a_hash_comment_in_an_inline_spec_is_refused) {
    sj_program *program = sj_open_text(SJ_SPEC(axis x = 4 cells; # note; field f;));
    ASSERT_REFUSED(program, sj_prepare(program), "#");
    sj_close(program);
}
END_TEST

START_TEST(the_text_is_copied) {
    char *text = strdup(COUNTER);
    sj_program *program = open_on(BACKEND, text);
    memset(text, '?', strlen(text));
    free(text);
    ASSERT_OK(program, sj_set(program, "nx", 2));
    ASSERT_OK(program, sj_run(program, 2));
    ASSERT_VALUES(program, "f", 2, 2);
    sj_close(program);
}
END_TEST

// Each of these calls is valid for COUNTER.
static void assert_every_call_fails(sj_program *program) {
    double values[3] = {7, 7, 7};
    ck_assert_int_eq(sj_set_callback(program, NULL, NULL), SJ_ERROR);
    ck_assert_int_eq(sj_set_option(program, "real", "f32"), SJ_ERROR);
    ck_assert_int_eq(sj_set(program, "count", 100), SJ_ERROR);
    ck_assert_int_eq(sj_set_table(program, "table", values, 2), SJ_ERROR);
    ck_assert_int_eq(sj_bind(program, "f", values, SJ_F64, SJ_HOST, 1, SIZES(3), NULL), SJ_ERROR);
    ck_assert_int_eq(sj_prepare(program), SJ_ERROR);
    ck_assert_int_eq(sj_run(program, 1), SJ_ERROR);
    ck_assert_int_eq(sj_call(program, "step"), SJ_ERROR);
    ck_assert_int_eq(sj_enqueue(program, "step"), SJ_ERROR);
    ck_assert_int_eq(sj_wait(program), SJ_ERROR);
    ck_assert_int_eq(sj_get(program, "count", values), SJ_ERROR);
    ck_assert_int_eq(sj_read(program, "f", values, SJ_F64, 1, SIZES(3), NULL), SJ_ERROR);
    ck_assert_int_eq(sj_write(program, "f", values, SJ_F64, 1, SIZES(3), NULL), SJ_ERROR);
    ck_assert_int_eq(sj_shape(program, "f", NULL, NULL, NULL), SJ_ERROR);
    ck_assert_ptr_null(sj_name(program, SJ_FIELD, 0));
    ck_assert_ptr_null(sj_source(program));
    ck_assert_int_eq(sj_steps_made(program), 0);
    ck_assert_int_eq(sj_stop_reason(program), SJ_STOP_NONE);
    ck_assert_double_eq(values[0], 7);
}

START_TEST(null_is_a_handle_that_ran_out_of_memory) {
    assert_every_call_fails(NULL);
    sj_clear_error(NULL);
    EXPECT_CONTAINS(sj_error(NULL), "memory");
    sj_close(NULL);
}
END_TEST

START_TEST(the_first_error_stays_and_later_calls_do_nothing) {
    sj_program *program = open_on(BACKEND, COUNTER);
    ck_assert_int_eq(sj_set(program, "first_mistake", 1), SJ_ERROR);
    const char *error = sj_error(program);
    ck_assert_int_eq(sj_set(program, "second_mistake", 1), SJ_ERROR);
    assert_every_call_fails(program);
    EXPECT_CONTAINS(error, "first_mistake");
    ck_assert_str_eq(sj_error(program), error);

    sj_clear_error(program);
    ck_assert_ptr_null(sj_error(program));
    ASSERT_OK(program, sj_run(program, 1));
    ck_assert_double_eq(number_named(program, "count"), 1);
    ck_assert_str_eq(facts_of(program).real, "f64");
    ASSERT_VALUES(program, "f", 1, 1, 1);
    ASSERT_VALUES(program, "table", 1, 2);
    sj_close(program);
}
END_TEST

START_TEST(an_error_in_one_program_leaves_another_alone) {
    sj_program *failed = open_on(BACKEND, COUNTER);
    sj_program *sound = open_on(BACKEND, COUNTER);
    ck_assert_int_eq(sj_call(failed, "absent"), SJ_ERROR);
    ASSERT_OK(sound, sj_run(sound, 1));
    sj_close(failed);
    ASSERT_OK(sound, sj_run(sound, 1));
    ASSERT_VALUES(sound, "f", 2, 2, 2);
    sj_close(sound);
}
END_TEST

static void count_warning(void *context, sj_level level, const char *message) {
    if (level != SJ_WARNING)
        return;
    EXPECT_CONTAINS(message, ":3:");
    ++*(int *)context;
}

START_TEST(a_warning_reaches_the_callback_once) {
    int warnings = 0;
    sj_program *program = sj_open_text(SUSPECT);
    ASSERT_OK(program, sj_set_callback(program, count_warning, &warnings));
    ASSERT_OK(program, sj_set_option(program, "backend", BACKEND));
    ASSERT_OK(program, sj_shape(program, "f", NULL, NULL, NULL));
    ASSERT_OK(program, sj_set(program, "nx", 5));
    ASSERT_OK(program, sj_run(program, 2));
    ck_assert_int_eq(warnings, 1);
    sj_close(program);
}
END_TEST

START_TEST(without_a_callback_nothing_is_printed) {
    const char *path = write_scratch("printed", "");
    int file = open(path, O_WRONLY);
    fflush(NULL);
    ck_assert_int_eq(dup2(file, STDOUT_FILENO), STDOUT_FILENO);
    ck_assert_int_eq(dup2(file, STDERR_FILENO), STDERR_FILENO);
    close(file);
    use_cold_cache();

    sj_program *program = open_on(BACKEND, SUSPECT);
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_REFUSED(program, sj_call(program, "absent"), "absent");
    sj_close(program);
    sj_close(sj_open_text("not a spec"));

    fflush(NULL);
    char *printed = read_whole_file(path, NULL);
    ck_assert_str_eq(printed, "");
    free(printed);
}
END_TEST

Suite *api_errors_suite(void) {
    Suite *suite = suite_create("api_errors");
    TCase *tests = add_case(suite, "opening");
    tcase_add_test(tests, the_version_is_the_headers);
    add_on_each_backend(tests, a_file_is_opened_and_run);
    tcase_add_test(tests, a_missing_file_gives_a_handle_that_names_it);
    tcase_add_test(tests, a_syntax_error_gives_the_place_the_line_and_a_caret);
    tcase_add_test(tests, clearing_the_error_does_not_make_a_bad_spec_run);
    tcase_add_test(tests, an_error_in_an_inline_spec_names_the_c_file_and_quotes_the_text);
    tcase_add_test(tests, a_hash_comment_in_an_inline_spec_is_refused);
    add_on_each_backend(tests, the_text_is_copied);

    tests = add_case(suite, "errors");
    tcase_add_test(tests, null_is_a_handle_that_ran_out_of_memory);
    add_on_each_backend(tests, the_first_error_stays_and_later_calls_do_nothing);
    add_on_each_backend(tests, an_error_in_one_program_leaves_another_alone);
    add_on_each_backend(tests, a_warning_reaches_the_callback_once);
    add_on_each_backend(tests, without_a_callback_nothing_is_printed);
    return suite;
}
