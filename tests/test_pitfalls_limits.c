// Specs that could exhaust the stack, memory or patience. Each must give the right answer or be
// refused with a place in the file; a hang meets Check's timeout.
#include <stdio.h>

#include "api_support.h"

// Every spec keeps the largest value of `f` at 1.
static const char PRELUDE[] = "axis x = 4 cells periodic\n"
                              "axis y = 4 cells periodic\n"
                              "field f, zero\n"
                              "init { f = 1 - 2 * ((ix + iy) % 2) }\n"
                              "output answer = maxval(f)\n";

static FILE *start_spec(void) {
    FILE *file = fopen(scratch_path("extreme.stencil"), "w");
    ck_assert_ptr_nonnull(file);
    fputs(PRELUDE, file);
    return file;
}

static void put_repeated(FILE *file, const char *text, int count) {
    for (int i = 0; i < count; i++)
        fputs(text, file);
}

// The back ends share the limits, so one refusal is enough.
static void assert_works_or_is_refused(FILE *file) {
    ck_assert_int_eq(fclose(file), 0);
    bool works = true;
    for (const char *const *backend = test_backends(); works && *backend; backend++) {
        CommandResult result = STENJIT("run", scratch_path("extreme.stencil"), "--steps", "1",
                                       "--backend", *backend, "--json");
        works = result.status == 0;
        if (works)
            ck_assert_double_eq(json_number(result.out, "answer"), 1);
        else
            ck_assert_msg(result.status == 1 && strstr(result.err, ".stencil:") &&
                              strstr(result.err, ": error: "),
                          "status %d on %s: %.2000s", result.status, *backend, result.err);
        command_result_free(&result);
    }
}

// The text is `head`, `opening` many times, `middle`, `closing` as many times, and `tail`.
static const struct {
    const char *head, *opening, *middle, *closing, *tail;
    int count;
} NESTS[] = {
    {"step { f = ", "(", "f", ")", " }", 200000},
    {"step { f = ", "- ", "f", "", " }", 200000},
    {"step { f = ", "abs(", "f", ")", " }", 200000},
    {"step { f = ", "", "f", " + zero", " }", 200000},
    {"step { f = ", "", "f", "^1", " }", 200000},
    {"step { f = ", "zero > 0 ? 0 : ", "f", "", " }", 200000},
    {"step { f = ", "[", "f", "][0]", " }", 200000},
    {"const table = ", "[", "1", "]", " step { f = f }", 200000},
    {"step { ", "if t < 1 { ", "f = -f", " }", " }", 200000},
    {"step { ", "if t > 1 { f = 0 } else ", "{ f = -f }", "", " }", 200000},
    {"step { ", "where f < 2 { ", "f = -f", " }", " }", 200000},
    {"step { ", "for q < 2 { ", "f = -f", " }", " }", 40},
    {"def g(a) = laplace(a) / 8 step { f = ", "g(", "f", ")", " }", 30},
    {"step { f = ", "laplace(", "f", ") / 8", " }", 30},
    {"step { let a = f ", "if t < 1 { let a = laplace(a) / 8 ", "f = a", " }", " }", 30},
    {"def g(a) = a * a step { f = ", "g(", "f", ")", " }", 60},
};

START_TEST(deep_nesting) {
    FILE *file = start_spec();
    fputs(NESTS[_i].head, file);
    put_repeated(file, NESTS[_i].opening, NESTS[_i].count);
    fputs(NESTS[_i].middle, file);
    put_repeated(file, NESTS[_i].closing, NESTS[_i].count);
    fputs(NESTS[_i].tail, file);
    assert_works_or_is_refused(file);
}
END_TEST

static const char *const UNROLLINGS[] = {
    "step { for q < 1e12 { f = -f } }",
    "step { for q < 1e12 { } }",
    "step { for i < 1000 { for j < 1000 { for k < 1000 { for l < 1000 { } } } } }",
    "step { f += sum(zero * q for q < 1e12) }",
    "step { f += sum(sum(sum(zero * i * j * k for i < 2000) for j < 2000) for k < 2000) }",
    "step { let g[q < 1e12] = f * q   f = g[1] }",
    "field many[1e12] step { many[q < 1e12] = f }",
    "step { f = f^1e15 }",
    "step { f = f[ix + 1e18] }",
};

START_TEST(huge_unrolling) {
    FILE *file = start_spec();
    fputs(UNROLLINGS[_i], file);
    assert_works_or_is_refused(file);
}
END_TEST

START_TEST(defs_that_double_at_each_level) {
    FILE *file = start_spec();
    fputs("def g0(a) = 1 - a\n", file);
    for (int level = 1; level <= 60; level++)
        fprintf(file, "def g%d(a) = g%d(g%d(a))\n", level, level - 1, level - 1);
    fputs("step { f = g60(f) }", file);
    assert_works_or_is_refused(file);
}
END_TEST

START_TEST(a_long_chain_of_defs) {
    FILE *file = start_spec();
    fputs("def g0 = f\n", file);
    for (int level = 1; level <= 100000; level++)
        fprintf(file, "def g%d = g%d + zero\n", level, level - 1);
    fputs("step { f = g100000 }", file);
    assert_works_or_is_refused(file);
}
END_TEST

// Nothing runs the last proc, which would take 2^60 turns.
START_TEST(procs_that_double_at_each_level) {
    FILE *file = start_spec();
    fputs("proc p0 { f = -f }\n", file);
    for (int level = 1; level <= 60; level++)
        fprintf(file, "proc p%d { p%d() p%d() }\n", level, level - 1, level - 1);
    fputs("step { if t > 1 { p60() } }", file);
    assert_works_or_is_refused(file);
}
END_TEST

START_TEST(a_cycle_of_includes) {
    write_scratch("first.stencil", "include \"second.stencil\"\n");
    write_scratch("second.stencil", "include \"./first.stencil\" include \"extreme.stencil\"\n");
    FILE *file = start_spec();
    fputs("include \"first.stencil\" step { f = -f }", file);
    assert_works_or_is_refused(file);
}
END_TEST

START_TEST(a_long_chain_of_includes) {
    enum { LINKS = 2000 };
    for (int link = 0; link <= LINKS; link++) {
        char name[32], text[64];
        snprintf(name, sizeof name, "link%d.stencil", link);
        snprintf(text, sizeof text, "include \"link%d.stencil\"\n", link + 1);
        write_scratch(name, link < LINKS ? text : "");
    }
    FILE *file = start_spec();
    fputs("include \"link0.stencil\" step { f = -f }", file);
    assert_works_or_is_refused(file);
}
END_TEST

// Guards the others, which a mistake in the prelude would turn into refusals.
START_TEST(the_prelude_works) {
    FILE *file = start_spec();
    fputs("step { f = laplace(f) / 8 }", file);
    ck_assert_int_eq(fclose(file), 0);
    CommandResult result = succeeded(STENJIT("run", scratch_path("extreme.stencil"), "--steps", "1",
                                             "--backend", BACKEND, "--json"));
    ck_assert_double_eq(json_number(result.out, "answer"), 1);
    command_result_free(&result);
}
END_TEST

Suite *pitfalls_limits_suite(void) {
    Suite *suite = suite_create("pitfalls_limits");
    TCase *tests = add_case(suite, "limits");
    tcase_set_timeout(tests, 60);
    add_on_each_backend(tests, the_prelude_works);
    tcase_add_loop_test(tests, deep_nesting, 0, COUNT_OF(NESTS));
    tcase_add_loop_test(tests, huge_unrolling, 0, COUNT_OF(UNROLLINGS));
    tcase_add_test(tests, defs_that_double_at_each_level);
    tcase_add_test(tests, a_long_chain_of_defs);
    tcase_add_test(tests, procs_that_double_at_each_level);
    tcase_add_test(tests, a_cycle_of_includes);
    tcase_add_test(tests, a_long_chain_of_includes);
    return suite;
}
