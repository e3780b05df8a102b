// Runs gpu-check on the test double: its trial passes and gives no speeds, and it goes on past a
// failure, a crash and a hang.
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "api_support.h"
#include "gpu_double/rig/rig.h"

#define GPU_CHECK(...)                                                                             \
    run_gpu_check((const char *const[]){build_path("tests/gpu-check"), __VA_ARGS__, NULL})

static CommandResult run_gpu_check(const char *const *words) {
    setenv("LD_LIBRARY_PATH", build_path("gpu-double"), 1);
    setenv("TMPDIR", scratch_path(""), 1);
    return run_program(words);
}

// The real one needs a real GPU.
static void put_sanitizer_on_path(const char *script) {
    char path[8192];
    ck_assert_int_eq(chmod(write_scratch("compute-sanitizer", script), 0700), 0);
    snprintf(path, sizeof path, "%s:%s", scratch_path(""), getenv("PATH"));
    setenv("PATH", path, 1);
}

static void assert_ended_with(const CommandResult *result, int status) {
    ck_assert_msg(result->status == status, "status %d:\n%.3000s%.500s", result->status,
                  result->out, result->err);
}

// The first row of the table that starts with `name` must hold the outcome and the detail.
static void assert_row(const CommandResult *result, const char *name, const char *outcome,
                       const char *detail) {
    char start[128], row[512];
    snprintf(start, sizeof start, "\n%s ", name);
    const char *table = strstr(result->out, "\ncheck ");
    const char *found = table ? strstr(table, start) : NULL;
    ck_assert_msg(found, "no row \"%s\" in: %.3000s", name, result->out);
    snprintf(row, sizeof row, "%.*s", (int)strcspn(found + 1, "\n"), found + 1);
    ck_assert_msg(strstr(row, outcome) && strstr(row, detail), "not %s with \"%s\": %s", outcome,
                  detail, row);
}

static void assert_gives_no_speeds(const CommandResult *result) {
    ck_assert_ptr_null(strstr(result->out, "/s,"));
    ck_assert_ptr_null(strstr(result->out, "GB/s"));
    ck_assert_ptr_null(strstr(result->out, "microseconds"));
    assert_row(result, "  target: 93% of copy", "skipped", "not timed on the test double");
}

START_TEST(the_trial_passes) {
    put_sanitizer_on_path("#!/bin/sh\nwhile [ \"$2\" != run ]; do shift; done\nexec \"$@\"\n");
    CommandResult result = GPU_CHECK("--trial");
    assert_ended_with(&result, 0);
    assert_row(&result, "graph replay", "passed", "the same values");
    assert_row(&result, "more than 2^31 elements", "passed", "both forms");
    assert_row(&result, "vector_jacobi", "passed", "the answers agree");
    assert_row(&result, "  hand-written", "skipped", "not timed");
    assert_row(&result, "random loops, fused", "passed", "1 passed");
    assert_row(&result, "heat3d, fused", "passed", "the default's bits");
    assert_row(&result, "  depth=2", "skipped", "not timed");
    assert_row(&result, "heat3d, block sweep", "passed", "2 blocks give the default's bits");
    assert_row(&result, "  target: default within 10%", "skipped", "not timed");
    assert_row(&result, "pollu, stiff", "passed", "of the CPU");
    assert_row(&result, "network, stiff", "passed", "of the CPU");
    assert_row(&result, "gallery, form=stream", "passed", "1 passed");
    assert_row(&result, "transforms", "passed", "1 passed");
    assert_row(&result, "compute-sanitizer, racecheck", "passed", "3 passed");
    assert_row(&result, "language, form=direct", "passed", "1 passed");
    assert_row(&result, "random specs,", "passed", "3 passed");
    assert_gives_no_speeds(&result);
    command_result_free(&result);
}
END_TEST

START_TEST(the_double_is_not_timed_outside_a_trial_either) {
    CommandResult result = GPU_CHECK("--only", "speed", "--backend", "hip");
    assert_ended_with(&result, 0);
    assert_row(&result, "  hand-written", "skipped", "CUDA only");
    assert_gives_no_speeds(&result);
    command_result_free(&result);
}
END_TEST

START_TEST(it_goes_on_past_a_planted_fault) {
    setenv("GPU_DOUBLE_FAULT", "barrier", 1);
    CommandResult result = GPU_CHECK("--trial", "--only", "hardware", "--jobs", "1");
    assert_ended_with(&result, 1);
    assert_row(&result, "graph replay", "passed", "");
    assert_row(&result, "more than 2^31 elements", "FAILED", "error: ");
    assert_row(&result, "more than 65535 planes", "FAILED", "error: ");
    assert_row(&result, "all", "FAILED", "3 failed");
    command_result_free(&result);
}
END_TEST

START_TEST(a_wrong_block_fails_the_sweep) {
    setenv("GPU_DOUBLE_WRONG_BLOCK", "32", 1);
    CommandResult result = GPU_CHECK("--trial", "--only", "sweep");
    assert_ended_with(&result, 1);
    assert_row(&result, "heat3d, block sweep", "FAILED", "block=8x4: the field 'T' differs");
    command_result_free(&result);
}
END_TEST

START_TEST(it_goes_on_past_a_crash_and_a_hang) {
    put_sanitizer_on_path("#!/bin/sh\n"
                          "case \"$*\" in\n"
                          "*memcheck*direct) kill -KILL $$ ;;\n"
                          "*memcheck*stream) sleep 100 ;;\n"
                          "esac\n");
    CommandResult result = GPU_CHECK("--trial", "--only", "sanitizer", "--limit", "3");
    assert_ended_with(&result, 1);
    assert_row(&result, "  heat3d.stencil, direct", "FAILED", "it crashed");
    assert_row(&result, "  heat3d.stencil, stream", "FAILED", "no end after 3 s");
    assert_row(&result, "compute-sanitizer, racecheck", "passed", "3 passed");
    command_result_free(&result);
}
END_TEST

START_TEST(it_says_what_the_budget_left_out) {
    CommandResult result = GPU_CHECK("--only", "random", "--seeds", "500", "--budget", "2");
    assert_ended_with(&result, 0);
    assert_row(&result, "random specs,", "0 failed", "out of time");
    command_result_free(&result);
}
END_TEST

START_TEST(it_stops_early_without_a_gpu) {
    setenv("GPU_DOUBLE_DEVICES", "0", 1);
    CommandResult result = GPU_CHECK("--trial");
    assert_ended_with(&result, 1);
    EXPECT_CONTAINS(result.out, "no usable GPU");
    assert_row(&result, "GPU", "FAILED", "CUDA found no device");
    ck_assert_ptr_null(strstr(result.out, "gallery"));
    command_result_free(&result);
}
END_TEST

START_TEST(the_real_nvrtc_accepts_the_hand_written_kernels) {
    if (!has_gpu_tool("/usr/local/cuda/lib64/libnvrtc.so"))
        return;
    rig_open(CUDA);
    setenv("GPU_DOUBLE_CHECK", "1", 1);
    char *source = read_whole_file("tests/gpu_check/hand_written.cu", NULL);
    Compiled compiled = rig_compile(source, NULL, NULL);
    ck_assert_msg(compiled.status == 0, "%s", compiled.log);
    ck_assert_msg(!strstr(compiled.log, "warning"), "%s", compiled.log);
    free(source);
}
END_TEST

Suite *gpu_check_suite(void) {
    Suite *suite = suite_create("gpu_check");
    tcase_add_test(add_case(suite, "trial"), the_trial_passes);
    tcase_add_test(add_case(suite, "hip"), the_double_is_not_timed_outside_a_trial_either);
    TCase *tests = add_case(suite, "failures");
    tcase_add_test(tests, it_goes_on_past_a_planted_fault);
    tcase_add_test(tests, a_wrong_block_fails_the_sweep);
    tcase_add_test(tests, it_goes_on_past_a_crash_and_a_hang);
    tcase_add_test(tests, it_says_what_the_budget_left_out);
    tcase_add_test(tests, it_stops_early_without_a_gpu);
    tcase_add_test(add_case(suite, "nvrtc"), the_real_nvrtc_accepts_the_hand_written_kernels);
    return suite;
}
