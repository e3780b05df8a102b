// Runs every suite, or those that CK_RUN_SUITE and CK_RUN_CASE choose, from the repository root.
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

// The build writes suites.h, with a line SUITE(NAME) for each file tests/test_NAME.c.
#define SUITE(name) Suite *name##_suite(void);
#include "suites.h"
#undef SUITE

static SRunner *create_runner(void) {
    SRunner *runner = srunner_create(NULL);
#define SUITE(name) srunner_add_suite(runner, name##_suite());
#include "suites.h" // NOLINT(readability-duplicate-include)
#undef SUITE
    return runner;
}

int main(void) {
    setenv("CK_DEFAULT_TIMEOUT", "180", 0);
    if (!getenv("STENJIT_TEST_BACKENDS")) { // the tests of `auto` expect the CPU
        setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
        setenv("HIP_VISIBLE_DEVICES", "-1", 1);
    }
    check_set_max_msg_size(1 << 16);
    scratch_root_create();

    SRunner *runner = create_runner();
    srunner_run_all(runner, CK_ENV);
    int ran = srunner_ntests_run(runner);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);

    scratch_root_remove();
    printf("%d passed, %d failed\n", ran - failed, failed);
    return ran > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
