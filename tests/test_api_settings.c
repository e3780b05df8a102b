// The C API: options, and replacing consts, scalars, sizes and tables.
#include <stdlib.h>

#include "api_support.h"

static const char RAMP[] = SJ_SPEC(
    const slope = 2, twice = 2 * slope;
    const weights = [1, 10], pairs = [[1, 2], [3, 4]];
    axis x = 4 cells from 0 to 1;
    scalar offset = 1, first_offset = offset;
    def latest_offset = offset;
    field f;
    step { f = twice * ix + latest_offset + weights[0] - pairs[0][0]; }
);

START_TEST(settings_reach_everything_that_depends_on_them) {
    sj_program *program = open_on(BACKEND, RAMP);
    ASSERT_OK(program, sj_set(program, "slope", 5));
    ASSERT_OK(program, sj_set(program, "offset", 3));
    ASSERT_OK(program, sj_set(program, "nx", 2));
    ASSERT_OK(program, sj_set(program, "t", 7));
    ASSERT_OK(program, sj_run(program, 1));
    ck_assert_double_eq(number_named(program, "twice"), 10);
    ck_assert_double_eq(number_named(program, "first_offset"), 3);
    ck_assert_double_eq(number_named(program, "dx"), 0.5);
    ck_assert_double_eq(number_named(program, "t"), 7);
    ASSERT_VALUES(program, "f", 3, 13);
    sj_close(program);
}
END_TEST

START_TEST(a_size_can_be_set_again_after_it_was_asked_for) {
    sj_program *program = open_on(BACKEND, RAMP);
    ASSERT_OK(program, sj_set(program, "nx", 9));
    ck_assert_double_eq(number_named(program, "nx"), 9);
    ASSERT_OK(program, sj_set(program, "nx", 3));
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_VALUES(program, "f", 1, 5, 9);
    sj_close(program);
}
END_TEST

START_TEST(a_scalar_changes_after_preparing_with_no_compile) {
    use_cold_cache();
    sj_program *program = open_on(BACKEND, RAMP);
    ASSERT_OK(program, sj_prepare(program));
    int compiled = facts_of(program).compiled;
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_OK(program, sj_set(program, "offset", 100));
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_VALUES(program, "f", 100, 104, 108, 112);
    ck_assert_double_eq(number_named(program, "first_offset"), 1);
    ck_assert_int_eq(facts_of(program).compiled, compiled);
    sj_close(program);
}
END_TEST

static void assert_fixed_and_close(sj_program *program) {
    ASSERT_REFUSED(program, sj_set(program, "slope", 3), "slope");
    ASSERT_REFUSED(program, sj_set(program, "nx", 8), "nx");
    ASSERT_REFUSED(program, sj_set_table(program, "weights", (double[]){5, 6}, 2), "weights");
    ASSERT_REFUSED(program, sj_set_option(program, "real", "f32"), "'real' is compiled in");
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_VALUES(program, "f", 1, 5, 9, 13);
    sj_close(program);
}

START_TEST(preparing_fixes_consts_sizes_and_options) {
    sj_program *program = open_on(BACKEND, RAMP);
    ASSERT_OK(program, sj_prepare(program));
    assert_fixed_and_close(program);
}
END_TEST

START_TEST(running_fixes_them) {
    sj_program *program = open_on(BACKEND, RAMP);
    ASSERT_OK(program, sj_run(program, 1));
    assert_fixed_and_close(program);
}
END_TEST

START_TEST(writing_fixes_them) {
    sj_program *program = open_on(BACKEND, RAMP);
    write_values(program, "f", (double[]){1, 2, 3, 4});
    assert_fixed_and_close(program);
}
END_TEST

static const struct {
    const char *name;
    double value;
    const char *mentioned;
} BAD_SETTINGS[] = {
    {"slop", 1, "slop"},         {"f", 1, "'f'"},         {"latest_offset", 1, "latest_offset"},
    {"nx", 2.5, "whole number"}, {"nx", 0, "at least 1"}, {"nx", -4, "at least 1"},
    {"nx", 1e300, "too large"},  {"dx", 1, "dx"},
};

// A mistake may be found at once or on preparing.
START_TEST(a_bad_setting_is_refused) {
    sj_program *program = open_on("reference", RAMP);
    sj_set(program, BAD_SETTINGS[_i].name, BAD_SETTINGS[_i].value);
    ASSERT_REFUSED(program, sj_prepare(program), BAD_SETTINGS[_i].mentioned);
    sj_close(program);
}
END_TEST

START_TEST(a_table_is_copied_and_may_change_its_length) {
    double values[] = {50, 60, 70};
    sj_program *program = open_on(BACKEND, RAMP);
    ASSERT_OK(program, sj_set_table(program, "weights", values, 3));
    values[0] = -1;
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_VALUES(program, "weights", 50, 60, 70);
    ASSERT_VALUES(program, "f", 50, 54, 58, 62);
    sj_close(program);
}
END_TEST

START_TEST(a_nested_table_keeps_the_shape_of_its_rows) {
    int rank;
    int64_t shape[SJ_MAX_RANK];
    sj_program *program = open_on("reference", RAMP);
    ASSERT_OK(program, sj_set_table(program, "pairs", (double[]){9, 8, 7, 6, 5, 4}, 6));
    ASSERT_OK(program, sj_shape(program, "pairs", NULL, &rank, shape));
    ck_assert_int_eq(rank, 2);
    ck_assert_int_eq(shape[0], 3);
    ck_assert_int_eq(shape[1], 2);
    ASSERT_VALUES(program, "pairs", 9, 8, 7, 6, 5, 4);
    sj_close(program);
}
END_TEST

static const struct {
    const char *name;
    int count;
} BAD_TABLES[] = {{"pairs", 3}, {"absent", 2}, {"offset", 2}, {"weights", -1}};

START_TEST(a_bad_table_is_refused) {
    sj_program *program = open_on("reference", RAMP);
    sj_set_table(program, BAD_TABLES[_i].name, (double[]){1, 2, 3}, BAD_TABLES[_i].count);
    ASSERT_REFUSED(program, sj_prepare(program), BAD_TABLES[_i].name);
    sj_close(program);
}
END_TEST

static const struct {
    const char *name, *value, *mentioned;
} BAD_OPTIONS[] = {
    {"colour", "blue", "colour"},
    {"backend", "abacus", "abacus"},
    {"device", "first", "first"},
    {"threads", "many", "many"},
    {"threads", "-2", "threads"},
    {"real", "f16", "f16"},
    {"flush-denormals", "maybe", "flush-denormals"},
    {"schedule", "hurry=1", "hurry"},
    {"schedule", "unroll=0", "unroll"},
    {"arch", "abacus", "abacus"},
};

START_TEST(a_bad_option_is_refused) {
    sj_program *program = open_on("cpu", RAMP);
    sj_set_option(program, BAD_OPTIONS[_i].name, BAD_OPTIONS[_i].value);
    ASSERT_REFUSED(program, sj_prepare(program), BAD_OPTIONS[_i].mentioned);
    sj_close(program);
}
END_TEST

START_TEST(the_real_option_overrides_the_spec) {
    char value[] = "f32";
    sj_program *program = open_on(BACKEND, "real f64 axis x = 1 cells field f init { f = 0.1 }");
    ASSERT_OK(program, sj_set_option(program, "real", value));
    strcpy(value, "???");
    ASSERT_OK(program, sj_call(program, "init"));
    ASSERT_VALUES(program, "f", 0.1f);
    sj_close(program);
}
END_TEST

START_TEST(the_options_in_force_are_reported) {
    sj_program *program = open_on(BACKEND, RAMP);
    ASSERT_OK(program, sj_set_option(program, "threads", "3"));
    ASSERT_OK(program, sj_set_option(program, "schedule", "unroll=3"));
    ASSERT_OK(program, sj_prepare(program));
    ProgramFacts facts = facts_of(program);
    ck_assert_str_eq(facts.backend, BACKEND);
    EXPECT_CONTAINS(facts.schedule, "unroll=3");
#ifdef _OPENMP
    ck_assert_int_eq(facts.threads, 3);
#endif
    sj_close(program);
}
END_TEST

static double halve_a_tiny_number(const char *backend, const char *flush) {
    sj_program *program = open_on(backend, "axis x = 1 cells field f step { f *= 0.5 }");
    ASSERT_OK(program, sj_set_option(program, "flush-denormals", flush));
    double value = 0x1p-1022;
    write_values(program, "f", &value);
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_OK(program, sj_read(program, "f", &value, SJ_F64, 1, SIZES(1), NULL));
    sj_close(program);
    return value;
}

START_TEST(denormals_are_kept_unless_flushing_is_asked_for) {
    ck_assert(have_same_bits(halve_a_tiny_number(BACKEND, "0"), 0x1p-1023));
    ck_assert(have_same_bits(halve_a_tiny_number(BACKEND, "1"), 0));
}
END_TEST

START_TEST(the_include_option_adds_a_folder) {
    write_scratch("answers.stencil", "const answer = 42\n");
    sj_program *program = open_on("reference", "include \"answers.stencil\"");
    ASSERT_OK(program, sj_set_option(program, "include", scratch_path(".")));
    ASSERT_OK(program, sj_set_option(program, "include", build_path(".")));
    ck_assert_double_eq(number_named(program, "answer"), 42);
    sj_close(program);
}
END_TEST

START_TEST(a_back_end_asked_for_by_name_never_falls_back) {
    setenv("STENJIT_CC", scratch_path("absent-compiler"), 1);
    sj_program *program = sj_open_text(RAMP);
    sj_set_option(program, "backend", BACKEND);
    ASSERT_REFUSED(program, sj_run(program, 1), "absent-compiler");
    sj_close(program);
}
END_TEST

Suite *api_settings_suite(void) {
    Suite *suite = suite_create("api_settings");
    TCase *tests = add_case(suite, "values");
    add_on_each_backend(tests, settings_reach_everything_that_depends_on_them);
    add_on_each_backend(tests, a_size_can_be_set_again_after_it_was_asked_for);
    add_on_each_backend(tests, a_scalar_changes_after_preparing_with_no_compile);
    add_on_each_backend(tests, preparing_fixes_consts_sizes_and_options);
    add_on_each_backend(tests, running_fixes_them);
    add_on_each_backend(tests, writing_fixes_them);
    tcase_add_loop_test(tests, a_bad_setting_is_refused, 0, COUNT_OF(BAD_SETTINGS));
    add_on_each_backend(tests, a_table_is_copied_and_may_change_its_length);
    tcase_add_test(tests, a_nested_table_keeps_the_shape_of_its_rows);
    tcase_add_loop_test(tests, a_bad_table_is_refused, 0, COUNT_OF(BAD_TABLES));

    tests = add_case(suite, "options");
    tcase_add_loop_test(tests, a_bad_option_is_refused, 0, COUNT_OF(BAD_OPTIONS));
    add_on_each_backend(tests, the_real_option_overrides_the_spec);
    add_on_compiled_backends(tests, the_options_in_force_are_reported);
    add_on_compiled_backends(tests, denormals_are_kept_unless_flushing_is_asked_for);
    tcase_add_test(tests, the_include_option_adds_a_folder);
    add_on_backend(tests, a_back_end_asked_for_by_name_never_falls_back, "cpu");
    return suite;
}
