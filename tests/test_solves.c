// Linear solves: random problems with a known discrete solution, orders of convergence to exact
// ones, and the iterations that multigrid takes.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "api_support.h"
#include "dice.h"

enum { SPEC_BYTES = 4096, QUICK_SEEDS = 160, SLOW_SEEDS = 2 };

typedef struct {
    Dice dice;
    FILE *text;
    int rank;
    bool has_only_mirrors; // so the method fft may apply
    bool is_pinned;        // no constant solves the homogeneous problem
} Maker;

// tcc compiles the hundreds of kernels here in a moment.
static const char *quick_backend(void) {
    return is_backend_tested("tcc") ? "tcc" : NULL;
}

static void put_side(Maker *maker, char axis, const char *side) {
    static const char *const RULES[] = {"value 0", "value 1 + t", "gradient 0", "gradient 2",
                                        "fill 1",  "clamp",       "robin"};
    int which = dice_between(&maker->dice, 0, maker->has_only_mirrors ? 3 : 6);
    bool is_robin = which == 6;
    fprintf(maker->text, "boundary p, exact { %c.%s: %s%s }\n", axis, side, RULES[which],
            !is_robin        ? ""
            : side[0] == 'l' ? " 0.3, 1"
                             : " -0.3, 1");
    maker->is_pinned |= which < 2 || which == 4 || is_robin;
}

static void put_grid(Maker *maker, int longest) {
    static const char *const NAMES = "xyz";
    bool is_periodic[3] = {false};
    for (int i = 0; i < maker->rank; i++) {
        is_periodic[i] = dice_chance(&maker->dice, 30);
        bool has_cells = dice_chance(&maker->dice, 50);
        int size = dice_between(&maker->dice, has_cells ? 1 : 3,
                                dice_chance(&maker->dice, 70) ? longest : 5);
        fprintf(maker->text, "axis %c = %d %s from 0 to %g %s\n", NAMES[i], size,
                has_cells ? "cells" : "nodes", size * dice_between(&maker->dice, 2, 8) / 16.0,
                is_periodic[i] ? "periodic" : "");
    }
    fprintf(maker->text, "field p, exact, f, k %s\nboundary k: gradient 0\n",
            dice_chance(&maker->dice, 20) ? "staggered x" : "");
    for (int i = 0; i < maker->rank; i++) {
        if (!is_periodic[i]) {
            put_side(maker, NAMES[i], "lo");
            put_side(maker, NAMES[i], "hi");
        }
    }
}

// Returns a method that applies to it, or NULL if it is left to the default.
static const char *put_operator(Maker *maker) {
    static const char *const SYMMETRIC[] = {NULL, "multigrid", "multigrid", "bicgstab"};
    int kind = dice_between(&maker->dice, 0, 5);
    fprintf(maker->text, "def A(u) = %s",
            kind == 0   ? "laplace(u, 4)"
            : kind == 1 ? "laplace(u) / k"
                        : "0");
    for (int i = 0; i < maker->rank && kind >= 2; i++)
        fprintf(maker->text,
                kind < 4 ? " + diff2(u, %c)" : " + sdiff(avg(k, %1$c) * sdiff(u, %1$c), %1$c)",
                "xyz"[i]);
    if (kind == 5 && maker->is_pinned)
        fprintf(maker->text, " + 0.2 * diff(u, x)");
    if (dice_chance(&maker->dice, 25) || (!maker->is_pinned && dice_chance(&maker->dice, 20))) {
        fprintf(maker->text, " - mass * u");
        maker->is_pinned = true;
    }
    fprintf(maker->text, "\n");
    if (kind == 2 && maker->has_only_mirrors)
        return dice_chance(&maker->dice, 70) ? "fft" : "cg";
    return kind == 0 ? NULL : DICE_PICK(&maker->dice, SYMMETRIC);
}

// The right side is made from a random solution. Under a mask, the other points keep that.
static void make_problem(char *spec, int seed) {
    static const char *const MASKS[] = {"1", "1", "1", "random(3) > 0.2 && ix > 0", "ix > 0"};
    static const int LONGEST[] = {0, 70, 40, 12};
    Maker maker = {{(uint64_t)seed}, .text = fmemopen(spec, SPEC_BYTES, "w")};
    maker.rank = dice_between(&maker.dice, 1, 3);
    maker.has_only_mirrors = dice_chance(&maker.dice, 60);
    fprintf(maker.text, "scalar mass = 0.5\n");
    put_grid(&maker, LONGEST[maker.rank]);
    const char *method = put_operator(&maker);
    const char *mask = method && method[0] == 'f' ? "1" : DICE_PICK(&maker.dice, MASKS);
    fprintf(maker.text,
            "init {\n  k = 1 + 3 * random(1)   exact = random(2)   f = A(exact)   p = exact\n"
            "  where %s {\n    p = 0\n    solve p with %s%s%s tol = 1e-13 { A(p) == f }\n  }\n}\n"
            "def difference = p - exact\n"
            "output error = maxval(abs(difference + %d * mean(exact)))\n",
            mask, method ? "method = " : "", method ? method : "", method ? "," : "",
            !maker.is_pinned && mask[0] == '1');
    fclose(maker.text);
}

static void check_seeds(const char *backend, int first, int count) {
    for (int seed = first; seed < first + count; seed++) {
        char spec[SPEC_BYTES];
        make_problem(spec, seed);
        sj_program *program = open_on(backend, spec);
        double error = NAN;
        sj_get(program, "error", &error);
        ck_assert_msg(error < 1e-7, "seed %d on %s: error %g, %s\n%s", seed, backend, error,
                      sj_error(program) ? sj_error(program) : "", spec);
        sj_close(program);
    }
}

START_TEST(random_problems_are_solved) {
    const char *seeds = getenv("STENJIT_TEST_SOLVE_SEEDS");
    if (strcmp(BACKEND, "tcc") == 0)
        check_seeds(BACKEND, 1, seeds ? (int)strtol(seeds, NULL, 10) : QUICK_SEEDS);
    else
        check_seeds(BACKEND, 1 + SLOW_SEEDS * (int)strlen(BACKEND), SLOW_SEEDS);
}
END_TEST

static double output_of(const char *spec, double size, const char *name) {
    sj_program *program = open_on(quick_backend(), spec);
    ASSERT_OK(program, sj_set(program, "n", size));
    double value = number_named(program, name);
    sj_close(program);
    return value;
}

#define SQUARE(points)                                                                             \
    "const n = 8; axis x = n " points " from 0 to 1; axis y = n " points " from 0 to 1\n"

START_TEST(solutions_converge_at_their_order) {
    static const struct {
        const char *spec;
        double order;
    } CASES[] = {
        {SQUARE("cells") "field p; boundary p { x: value 0; y.lo: gradient 0; y.hi: value 0 }\n"
                         "def exact = sin(pi * x) * cos(1.5 * pi * y)\n"
                         "init { solve p { laplace(p, 4) == -3.25 * pi^2 * exact } }\n"
                         "output error = maxval(abs(p - exact))",
         4},
        {SQUARE("cells") "field p; def exact = exp(x) * sin(y); boundary p: value exact\n"
                         "def flux(a) = (1 + x) * sdiff(p, a)\n"
                         "init { solve p { sdiff(flux(x), x) + sdiff(flux(y), y) == exact } }\n"
                         "output error = maxval(abs(p - exact))",
         2},
        {SQUARE("cells") "field p: complex; def exact = exp(I * x + y); boundary p: value exact\n"
                         "init { solve p { laplace(p) + I * p == I * exact } }\n"
                         "output error = maxval(abs(p - exact))",
         2},
        {SQUARE("cells") "field p: complex; def exact = exp(I * x + y); boundary p: value exact\n"
                         "init { solve p { laplace(p) + I * x * p == I * x * exact } }\n"
                         "output error = maxval(abs(p - exact))",
         2},
    };
    for (int i = 0; i < COUNT_OF(CASES); i++)
        ck_assert_double_eq_tol(
            log2(output_of(CASES[i].spec, 24, "error") / output_of(CASES[i].spec, 48, "error")),
            CASES[i].order, 0.15);
}
END_TEST

#define FIELDS(rule) "field p, k, f; boundary p: " rule "; boundary k: gradient 0\n"
#define CONSERVATIVE "def along(a) = sdiff(sdiff(p, a) / avg(1 / k, a), a)\n"
#define COUNTED(k, statement)                                                                      \
    "init { k = " k "; f = random(1); f -= mean(f); " statement " } output count = iterations"
#define BY_GRIDS(left) "solve p with method = multigrid { " left " == f }"
#define CHECKERED "(floor(7 * x) + floor(5 * y)) % 2 ? 1000 : 1"
#define DISC "(x - 0.4)^2 + (y - 0.5)^2 < 0.04"

START_TEST(multigrid_takes_few_iterations) {
    static const struct {
        const char *spec;
        int size, most;
    } CASES[] = {
        {SQUARE("cells") FIELDS("value 0") COUNTED("1", BY_GRIDS("laplace(p)")), 512, 7},
        {SQUARE("nodes") FIELDS("gradient 0") COUNTED("1", BY_GRIDS("laplace(p)")), 150, 8},
        {SQUARE("cells") FIELDS("value 0")
             COUNTED("1", BY_GRIDS("diff2(p, x) / 300 + diff2(p, y)")),
         131, 9},
        {SQUARE("cells") FIELDS("value 0") COUNTED("1", BY_GRIDS("laplace(p) - 50 * diff(p, x)")),
         100, 8},
        {SQUARE("cells") FIELDS("value 0")
             CONSERVATIVE COUNTED(CHECKERED, BY_GRIDS("along(x) + along(y)")),
         200, 16},
        {SQUARE("cells") FIELDS("gradient 0")
             COUNTED(DISC, "where !k { " BY_GRIDS("laplace(p)") " }"),
         200, 12},
        {SQUARE("cells") FIELDS("value 0") COUNTED(DISC, BY_GRIDS("(k ? p : laplace(p))")), 200,
         12},
        {SQUARE("cells") "axis z = n cells from 0 to 1 periodic\n" FIELDS("value 0")
             COUNTED("1", BY_GRIDS("laplace(p)")),
         45, 8},
    };
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        double count = output_of(CASES[i].spec, CASES[i].size, "count");
        ck_assert_msg(count <= CASES[i].most, "%g iterations for:\n%s", count, CASES[i].spec);
    }
}
END_TEST

// With grids that were set up for the first coefficients, the second solve would take hundreds.
START_TEST(multigrid_follows_coefficients_that_the_host_changes) {
    sj_program *program = open_on(
        quick_backend(), "axis x = 300 cells; field p, k; boundary p: value 0; boundary k: clamp\n"
                         "init { k = 1 }\n"
                         "step { p = 0; solve p { sdiff(sdiff(p, x) * avg(k, x), x) == 1 } }");
    double varied[300];
    for (int i = 0; i < COUNT_OF(varied); i++)
        varied[i] = exp(8 * sin(i * i));
    ASSERT_OK(program, sj_run(program, 1));
    write_values(program, "k", varied);
    ASSERT_OK(program, sj_run(program, 1));
    ck_assert_double_le(number_named(program, "iterations"), 8);
    sj_close(program);
}
END_TEST

// Squares of these right sides would overflow or vanish in f32, and the mass term is below the
// rounding of the others.
START_TEST(single_precision_solves_problems_of_any_scale) {
    static const char *const METHODS[] = {"fft", "multigrid", "cg"};
    for (int i = 0; i < 2 * COUNT_OF(METHODS); i++) {
        char spec[SPEC_BYTES];
        snprintf(
            spec, sizeof spec,
            "real f32; const n = 8, size = %g; axis x = n cells from 0 to 1; field p\n"
            "boundary p: gradient 0\n"
            "init { p = 1; solve p with method = %s { p - 10 * laplace(p) == size * (1 + x) } }\n"
            "output average = mean(p) / size",
            i % 2 ? 1e30 : 1e-30, METHODS[i / 2]);
        ck_assert_double_eq_tol(output_of(spec, 200, "average"), 1.5, 1e-3);
    }
}
END_TEST

START_TEST(the_plan_names_the_first_method_that_applies) {
    static const char *const CASES[][2] = {
        {"laplace(p, 6) - t * p", "): fft\n"},
        {"sdiff(avg(k, x) * sdiff(p, x), x)", "): multigrid, inside cg\n"},
        {"(k ? p : laplace(p))", "): multigrid, inside cg\n"},
        {"k * laplace(p)", "): multigrid, inside bicgstab\n"},
        {"laplace(p) + (t > 5 ? 30 : 0) * diff(p, x)", "): multigrid, inside bicgstab\n"},
        {"laplace(p) + max(t - 10, 0) * diff(p, x)", "): multigrid, inside bicgstab\n"},
        {"laplace(p) + (k == 273) * diff(p, x)", "): multigrid, inside bicgstab\n"},
        {"laplace(p) + ((x - 0.3)^2 + (y - 0.3)^2 < 0.01) * diff(p, x)", "inside bicgstab\n"},
        {"sdiff(max(avg(k, x), 5) * sdiff(p, x), x)", "): multigrid, inside cg\n"},
        {"laplace(p, 4) - k * p", "): cg\n"},
        {"laplace(p, 4) - t * diff(p, y)", "): bicgstab\n"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        char spec[SPEC_BYTES];
        snprintf(spec, sizeof spec,
                 SQUARE("cells") FIELDS("value 0") "step { solve p { %s == f } }", CASES[i][0]);
        sj_program *program = open_on(quick_backend(), spec);
        EXPECT_CONTAINS(plan_of(program), CASES[i][1]);
        sj_close(program);
    }
}
END_TEST

START_TEST(the_direct_method_notices_a_term_that_no_sample_showed) {
    sj_program *program = open_on(
        quick_backend(), "axis x = 16 cells  field p  boundary p: value 0  scalar on = 0\n"
                         "step { solve p { laplace(p) + floor(abs(on) / 9) * diff(p, x) == 1 } }");
    ASSERT_OK(program, sj_run(program, 1));
    sj_set(program, "on", 9);
    ASSERT_REFUSED(program, sj_run(program, 1), "fft no longer applies");
    sj_close(program);
}
END_TEST

START_TEST(a_singular_problem_in_a_long_box_converges_in_single_precision) {
    sj_program *program =
        open_on(quick_backend(),
                "real f32  const length = 30\n"
                "axis x = 64 cells from 0 to length periodic  axis y = 32 cells from 0 to 1\n"
                "field p  boundary p: gradient 0  def k = 2 * pi / length\n"
                "init { solve p with method = multigrid { laplace(p) == -k^2 * sin(k * x) } }\n"
                "output error = maxval(abs(p - sin(k * x)))");
    ck_assert_double_lt(number_named(program, "error"), 1e-3);
    ck_assert_double_le(number_named(program, "iterations"), 12);
    sj_close(program);
}
END_TEST

Suite *solves_suite(void) {
    Suite *suite = suite_create("solves");
    TCase *tests = add_case(suite, "solves");
    add_on_each_backend(tests, random_problems_are_solved);
    if (!quick_backend())
        return suite;
    tcase_add_test(tests, solutions_converge_at_their_order);
    tcase_add_test(tests, multigrid_takes_few_iterations);
    tcase_add_test(tests, multigrid_follows_coefficients_that_the_host_changes);
    tcase_add_test(tests, single_precision_solves_problems_of_any_scale);
    tcase_add_test(tests, the_direct_method_notices_a_term_that_no_sample_showed);
    tcase_add_test(tests, a_singular_problem_in_a_long_box_converges_in_single_precision);
    tcase_add_test(tests, the_plan_names_the_first_method_that_applies);
    return suite;
}
