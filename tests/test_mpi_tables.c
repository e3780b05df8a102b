// Tables under a launcher: ranks save and load what one process would.
#include "command_support.h"
#include "mpi_support.h"
#include "table_support.h"

#define RUN "run", TABLE_SPEC, "--backend", "tcc"

START_TEST(ranks_save_and_load_what_one_process_does) {
    write_table_spec();
    EXPECT_STATUS(0, RUN, EACH_FIELD("--save", "1.csv"));
    expect_success(STENJIT_ON_RANKS(3, RUN, "--set", "seed=2", EACH_FIELD("--load", "1.csv"),
                                    EACH_FIELD("--save", "3.csv")));
    expect_shell_status(0, "for name in θ flux c mask wave S; do\n"
                           "    cmp ${name}1.csv ${name}3.csv || exit\n"
                           "done");
}
END_TEST

START_TEST(ranks_load_a_matrix_and_warn_once) {
    write_table_spec();
    write_scratch("m.txt", "0 1 2 3\n4 5 6 7\n8 9 10 11\n12 13 14 15\n16 17 18 19\n20 21 22 23");
    CommandResult result =
        succeeded(STENJIT_ON_RANKS(3, RUN, "--load", "θ=m.txt", "--save", "θ=m.npy"));
    ck_assert_int_eq(count_of(result.err, "has no line end"), 1);
    run_numpy("assert (np.load('m.npy') == np.arange(24).reshape(6, 4)).all()");
}
END_TEST

START_TEST(a_point_that_one_rank_lacks_stops_them_all) {
    write_table_spec();
    EXPECT_STATUS(0, RUN, "--save", "θ=whole.csv");
    expect_shell_status(0, "head -n -1 whole.csv >short.csv");
    expect_one_error(STENJIT_ON_RANKS(3, RUN, "--load", "θ=short.csv"), 1, "23 of the 24 points");
}
END_TEST

Suite *mpi_tables_suite(void) {
    TCase *tests = command_case_create("tables");
    tcase_add_test(tests, ranks_save_and_load_what_one_process_does);
    tcase_add_test(tests, ranks_load_a_matrix_and_warn_once);
    tcase_add_test(tests, a_point_that_one_rank_lacks_stops_them_all);
    Suite *suite = suite_create("mpi_tables");
    suite_add_tcase(suite, tests);
    return suite;
}
