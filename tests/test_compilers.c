// The system compiler and libtcc, through their common interface.
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "support.h"
#include "tiny_kernels.h"

static const Compiler *const COMPILERS[] = {&SYSTEM_COMPILER, &TCC_COMPILER};

static void *build_source(const Compiler *compiler, const char *source) {
    void *module;
    BuildJob job = kernel_job(&source, 1, &module);
    Error error = {0};
    ck_assert_msg(compiler->build(&job, &error), "%s", error.message);
    return module;
}

static void expect_failure(const Compiler *compiler, const char *source, const char *words) {
    void *module;
    BuildJob job = kernel_job(&source, 1, &module);
    Error error = {0};
    ck_assert(!compiler->build(&job, &error));
    EXPECT_CONTAINS(error.message, words);
}

static int count_open_files(void) {
    int count = 0;
    struct stat status;
    for (int file = 0; file < 256; file++)
        count += fstat(file, &status) == 0;
    return count;
}

START_TEST(each_source_gets_its_own_module) {
    enum { COUNT = 5 };
    const Compiler *compiler = COMPILERS[_i];
    AnswerSource texts[COUNT];
    const char *sources[COUNT];
    void *modules[COUNT];
    for (int i = 0; i < COUNT; i++) {
        texts[i] = answer_source(10 + i);
        sources[i] = texts[i].text;
    }
    int open_files = count_open_files();
    BuildJob job = kernel_job(sources, COUNT, modules);
    Error error = {0};
    ck_assert_msg(compiler->build(&job, &error), "%s", error.message);
    ck_assert_int_eq(job.built, COUNT);
    for (int i = 0; i < COUNT; i++) {
        ck_assert_int_eq(call_answer(compiler, modules[i]), 10 + i);
        ck_assert(!compiler->find(modules[i], "question"));
        compiler->unload(modules[i]);
    }
    ck_assert_int_eq(count_open_files(), open_files);
    ck_assert_int_eq(count_scratch_files("tmp/*"), 0);
}
END_TEST

START_TEST(a_failure_leaves_no_module) {
    const char *sources[] = {"int first;", "int second;", "int f(void) { return mistake; }"};
    void *modules[3];
    int open_files = count_open_files();
    BuildJob job = kernel_job(sources, 3, modules);
    Error error = {0};
    ck_assert(!COMPILERS[_i]->build(&job, &error));
    EXPECT_CONTAINS(error.message, "mistake");
    ck_assert(!modules[0] && !modules[1] && !modules[2]);
    ck_assert_int_eq(count_open_files(), open_files);
    ck_assert_int_eq(count_scratch_files("tmp/*"), 0);
    ck_assert_int_eq(build_answer(COMPILERS[_i], 1), 1);
}
END_TEST

START_TEST(an_undefined_function_is_an_error) {
    expect_failure(COMPILERS[_i], "int nowhere(void); int f(void) { return nowhere(); }",
                   "nowhere");
    ck_assert_int_eq(count_scratch_files("cache/binaries/*"), 0);
}
END_TEST

START_TEST(maths_functions_are_linked) {
    const char *source = "double exp(double); float sinf(float);"
                         "double f(double x) { return exp(x) + sinf((float)x); }";
    const MathSymbol symbols[] = {{"exp", (AnyFunction *)exp}, {"sinf", (AnyFunction *)sinf}};
    void *module;
    BuildJob job = kernel_job(&source, 1, &module);
    job.symbols = symbols;
    job.symbol_count = COUNT_OF(symbols);
    Error error = {0};
    ck_assert_msg(COMPILERS[_i]->build(&job, &error), "%s", error.message);
    double (*f)(double) = (double (*)(double))COMPILERS[_i]->find(module, "f");
    volatile double x = 0.75;
    ck_assert_double_eq(f(x), exp(x) + sinf((float)x));
    COMPILERS[_i]->unload(module);
}
END_TEST

START_TEST(conversions_and_copies_need_no_other_library) {
    void *module =
        build_source(COMPILERS[_i], "typedef unsigned long long U; struct S { double a[99]; };"
                                    "void f(U *u, double *d, float *s, struct S *p) {"
                                    "  d[0] = u[0]; s[0] = u[0]; u[1] = d[0]; u[2] = s[0];"
                                    "  struct S zero = {0}; p[1] = p[0]; p[0] = zero; }");
    typedef void Function(uint64_t *, double *, float *, double(*)[99]);
    uint64_t whole[3] = {0xc000000000000001U};
    double wide;
    float narrow;
    double blocks[2][99] = {{[98] = 7}};
    ((Function *)COMPILERS[_i]->find(module, "f"))(whole, &wide, &narrow, blocks);
    ck_assert(wide == 0x3p62 && narrow == 0x3p62F);
    ck_assert(whole[1] == 0xc000000000000000U && whole[2] == whole[1]);
    ck_assert(blocks[0][98] == 0 && blocks[1][98] == 7);
    COMPILERS[_i]->unload(module);
}
END_TEST

START_TEST(a_product_and_a_sum_round_separately) {
    void *module =
        build_source(COMPILERS[_i], "double f(double a, double b, double c) { return a*b + c; }");
    typedef double Function(double, double, double);
    Function *f = (Function *)COMPILERS[_i]->find(module, "f");
    ck_assert_double_eq(f(1 + 0x1p-30, 1 - 0x1p-30, -1), 0);
    COMPILERS[_i]->unload(module);
}
END_TEST

typedef struct {
    const Compiler *compiler;
    int first_value;
    int failures;
} ThreadWork;

static void *build_several(void *context) {
    ThreadWork *work = context;
    for (int i = 0; i < 30; i++)
        work->failures += build_answer(work->compiler, (work->first_value + i) % 3) < 0;
    return NULL;
}

START_TEST(threads_build_at_the_same_time) {
    pthread_t threads[4];
    ThreadWork work[4];
    for (int i = 0; i < COUNT_OF(threads); i++) {
        work[i] = (ThreadWork){.compiler = COMPILERS[_i], .first_value = i};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, build_several, &work[i]), 0);
    }
    for (int i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        ck_assert_int_eq(work[i].failures, 0);
    }
}
END_TEST

START_TEST(libtcc_needs_no_compiler_and_no_cache) {
    setenv("PATH", scratch_path("nothing"), 1);
    ck_assert_int_eq(build_answer(&TCC_COMPILER, 3), 1);
    ck_assert_int_eq(build_answer(&TCC_COMPILER, 3), 1);
    ck_assert_int_eq(count_scratch_files("cache"), 0);
}
END_TEST

START_TEST(a_missing_compiler_names_the_cures) {
    setenv("PATH", scratch_path("nothing"), 1);
    char description[256];
    Error error = {0};
    ck_assert(!SYSTEM_COMPILER.probe(NULL, description, sizeof description, &error));
    ck_assert(strstr(error.message, "gcc") && strstr(error.message, "--backend tcc"));
    setenv("STENJIT_CC", "absent-cc -O1", 1);
    expect_failure(&SYSTEM_COMPILER, "int x;", "'absent-cc' that STENJIT_CC names");
}
END_TEST

START_TEST(probing_and_a_warm_cache_start_no_process) {
    const char *compiler = use_compiler_script("logging", "touch \"$0.ran\"; exec cc \"$@\"");
    ck_assert_int_eq(build_answer(&SYSTEM_COMPILER, 1), 1);
    ck_assert_int_eq(unlink(scratch_path("logging.ran")), 0);
    char description[1024];
    Error error = {0};
    ck_assert(SYSTEM_COMPILER.probe(NULL, description, sizeof description, &error));
    ck_assert_str_eq(description, compiler);
    ck_assert_int_eq(build_answer(&SYSTEM_COMPILER, 1), 0);
    ck_assert_int_eq(count_scratch_files("logging.ran"), 0);
}
END_TEST

START_TEST(the_compiler_may_have_arguments) {
    setenv("STENJIT_CC", " env  cc -DVALUE=41 ", 1);
    void *module = build_source(&SYSTEM_COMPILER, "int answer(void) { return VALUE; }");
    ck_assert_int_eq(call_answer(&SYSTEM_COMPILER, module), 41);
    SYSTEM_COMPILER.unload(module);
}
END_TEST

static const struct {
    const char *script, *words;
} BROKEN_COMPILERS[] = {
    {"echo first words; seq 100000 >&2; exit 4", "failed with status 4:\nfirst words\n1\n2\n"},
    {"kill -KILL $$", "was ended by signal 9"},
    {"exit 0", "made no binary"},
    {"for last; do :; done; echo rubbish >\"$last\"", "cannot load"},
};

START_TEST(a_broken_compiler_is_reported) {
    use_compiler_script("broken", BROKEN_COMPILERS[_i].script);
    expect_failure(&SYSTEM_COMPILER, "int x;", BROKEN_COMPILERS[_i].words);
    ck_assert_int_eq(count_scratch_files("cache/binaries/*"), 0);
}
END_TEST

// Each run of the compiler waits until a second has started.
START_TEST(sources_compile_side_by_side) {
    use_compiler_script("meeting", "touch \"$0.$$\"; for i in $(seq 300); do"
                                   "  [ $(ls \"$0\".* | wc -l) = 2 ] && exec cc \"$@\"; sleep 0.1;"
                                   "done; exit 1");
    BuildJob job = kernel_job((const char *[]){"int first;", "int second;"}, 2, NULL);
    Error error = {0};
    ck_assert_msg(SYSTEM_COMPILER.build(&job, &error), "%s", error.message);
}
END_TEST

START_TEST(the_host_may_ignore_sigchld) {
    signal(SIGCHLD, SIG_IGN);
    ck_assert_int_eq(build_answer(&SYSTEM_COMPILER, 5), 1);
    expect_failure(&SYSTEM_COMPILER, "int f(void) { return mistake; }", "mistake");
    ck_assert(signal(SIGCHLD, SIG_DFL) == SIG_IGN);
}
END_TEST

START_TEST(the_host_may_have_closed_its_streams) {
    int saved[3];
    for (int stream = 0; stream < 3; stream++)
        saved[stream] = dup(stream);
    for (int stream = 0; stream < 3; stream++)
        close(stream);
    int cold = build_answer(&SYSTEM_COMPILER, 6);
    int warm = build_answer(&SYSTEM_COMPILER, 6);
    for (int stream = 0; stream < 3; stream++)
        dup2(saved[stream], stream);
    ck_assert_int_eq(cold, 1);
    ck_assert_int_eq(warm, 0);
}
END_TEST

START_TEST(a_reused_descriptor_does_not_give_an_old_module) {
    bool was_open[64];
    struct stat status;
    for (int file = 0; file < COUNT_OF(was_open); file++)
        was_open[file] = fstat(file, &status) == 0;
    void *module = build_source(&SYSTEM_COMPILER, answer_source(1).text);
    for (int file = 0; file < COUNT_OF(was_open); file++)
        if (!was_open[file])
            close(file);
    ck_assert_int_eq(build_answer(&SYSTEM_COMPILER, 2), 1);
    ck_assert_int_eq(call_answer(&SYSTEM_COMPILER, module), 1);
    SYSTEM_COMPILER.unload(module);
}
END_TEST

START_TEST(a_stale_tmpdir_is_passed_over) {
    setenv("TMPDIR", scratch_path("gone"), 1);
    ck_assert_int_eq(build_answer(&SYSTEM_COMPILER, 7), 1);
}
END_TEST

static bool has_two_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) >= 2;
}

static TCase *common_case(void) {
    TCase *tests = tcase_create("common");
    tcase_add_checked_fixture(tests, isolate_compilers, NULL);
    int count = COUNT_OF(COMPILERS);
    tcase_add_loop_test(tests, each_source_gets_its_own_module, 0, count);
    tcase_add_loop_test(tests, a_failure_leaves_no_module, 0, count);
    tcase_add_loop_test(tests, an_undefined_function_is_an_error, 0, count);
    tcase_add_loop_test(tests, maths_functions_are_linked, 0, count);
    tcase_add_loop_test(tests, conversions_and_copies_need_no_other_library, 0, count);
    tcase_add_loop_test(tests, a_product_and_a_sum_round_separately, 0, count);
    tcase_add_loop_test(tests, threads_build_at_the_same_time, 0, count);
    tcase_add_test(tests, libtcc_needs_no_compiler_and_no_cache);
    return tests;
}

static TCase *system_case(void) {
    TCase *tests = tcase_create("system");
    tcase_add_checked_fixture(tests, isolate_compilers, NULL);
    tcase_add_test(tests, a_missing_compiler_names_the_cures);
    tcase_add_test(tests, probing_and_a_warm_cache_start_no_process);
    tcase_add_test(tests, the_compiler_may_have_arguments);
    tcase_add_loop_test(tests, a_broken_compiler_is_reported, 0, COUNT_OF(BROKEN_COMPILERS));
    if (has_two_cores())
        tcase_add_test(tests, sources_compile_side_by_side);
    tcase_add_test(tests, the_host_may_ignore_sigchld);
    tcase_add_test(tests, the_host_may_have_closed_its_streams);
    tcase_add_test(tests, a_reused_descriptor_does_not_give_an_old_module);
    tcase_add_test(tests, a_stale_tmpdir_is_passed_over);
    return tests;
}

Suite *compilers_suite(void) {
    Suite *suite = suite_create("compilers");
    suite_add_tcase(suite, common_case());
    suite_add_tcase(suite, system_case());
    return suite;
}
