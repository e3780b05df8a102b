// The C API: names, shapes, numbers and source, and copying arrays in and out.
#include <math.h>
#include <stdlib.h>

#include "api_support.h"

static const char ZOO[] = SJ_SPEC(
    const gain = 3, pairs = [[0.1, 2], [3, 4], [5, 6]];
    axis x = 2 cells from 0 to 1;
    axis y = 3 nodes;
    scalar rate = 0.5, spare = 2;
    field plain;
    field mix[salt, sugar] : f32;
    field faces staggered x, y;
    field line over y : i32;
    field mask over x : u8;
    proc fill { plain = 10 * ix + iy; }
    proc clear { plain = 0; }
    output total = sum(plain) + gain;
    output columns = sum(plain over x);
);

static const struct {
    const char *name;
    sj_type type;
    int rank;
    int64_t shape[SJ_MAX_RANK];
} SHAPES[] = {
    {"plain", SJ_F64, 2, {2, 3}}, {"mix", SJ_F32, 3, {2, 2, 3}}, {"sugar", SJ_F32, 2, {2, 3}},
    {"faces", SJ_F64, 2, {3, 2}}, {"line", SJ_I32, 1, {3}},      {"mask", SJ_U8, 1, {2}},
    {"columns", SJ_F64, 1, {3}},  {"pairs", SJ_F64, 2, {3, 2}},  {"total", SJ_F64, 0, {0}},
    {"gain", SJ_F64, 0, {0}},     {"rate", SJ_F64, 0, {0}},      {"dx", SJ_F64, 0, {0}},
};

START_TEST(everything_readable_has_a_type_and_shape) {
    sj_type type;
    int rank;
    int64_t shape[SJ_MAX_RANK];
    sj_program *program = open_on("reference", ZOO);
    ASSERT_OK(program, sj_shape(program, SHAPES[_i].name, &type, &rank, shape));
    ck_assert_int_eq(type, SHAPES[_i].type);
    ck_assert_int_eq(rank, SHAPES[_i].rank);
    for (int d = 0; d < rank; d++)
        ck_assert_int_eq(shape[d], SHAPES[_i].shape[d]);
    ASSERT_OK(program, sj_shape(program, SHAPES[_i].name, NULL, NULL, NULL));
    sj_close(program);
}
END_TEST

START_TEST(a_table_stays_f64_in_an_f32_program) {
    sj_type type;
    sj_program *program = open_on("reference", ZOO);
    ASSERT_OK(program, sj_set_option(program, "real", "f32"));
    ASSERT_OK(program, sj_shape(program, "pairs", &type, NULL, NULL));
    ck_assert_int_eq(type, SJ_F64);
    ASSERT_VALUES(program, "pairs", 0.1, 2, 3, 4, 5, 6);
    sj_close(program);
}
END_TEST

static const struct {
    sj_kind kind;
    const char *names[6];
} NAMES[] = {
    {SJ_CONST, {"gain", "pairs"}},
    {SJ_SCALAR, {"rate", "spare"}},
    {SJ_AXIS, {"x", "y"}},
    {SJ_FIELD, {"plain", "mix", "faces", "line", "mask"}},
    {SJ_OUTPUT, {"total", "columns"}},
    {SJ_PROC, {"fill", "clear"}},
};

START_TEST(declarations_are_listed_in_order) {
    sj_program *program = open_on("reference", ZOO);
    for (int i = 0; i < COUNT_OF(NAMES[_i].names); i++)
        ck_assert_pstr_eq(sj_name(program, NAMES[_i].kind, i), NAMES[_i].names[i]);
    ck_assert_ptr_null(sj_error(program));
    ck_assert_ptr_null(sj_name(program, NAMES[_i].kind, -1));
    sj_close(program);
}
END_TEST

START_TEST(a_name_outlives_changes_to_the_program) {
    sj_program *program = open_on(BACKEND, ZOO);
    const char *name = sj_name(program, SJ_FIELD, 1);
    ASSERT_OK(program, sj_set(program, "nx", 40));
    ASSERT_OK(program, sj_call(program, "fill"));
    ck_assert_pstr_eq(name, "mix");
    sj_close(program);
}
END_TEST

START_TEST(every_kind_of_number_can_be_had) {
    sj_program *program = open_on(BACKEND, ZOO);
    ASSERT_OK(program, sj_call(program, "fill"));
    ck_assert_double_eq(number_named(program, "gain"), 3);
    ck_assert_double_eq(number_named(program, "rate"), 0.5);
    ck_assert_double_eq(number_named(program, "istep"), 0);
    ck_assert_double_eq(number_named(program, "ny"), 3);
    ck_assert_double_eq(number_named(program, "dx"), 0.5);
    ck_assert_double_eq(number_named(program, "total"), 39);
    sj_close(program);
}
END_TEST

START_TEST(a_name_of_the_wrong_kind_is_refused) {
    double values[6] = {0};
    sj_program *program = open_on(BACKEND, ZOO);
    ASSERT_REFUSED(program, sj_get(program, "absent", values), "absent");
    ASSERT_REFUSED(program, sj_get(program, "plain", values), "plain");
    ASSERT_REFUSED(program, sj_get(program, "pairs", values), "pairs");
    ASSERT_REFUSED(program, sj_get(program, "columns", values), "columns");
    ASSERT_REFUSED(program, sj_shape(program, "absent", NULL, NULL, NULL), "absent");
    ASSERT_REFUSED(program, sj_shape(program, "fill", NULL, NULL, NULL), "fill");
    ASSERT_REFUSED(program, sj_read(program, "absent", values, SJ_F64, 1, SIZES(3), NULL),
                   "absent");
    ASSERT_REFUSED(program, sj_write(program, "columns", values, SJ_F64, 1, SIZES(3), NULL),
                   "columns");
    ASSERT_REFUSED(program, sj_write(program, "pairs", values, SJ_F64, 2, SIZES(3, 2), NULL),
                   "pairs");
    sj_close(program);
}
END_TEST

START_TEST(a_grid_valued_output_follows_the_state) {
    sj_program *program = open_on(BACKEND, ZOO);
    ASSERT_OK(program, sj_call(program, "fill"));
    ASSERT_VALUES(program, "columns", 10, 12, 14);
    write_values(program, "plain", (double[]){1, 2, 3, 4, 5, 6});
    ASSERT_VALUES(program, "columns", 5, 7, 9);
    sj_close(program);
}
END_TEST

START_TEST(a_read_follows_the_strides_and_touches_nothing_else) {
    float fortran[9] = {-1, -1, -1, -1, -1, -1, -1, -1, -1};
    int32_t backwards[6];
    sj_program *program = open_on(BACKEND, ZOO);
    ASSERT_OK(program, sj_call(program, "fill"));
    ASSERT_OK(program, sj_read(program, "plain", fortran, SJ_F32, 2, SIZES(2, 3), SIZES(1, 3)));
    ASSERT_ARRAY(fortran, 0, 10, -1, 1, 11, -1, 2, 12, -1);
    ASSERT_OK(program,
              sj_read(program, "plain", &backwards[5], SJ_I32, 2, SIZES(2, 3), SIZES(-3, -1)));
    ASSERT_ARRAY(backwards, 12, 11, 10, 2, 1, 0);
    sj_close(program);
}
END_TEST

START_TEST(a_write_follows_the_strides_and_copies) {
    uint8_t fortran[] = {1, 4, 2, 5, 3, 200};
    sj_program *program = open_on(BACKEND, ZOO);
    ASSERT_OK(program, sj_write(program, "plain", fortran, SJ_U8, 2, SIZES(2, 3), SIZES(1, 2)));
    fortran[0] = 99;
    ASSERT_VALUES(program, "plain", 1, 2, 3, 4, 5, 200);
    sj_close(program);
}
END_TEST

START_TEST(a_write_to_an_integer_field_truncates_and_saturates) {
    sj_program *program = open_on(BACKEND, ZOO);
    write_values(program, "line", (double[]){-2.9, 1e20, NAN});
    ASSERT_VALUES(program, "line", -2, INT32_MAX, 0);
    write_values(program, "mask", (double[]){-5, 300});
    ASSERT_VALUES(program, "mask", 0, 255);
    sj_close(program);
}
END_TEST

START_TEST(a_named_component_is_part_of_its_field) {
    sj_program *program = open_on(BACKEND, ZOO);
    write_values(program, "mix", (double[]){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
    ASSERT_VALUES(program, "sugar", 7, 8, 9, 10, 11, 12);
    write_values(program, "salt", (double[]){0, 0, 0, 0, 0, 0.1});
    ASSERT_VALUES(program, "mix", 0, 0, 0, 0, 0, 0.1f, 7, 8, 9, 10, 11, 12);
    sj_close(program);
}
END_TEST

START_TEST(what_is_written_before_init_counts_as_loaded) {
    sj_program *program = open_on(BACKEND, SJ_SPEC(
        axis x = 2 cells;
        field given, derived, mix[salt, sugar];
        init { given = 1; derived = 2 * given; salt = 3; sugar = 4; }
    ));
    write_values(program, "given", (double[]){10, 20});
    write_values(program, "sugar", (double[]){30, 40});
    ASSERT_OK(program, sj_call(program, "init"));
    ASSERT_VALUES(program, "derived", 20, 40);
    ASSERT_VALUES(program, "mix", 3, 3, 30, 40);
    sj_close(program);
}
END_TEST

START_TEST(a_write_between_preparing_and_init_counts_as_loaded) {
    sj_program *program = open_on(BACKEND, "axis x = 2 cells field f init { f = 1 }");
    ASSERT_OK(program, sj_prepare(program));
    write_values(program, "f", (double[]){10, 20});
    ASSERT_OK(program, sj_call(program, "init"));
    ASSERT_VALUES(program, "f", 10, 20);
    sj_close(program);
}
END_TEST

static void assert_both_shapes_are_named(sj_program *program) {
    static const char *const sizes[] = {"17", "29", "31", "13"};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        EXPECT_CONTAINS(sj_error(program), sizes[i]);
    sj_clear_error(program);
}

START_TEST(a_copy_of_the_wrong_shape_names_both) {
    static double values[17 * 29];
    sj_program *program = open_on(BACKEND, "axis x = 17 cells axis y = 29 cells field f");
    ck_assert_int_eq(sj_read(program, "f", values, SJ_F64, 2, SIZES(31, 13), NULL), SJ_ERROR);
    assert_both_shapes_are_named(program);
    ck_assert_int_eq(sj_write(program, "f", values, SJ_F64, 2, SIZES(31, 13), NULL), SJ_ERROR);
    assert_both_shapes_are_named(program);
    ASSERT_REFUSED(program, sj_read(program, "f", values, SJ_F64, 1, SIZES(493), NULL), "493");
    sj_close(program);
}
END_TEST

static char *source_for_size(const char *backend, int size) {
    sj_program *program = open_on(backend, "axis x = 8 cells periodic\n"
                                           "field f // private remark\n"
                                           "step { assert t < 1, \"private plea\"  f = f[ix+1] }");
    ASSERT_OK(program, sj_set(program, "nx", size));
    const char *source = sj_source(program);
    ck_assert_msg(source, "%s", sj_error(program));
    char *copy = strdup(source);
    sj_close(program);
    return copy;
}

START_TEST(the_source_is_for_the_exact_shape_and_holds_no_user_text) {
    char *source = source_for_size(BACKEND, 1237);
    char *again = source_for_size(BACKEND, 1237);
    char *other = source_for_size(BACKEND, 4099);
    ck_assert(strcmp(source, again) == 0);
    ck_assert(strcmp(source, other) != 0);
    ck_assert_ptr_null(strstr(source, "private"));
    ck_assert_ptr_null(strstr(source, "#include"));
    free(source);
    free(again);
    free(other);
}
END_TEST

Suite *api_data_suite(void) {
    Suite *suite = suite_create("api_data");
    TCase *tests = add_case(suite, "queries");
    tcase_add_loop_test(tests, everything_readable_has_a_type_and_shape, 0, COUNT_OF(SHAPES));
    tcase_add_test(tests, a_table_stays_f64_in_an_f32_program);
    tcase_add_loop_test(tests, declarations_are_listed_in_order, 0, COUNT_OF(NAMES));
    add_on_each_backend(tests, a_name_outlives_changes_to_the_program);
    add_on_each_backend(tests, every_kind_of_number_can_be_had);
    add_on_each_backend(tests, a_name_of_the_wrong_kind_is_refused);
    add_on_compiled_backends(tests, the_source_is_for_the_exact_shape_and_holds_no_user_text);

    tests = add_case(suite, "copies");
    add_on_each_backend(tests, a_grid_valued_output_follows_the_state);
    add_on_each_backend(tests, a_read_follows_the_strides_and_touches_nothing_else);
    add_on_each_backend(tests, a_write_follows_the_strides_and_copies);
    add_on_each_backend(tests, a_write_to_an_integer_field_truncates_and_saturates);
    add_on_each_backend(tests, a_named_component_is_part_of_its_field);
    add_on_each_backend(tests, what_is_written_before_init_counts_as_loaded);
    add_on_each_backend(tests, a_write_between_preparing_and_init_counts_as_loaded);
    add_on_each_backend(tests, a_copy_of_the_wrong_shape_names_both);
    return suite;
}
