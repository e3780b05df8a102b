// The C API as a guest: in the host's threads, floating-point mode and signals, and through dlopen.
#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#include "api_support.h"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

enum { ROWS = 12, COLUMNS = 37, HOST_THREADS = 3 };

// Its results depend on the rounding of literals, consts, scalars and kernels, and `tiny` holds
// denormals.
static const char DELICATE[] = SJ_SPEC(
    const variant = 0, third = 1 / 3;
    axis x = 12 cells from 0 to 0.7 periodic;
    axis y = 37 cells periodic;
    scalar rate = 0.1;
    field f[smooth, tiny];
    init { smooth = random(1) + x + variant; tiny = 1e-300 * random(2); }
    step {
        smooth = third * smooth[ix+1] + rate * sqrt(smooth[iy-1]) + 0.3 * maxval(smooth);
        tiny *= 1e-5;
        rate = rate / 1.7;
    }
);

// It holds no Check assertion, so that any thread may run it.
typedef struct {
    const char *backend;
    int variant;
    bool flushes;
    double values[2][ROWS][COLUMNS];
    char error[512];
} Job;

static void *run_job(void *context) {
    Job *job = context;
    sj_program *program = sj_open_text(DELICATE);
    sj_set_option(program, "backend", job->backend);
    sj_set_option(program, "threads", "3");
    sj_set_option(program, "schedule", "default,x-grain=1");
    sj_set_option(program, "flush-denormals", job->flushes ? "1" : "0");
    sj_set(program, "variant", job->variant);
    sj_run(program, 3);
    if (sj_read(program, "f", job->values, SJ_F64, 3, SIZES(2, ROWS, COLUMNS), NULL) != SJ_OK)
        snprintf(job->error, sizeof job->error, "%s", sj_error(program));
    sj_close(program);
    return NULL;
}

static void assert_as_if_alone(const Job *job) {
    Job alone = {.backend = "reference", .variant = job->variant};
    run_job(&alone);
    ck_assert_str_eq(alone.error, "");
    ck_assert_str_eq(job->error, "");
    ck_assert_double_gt(alone.values[1][0][0], 0);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are what is promised
    ck_assert(memcmp(job->values, alone.values, sizeof alone.values) == 0);
}

// Two of the threads race to compile the same source.
static void describe_jobs(Job *jobs, const char *backend) {
    for (int i = 0; i < HOST_THREADS; i++)
        jobs[i] = (Job){.backend = backend, .variant = i / 2};
    use_cold_cache();
}

START_TEST(separate_programs_run_on_separate_pthreads) {
    Job jobs[HOST_THREADS];
    pthread_t threads[HOST_THREADS];
    describe_jobs(jobs, BACKEND);
    for (int i = 0; i < HOST_THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_job, &jobs[i]), 0);
    for (int i = 0; i < HOST_THREADS; i++)
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
    for (int i = 0; i < HOST_THREADS; i++)
        assert_as_if_alone(&jobs[i]);
}
END_TEST

START_TEST(each_thread_of_an_openmp_region_runs_a_program) {
    Job jobs[HOST_THREADS];
    describe_jobs(jobs, BACKEND);
#pragma omp parallel for num_threads(HOST_THREADS)
    for (int i = 0; i < HOST_THREADS; i++)
        run_job(&jobs[i]);
    for (int i = 0; i < HOST_THREADS; i++)
        assert_as_if_alone(&jobs[i]);
}
END_TEST

START_TEST(one_thread_of_an_openmp_region_runs_a_program) {
    Job job = {.backend = BACKEND};
#pragma omp parallel num_threads(HOST_THREADS)
#pragma omp single
    run_job(&job);
    assert_as_if_alone(&job);
}
END_TEST

// Arithmetic shows the mode of every unit, which fegetround need not.
static bool rounds_upward(void) {
    volatile double one = 1;
    return one + 0x1p-80 > 1;
}

static bool keeps_denormals(void) {
    volatile double smallest_normal = 0x1p-1022;
    volatile double half = smallest_normal / 2;
    return half * 2 == smallest_normal;
}

// The library's workers are the host's too, so each thread of the team is changed and asked.
static void round_in_team(int mode) {
#pragma omp parallel num_threads(HOST_THREADS)
    fesetround(mode);
}

static bool holds_in_team(bool (*test)(void)) {
    bool holds = true;
#pragma omp parallel num_threads(HOST_THREADS) reduction(&& : holds)
    holds = test();
    return holds;
}

START_TEST(the_rounding_mode_of_the_host_is_kept_and_changes_nothing) {
    Job job = {.backend = BACKEND};
    round_in_team(FE_UPWARD);
    run_job(&job);
    bool is_kept = holds_in_team(rounds_upward) && fegetround() == FE_UPWARD;
    round_in_team(FE_TONEAREST);
    ck_assert(is_kept);
    assert_as_if_alone(&job);
}
END_TEST

START_TEST(flushing_denormals_ends_with_the_call) {
    Job job = {.backend = BACKEND, .flushes = true};
    run_job(&job);
    ck_assert_str_eq(job.error, "");
    ck_assert(holds_in_team(keeps_denormals));
}
END_TEST

#ifdef __SSE2__
enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40 };

static void set_control_in_team(unsigned control) {
#pragma omp parallel num_threads(HOST_THREADS)
    _mm_setcsr(control);
}

static bool flushes_denormals(void) {
    return !keeps_denormals();
}

START_TEST(flush_to_zero_in_the_host_is_kept_and_changes_nothing) {
    Job job = {.backend = BACKEND};
    unsigned control = _mm_getcsr();
    set_control_in_team(control | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
    run_job(&job);
    bool is_kept = holds_in_team(flushes_denormals);
    set_control_in_team(control);
    ck_assert(is_kept);
    assert_as_if_alone(&job);
}
END_TEST
#endif

START_TEST(signals_are_left_alone) {
    struct sigaction before[SIGSYS], after;
    sigset_t blocked_before, blocked_after;
    for (int number = 1; number < SIGSYS; number++)
        sigaction(number, NULL, &before[number]);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked_before);
    use_cold_cache();
    Job job = {.backend = BACKEND};
    run_job(&job);
    ck_assert_str_eq(job.error, "");
    pthread_sigmask(SIG_BLOCK, NULL, &blocked_after);
    for (int number = 1; number < SIGSYS; number++) {
        sigaction(number, NULL, &after);
        ck_assert_msg(after.sa_handler == before[number].sa_handler, "signal %d", number);
        ck_assert_int_eq(sigismember(&blocked_after, number), sigismember(&blocked_before, number));
    }
}
END_TEST

#define LOADED(library, function) ((__typeof__(function) *)loaded_symbol(library, #function))

static void *loaded_symbol(void *library, const char *name) {
    void *symbol = dlsym(library, name);
    ck_assert_msg(symbol, "%s", dlerror());
    return symbol;
}

START_TEST(the_shared_library_runs_a_spec_or_says_why_tcc_cannot) {
    void *library = dlopen(build_path("libstenjit.so"), RTLD_NOW | RTLD_LOCAL);
    ck_assert_msg(library, "%s", dlerror());
    const char *text = "axis x = 100 cells field f init { f = ix } output total = sum(f)";
    double total = 0;
    sj_program *program = LOADED(library, sj_open_text)(text);
    LOADED(library, sj_set_option)(program, "backend", BACKEND);
    LOADED(library, sj_get)(program, "total", &total);
    const char *error = LOADED(library, sj_error)(program);
    if (error && strcmp(BACKEND, "tcc") == 0) {
        EXPECT_CONTAINS(error, "libtcc");
        EXPECT_CONTAINS(error, "shared");
    } else {
        ck_assert_pstr_eq(error, NULL);
        ck_assert_double_eq(total, 4950);
    }
    LOADED(library, sj_close)(program);
    ck_assert_int_eq(dlclose(library), 0);
}
END_TEST

Suite *api_host_suite(void) {
    Suite *suite = suite_create("api_host");
    TCase *tests = add_case(suite, "threads");
    add_on_each_backend(tests, separate_programs_run_on_separate_pthreads);
    add_on_each_backend(tests, each_thread_of_an_openmp_region_runs_a_program);
    add_on_each_backend(tests, one_thread_of_an_openmp_region_runs_a_program);

    tests = add_case(suite, "process");
    add_on_each_backend(tests, the_rounding_mode_of_the_host_is_kept_and_changes_nothing);
    add_on_each_backend(tests, flushing_denormals_ends_with_the_call);
#ifdef __SSE2__
    add_on_each_backend(tests, flush_to_zero_in_the_host_is_kept_and_changes_nothing);
#endif
    add_on_each_backend(tests, signals_are_left_alone);
    add_on_each_backend(tests, the_shared_library_runs_a_spec_or_says_why_tcc_cannot);
    return suite;
}
