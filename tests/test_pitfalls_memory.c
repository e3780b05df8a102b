// Faults of size and memory that users of other stencil tools have reported.
#include <regex.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "api_support.h"

// Check gives each test a process, and so a peak, of its own.
static double peak_bytes(void) {
    struct rusage usage;
    ck_assert_int_eq(getrusage(RUSAGE_SELF, &usage), 0);
    return 1024.0 * (double)usage.ru_maxrss;
}

static const char CUBE[] = SJ_SPEC(
    const n = 1;
    axis x = n cells; axis y = n cells; axis z = n cells;
    field f;
    init { f = 1; }
);

START_TEST(a_grid_too_large_is_refused_untouched_with_the_bytes_needed) {
    regex_t amount;
    ck_assert_int_eq(regcomp(&amount, "[0-9] ?([GTP]i?B|bytes)", REG_EXTENDED | REG_NOSUB), 0);
    double before = peak_bytes();
    sj_program *program = open_on(BACKEND, CUBE);
    ASSERT_OK(program, sj_set(program, "n", 1e5));
    ck_assert_int_eq(sj_call(program, "init"), SJ_ERROR);
    EXPECT_CONTAINS(sj_error(program), "memory");
    ck_assert_msg(regexec(&amount, sj_error(program), 0, NULL, 0) == 0, "%s", sj_error(program));
    ck_assert_double_lt(peak_bytes() - before, 200e6);
    sj_close(program);
    regfree(&amount);
}
END_TEST

// 2^66 points are 0 in 64 bits.
START_TEST(a_grid_whose_size_overflows_is_refused) {
    sj_program *program = open_on(BACKEND, CUBE);
    sj_set(program, "n", 0x1p22);
    ASSERT_REFUSED(program, sj_call(program, "init"), "which no machine has");
    sj_close(program);
}
END_TEST

// The sanitizer's own memory would swamp these.
#ifndef __SANITIZE_ADDRESS__

START_TEST(a_line_of_more_than_2_to_the_31_points_works) {
    sj_program *program = open_on(BACKEND, SJ_SPEC(
        real f32;
        axis x = 2^31 + 100 cells;
        field f : u8;
        init { f = 1; }
        step { where ix >= 2^31 - 1 { f += ix - (2^31 - 2); } }
        output last = f[nx - 1];
        output total = sum(f);
    ));
    ASSERT_OK(program, sj_run(program, 1));
    ck_assert_double_eq(number_named(program, "last"), 102);
    ck_assert_double_eq(number_named(program, "total"), 0x1p31 + 100 + 101 * 102 / 2.0);
    sj_close(program);
}
END_TEST

START_TEST(a_box_of_more_than_2_to_the_31_points_works) {
    sj_program *program = open_on(BACKEND, SJ_SPEC(
        real f32;
        axis x = 1300 cells; axis y = 1290 cells; axis z = 1291 cells;
        field f : u8;
        field rim over y, z;
        init { f = 1 + (ix == nx - 1); }
        step { rim = f[nx - 1, iy, iz] + 10 * f[nx - 2, iy, iz]; }
        output rim_mean = sum(rim) / (ny * nz);
        output total = sum(f);
    ));
    ASSERT_OK(program, sj_run(program, 1));
    ck_assert_double_eq_tol(number_named(program, "rim_mean"), 12, 1e-12);
    ck_assert_double_eq(number_named(program, "total"), 1301.0 * 1290 * 1291);
    sj_close(program);
}
END_TEST

#define GRID "axis x = 200 cells periodic axis y = 200 cells periodic axis z = 256 cells periodic "

static const double GRID_BYTES = 200.0 * 200 * 256 * sizeof(double);

static void assert_grids_held(double before, int grids) {
    double held = peak_bytes() - before;
    ck_assert_double_gt(held, 0.9 * GRID_BYTES);
    ck_assert_double_lt(held, 1.1 * grids * GRID_BYTES + 20e6);
}

static void assert_run_holds(const char *backend, const char *text, int grids) {
    double before = peak_bytes();
    sj_program *program = open_on(backend, text);
    ASSERT_OK(program, sj_run(program, 3));
    ck_assert_double_finite(number_named(program, "result"));
    assert_grids_held(before, grids);
    sj_close(program);
}

START_TEST(reductions_allocate_no_temporary_grid) {
    assert_run_holds(BACKEND,
                     GRID "field f scalar residual = 0 init { f = ix * iy + iz }"
                          "step { residual = sqrt(sum(laplace(f)^2)) }"
                          "output result = residual + maxval(abs(f - mean(f over z)) where f > 3)",
                     1);
}
END_TEST

START_TEST(a_heat_step_holds_two_grids) {
    assert_run_holds(BACKEND,
                     GRID "field T init { T = ix * iy + iz } step { T += 0.1 * laplace(T) }"
                          "output result = sum(T)",
                     2);
}
END_TEST

START_TEST(a_wave_step_holds_three_grids) {
    assert_run_holds(BACKEND,
                     GRID "field u, old, c init { u = ix * iy + iz  old = u  c = 0.01 }"
                          "step { u, old = 2 * u - old + c * laplace(u, 8), u }"
                          "output result = sum(u)",
                     3);
}
END_TEST

START_TEST(a_stencil_between_bound_arrays_copies_nothing) {
    double before = peak_bytes();
    double *a = calloc(1, (size_t)GRID_BYTES);
    double *b = calloc(1, (size_t)GRID_BYTES);
    for (int i = 0; i < 200 * 200 * 256; i++)
        a[i] = i % 2;
    sj_program *program = open_on(BACKEND, GRID "field A, B proc apply { B = laplace(A) }");
    ASSERT_OK(program, sj_bind(program, "A", a, SJ_F64, SJ_HOST, 3, SIZES(200, 200, 256), NULL));
    ASSERT_OK(program, sj_bind(program, "B", b, SJ_F64, SJ_HOST, 3, SIZES(200, 200, 256), NULL));
    ASSERT_OK(program, sj_call(program, "apply"));
    ck_assert_double_eq(b[0], 2);
    assert_grids_held(before, 2);
    sj_close(program);
    free(a);
    free(b);
}
END_TEST

#endif

Suite *pitfalls_memory_suite(void) {
    Suite *suite = suite_create("pitfalls_memory");
    TCase *tests = add_case(suite, "refusals");
    add_on_each_backend(tests, a_grid_too_large_is_refused_untouched_with_the_bytes_needed);
    add_on_each_backend(tests, a_grid_whose_size_overflows_is_refused);
#ifndef __SANITIZE_ADDRESS__
    tests = add_case(suite, "huge");
    add_on_backend(tests, a_line_of_more_than_2_to_the_31_points_works, "cpu");
    add_on_backend(tests, a_box_of_more_than_2_to_the_31_points_works, "cpu");

    tests = add_case(suite, "peak");
    add_on_backend(tests, reductions_allocate_no_temporary_grid, "cpu");
    add_on_backend(tests, a_heat_step_holds_two_grids, "cpu");
    add_on_backend(tests, a_wave_step_holds_three_grids, "cpu");
    add_on_backend(tests, a_stencil_between_bound_arrays_copies_nothing, "cpu");
#endif
    return suite;
}
