// `stenjit verify`: that it passes sound code, and finds the first place where other code differs.
#include <math.h>

#include "api/internal.h"
#include "cli/comparison.h"
#include "command_support.h"
#include "tiny_kernels.h"

START_TEST(every_back_end_agrees) {
    for (const char *const *backend = test_backends(); *backend; backend++)
        EXPECT_CONTAINS(
            EXPECT_STATUS(0, "verify", RAMP, "--backend", *backend, "--steps", "12").out,
            "bit for bit, after init and 12 steps");
}
END_TEST

START_TEST(makes_at_most_ten_steps_unless_asked) {
    write_scratch("long.stencil", "step { t += 1 }\nrun 1000 steps\n");
    CommandResult result = EXPECT_STATUS(0, "verify", "long.stencil");
    EXPECT_CONTAINS(result.out, "10 steps");
    EXPECT_CONTAINS(result.err, "at most 10 steps");
    write_scratch("open.stencil", "step { t += 1 }\n");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "verify", "open.stencil").out, "10 steps");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "verify", RAMP, "--set", "last_step=4").out, "4 steps");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "verify", RAMP, "--set", "end_time=0.5").out, "2 steps");
}
END_TEST

START_TEST(both_programs_get_the_sets_options_and_loads) {
    run_numpy("a = np.random.rand(5, 3)\na[1, 1] = np.nan\nnp.save('u.npy', a)");
    CommandResult result = EXPECT_STATUS(0, "verify", RAMP, "--set", "n=5", "--real", "f32",
                                         "--load", "u=u.npy", "--json");
    expect_json(result.out,
                "assert j == dict(format=1, backend='cpu', steps=10, bit_for_bit=True,\n"
                "                 agrees=True)");
}
END_TEST

START_TEST(a_state_that_depends_on_a_sum_agrees_to_rounding) {
    write_scratch("centred.stencil", "axis x = 1000 cells\nfield u\ninit { u = random(1) }\n"
                                     "step { u -= mean(u) }\noutput nothing = sum(u)\n");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "verify", "centred.stencil").out, "to rounding");
}
END_TEST

// This compiler rounds the 0.1 to f32, which first shows where u is not 0.
static void use_careless_compiler(void) {
    use_compiler_script("careless", "exec gcc -fsingle-precision-constant \"$@\"");
}

START_TEST(names_the_first_step_field_and_point_that_differ) {
    use_careless_compiler();
    write_scratch("tenth.stencil", "axis x = 4 cells\naxis y = 3 cells\nfield u\n"
                                   "init { u = ix >= 2 && iy >= 1 }\nstep { u = 0.1 * u }\n");
    EXPECT_ERROR(1, "after step 1, the field 'u' differs at [2, 1]", "verify", "tenth.stencil");
    expect_json(EXPECT_STATUS(1, "verify", "tenth.stencil", "--json").out,
                "assert not j['agrees']\n"
                "assert j['difference'] == dict(step=1, kind='field', name='u', point=[2, 1],\n"
                "    value=float(np.float32(0.1)), reference=0.1, tolerance=0)");
}
END_TEST

START_TEST(names_the_point_and_part_of_a_complex_field) {
    use_careless_compiler();
    write_scratch("tenth.stencil",
                  "axis x = 4 cells\naxis y = 3 cells\nfield z[2] : complex\n"
                  "init { z[1] = I * (ix >= 2 && iy >= 1) }\nstep { z[1] *= 0.1 }\n");
    EXPECT_ERROR(1, "the field 'z' differs at [1, 2, 1] in its imaginary part", "verify",
                 "tenth.stencil");
    expect_json(EXPECT_STATUS(1, "verify", "tenth.stencil", "--json").out,
                "assert j['difference'] == dict(step=1, kind='field', name='z', point=[1, 2, 1],\n"
                "    part='imaginary', value=float(np.float32(0.1)), reference=0.1, tolerance=0)");
}
END_TEST

START_TEST(transforms_and_solves_agree) {
    write_scratch("modes.stencil",
                  "axis x = 18 cells periodic\naxis y = 5 cells periodic\n"
                  "field z : complex\nspectrum S\ninit { z = random(1) }\n"
                  "step { S = fft(re(z));  z = ifft(fft(z)) }\noutput twice = 2 * S\n");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "verify", "modes.stencil", "--backend", "tcc").out,
                    "to rounding");
    write_scratch("solve.stencil",
                  "axis x = 40 cells\nfield p\nboundary p: value 0\n"
                  "step { solve p with method = cg { laplace(p) == random(1) } }\n");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "verify", "solve.stencil", "--backend", "tcc").out,
                    "to its tolerances");
}
END_TEST

// Compares two copies of a spec in which one scalar has different values. Returns the kind of thing
// that differs.
static const char *compare_with(const char *spec, double value, double reference, bool needs_bits) {
    sj_program *programs[] = {sj_open_text(spec), sj_open_text(spec)};
    for (int i = 0; i < 2; i++) {
        sj_set_option(programs[i], "backend", "reference");
        sj_set(programs[i], "s", i ? reference : value);
        ck_assert_msg(sj_run(programs[i], 0) == SJ_OK, "%s", sj_error(programs[i]));
    }
    Arena arena = {0};
    ProgramFacts facts;
    ck_assert(program_facts(programs[0], &facts) == SJ_OK);
    Comparison comparison =
        comparison_create(&arena, programs[0], programs[1], needs_bits, facts.precision);
    bool agrees =
        comparison_check_state(&comparison, 0) && comparison_check_outputs(&comparison, 0);
    ck_assert(agrees == !comparison.mismatch.kind);
    arena_destroy(&arena);
    sj_close(programs[0]);
    sj_close(programs[1]);
    return agrees ? "nothing" : comparison.mismatch.kind;
}

START_TEST(bits_and_rounding_are_told_apart) {
    const char *spec =
        "axis x = 70000 cells  scalar s = 0  field u  init { u = ix == nx - 1 ? s : 0 }";
    ck_assert_str_eq(compare_with(spec, nextafter(1, 2), 1, true), "field");
    ck_assert_str_eq(compare_with(spec, nextafter(1, 2), 1, false), "nothing");
    ck_assert_str_eq(compare_with(spec, -0.0, 0, true), "field");
    ck_assert_str_eq(compare_with(spec, 1e-30 * (1 + 1e-11), 1e-30, false), "field");
    ck_assert_str_eq(compare_with("scalar s = 0", 2, 1, false), "scalar");
}
END_TEST

START_TEST(nan_and_infinity_agree_only_with_themselves) {
    const char *root = "scalar s = 0  axis x = 2 cells  field u  init { u = sqrt(s);  s = 0 }";
    ck_assert_str_eq(compare_with(root, -1, -2, true), "nothing");
    ck_assert_str_eq(compare_with(root, -1, 1, false), "field");
    const char *pole = "scalar s = 0  output inverse = 1 / s";
    ck_assert_str_eq(compare_with(pole, 0, 0, false), "nothing");
    ck_assert_str_eq(compare_with(pole, -0.0, 0, false), "output");
}
END_TEST

START_TEST(both_parts_share_a_scale) {
    const char *spec = "axis x = 70000 cells  scalar s = 0  field z : complex\n"
                       "init { z = 1 + I * (ix == nx - 1 ? s : 0);  s = 0 }";
    ck_assert_str_eq(compare_with(spec, 1e-16, -1e-16, false), "nothing");
    ck_assert_str_eq(compare_with(spec, 1e-12, 0, false), "field");
}
END_TEST

#define SOLVE_FROM_GUESS(right_side)                                                               \
    "axis x = 200 cells periodic  scalar s = 0, work = 0  field p\n"                               \
    "init { p = s * random(1)\n"                                                                   \
    "       solve p with method = cg, tol = 1e-6 { p - laplace(p) == " right_side " }\n"           \
    "       let count = iterations;  work += 2 * count;  s = 0 }\n"                                \
    "output last = iterations  output mean_work = work / 2  output top = maxval(p)"

START_TEST(a_solve_may_differ_by_its_tolerance_and_in_its_count) {
    ck_assert_str_eq(compare_with(SOLVE_FROM_GUESS("sin(x)"), 1000, 0, false), "nothing");
    ck_assert_str_eq(compare_with(SOLVE_FROM_GUESS("sin(x) + s"), 1e-3, 0, false), "field");
}
END_TEST

Suite *command_verify_suite(void) {
    TCase *tests = command_case_create("command_verify");
    tcase_add_test(tests, every_back_end_agrees);
    tcase_add_test(tests, makes_at_most_ten_steps_unless_asked);
    tcase_add_test(tests, both_programs_get_the_sets_options_and_loads);
    tcase_add_test(tests, a_state_that_depends_on_a_sum_agrees_to_rounding);
    tcase_add_test(tests, names_the_first_step_field_and_point_that_differ);
    tcase_add_test(tests, names_the_point_and_part_of_a_complex_field);
    tcase_add_test(tests, transforms_and_solves_agree);
    tcase_add_test(tests, bits_and_rounding_are_told_apart);
    tcase_add_test(tests, nan_and_infinity_agree_only_with_themselves);
    tcase_add_test(tests, both_parts_share_a_scale);
    tcase_add_test(tests, a_solve_may_differ_by_its_tolerance_and_in_its_count);
    Suite *suite = suite_create("command_verify");
    suite_add_tcase(suite, tests);
    return suite;
}
