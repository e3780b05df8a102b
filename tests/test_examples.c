// Runs every program in examples/. Each checks its own result.
#include <glob.h>
#include <stdio.h>

#include "api_support.h"

static void run_example(const char *source) {
    char program[256];
    snprintf(program, sizeof program, "%.*s", (int)(strlen(source) - strlen(".c")), source);
    CommandResult result = RUN_PROGRAM(build_path(program));
    ck_assert_msg(result.status == 0, "%s ended with status %d:\n%s%s", program, result.status,
                  result.out, result.err);
    ck_assert_str_ne(result.out, "");
    ck_assert_str_eq(result.err, "");
    command_result_free(&result);
}

START_TEST(every_example_succeeds) {
    glob_t sources;
    ck_assert_int_eq(glob("examples/*.c", 0, NULL, &sources), 0);
    for (size_t i = 0; i < sources.gl_pathc; i++)
        run_example(sources.gl_pathv[i]);
    globfree(&sources);
}
END_TEST

Suite *examples_suite(void) {
    Suite *suite = suite_create("examples");
    tcase_add_test(add_case(suite, "examples"), every_example_succeeds);
    return suite;
}
