// Tuning records: what their key covers, and how they stand up to damage, moves and other writers.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api_support.h"
#include "command_support.h"
#include "record_support.h"
#include "tiny_kernels.h"
#include "tune/record_store.h"

#define AXES "axis x = 20 cells periodic; axis y = 30 cells\n"
#define FIELD "field u; boundary u: gradient 0\n"
#define STEP "step { u += 0.1 * laplace(u) }\n"
#define SPEC AXES FIELD STEP "run 2 steps\n"
#define TUNED "unroll=3"

static void store(const char *spec, const char *schedule) {
    store_record(record_for(open_on("cpu", spec), schedule));
}

static void set_up(void) {
    use_cold_cache();
    write_scratch("u.stencil", SPEC);
    store(SPEC, TUNED);
}

static void assert_schedule(sj_program *program, const char *expected) {
    ck_assert_pstr_eq(sj_schedule(program), expected);
    sj_close(program);
}

START_TEST(names_numbers_and_what_surrounds_the_step_do_not_count) {
    assert_schedule(open_on("cpu", SPEC), TUNED);
    assert_schedule(open_on("cpu", "// The same.\n" AXES "field T; boundary T: gradient 0\n"
                                   "init { T = x }\n"
                                   "step { T += 0.2 * laplace(T) }\n"
                                   "output total = sum(T)"),
                    TUNED);
}
END_TEST

START_TEST(the_step_the_shape_the_precision_and_the_device_count) {
    static const char *const OPTIONS[][2] = {
        {"real", "f32"}, {"threads", "77"}, {"backend", "reference"}, {"schedule", "default"}};
    assert_schedule(open_on("cpu", AXES FIELD "step { u += 0.1 * laplace(u) + u^2 }"), "default");
    assert_schedule(open_on("cpu", AXES "field u; boundary u: fill 0\n" STEP), "default");
    sj_program *program = open_on("cpu", SPEC);
    sj_set(program, "nx", 21);
    assert_schedule(program, "default");
    for (int i = 0; i < COUNT_OF(OPTIONS); i++) {
        program = open_on("cpu", SPEC);
        sj_set_option(program, OPTIONS[i][0], OPTIONS[i][1]);
        assert_schedule(program, "default");
    }
}
END_TEST

// Users have such files, so neither the format nor the hashes of a program may change.
START_TEST(records_of_version_1_still_apply) {
    static const char *const WORKLOADS[] = {"heat2d", "heat3d", "wave3d",
                                            "d2q9",   "d3q19",  "vector_jacobi"};
    use_cold_cache();
    ck_assert_str_eq(EXPECT_STATUS(0, "cache", "import", "tests/recorded/records-1.txt").out,
                     "imported 6 tuning records\n");
    for (int i = 0; i < COUNT_OF(WORKLOADS); i++) {
        char path[64];
        snprintf(path, sizeof path, "bench/%s.stencil", WORKLOADS[i]);
        sj_program *program = sj_open_file(path);
        sj_set_option(program, "arch", "sm_90");
        sj_set(program, "n", 20);
        assert_schedule(program, "depth=2");
    }
    char *original = read_whole_file("tests/recorded/records-1.txt", NULL);
    ck_assert_str_eq(EXPECT_STATUS(0, "cache", "export").out, original);
    free(original);
}
END_TEST

START_TEST(they_survive_clearing_the_cache_unless_asked) {
    EXPECT_STATUS(0, "cache", "clear");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "cache", "records").out, "20x30 f64  cpu on ");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "cache", "clear", "--records").out, "1 tuning record\n");
    assert_schedule(open_on("cpu", SPEC), "default");
}
END_TEST

START_TEST(an_export_comes_back_as_editors_and_mailers_save_it) {
    static const char *const FILTERS[] = {"cat", "sed 's/$/\\r/'", "sed '1s/^/\\xef\\xbb\\xbf/'",
                                          "sed 's/$/ \\t\\n/'", "head -c -2"};
    store(AXES FIELD "step { u += 1 }", "nontemporal=1");
    EXPECT_STATUS(0, "cache", "export", "all.txt");
    for (int i = 0; i < COUNT_OF(FILTERS); i++) {
        char line[256];
        snprintf(line, sizeof line,
                 "\"$0\" cache clear --records && %s <all.txt >sent.txt && "
                 "\"$0\" cache import sent.txt && \"$0\" cache export | cmp - all.txt",
                 FILTERS[i]);
        ck_assert_str_eq(expect_shell_status(0, line).err, "");
    }
}
END_TEST

START_TEST(an_import_takes_the_sound_records_and_names_the_others) {
    CommandResult result = expect_shell_status(
        0, "\"$0\" cache export one.txt && \"$0\" cache clear --records >/dev/null && "
           "{ head -5 one.txt; sed '1s/1$/2/' one.txt; cat one.txt; } >mixed.txt && "
           "\"$0\" cache import mixed.txt");
    ck_assert_str_eq(result.out, "imported 1 tuning record\n");
    EXPECT_CONTAINS(result.err, "damaged");
    EXPECT_CONTAINS(result.err, "version 2");
    EXPECT_ERROR(1, "holds no tuning record", "cache", "import", "u.stencil");
    EXPECT_ERROR(1, "cannot read", "cache", "import", "absent.txt");
    EXPECT_ERROR(1, "holds no tuning record", "cache", "import", "/dev/zero");
}
END_TEST

static const char *const DAMAGES[] = {"sed -i s/unroll=3/unroll=2/", "truncate -s 100",
                                      "truncate -s 0", "shred -n 1"};

static CommandResult run_after(const char *edit) {
    char line[256];
    snprintf(line, sizeof line,
             "\"$0\" cache export sound.txt && %s \"$STENJIT_CACHE\"/tuning/*.txt && "
             "cat \"$STENJIT_CACHE\"/tuning/*.txt >edited.txt && \"$0\" run u.stencil --json",
             edit);
    CommandResult result = expect_shell_status(0, line);
    expect_json(result.out, "assert j['schedule'] == 'default' and not j['tuned']");
    return result;
}

START_TEST(a_damaged_record_is_ignored_and_then_moved_aside) {
    EXPECT_CONTAINS(run_after(DAMAGES[_i]).err, "ignoring the damaged tuning record");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "cache", "import", "sound.txt").err, "was moved to");
    expect_shell_status(0, "cmp edited.txt \"$STENJIT_CACHE\"/tuning/*.damaged-*");
    assert_schedule(open_on("cpu", SPEC), TUNED);
}
END_TEST

START_TEST(a_newer_record_is_ignored_and_never_replaced) {
    EXPECT_CONTAINS(run_after("sed -i '1s/1$/2/'").err, "it has version 2");
    EXPECT_CONTAINS(EXPECT_STATUS(1, "cache", "import", "sound.txt").err, "is left as it is");
    expect_shell_status(0, "cmp edited.txt \"$STENJIT_CACHE\"/tuning/*.txt");
}
END_TEST

static void note_warning(void *has_warned, const char *message) {
    (void)message;
    *(bool *)has_warned = true;
}

static bool write_and_read_often(const Record *record) {
    bool has_failed = false;
    Reporter reporter = {note_warning, &has_failed};
    for (int i = 0; i < 40 && !has_failed; i++) {
        Record found;
        if (!store_put(record, &reporter, &(Error){""}) || !store_find(record, &found, &reporter))
            return false;
    }
    return !has_failed;
}

START_TEST(parallel_writers_never_show_a_reader_half_a_record) {
    enum { WRITERS = 6 };
    Record record = record_for(open_on("cpu", SPEC), "default");
    for (int i = 1; i <= WRITERS; i++) {
        record_set(&record, RECORD_SCHEDULE, "unroll=%d", i);
        if (fork() == 0)
            _exit(!write_and_read_often(&record));
    }
    for (int i = 0; i < WRITERS; i++) {
        int status;
        ck_assert_int_gt(wait(&status), 0);
        ck_assert_int_eq(status, 0);
    }
    ck_assert_int_eq(count_scratch_files("cache/tuning/*"), 1);
}
END_TEST

Suite *tune_records_suite(void) {
    Suite *suite = suite_create("tune_records");
    TCase *tests = command_case_create("tune_records");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, names_numbers_and_what_surrounds_the_step_do_not_count);
    tcase_add_test(tests, the_step_the_shape_the_precision_and_the_device_count);
    tcase_add_test(tests, they_survive_clearing_the_cache_unless_asked);
    tcase_add_test(tests, an_export_comes_back_as_editors_and_mailers_save_it);
    tcase_add_test(tests, an_import_takes_the_sound_records_and_names_the_others);
    tcase_add_loop_test(tests, a_damaged_record_is_ignored_and_then_moved_aside, 0,
                        COUNT_OF(DAMAGES));
    tcase_add_test(tests, a_newer_record_is_ignored_and_never_replaced);
    tcase_add_test(tests, parallel_writers_never_show_a_reader_half_a_record);
    suite_add_tcase(suite, tests);
    tcase_add_test(add_case(suite, "versions"), records_of_version_1_still_apply);
    return suite;
}
