// Faults of language and arithmetic that users of other stencil tools have reported.
#include <float.h>
#include <locale.h>
#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "api_support.h"

// Each statement reads neighbours that it, or the one before or after it, writes.
static const char RACE[] = SJ_SPEC(
    axis x = 1 cells periodic;
    axis y = 1 cells periodic;
    field a, b;
    init { a = (7 * ix + iy * iy) % 11; }
    step {
        a = a[ix-1] + a[iy-1];
        b = a[ix+1] - a[iy+5];
        a = b[ix-3, iy+1] + 2 * a;
    }
);

typedef struct {
    int rows, columns;
} Extent;

// The place of the point that lies `down` and `right` of `point`.
static int wrapped(Extent extent, int point, int down, int right) {
    int row = (point / extent.columns + down + 8 * extent.rows) % extent.rows;
    int column = (point % extent.columns + right + 8 * extent.columns) % extent.columns;
    return row * extent.columns + column;
}

static void step_race_by_hand(Extent extent, double *a, double *b) {
    int count = extent.rows * extent.columns;
    double *next = calloc((size_t)count, sizeof *next);
    for (int p = 0; p < count; p++)
        next[p] = a[wrapped(extent, p, -1, 0)] + a[wrapped(extent, p, 0, -1)];
    for (int p = 0; p < count; p++)
        b[p] = next[wrapped(extent, p, 1, 0)] - next[wrapped(extent, p, 0, 5)];
    for (int p = 0; p < count; p++)
        a[p] = b[wrapped(extent, p, -3, 1)] + 2 * next[p];
    free(next);
}

static void assert_no_race(const char *backend, Extent extent) {
    int count = extent.rows * extent.columns;
    sj_program *program = open_on(backend, RACE);
    ASSERT_OK(program, sj_set_option(program, "threads", "3"));
    ASSERT_OK(program, sj_set_option(program, "schedule", "default,fuse=1,x-grain=1"));
    ASSERT_OK(program, sj_set(program, "nx", extent.rows));
    ASSERT_OK(program, sj_set(program, "ny", extent.columns));
    ASSERT_OK(program, sj_run(program, 0));
    double *a = values_named(program, "a", NULL);
    double *b = values_named(program, "b", NULL);
    for (int step = 0; step < 3; step++)
        step_race_by_hand(extent, a, b);
    ASSERT_OK(program, sj_run(program, 3));
    assert_values(program, "a", a, count);
    assert_values(program, "b", b, count);
    free(a);
    free(b);
    sj_close(program);
}

START_TEST(fusion_never_recreates_the_race) {
    assert_no_race(BACKEND, (Extent){48, 128});
}
END_TEST

START_TEST(sizes_may_be_prime_or_one_or_below_the_radius) {
    static const Extent extents[] = {{1, 1}, {2, 3}, {1, 67}, {67, 1}, {13, 131}};
    for (int i = 0; i < COUNT_OF(extents); i++)
        assert_no_race(BACKEND, extents[i]);
}
END_TEST

// Central differences are exact on a cubic, and the rule is out of reach of the points tested.
START_TEST(nested_derivatives_lose_no_terms) {
    sj_program *program = open_on(
        BACKEND,
        SJ_SPEC(
        axis x = 40 nodes;
        field cubic;
        boundary cubic: fill 1e6;
        init { cubic = x ^ 3; }
        def third = sdiff(diff(sdiff(cubic, x), x), x);
        output inside = maxval(abs(third - 6) where inner(2));
        output beside = maxval(abs(third - 6) where inner(1));
    ));
    ck_assert_double_eq(number_named(program, "inside"), 0);
    ck_assert_double_gt(number_named(program, "beside"), 1e5);
    sj_close(program);
}
END_TEST

START_TEST(division_is_never_integer_division) {
    sj_program *program = open_on(BACKEND, SJ_SPEC(
        axis x = 2 cells;
        field whole : i32;
        field f[4];
        init {
            whole = 1 + 2 * ix;
            f[q < 4] = [1/2 * whole, ix / 2, (ix + 1) / nx, whole / (whole + whole)][q];
        }
    ));
    ASSERT_OK(program, sj_call(program, "init"));
    ASSERT_VALUES(program, "f", 0.5, 1.5, 0, 0.5, 0.5, 1, 0.5, 0.5);
    sj_close(program);
}
END_TEST

static void assert_literals_survive(const char *backend, const char *real, const double *literals,
                                    int count) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fprintf(out, "real %s axis x = 1 cells field one, f[%d] init { one = 1 } step {", real, count);
    for (int i = 0; i < count; i++)
        fprintf(out, " f[%d] = one * %.17g", i, literals[i]);
    fprintf(out, " }");
    fclose(out);
    sj_program *program = open_on(backend, text);
    ASSERT_OK(program, sj_run(program, 1));
    assert_values(program, "f", literals, count);
    sj_close(program);
    free(text);
}

START_TEST(literals_keep_every_bit) {
    const double doubles[] = {0.1 + 0.2, 1.0 / 3, -205.0 / 72, 1 + DBL_EPSILON, 0x1p53 + 2,
                              1e23,      DBL_MAX, DBL_MIN,     DBL_TRUE_MIN};
    const double floats[] = {0.1f,    1.0f / 3, 1 + FLT_EPSILON, 0x1p24f + 2,
                             FLT_MAX, FLT_MIN,  FLT_TRUE_MIN};
    assert_literals_survive(BACKEND, "f64", doubles, COUNT_OF(doubles));
    assert_literals_survive(BACKEND, "f32", floats, COUNT_OF(floats));
}
END_TEST

static CommandResult disassemble_step(const char *real) {
    sj_program *program = open_on("cpu", SJ_SPEC(
        axis x = 40 cells from 0 to 1 periodic;
        axis y = 75 cells from 0 to 1;
        scalar dt = 0.001, wall = 2;
        field f;
        boundary f { y.lo: value wall; y.hi: robin -0.3, 0.1; }
        step { f += dt / 3 * laplace(f, 4) + max(0.1, f)^3 / sqrt(1.5 + abs(f)) + (f > 1/3); }
    ));
    ASSERT_OK(program, sj_set_option(program, "real", real));
    const char *source = sj_source(program);
    ck_assert_msg(source, "%s", sj_error(program));
    const char *path = write_scratch("step.c", source);
    const char *object = scratch_path("step.o");
    sj_close(program);
    expect_success(
        RUN_PROGRAM("cc", "-O2", "-march=native", "-ffp-contract=off", "-c", path, "-o", object));
    return RUN_PROGRAM("objdump", "-d", "--no-show-raw-insn", object);
}

// Returns the first instruction that computes in f64 or widens to it, to be freed, or NULL.
static char *find_f64_instruction(const char *real) {
    static const char pattern[] =
        "\tv?(add|sub|mul|div|sqrt|min|max|u?comi|cmp[a-z_]*|fn?m(add|sub)[0-9]+)[sp]d .*|"
        "\tv?cvt[a-z]+2[sp]d.*|"
        "\tf(add|sub|mul|div|sqrt|mla|madd|cvtl?)\t(d[0-9]|v[0-9]+\\.2d).*";
    regex_t expression;
    regmatch_t match;
    ck_assert_int_eq(regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE), 0);
    CommandResult listing = disassemble_step(real);
    ck_assert_int_eq(listing.status, 0);
    char *found = NULL;
    if (regexec(&expression, listing.out, 1, &match, 0) == 0)
        found = strndup(listing.out + match.rm_so, (size_t)(match.rm_eo - match.rm_so));
    command_result_free(&listing);
    regfree(&expression);
    return found;
}

START_TEST(an_f32_kernel_has_no_f64_instructions) {
    char *in_f64 = find_f64_instruction("f64");
    ck_assert_ptr_nonnull(in_f64);
    free(in_f64);
    ck_assert_pstr_eq(find_f64_instruction("f32"), NULL);
}
END_TEST

static void enter_comma_locale(void) {
    expect_success(
        RUN_PROGRAM("localedef", "-i", "de_DE", "-f", "ISO-8859-1", scratch_path("comma")));
    setenv("LOCPATH", scratch_path("."), 1);
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "comma"));
    unsetenv("LOCPATH");
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}

START_TEST(a_comma_decimal_locale_changes_nothing_and_is_kept) {
    enter_comma_locale();
    use_cold_cache();
    sj_program *program = open_on(
        BACKEND,
        SJ_SPEC(
        const weights = [0.25, 1.5e-1];
        axis x = 2 cells from 0 to 0.5;
        scalar offset = 0;
        field f[3];
        step { f[q < 3] = [ 1.5 * x + offset, weights[ix], ix * 0.1 ][q]; }
    ));
    ASSERT_OK(program, program_set_text(program, "offset", "0.5"));
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_VALUES(program, "f", 0.6875, 1.0625, 0.25, 0.15, 0, 0.1);
    sj_close(program);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}
END_TEST

static const char EXTREMES[] = SJ_SPEC(
    axis x = 75 cells;
    scalar negative = -1;
    field f, g[4];
    step { g[q < 4] = [ max(f, 2), max(2, f), min(f, 0, 3), min(3, 0, f) ][q]; }
    output highest = maxval(f);
    output lowest = minval(f);
    output of_scalars = max(1, min(sqrt(negative), 2));
);

// The NaN visits every vector lane, thread and row end.
static void assert_nan_is_passed_on(const char *backend, const char *real) {
    enum { POINTS = 75 };
    sj_program *program = open_on(backend, EXTREMES);
    force_threads(program, 2);
    ASSERT_OK(program, sj_set_option(program, "real", real));
    for (int spot = 0; spot < POINTS; spot++) {
        double f[POINTS], g[4 * POINTS];
        for (int i = 0; i < POINTS; i++)
            f[i] = i == spot ? NAN : 1;
        for (int i = 0; i < 4 * POINTS; i++)
            g[i] = f[i % POINTS] * (i < 2 * POINTS ? 2 : 0);
        write_values(program, "f", f);
        ASSERT_OK(program, sj_run(program, 1));
        assert_values(program, "g", g, COUNT_OF(g));
        ck_assert_double_nan(number_named(program, "highest"));
        ck_assert_double_nan(number_named(program, "lowest"));
    }
    ck_assert_double_nan(number_named(program, "of_scalars"));
    sj_close(program);
}

START_TEST(min_and_max_pass_nan_on) {
    assert_nan_is_passed_on(BACKEND, "f64");
    assert_nan_is_passed_on(BACKEND, "f32");
}
END_TEST

// The count is odd and beyond 2^24, so f32 cannot hold it. The last bit of `nearly_one` would be
// lost even in a short partial sum in f32. In f64 both sums are exact in any order.
START_TEST(an_f32_sum_is_the_same_for_any_thread_count) {
    const double count = 0x1p24 + 0x1p16 + 1;
    for (int threads = 1; threads <= 3; threads++) {
        sj_program *program =
            open_on(BACKEND, SJ_SPEC(
            real f32;
            axis x = 2^24 + 2^16 + 1 cells;
            field one;
            def nearly_one = one + 1 / 2^23;
            init { one = 1; }
            output ones = sum(one);
            output nearly_ones = sum(nearly_one);
        ));
        force_threads(program, threads);
        ck_assert_double_eq(number_named(program, "ones"), count);
        ck_assert_double_eq(number_named(program, "nearly_ones"), count * (1 + 0x1p-23));
        sj_close(program);
    }
}
END_TEST

START_TEST(compile_time_is_reported_apart) {
    use_cold_cache();
    sj_program *program = open_on(BACKEND, RACE);
    ASSERT_OK(program, sj_prepare(program));
    ASSERT_OK(program, sj_call(program, "init"));
    ProgramFacts prepared = facts_of(program);
    ck_assert_double_gt(prepared.compile_seconds, 0);
    ck_assert_double_eq(prepared.step_seconds, 0);
    ASSERT_OK(program, sj_run(program, 100));
    ProgramFacts finished = facts_of(program);
    ck_assert_double_eq(finished.compile_seconds, prepared.compile_seconds);
    ck_assert_double_gt(finished.step_seconds, 0);
    sj_close(program);
}
END_TEST

Suite *pitfalls_suite(void) {
    Suite *suite = suite_create("pitfalls");
    TCase *tests = add_case(suite, "language");
    add_on_each_backend(tests, fusion_never_recreates_the_race);
    add_on_each_backend(tests, sizes_may_be_prime_or_one_or_below_the_radius);
    add_on_each_backend(tests, nested_derivatives_lose_no_terms);

    tests = add_case(suite, "numbers");
    add_on_each_backend(tests, division_is_never_integer_division);
    add_on_each_backend(tests, literals_keep_every_bit);
    add_on_backend(tests, an_f32_kernel_has_no_f64_instructions, "cpu");
    add_on_each_backend(tests, a_comma_decimal_locale_changes_nothing_and_is_kept);
    add_on_each_backend(tests, min_and_max_pass_nan_on);
    add_on_compiled_backends(tests, an_f32_sum_is_the_same_for_any_thread_count);

    add_on_compiled_backends(add_case(suite, "timing"), compile_time_is_reported_apart);
    return suite;
}
