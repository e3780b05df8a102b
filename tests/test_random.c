// Holds the compiled back ends to the reference's bits on random specs, through `stenjit verify`.
// A test's index is its seed. With $STENJIT_TEST_KEEP_SPECS set, specs that pass are kept too.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "api_support.h"
#include "random_spec.h"

static const char *keep_spec(int seed) {
    char name[64];
    snprintf(name, sizeof name, "random-%d.stencil", seed);
    const char *path = build_path(name);
    ck_assert(random_spec_save(seed, path));
    return path;
}

// Successive `turn`s take each of 1, 2 and 3 threads.
static void verify_seed(int seed, const char *backend, const char *schedule, int turn) {
    static const char *const thread_counts[] = {"1", "2", "3"};
    const char *threads = thread_counts[(unsigned)(seed + turn) % 3];
    const char *path = scratch_path("random.stencil");
    ck_assert(random_spec_save(seed, path));
    if (getenv("STENJIT_TEST_KEEP_SPECS"))
        keep_spec(seed);
    CommandResult result = STENJIT("verify", path, "--steps", "3", "--backend", backend,
                                   "--threads", threads, "--schedule", schedule);
    if (result.status != 0)
        ck_abort_msg("seed %d ended with status %d:\n"
                     "stenjit verify %s --steps 3 --backend %s --threads %s --schedule %s\n"
                     "%.2000s%.4000s",
                     seed, result.status, keep_spec(seed), backend, threads, schedule, result.out,
                     result.err);
    command_result_free(&result);
}

START_TEST(cpu_with_the_default_schedule) {
    verify_seed(_i, "cpu", "default,x-grain=1", 0);
}
END_TEST

START_TEST(cpu_with_the_naive_schedule) {
    verify_seed(_i, "cpu", "naive,x-grain=1", 1);
}
END_TEST

START_TEST(cpu_with_a_random_schedule) {
    char *schedule = random_schedule(_i);
    verify_seed(_i, "cpu", schedule, 2);
    free(schedule);
}
END_TEST

START_TEST(tcc_with_the_default_schedule) {
    verify_seed(_i, "tcc", "default,x-grain=1", 1);
}
END_TEST

static void verify_on_gpus(int seed, const char *form) {
    char *schedule = form ? random_gpu_schedule(seed, form) : NULL;
    if (is_backend_tested("cuda"))
        verify_seed(seed, "cuda", form ? schedule : "default", 0);
    if (is_backend_tested("hip"))
        verify_seed(seed, "hip", form ? schedule : "default", 0);
    free(schedule);
}

START_TEST(gpu_with_the_default_schedule) {
    verify_on_gpus(_i, NULL);
}
END_TEST

START_TEST(gpu_in_the_direct_form) {
    verify_on_gpus(_i, "direct");
}
END_TEST

START_TEST(gpu_in_the_streaming_form) {
    verify_on_gpus(_i, "stream");
}
END_TEST

typedef struct {
    bool is_finite, varies;
} Health;

static Health health_after_three_steps(int seed) {
    char *text = random_spec(seed);
    sj_program *program = sj_open_text(text);
    free(text);
    sj_set_option(program, "backend", "reference");
    if (sj_run(program, 3) != SJ_OK)
        ck_abort_msg("seed %d, kept in %s: %s", seed, keep_spec(seed), sj_error(program));
    Health health = {.is_finite = true};
    const char *name;
    for (int field = 0; (name = sj_name(program, SJ_FIELD, field)); field++) {
        int64_t count;
        double *values = values_named(program, name, &count);
        for (int64_t i = 0; i < count; i++) {
            health.is_finite &= isfinite(values[i]) != 0;
            health.varies |= field == 0 && values[i] != values[0];
        }
        free(values);
    }
    sj_close(program);
    return health;
}

// A state that is NaN or constant would agree on every back end, whatever their faults.
START_TEST(most_specs_end_finite_and_varied) {
    enum { SEEDS = 30 };
    int finite = 0, varied = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        Health health = health_after_three_steps(seed);
        finite += health.is_finite;
        varied += health.varies;
    }
    ck_assert_int_ge(finite, SEEDS * 9 / 10);
    ck_assert_int_ge(varied, SEEDS * 8 / 10);
}
END_TEST

Suite *random_suite(void) {
    Suite *suite = suite_create("random");
    if (is_backend_tested("cpu")) {
        add_seeds(suite, "default", cpu_with_the_default_schedule);
        add_seeds(suite, "naive", cpu_with_the_naive_schedule);
        add_seeds(suite, "scheduled", cpu_with_a_random_schedule);
    }
    if (is_backend_tested("tcc"))
        add_seeds(suite, "tcc", tcc_with_the_default_schedule);
    if (is_backend_tested("cuda") || is_backend_tested("hip")) {
        add_seeds(suite, "gpu", gpu_with_the_default_schedule);
        add_seeds(suite, "direct", gpu_in_the_direct_form);
        add_seeds(suite, "stream", gpu_in_the_streaming_form);
    }
    if (is_backend_tested("reference"))
        tcase_add_test(add_case(suite, "generator"), most_specs_end_finite_and_varied);
    return suite;
}
