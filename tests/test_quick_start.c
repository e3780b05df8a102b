// On a cold cache, `auto` starts on libtcc's code. The compiler here waits for a file that the test
// makes, so nothing depends on the clock.
#include <stdio.h>
#include <stdlib.h>

#include "api_support.h"
#include "tiny_kernels.h"

// The state depends on sums of every kind, and on functions that are not exact.
static const char SPEC[] = SJ_SPEC(
    axis x = 13 cells;  axis y = 37 cells periodic;
    field T;  field rows over x;  field columns over y;  boundary T: gradient 0;
    init { T = random(1) * exp(x / 3); }
    step {
        rows = sum(T over y);
        columns = sum(T over x);
        T += 0.1 * laplace(T) + (sin(T) * cos(T) + rows - columns) / sum(T^2 where iy > 2);
    }
    output total = sum(T);
);

static void use_held_compiler(const char *compiler) {
    char script[4096];
    snprintf(script, sizeof script,
             "while [ ! -e '%s' ] && [ -e \"$0\" ]; do sleep 0.01; done\nexec %s \"$@\"",
             scratch_path("go"), compiler);
    use_compiler_script("held-cc", script);
    use_cold_cache();
}

static sj_program *open_automatic(const char *real) {
    sj_program *program = open_on("auto", SPEC);
    ASSERT_OK(program, sj_set_option(program, "real", real));
    // A CPU's architecture keeps `auto` off any GPU.
    sj_program *probe = open_on("cpu", SPEC);
    ASSERT_OK(program, sj_set_option(program, "arch", facts_of(probe).arch));
    sj_close(probe);
    return program;
}

START_TEST(steps_are_made_before_the_compiler_ends_and_keep_their_bits) {
    const char *real = _i ? "f32" : "f64";
    use_held_compiler("cc");
    sj_program *early = open_automatic(real);
    ASSERT_OK(early, sj_run(early, 3));
    double early_total = number_named(early, "total");
    ck_assert_int_eq(facts_of(early).compiled, 0);
    write_scratch("go", "");
    while (facts_of(early).compiled == 0)
        ASSERT_OK(early, sj_run(early, 1));
    ASSERT_OK(early, sj_run(early, 2));
    ASSERT_OK(early, sj_prepare(early));

    sj_program *warm = open_automatic(real);
    ASSERT_OK(warm, sj_run(warm, 3));
    ck_assert(have_same_bits(number_named(warm, "total"), early_total));
    ASSERT_OK(warm, sj_run(warm, (int64_t)number_named(early, "istep") - 3));
    assert_same_state(early, warm);
    ck_assert_int_eq(facts_of(warm).compiled, 0);
    ck_assert_str_eq(facts_of(early).backend, "cpu");
    sj_close(early);
    sj_close(warm);
}
END_TEST

START_TEST(closing_fills_the_cache) {
    use_cold_cache();
    for (int turn = 0; turn < 2; turn++) {
        sj_program *program = open_automatic("f64");
        if (turn == 1)
            ASSERT_OK(program, sj_set_option(program, "backend", "cpu"));
        ASSERT_OK(program, sj_run(program, 1));
        ck_assert(turn == 0 || facts_of(program).compiled == 0);
        sj_close(program);
    }
}
END_TEST

START_TEST(a_compiler_that_fails_later_is_reported) {
    use_held_compiler("false");
    sj_program *program = open_automatic("f64");
    ASSERT_OK(program, sj_run(program, 1));
    write_scratch("go", "");
    ASSERT_REFUSED(program, sj_run(program, INT64_MAX), "failed with status 1");
    sj_close(program);
}
END_TEST

START_TEST(the_command_counts_what_was_built_meanwhile) {
    use_cold_cache();
    const char *path = write_scratch("sums.stencil", SPEC);
    CommandResult cold = STENJIT("run", path, "--steps", "2", "--json");
    CommandResult warm = STENJIT("run", path, "--steps", "2", "--json");
    ck_assert_double_gt(json_number(cold.out, "compiled"), 0);
    ck_assert_double_eq(json_number(warm.out, "compiled"), 0);
    ck_assert_double_eq(json_number(cold.out, "total"), json_number(warm.out, "total"));
    command_result_free(&cold);
    command_result_free(&warm);
}
END_TEST

START_TEST(a_cache_that_cannot_be_written_draws_its_warning) {
    const char *path = write_scratch("sums.stencil", SPEC);
    setenv("STENJIT_CACHE", scratch_path("sums.stencil/cache"), 1);
    CommandResult result = STENJIT("run", path, "--steps", "2");
    ck_assert_int_eq(result.status, 0);
    EXPECT_CONTAINS(result.err, "will not be kept");
    command_result_free(&result);
}
END_TEST

Suite *quick_start_suite(void) {
    Suite *suite = suite_create("quick_start");
    if (!is_backend_tested("tcc"))
        return suite;
    TCase *tests = add_case(suite, "quick_start");
    tcase_add_loop_test(tests, steps_are_made_before_the_compiler_ends_and_keep_their_bits, 0, 2);
    tcase_add_test(tests, closing_fills_the_cache);
    tcase_add_test(tests, a_compiler_that_fails_later_is_reported);
    tcase_add_test(tests, the_command_counts_what_was_built_meanwhile);
    tcase_add_test(tests, a_cache_that_cannot_be_written_draws_its_warning);
    return suite;
}
