// Runs every program in examples/cuda/ on the test double. Each checks its own result.
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "api_support.h"
#include "gpu_double/rig/rig.h"

// The double stands in for this version of the runtime only.
static bool has_runtime(void) {
    const char *home = getenv("CUDA_HOME");
    char path[512];
    snprintf(path, sizeof path, "%s/lib64/libcudart.so.13",
             home && *home ? home : "/usr/local/cuda");
    return has_gpu_tool(path);
}

static CommandResult run_on_double(const char *source) {
    char program[256];
    snprintf(program, sizeof program, "%.*s", (int)(strlen(source) - strlen(".c")), source);
    setenv("LD_LIBRARY_PATH", build_path("gpu-double"), 1);
    return RUN_PROGRAM(build_path(program));
}

START_TEST(every_example_succeeds) {
    if (!has_runtime())
        return;
    glob_t sources;
    ck_assert_int_eq(glob("examples/cuda/*.c", 0, NULL, &sources), 0);
    for (size_t i = 0; i < sources.gl_pathc; i++) {
        CommandResult result = run_on_double(sources.gl_pathv[i]);
        ck_assert_msg(result.status == 0, "%s ended with status %d:\n%s%s", sources.gl_pathv[i],
                      result.status, result.out, result.err);
        EXPECT_CONTAINS(result.out, "(0 wrong)");
        ck_assert_str_eq(result.err, "");
        command_result_free(&result);
    }
    globfree(&sources);
}
END_TEST

START_TEST(two_streams_notices_a_missing_wait) {
    if (!has_runtime())
        return;
    setenv("GPU_DOUBLE_FAULT", "wait", 1);
    CommandResult result = run_on_double("examples/cuda/two_streams.c");
    ck_assert_int_eq(result.status, EXIT_FAILURE);
    EXPECT_CONTAINS(result.out, " wrong)");
    command_result_free(&result);
}
END_TEST

Suite *gpu_examples_suite(void) {
    Suite *suite = suite_create("gpu_examples");
    TCase *tests = add_case(suite, "gpu_examples");
    tcase_add_test(tests, every_example_succeeds);
    tcase_add_test(tests, two_streams_notices_a_missing_wait);
    return suite;
}
