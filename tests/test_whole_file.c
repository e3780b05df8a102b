// Files that appear whole or not at all, and the check of a path before it is needed.
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/whole_file.h"
#include "formats/series.h"
#include "support.h"

enum { NOBODY = 65534 };

static bool write_text(void *context, FILE *file, Error *error) {
    (void)error;
    fputs(context, file);
    return true;
}

static void save(const char *path, const char *text) {
    Error error = {""};
    ck_assert_msg(whole_file_check(path, &error), "%s", error.message);
    ck_assert_msg(whole_file_write(path, write_text, (void *)text, &error), "%s", error.message);
}

static void expect_refusal(const char *pattern, const char *cause) {
    Error error = {""};
    ck_assert_msg(!series_check(pattern, &error), "%s was accepted", pattern);
    EXPECT_CONTAINS(error.message, cause);
}

static mode_t mode_of(const char *path) {
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    return status.st_mode;
}

static int count_files(void) {
    DIR *folder = opendir(".");
    ck_assert_ptr_nonnull(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count - 2;
}

static bool write_and_watch(void *context, FILE *file, Error *error) {
    write_text("new", file, error);
    fflush(file);
    expect_file(context, "old");
    return true;
}

START_TEST(the_old_file_stays_until_the_new_one_is_whole) {
    save("a", "old");
    Error error = {""};
    ck_assert(whole_file_write("a", write_and_watch, "a", &error));
    expect_file("a", "new");
    ck_assert_int_eq(count_files(), 1);
}
END_TEST

START_TEST(a_failed_write_leaves_the_old_file_and_nothing_else) {
    save("a", "old");
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    Error error = {""};
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    bool is_written = whole_file_write("a", write_text, "more than fits", &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert(!is_written);
    ck_assert_str_eq(error.message, "cannot write 'a': File too large");
    expect_file("a", "old");
    ck_assert_int_eq(count_files(), 1);
}
END_TEST

START_TEST(a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode) {
    umask(027);
    save("a", "first");
    ck_assert_int_eq(mode_of("a") & 0777, 0640);
    ck_assert_int_eq(chmod("a", 0664), 0);
    save("a", "second");
    ck_assert_int_eq(mode_of("a") & 0777, 0664);
}
END_TEST

START_TEST(links_are_followed_even_to_a_file_that_does_not_exist) {
    ck_assert_int_eq(mkdir("folder", 0777), 0);
    ck_assert_int_eq(symlink("folder/inner", "outer"), 0);
    ck_assert_int_eq(symlink("real", "folder/inner"), 0);
    save("outer", "first");
    expect_file("folder/real", "first");
    save("outer", "second");
    expect_file("folder/real", "second");
    ck_assert(S_ISLNK(mode_of("outer")) && S_ISLNK(mode_of("folder/inner")));
}
END_TEST

START_TEST(a_pipe_is_written_in_place) {
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    save("pipe", "through");
    char text[16] = "";
    ck_assert_int_eq(read(reader, text, sizeof text - 1), 7);
    ck_assert_str_eq(text, "through");
    ck_assert(S_ISFIFO(mode_of("pipe")));
    close(reader);
}
END_TEST

START_TEST(the_longest_file_name_can_be_saved) {
    char name[NAME_MAX + 2] = "";
    memset(name, 'a', NAME_MAX);
    save(name, "text");
    expect_file(name, "text");
    name[NAME_MAX] = 'a';
    expect_refusal(name, "too long");
}
END_TEST

START_TEST(a_check_finds_unwritable_paths_and_leaves_nothing) {
    ck_assert_int_eq(mkdir("u20.npy", 0777), 0);
    ck_assert_int_eq(symlink("loop", "loop"), 0);
    save("file", "");
    expect_refusal("absent/u.npy", "folder does not exist");
    expect_refusal("absent/u{step}.npy", "'absent/u{step}.npy'");
    expect_refusal("absent/", "folder does not exist");
    expect_refusal("file/u.npy", "Not a directory");
    expect_refusal("u20.npy", "is a directory");
    expect_refusal("u{step}.npy", "'u20.npy': it is a directory");
    expect_refusal("loop", "symbolic links");
    ck_assert(series_check("v{step}.npy", &(Error){""}));
    ck_assert_int_eq(count_files(), 3);
}
END_TEST

START_TEST(a_check_respects_permissions) {
    save("kept", "");
    ck_assert_int_eq(chmod("kept", 0444), 0);
    ck_assert_int_eq(mkdir("locked", 0555), 0);
    ck_assert_int_eq(chmod(".", 0777), 0);
    bool is_root = getuid() == 0;
    ck_assert(!is_root || setresuid(NOBODY, NOBODY, 0) == 0);
    expect_refusal("kept", "Permission denied");
    expect_refusal("locked/u.npy", "Permission denied");
    save("other", "");
    ck_assert(!is_root || setresuid(0, 0, 0) == 0);
}
END_TEST

START_TEST(a_series_names_one_file_for_each_step) {
    char path[PATH_MAX];
    ck_assert(series_path("a{step}_{step}.npy", 120, path, &(Error){""}));
    ck_assert_str_eq(path, "a120_120.npy");
    ck_assert(series_contains("a{step}.npy", "a0.npy"));
    ck_assert(series_contains("a{step}0.npy", "a120.npy"));
    ck_assert(!series_contains("a{step}.npy", "a012.npy"));
    ck_assert(!series_contains("a{step}.npy", "a.npy"));

    char pattern[PATH_MAX] = SERIES_MARK;
    memset(pattern + strlen(SERIES_MARK), 'a', PATH_MAX - 10);
    ck_assert(series_path(pattern, 1, path, &(Error){""}));
    ck_assert(!series_path(pattern, INT64_MAX, path, &(Error){""}));
}
END_TEST

Suite *whole_file_suite(void) {
    TCase *tests = tcase_create("whole_file");
    tcase_add_checked_fixture(tests, enter_scratch_folder, NULL);
    tcase_add_test(tests, the_old_file_stays_until_the_new_one_is_whole);
    tcase_add_test(tests, a_failed_write_leaves_the_old_file_and_nothing_else);
    tcase_add_test(tests, a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode);
    tcase_add_test(tests, links_are_followed_even_to_a_file_that_does_not_exist);
    tcase_add_test(tests, a_pipe_is_written_in_place);
    tcase_add_test(tests, the_longest_file_name_can_be_saved);
    tcase_add_test(tests, a_check_finds_unwritable_paths_and_leaves_nothing);
    tcase_add_test(tests, a_check_respects_permissions);
    tcase_add_test(tests, a_series_names_one_file_for_each_step);
    Suite *suite = suite_create("whole_file");
    suite_add_tcase(suite, tests);
    return suite;
}
