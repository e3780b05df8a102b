// libstenjit_mpi and its examples.
#include "command_support.h"
#include "mpi_support.h"

START_TEST(the_table_of_calls_does_what_it_says) {
    expect_success(ON_RANKS(3, build_path("tests/mpi-host"), "table"));
}
END_TEST

START_TEST(misuse_of_the_api_is_an_error_in_the_handle) {
    expect_success(ON_RANKS(2, build_path("tests/mpi-host"), "misuse"));
}
END_TEST

START_TEST(the_examples_match_their_exact_solutions) {
    const char *example =
        build_path(_i % 2 ? "examples/mpi/own_boxes" : "examples/mpi/chosen_parts");
    CommandResult result = succeeded(ON_RANKS(_i / 2 ? 1 : 6, example));
    ck_assert_int_eq(count_of(result.out, " steps: "), 1);
    ck_assert_str_eq(result.err, "");
}
END_TEST

Suite *mpi_library_suite(void) {
    TCase *tests = command_case_create("mpi_library");
    tcase_add_test(tests, the_table_of_calls_does_what_it_says);
    tcase_add_test(tests, misuse_of_the_api_is_an_error_in_the_handle);
    tcase_add_loop_test(tests, the_examples_match_their_exact_solutions, 0, 4);
    Suite *suite = suite_create("mpi_library");
    suite_add_tcase(suite, tests);
    return suite;
}
