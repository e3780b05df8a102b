// The suites `language` and `random` can fail on the double: each planted fault makes them.
#include <stdlib.h>

#include "gpu_support.h"

static const char *const FAULTS[] = {"barrier", "bound", "wait"};

// The suite, and a case of it that runs streaming kernels.
static const char *const TARGETS[][2] = {{"language", "boundary_corners_3d.stencil"},
                                         {"random", "stream"}};

static int run_suite(const char *const *target) {
    setenv("CK_RUN_SUITE", target[0], 1);
    setenv("CK_RUN_CASE", target[1], 1);
    CommandResult result = RUN_PROGRAM(build_path("tests/run"));
    int status = result.status;
    ck_assert_msg(!strstr(result.out, "0 passed, 0 failed"), "%s", result.out);
    command_result_free(&result);
    return status;
}

START_TEST(a_planted_fault_fails_the_suite) {
    const char *const *target = TARGETS[_i / VENDOR_COUNT];
    setenv("STENJIT_TEST_BACKENDS", use_double(_i % VENDOR_COUNT), 1);
    setenv("STENJIT_TEST_SCHEDULE", "form=stream,shared=1,block=3x2,chunk=2", 1);
    setenv("STENJIT_TEST_SEEDS", "2", 1);
    ck_assert_int_eq(run_suite(target), 0);
    for (int i = 0; i < COUNT_OF(FAULTS); i++) {
        setenv("GPU_DOUBLE_FAULT", FAULTS[i], 1);
        ck_assert_msg(run_suite(target) != 0, "the fault '%s' went unnoticed", FAULTS[i]);
    }
}
END_TEST

Suite *gpu_faults_suite(void) {
    Suite *suite = suite_create("gpu_faults");
    tcase_add_loop_test(add_case(suite, "gpu_faults"), a_planted_fault_fails_the_suite, 0,
                        VENDOR_COUNT * COUNT_OF(TARGETS));
    return suite;
}
