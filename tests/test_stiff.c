// Stiff integration: published end states, random networks beside the interpreter, and failures.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "api_support.h"
#include "dice.h"

enum { CELLS = 19, FEWEST_DIGITS = 3, MOST_DIGITS = 9 };

// Of a scalar, or of a field with one cell.
static double single_value(sj_program *program, const char *name) {
    double value;
    if (sj_get(program, name, &value) == SJ_OK)
        return value;
    sj_clear_error(program);
    double *values = values_named(program, name, NULL);
    value = values[0];
    free(values);
    return value;
}

static int compare_with_published(sj_program *program, const char *problem, double tolerance) {
    char *table = read_whole_file("tests/recorded/stiff-end-states.txt", NULL);
    int compared = 0;
    for (char *rest, *line = strtok_r(table, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        char *words;
        if (strcmp(strtok_r(line, " ", &words), problem) != 0)
            continue;
        const char *species = strtok_r(NULL, " ", &words);
        double error = fabs(single_value(program, species) / strtod(words, NULL) - 1);
        ck_assert_msg(error <= tolerance, "%s is off by %g, past %g", species, error, tolerance);
        compared++;
    }
    free(table);
    return compared;
}

static void check_published(const char *backend, const char *problem, int species) {
    char path[64];
    snprintf(path, sizeof path, "stencils/%s.stencil", problem);
    char *spec = read_whole_file(path, NULL);
    for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS; digits++) {
        sj_program *program = open_on(backend, spec);
        sj_set(program, "relative", pow(10, -digits));
        sj_set(program, "absolute", 1e-24);
        ASSERT_OK(program, sj_run(program, SJ_TO_END));
        ck_assert_int_eq(compare_with_published(program, problem, pow(10, -digits)), species);
        sj_close(program);
    }
    free(spec);
}

START_TEST(published_end_states_are_met_within_rtol) {
    check_published(BACKEND, "robertson", 3);
    check_published(BACKEND, "pollu", 20);
}
END_TEST

// Every reaction keeps the number of molecules. The caller frees the text.
static char *random_network(int seed, int species, int reactions, int cells) {
    static const char *const FACTORS[] = {
        "1", "1", "T^0.3", "exp(-2 / T)", "T^-1.5 * exp(-1 / T)", "(1 + x)", "1 / (1 + t)"};
    Dice dice = {(uint64_t)seed};
    char *spec;
    size_t length;
    FILE *text = open_memstream(&spec, &length);
    fprintf(text,
            "axis x = %d cells from 0 to 1\nconst n = %d\nfield c[n], T, start\n"
            "def molecules = sum(c[i] for i < n)\n"
            "output drift = maxval(abs(molecules / start - 1))\n"
            "init { c[i < n] = 10^(-3 * random(i))  T = 1 + x  start = molecules }\n"
            "step { integrate 1 with method = stiff, rtol = 1e-3, atol = 1e-8 {\n"
            "ddt(T) = c[0] - c[1] * T^2\n",
            cells, species);
    for (int i = 0; i < reactions; i++) {
        int molecules = dice_between(&dice, 1, 3);
        for (int j = 0; j < 2 * molecules; j++)
            fprintf(text, "%s c[%d] ",
                    j == molecules ? "->"
                    : j            ? "+"
                                   : "",
                    dice_between(&dice, 0, species - 1));
        fprintf(text, ": 1e%d * ", dice_between(&dice, -2, 4));
        fprintf(text, "%s\n", DICE_PICK(&dice, FACTORS));
    }
    fprintf(text, "} }\n");
    fclose(text);
    return spec;
}

static sj_program *step_on(const char *backend, const char *spec, int threads) {
    sj_program *program = open_on(backend, spec);
    force_threads(program, threads);
    ASSERT_OK(program, sj_run(program, 1));
    return program;
}

static void assert_close(sj_program *program, sj_program *other, const char *name) {
    int64_t count;
    double *ours = values_named(program, name, &count);
    double *theirs = values_named(other, name, NULL);
    for (int64_t i = 0; i < count; i++)
        ck_assert_double_eq_tol(ours[i], theirs[i], 1e-8 * fabs(theirs[i]) + 1e-12);
    free(ours);
    free(theirs);
}

// The interpreter has a dense LU with pivoting. Agreement far within rtol shows that both took the
// same steps, and so that the generated Jacobian and LU are right.
START_TEST(random_networks_match_the_interpreter_and_keep_their_invariant) {
    static const struct {
        int species, reactions, cells;
        const char *form;
    } SIZES[] = {{2, 3, CELLS, "unrolled"},
                 {12, 30, CELLS, "unrolled"},
                 {37, 260, 3, "dense for the last"},
                 {90, 70, 2, "by tables"}};
    for (int i = 0; i < COUNT_OF(SIZES); i++) {
        char *spec = random_network(i + 1, SIZES[i].species, SIZES[i].reactions, SIZES[i].cells);
        sj_program *program = step_on(BACKEND, spec, 2);
        sj_program *reference = step_on("reference", spec, 1);
        assert_close(program, reference, "c");
        assert_close(program, reference, "T");
        ck_assert_double_lt(number_named(program, "drift"), 1e-11);
        EXPECT_CONTAINS(plan_of(program), SIZES[i].form);
        sj_close(program);
        sj_close(reference);
        free(spec);
    }
}
END_TEST

START_TEST(threads_and_neighbouring_lanes_change_no_bit) {
    char *spec = random_network(7, 6, 14, 301);
    sj_program *alone = step_on("cpu", spec, 1);
    sj_program *shared = step_on("cpu", spec, 5);
    assert_same_state(alone, shared);
    sj_close(alone);
    sj_close(shared);
    free(spec);
}
END_TEST

static double error_after_steps(const char *backend, int steps) {
    sj_program *program =
        open_on(backend, "axis x = 1 cells  field u, v  scalar dt = 0  init { u = 1 }\n"
                         "step { integrate dt with method = stiff, atol = 1e9 {\n"
                         "    ddt(u) = -u^2 * (1 + 2 * t)  ddt(v) = (1 + 2 * t) * u }  t += dt }\n"
                         "output error = sum(abs(u - 1 / 3) + abs(v - log(3)))");
    sj_set(program, "dt", 1.0 / steps);
    ASSERT_OK(program, sj_run(program, steps));
    int64_t accepted;
    ASSERT_OK(program, sj_stiff_steps(program, &accepted, NULL, NULL, NULL));
    ck_assert_int_eq(accepted, steps);
    double error = number_named(program, "error");
    sj_close(program);
    return error;
}

START_TEST(the_method_has_order_four) {
    ck_assert_double_eq_tol(log2(error_after_steps(BACKEND, 32) / error_after_steps(BACKEND, 64)),
                            4, 0.25);
}
END_TEST

START_TEST(one_long_step_damps_a_quick_mode) {
    sj_program *program =
        step_on(BACKEND,
                "scalar u = 1e-9\n"
                "step { integrate 1 with method = stiff, atol = 1e9 { ddt(u) = -1e12 * u } }",
                1);
    ck_assert_double_lt(fabs(number_named(program, "u")), 1e-19);
    sj_close(program);
}
END_TEST

// The first step is all of the interval, so that the matrix starts as 4 - J.
START_TEST(a_zero_pivot_leads_to_a_smaller_step) {
    static const char *const SYSTEMS[] = {
        "ddt(u) = 4 * u  ddt(v) = 4 * v",
        "ddt(u) = 4 * u + v - u * v / (u + 1e-300)  ddt(v) = 4 * v + 8 * (u - v)",
        "ddt(u) = 4 * u + 1e-3 * (v - w)  ddt(v) = 4 * v + 1e-3 * (u - w)"};
    for (int i = 0; i < COUNT_OF(SYSTEMS); i++) {
        char spec[512];
        snprintf(spec, sizeof spec,
                 "scalar u = 1e-9, v = 1e-9, w = 1e-9, big = 1e3\n"
                 "step { integrate 1 with method = stiff, rtol = 1e-6, atol = 1e-12 {\n"
                 "    %s  ddt(w) = 4 * w  ddt(big) = 0 } }",
                 SYSTEMS[i]);
        sj_program *program = step_on(BACKEND, spec, 1);
        int64_t rejected;
        ASSERT_OK(program, sj_stiff_steps(program, NULL, &rejected, NULL, NULL));
        ck_assert_int_gt(rejected, 0);
        ck_assert_double_eq_tol(number_named(program, "u"), 1e-9 * exp(4), 1e-10);
        sj_close(program);
    }
}
END_TEST

// An L-stable method would damp these modes, were its first step as long as the slopes suggest.
START_TEST(a_small_seed_grows) {
    static const struct {
        const char *start, *terms;
        double expected;
    } CASES[] = {{"a = 1, b = 1e-11", "a + b -> 2 b : 1", 1},
                 {"a = 1, b = 0", "a -> b : 1e-11   a + b -> 2 b : 1", 1},
                 {"a = 0, b = 0.50001", "ddt(b) = 4 * b * (1 - b) * (b - 0.5)", 1},
                 {"a = 1, b = 0", "a + b -> 2 b : 1e12   a -> 0 : 1e-3", 0}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        char spec[512];
        snprintf(spec, sizeof spec, "scalar %s  step { integrate 1000 with method = stiff { %s } }",
                 CASES[i].start, CASES[i].terms);
        sj_program *program = step_on(BACKEND, spec, 1);
        ck_assert_double_eq_tol(number_named(program, "b"), CASES[i].expected, 1e-6);
        sj_close(program);
    }
}
END_TEST

// In the last of these cells, a loose step can take a species below zero, from where it blows up.
START_TEST(a_large_network_survives_a_loose_tolerance) {
    sj_program *program = sj_open_file("bench/network.stencil");
    sj_set_option(program, "backend", BACKEND);
    sj_set(program, "n", 19);
    sj_set(program, "tolerance", 0.1);
    ASSERT_OK(program, sj_run(program, 1));
    int64_t count;
    double *values = values_named(program, "c", &count);
    for (int64_t i = 0; i < count; i++)
        ck_assert_double_gt(values[i], -1e-10);
    free(values);
    sj_close(program);
}
END_TEST

START_TEST(max_step_finds_every_day) {
    sj_program *program = step_on(BACKEND,
                                  "scalar a = 1  step { integrate 5 with method = stiff, "
                                  "max_step = 0.1 { a -> 0 : max(0, -cos(2 * pi * t)) } }",
                                  1);
    ck_assert_double_eq_tol(number_named(program, "a"), exp(-5 / M_PI), 1e-5);
    sj_close(program);
}
END_TEST

START_TEST(the_hardest_cell_is_reported) {
    sj_program *program = step_on(BACKEND,
                                  "axis x = 5 cells  axis y = 7 cells  field u, v  init { u = 1 }\n"
                                  "step { let k = ix == 3 && iy == 4 ? 40 : 0\n"
                                  "  integrate 1 with method = stiff { ddt(u) = k * v  "
                                  "ddt(v) = -k * u } }",
                                  3);
    int64_t accepted, rejected, most, cell[3];
    ASSERT_OK(program, sj_stiff_steps(program, &accepted, &rejected, &most, cell));
    ASSERT_ARRAY(cell, 3, 4, -1);
    ck_assert_int_gt(most, 100);
    ck_assert_int_eq(accepted + rejected, most + 34);
    sj_close(program);
}
END_TEST

START_TEST(the_lowest_failing_cell_is_named) {
    static const char *const CASES[][3] = {
        {"ddt(u) = bad ? u^2 : 0", "at t = 3", "the step became too small"},
        {"ddt(u) = bad ? log(-u) : 0", "at t = 2:", "is NaN or infinite. Its state was u = 1"},
        {"ddt(u) = bad ? -1 - sqrt(u) : 0", "at t = 2.6137", "every step gives NaN"},
        {"ddt(u) = bad ? cos(1e7 * t) : 0", "at t = 2.0", "too many steps"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        char spec[512];
        snprintf(spec, sizeof spec,
                 "axis x = 6 cells  axis y = 9 cells  field u  scalar t = 2  init { u = 1 }\n"
                 "def bad = ix >= 4 && iy >= 2\n"
                 "step { integrate 2 with method = stiff, limit = 3000 { %s } }",
                 CASES[i][0]);
        sj_program *program = open_on(BACKEND, spec);
        force_threads(program, 3);
        ck_assert_int_eq(sj_run(program, 1), SJ_ERROR);
        const char *error = sj_error(program);
        EXPECT_CONTAINS(error, "in the cell ix = 4, iy = 2 ");
        EXPECT_CONTAINS(error, CASES[i][1]);
        EXPECT_CONTAINS(error, CASES[i][2]);
        sj_close(program);
    }
}
END_TEST

static double bytes_for_network(const char *backend, int cells) {
    char *spec = random_network(1, 30, 100, cells);
    sj_program *program = open_on(backend, spec);
    double bytes = planned_bytes(program);
    sj_close(program);
    free(spec);
    return bytes;
}

START_TEST(work_space_does_not_grow_with_the_grid) {
    enum { MANY = 1 << 18, FIELDS = 32 };
    double added = bytes_for_network(BACKEND, 2 * MANY) - bytes_for_network(BACKEND, MANY);
    ck_assert_double_eq_tol(added / MANY / sizeof(double), FIELDS, 0.1);
}
END_TEST

Suite *stiff_suite(void) {
    Suite *suite = suite_create("stiff");
    TCase *tests = add_case(suite, "stiff");
    add_on_each_backend(tests, published_end_states_are_met_within_rtol);
    add_on_compiled_backends(tests, random_networks_match_the_interpreter_and_keep_their_invariant);
    add_on_backend(tests, threads_and_neighbouring_lanes_change_no_bit, "cpu");
    add_on_each_backend(tests, the_method_has_order_four);
    add_on_each_backend(tests, one_long_step_damps_a_quick_mode);
    add_on_each_backend(tests, a_zero_pivot_leads_to_a_smaller_step);
    add_on_each_backend(tests, a_small_seed_grows);
    add_on_backend(tests, a_large_network_survives_a_loose_tolerance, "cpu");
    add_on_each_backend(tests, max_step_finds_every_day);
    add_on_each_backend(tests, the_hardest_cell_is_reported);
    add_on_each_backend(tests, the_lowest_failing_cell_is_named);
    add_on_compiled_backends(tests, work_space_does_not_grow_with_the_grid);
    return suite;
}
