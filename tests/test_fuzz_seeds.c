// Gives each fuzz target the inputs in tests/fuzz/seeds/NAME/, which include those that have shown
// a fault. An input must be accepted if its name starts with "good-", and refused otherwise.
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/fuzz.h"
#include "support.h"

static const struct {
    const char *name;
    FuzzTarget *take;
} TARGETS[] = {
#define TARGET(name) {#name, fuzz_##name},
#include "fuzz_targets.h"
#undef TARGET
};

static void check_seed(FuzzTarget *take, const char *path) {
    size_t size;
    char *data = read_whole_file(path, &size);
    bool is_good = strstr(path, "/good-") != NULL;
    printf("%s\n", path); // in case it aborts
    fflush(stdout);
    ck_assert_msg(take((FuzzInput){data, size}, scratch_path(".")) == is_good, "%s was %s", path,
                  is_good ? "refused" : "accepted");
    free(data);
}

START_TEST(seeds_are_accepted_or_refused) {
    char pattern[128];
    glob_t seeds;
    snprintf(pattern, sizeof pattern, "tests/fuzz/seeds/%s/*", TARGETS[_i].name);
    ck_assert_msg(glob(pattern, 0, NULL, &seeds) == 0, "nothing matches %s", pattern);
    for (size_t i = 0; i < seeds.gl_pathc; i++)
        check_seed(TARGETS[_i].take, seeds.gl_pathv[i]);
    globfree(&seeds);
}
END_TEST

Suite *fuzz_seeds_suite(void) {
    Suite *suite = suite_create("fuzz_seeds");
    TCase *tests = tcase_create("seeds");
    tcase_add_loop_test(tests, seeds_are_accepted_or_refused, 0, sizeof TARGETS / sizeof *TARGETS);
    suite_add_tcase(suite, tests);
    return suite;
}
