// The cache of compiled kernels: its keys, damage, other processes, and places that it cannot use.
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/numbers.h"
#include "cache_support.h"

enum { NOBODY = 65534 };

static void expect_directory(const char *expected) {
    char path[PATH_MAX];
    Error error = {0};
    ck_assert(cache_directory(path, sizeof path, &error));
    ck_assert_str_eq(path, expected);
}

START_TEST(the_environment_places_the_cache) {
    setenv("STENJIT_CACHE", "/chosen", 1);
    setenv("XDG_CACHE_HOME", "/caches", 1);
    setenv("HOME", "/someone", 1);
    expect_directory("/chosen");
    setenv("STENJIT_CACHE", "", 1);
    expect_directory("/caches/stenjit");
    setenv("XDG_CACHE_HOME", "relative", 1);
    expect_directory("/someone/.cache/stenjit");
    char small[8];
    Error error = {0};
    ck_assert(!cache_directory(small, sizeof small, &error));
}
END_TEST

START_TEST(only_missing_sources_are_built) {
    ck_assert_int_eq(build_cached(2), 1);
    AnswerSource texts[] = {answer_source(1), answer_source(2), answer_source(3)};
    const char *sources[] = {texts[0].text, texts[1].text, texts[2].text};
    BuildJob job = kernel_job(sources, 3, NULL);
    Error error = {0};
    ck_assert(SYSTEM_COMPILER.build(&job, &error));
    ck_assert_int_eq(job.built, 2);
    for (int value = 1; value <= 3; value++)
        ck_assert_int_eq(build_cached(value), 0);
    ck_assert_int_eq(kernel_warnings.count, 0);
}
END_TEST

static int build_for(const Target *target) {
    BuildJob job = kernel_job((const char *[]){"int x;"}, 1, NULL);
    job.target = target;
    Error error = {0};
    ck_assert_msg(SYSTEM_COMPILER.build(&job, &error), "%s", error.message);
    return job.built;
}

START_TEST(another_processor_has_another_key) {
    Target target = *kernel_job(NULL, 0, NULL).target;
    ck_assert_int_eq(build_for(&target), 1);
    ck_assert_int_eq(build_for(&target), 0);
    target.features ^= 1;
    ck_assert_int_eq(build_for(&target), 1);
    target.flags = (const char *const[]){"-DOTHER", NULL};
    ck_assert_int_eq(build_for(&target), 1);
}
END_TEST

START_TEST(another_compiler_has_another_key) {
    ck_assert_int_eq(build_cached(1), 1);
    setenv("STENJIT_CC", "cc -g", 1);
    ck_assert_int_eq(build_cached(1), 1);
    const char *script = use_compiler_script("compiler", "exec cc \"$@\"");
    ck_assert_int_eq(build_cached(1), 1);
    ck_assert_int_eq(build_cached(1), 0);
    set_age(script, HOUR);
    ck_assert_int_eq(build_cached(1), 1);
}
END_TEST

START_TEST(a_compiler_behind_a_wrapper_is_in_the_key) {
    const char *script = use_compiler_script("compiler", "exec cc \"$@\"");
    char command[PATH_MAX];
    snprintf(command, sizeof command, "env %s", script);
    setenv("STENJIT_CC", command, 1);
    ck_assert_int_eq(build_cached(1), 1);
    set_age(script, HOUR);
    ck_assert_int_eq(build_cached(1), 1);
}
END_TEST

static void flip_byte(const char *path, off_t offset) {
    int file = open(path, O_RDWR);
    char byte = 0;
    ck_assert_int_eq(pread(file, &byte, 1, offset), 1);
    byte ^= 1;
    ck_assert_int_eq(pwrite(file, &byte, 1, offset), 1);
    close(file);
}

static void empty(const char *path) {
    ck_assert_int_eq(truncate(path, 0), 0);
}

static void cut_in_half(const char *path) {
    ck_assert_int_eq(truncate(path, bytes_in_file(path) / 2), 0);
}

static void extend_hugely(const char *path) {
    ck_assert_int_eq(truncate(path, (off_t)1 << 36), 0);
}

static void flip_in_binary(const char *path) {
    flip_byte(path, bytes_in_file(path) / 2);
}

static void flip_in_seal(const char *path) {
    flip_byte(path, bytes_in_file(path) - 1);
}

static void replace_with_folder(const char *path) {
    char inner[PATH_MAX];
    snprintf(inner, sizeof inner, "%s/inner", path);
    ck_assert(unlink(path) == 0 && mkdir(path, 0777) == 0 && mkdir(inner, 0777) == 0);
}

static void replace_with_pipe(const char *path) {
    ck_assert(unlink(path) == 0 && mkfifo(path, 0666) == 0);
}

static void replace_with_broken_link(const char *path) {
    ck_assert(unlink(path) == 0 && symlink("absent", path) == 0);
}

static void replace_with_other_entry(const char *path) {
    ck_assert_int_eq(unlink(path), 0);
    ck_assert_int_eq(build_cached(99), 1);
    ck_assert_int_eq(rename(list_entries().paths[0], path), 0);
}

static void (*const DAMAGES[])(const char *path) = {
    empty,
    cut_in_half,
    extend_hugely,
    flip_in_binary,
    flip_in_seal,
    replace_with_folder,
    replace_with_pipe,
    replace_with_broken_link,
    replace_with_other_entry,
};

START_TEST(a_damaged_entry_is_rebuilt) {
    ck_assert_int_eq(build_cached(1), 1);
    DAMAGES[_i](list_entries().paths[0]);
    ck_assert_int_eq(build_cached(1), 1);
    ck_assert_int_eq(build_cached(1), 0);
    ck_assert_int_eq(kernel_warnings.count, 0);
}
END_TEST

START_TEST(a_loaded_module_outlives_its_entry) {
    ck_assert_int_eq(build_cached(4), 1);
    AnswerSource source = answer_source(4);
    void *module;
    BuildJob job = kernel_job((const char *[]){source.text}, 1, &module);
    Error error = {0};
    ck_assert(SYSTEM_COMPILER.build(&job, &error) && job.built == 0);
    empty(list_entries().paths[0]);
    ck_assert_int_eq(clear_entries(), 1);
    ck_assert_int_eq(call_answer(&SYSTEM_COMPILER, module), 4);
    SYSTEM_COMPILER.unload(module);
}
END_TEST

static void start_builders(int count, int rounds) {
    for (int i = 0; i < count; i++) {
        pid_t child = fork();
        if (child != 0) {
            ck_assert_int_gt(child, 0);
            continue;
        }
        int failures = 0;
        for (int round = 0; round < rounds; round++)
            failures += build_cached(round % 2) < 0;
        _exit(failures + kernel_warnings.count);
    }
}

START_TEST(processes_fill_one_cache_together) {
    start_builders(6, 20);
    for (int status; wait(&status) > 0;)
        ck_assert_int_eq(status, 0);
    ck_assert_int_eq(count_scratch_files("cache/binaries/*"), 2);
    ck_assert_int_eq(build_cached(0) + build_cached(1), 0);
}
END_TEST

START_TEST(clearing_disturbs_no_process) {
    int running = 3;
    int removed = 0;
    start_builders(running, 8);
    while (running > 0) {
        removed += clear_entries();
        usleep(200);
        int status = 0;
        running -= waitpid(-1, &status, WNOHANG) > 0;
        ck_assert_int_eq(status, 0);
    }
    ck_assert_int_gt(removed, 0);
}
END_TEST

static void put_cache_under_a_file(void) {
    write_scratch("cache", "");
}

static void take_away_every_place(void) {
    unsetenv("STENJIT_CACHE");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
}

static void make_path_too_long(void) {
    char path[2 * PATH_MAX] = "";
    memset(path, 'x', sizeof path - 1);
    setenv("STENJIT_CACHE", path, 1);
}

static void (*const OBSTACLES[])(void) = {put_cache_under_a_file, take_away_every_place,
                                          make_path_too_long};

START_TEST(an_unusable_cache_warns_once) {
    OBSTACLES[_i]();
    ck_assert_int_eq(build_cached(1), 1);
    ck_assert_int_eq(build_cached(1), 1);
    ck_assert_int_eq(kernel_warnings.count, 1);
    EXPECT_CONTAINS(kernel_warnings.last, "STENJIT_CACHE");
    ck_assert_int_eq(count_scratch_files("tmp/*"), 0);
}
END_TEST

// Permissions do not bind root, so the child that meets them gives that up.
static bool uses_read_only_cache(void) {
    if (geteuid() == 0 && setuid(NOBODY) != 0)
        return false;
    int removed;
    Error error = {0};
    return build_cached(1) == 0 && kernel_warnings.count == 0 && build_cached(2) == 1 &&
           strstr(kernel_warnings.last, "Permission denied") && !cache_clear(&removed, &error);
}

START_TEST(a_read_only_cache_still_serves) {
    umask(022);
    ck_assert_int_eq(build_cached(1), 1);
    chmod(scratch_path(""), 0755);
    chmod(scratch_path("tmp"), 0777);
    chmod(scratch_path("cache/binaries"), 0555);
    pid_t child = fork();
    if (child == 0)
        _exit(!uses_read_only_cache());
    int status = -1;
    waitpid(child, &status, 0);
    chmod(scratch_path("cache/binaries"), 0755);
    ck_assert_int_eq(status, 0);
}
END_TEST

START_TEST(paths_may_hold_spaces_and_quotes) {
    const char *folder = scratch_path("it's a \"folder\" $(of) ours");
    ck_assert_int_eq(mkdir(folder, 0777), 0);
    setenv("TMPDIR", folder, 1);
    setenv("STENJIT_CACHE", scratch_path("it's a \"folder\" $(of) ours/new; deep/cache/"), 1);
    ck_assert_int_eq(build_cached(1), 1);
    ck_assert_int_eq(build_cached(1), 0);
    ck_assert_int_eq(clear_entries(), 1);
}
END_TEST

Suite *cache_suite(void) {
    TCase *tests = tcase_create("cache");
    tcase_add_checked_fixture(tests, isolate_compilers, NULL);
    tcase_add_test(tests, the_environment_places_the_cache);
    tcase_add_test(tests, only_missing_sources_are_built);
    tcase_add_test(tests, another_processor_has_another_key);
    tcase_add_test(tests, another_compiler_has_another_key);
    tcase_add_test(tests, a_compiler_behind_a_wrapper_is_in_the_key);
    tcase_add_loop_test(tests, a_damaged_entry_is_rebuilt, 0, COUNT_OF(DAMAGES));
    tcase_add_test(tests, a_loaded_module_outlives_its_entry);
    tcase_add_test(tests, processes_fill_one_cache_together);
    tcase_add_test(tests, clearing_disturbs_no_process);
    tcase_add_loop_test(tests, an_unusable_cache_warns_once, 0, COUNT_OF(OBSTACLES));
    tcase_add_test(tests, a_read_only_cache_still_serves);
    tcase_add_test(tests, paths_may_hold_spaces_and_quotes);
    Suite *suite = suite_create("cache");
    suite_add_tcase(suite, tests);
    return suite;
}
