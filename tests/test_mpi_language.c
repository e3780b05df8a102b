// The whole language among ranks: random specs are held to the reference's bits, and the language's
// examples and the gallery to their expected values.
#include <stdio.h>

#include "gpu_support.h"
#include "mpi_support.h"
#include "random_spec.h"
#include "spec_runner.h"

static const int RANK_COUNTS[] = {2, 3, 4, 6, 8};

static glob_t examples, gallery;

// Returns how many runs took each path, as JSON.
static const char *compare_seeds(int ranks, const char *kind, const char *backend, int first,
                                 int count) {
    char first_text[16], count_text[16];
    snprintf(first_text, sizeof first_text, "%d", first);
    snprintf(count_text, sizeof count_text, "%d", count);
    CommandResult result =
        ON_RANKS(ranks, build_path("tests/mpi-random"), kind, backend, first_text, count_text);
    ck_assert_msg(result.status == 0, "%s specs on %s ended with status %d:\n%.4000s", kind,
                  backend, result.status, result.err);
    return result.out;
}

START_TEST(random_specs_have_one_ranks_bits) {
    int first = 100 * RANK_COUNTS[_i] + random_first_seed();
    int each = (random_seed_count() + 1) / 2;
    const char *any = compare_seeds(RANK_COUNTS[_i], "any", "tcc", first, each);
    const char *local = compare_seeds(RANK_COUNTS[_i], "local", "tcc", first, each);
    ck_assert_double_gt(json_number(any, "overlapped"), 0);
    ck_assert_double_gt(json_number(any, "gathered"), 0);
    ck_assert_double_gt(json_number(local, "deep"), 0);
    ck_assert_double_gt(json_number(local, "tiled"), 0);
}
END_TEST

// A stored let of this one reads a field at its own index, beyond the end of a periodic axis.
START_TEST(an_image_is_not_the_point_itself) {
    compare_seeds(8, "any", "tcc", 831, 1);
}
END_TEST

START_TEST(vector_code_has_them_too) {
    compare_seeds(2 + _i, _i ? "any" : "local", "cpu", random_first_seed(), 2);
}
END_TEST

START_TEST(gpus_have_them_too) {
    compare_seeds(2, _i ? "any" : "local", use_double((Vendor)_i), random_first_seed(), 2);
}
END_TEST

static void check_on_ranks(const char *path, int ranks) {
    Report report;
    report_open(&report);
    check_spec(&report, (SpecRun){path, path, "tcc", .quick = true, .ranks = ranks});
    report_close(&report);
}

START_TEST(an_example_meets_its_expectations) {
    check_on_ranks(examples.gl_pathv[_i], 3 + _i % 2);
}
END_TEST

START_TEST(a_gallery_spec_meets_its_expectations) {
    check_on_ranks(gallery.gl_pathv[_i], 3 + _i % 2);
}
END_TEST

Suite *mpi_language_suite(void) {
    Suite *suite = suite_create("mpi_language");
    TCase *random = add_case(suite, "random");
    tcase_add_loop_test(random, random_specs_have_one_ranks_bits, 0, COUNT_OF(RANK_COUNTS));
    tcase_add_test(random, an_image_is_not_the_point_itself);
    tcase_add_loop_test(random, vector_code_has_them_too, 0, 2);
    add_on_each_vendor(random, gpus_have_them_too);
    add_file_cases(suite, an_example_meets_its_expectations, "tests/language/*.stencil", &examples);
    add_file_cases(suite, a_gallery_spec_meets_its_expectations, "stencils/*.stencil", &gallery);
    return suite;
}
