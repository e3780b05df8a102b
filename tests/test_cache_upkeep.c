// What leaves the cache of compiled kernels: by its size bound, by age, and when it is cleared.
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cache_support.h"

enum { WEEK = 7 * 24 * HOUR };

static const char *plant_file(const char *name, off_t bytes, int age) {
    const char *path = write_scratch(name, "");
    ck_assert_int_eq(truncate(path, bytes), 0);
    set_age(path, age);
    return path;
}

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

START_TEST(the_least_recently_used_are_evicted) {
    ck_assert_int_eq(build_cached(1), 1);
    set_age(list_entries().paths[0], 3 * HOUR);
    const char *older =
        plant_file("cache/binaries/00000000000000000000000000000001.bin", 600 << 10, 2 * HOUR);
    const char *newer =
        plant_file("cache/binaries/00000000000000000000000000000000.bin", 600 << 10, HOUR);
    setenv("STENJIT_CACHE_MB", "1", 1);
    ck_assert_int_eq(build_cached(1), 0);
    ck_assert(exists(older));
    ck_assert_int_eq(build_cached(2), 1);
    ck_assert(!exists(older) && exists(newer));
    ck_assert_int_eq(build_cached(1) + build_cached(2), 0);
}
END_TEST

START_TEST(a_bound_of_zero_keeps_nothing) {
    setenv("STENJIT_CACHE_MB", "0", 1);
    ck_assert_int_eq(build_cached(1), 1);
    ck_assert_int_eq(list_entries().count, 0);
}
END_TEST

START_TEST(a_bad_bound_warns_and_the_default_holds) {
    ck_assert_int_eq(build_cached(1), 1);
    const char *huge =
        plant_file("cache/binaries/00000000000000000000000000000000.bin", 513 << 20, HOUR);
    setenv("STENJIT_CACHE_MB", "-1", 1);
    ck_assert_int_eq(build_cached(2), 1);
    EXPECT_CONTAINS(kernel_warnings.last, "STENJIT_CACHE_MB");
    ck_assert(!exists(huge));
    ck_assert_int_eq(list_entries().count, 2);
}
END_TEST

START_TEST(abandoned_files_are_removed) {
    ck_assert_int_eq(build_cached(1), 1);
    const char *abandoned = plant_file("cache/binaries/partial-aaaaaa", 1, WEEK);
    const char *in_progress = plant_file("cache/binaries/partial-bbbbbb", 1, 0);
    const char *folder = scratch_path("tmp/stenjit-compile-aaaaaa");
    ck_assert_int_eq(mkdir(folder, 0700), 0);
    plant_file("tmp/stenjit-compile-aaaaaa/kernel.so", 1, WEEK);
    set_age(folder, WEEK);
    const char *foreign = plant_file("tmp/stenjit-compile-notes.txt", 1, WEEK);
    ck_assert_int_eq(build_cached(2), 1);
    ck_assert(!exists(abandoned) && !exists(folder));
    ck_assert(exists(in_progress) && exists(foreign));
}
END_TEST

START_TEST(listing_gives_sizes_and_times) {
    ck_assert_int_eq(list_entries().count, 0);
    ck_assert_int_eq(build_cached(1), 1);
    const char *path = list_entries().paths[0];
    time_t before = time(NULL);
    set_age(path, HOUR);
    CacheEntry entry = list_entries().newest;
    ck_assert_int_eq(entry.bytes, bytes_in_file(path));
    ck_assert(entry.last_used >= before - HOUR && entry.last_used <= time(NULL) - HOUR);
}
END_TEST

START_TEST(only_our_binaries_are_removed) {
    ck_assert_int_eq(clear_entries(), 0);
    ck_assert_int_eq(build_cached(1) + build_cached(2), 2);
    const char *beside = plant_file("cache/00000000000000000000000000000000.bin", 1, WEEK);
    const char *among = plant_file("cache/binaries/notes.bin", 1, WEEK);
    ck_assert_int_eq(clear_entries(), 2);
    setenv("STENJIT_CACHE_MB", "0", 1);
    ck_assert_int_eq(build_cached(1), 1);
    ck_assert(exists(beside) && exists(among));
}
END_TEST

Suite *cache_upkeep_suite(void) {
    Suite *suite = suite_create("cache_upkeep");
    TCase *tests = add_case(suite, "cache_upkeep");
    tcase_add_checked_fixture(tests, isolate_compilers, NULL);
    tcase_add_test(tests, the_least_recently_used_are_evicted);
    tcase_add_test(tests, a_bound_of_zero_keeps_nothing);
    tcase_add_test(tests, a_bad_bound_warns_and_the_default_holds);
    tcase_add_test(tests, abandoned_files_are_removed);
    tcase_add_test(tests, listing_gives_sizes_and_times);
    tcase_add_test(tests, only_our_binaries_are_removed);
    return suite;
}
