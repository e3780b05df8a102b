// The text of a schedule, and the keys that apply to one kernel or to the device.
#include <stdio.h>

#include "api_support.h"
#include "dice.h"
#include "plan/schedule_text.h"

static const char TWO_KERNELS[] = "axis x = 64 cells periodic; axis y = 64 cells periodic\n"
                                  "field a, b\n"
                                  "init { a = random(1) }\n"
                                  "step { b = laplace(a); a += 0.01 * laplace(b) }\n";

static const char *reformatted(const char *text) {
    static char result[SCHEDULE_TEXT_CAPACITY];
    Schedule schedule;
    Error error = {""};
    ck_assert_msg(schedule_parse(&schedule, text, &error), "%s", error.message);
    schedule_format(&schedule, result);
    return result;
}

START_TEST(text_has_one_order_and_the_last_value) {
    ck_assert_str_eq(reformatted("2:block=32x8x1, depth=4,1:unroll=2,all:unroll=1,depth=8"),
                     "unroll=1,depth=8,1:unroll=2,2:block=32x8");
    ck_assert_str_eq(reformatted("time-tile=0x16x0,naive"), "naive,time-tile=0x16x0");
    ck_assert_str_eq(reformatted("time-tile=99999999999999999999"), "time-tile=1000000000");
    ck_assert_str_eq(reformatted("default"), "default");
}
END_TEST

static Choice random_choice(Dice *dice) {
    ScheduleKey key = (ScheduleKey)dice_between(dice, 0, KEY_COUNT - 1);
    const KeyFacts *facts = &SCHEDULE_KEYS[key];
    int kernel = facts->scope & FOR_KERNEL ? dice_between(dice, 0, 12) : ALL_KERNELS;
    int value = dice_between(dice, (int)facts->lowest, (int)facts->highest);
    if (key == KEY_BLOCK)
        return choice_of_block(kernel,
                               (BlockShape){{1 + value % 64, 1 + value % 4, 1 + value % 3}});
    return choice_of(kernel, key, key == KEY_WIDTH && value == 3 ? 4 : value);
}

START_TEST(any_schedule_reads_back_from_its_text) {
    Dice dice = {(uint64_t)_i};
    Schedule schedule = {0};
    Schedule parsed;
    char text[SCHEDULE_TEXT_CAPACITY];
    for (int i = 0; i < 40 * _i; i++)
        schedule_put(&schedule, random_choice(&dice));
    schedule_format(&schedule, text);
    ck_assert(schedule_parse(&parsed, text, &(Error){""}));
    ck_assert(schedule_equals(&schedule, &parsed));
}
END_TEST

START_TEST(bad_text_is_refused_with_the_cause) {
    static const char *const CASES[][2] = {
        {"2:depth=4", "cannot be given for one kernel; these can: unroll"},
        {"0:unroll=2", "needs a kernel's number"},
        {"step:unroll=2", "needs a kernel's number"},
        {":unroll=2", "needs a kernel's number"},
        {"1:unrol=2", "unknown schedule key 'unrol'"},
        {"block=32x", "one to three sizes"},
        {"block=x8", "one to three sizes"},
        {"block=1x2x3x4", "one to three sizes"},
        {"block=4294967297x4294967297x2", "cannot launch"},
        {"threads=0", "from 1 to 1024"},
        {"bounds=33", "from 0 to 32"},
        {"unroll", "from 1 to 8"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        Error error = {""};
        ck_assert_msg(!schedule_parse(&(Schedule){0}, CASES[i][0], &error), "%s", CASES[i][0]);
        ck_assert_msg(strstr(error.message, CASES[i][1]), "%s: %s", CASES[i][0], error.message);
    }
}
END_TEST

START_TEST(stored_text_may_have_experiments_that_are_gone) {
    Schedule schedule;
    ck_assert(schedule_parse_stored(&schedule, "x-gone=1,depth=4,2:x-prefetch=a", &(Error){""}));
    ck_assert_int_eq(schedule.count, 1);
    ck_assert(!schedule_parse_stored(&schedule, "gone=1", &(Error){""}));
}
END_TEST

static const char *from_kernel(const char *description, const char *kernel) {
    const char *found = strstr(description, kernel);
    ck_assert_msg(found, "%s", description);
    return found;
}

START_TEST(a_kernel_takes_its_own_choice_before_the_common_one) {
    sj_program *program = open_on("cuda", TWO_KERNELS);
    sj_set_option(program, "arch", "sm_90");
    ASSERT_OK(program, sj_set_option(program, "schedule", "block=16x4,2:block=32x2,2:bounds=6"));
    const char *source = sj_source(program);
    EXPECT_CONTAINS(source, "\nKERNEL(64)");
    EXPECT_CONTAINS(source, "\nBOUNDED_KERNEL(64, 6)");
    const char *description = plan_of(program);
    const char *second = from_kernel(description, "kernel 2 ");
    const char *first_block = strstr(from_kernel(description, "kernel 1 "), "block 16x4");
    ck_assert_msg(first_block && first_block < second, "%s", description);
    EXPECT_CONTAINS(second, "block 32x2");
    EXPECT_CONTAINS(second, "bounds 6");
    sj_close(program);
}
END_TEST

START_TEST(threads_stay_within_the_option) {
    static const struct {
        const char *option, *schedule;
        int threads;
    } CASES[] = {{"4", "threads=3", 3}, {"2", "threads=3", 2}, {NULL, "threads=7", 7}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        sj_program *program = open_on("cpu", TWO_KERNELS);
        if (CASES[i].option)
            sj_set_option(program, "threads", CASES[i].option);
        sj_set_option(program, "schedule", CASES[i].schedule);
        ck_assert_int_eq(facts_of(program).threads, CASES[i].threads);
        sj_close(program);
    }
}
END_TEST

static void keep_message(void *kept, sj_level level, const char *message) {
    ck_assert_int_eq(level, SJ_WARNING);
    snprintf(kept, 200, "%s", message);
}

START_TEST(a_kernel_that_is_not_there_draws_a_warning) {
    char warning[200] = "";
    sj_program *program = open_on("cpu", TWO_KERNELS);
    sj_set_callback(program, keep_message, warning);
    sj_set_option(program, "schedule", "3:unroll=2");
    ck_assert_str_eq(sj_schedule(program), "3:unroll=2");
    ck_assert_str_eq(warning, "the schedule names kernel 3, but `check` numbers only 2");
    sj_close(program);
}
END_TEST

Suite *schedule_suite(void) {
    Suite *suite = suite_create("schedule");
    TCase *tests = add_case(suite, "schedule");
    tcase_add_test(tests, text_has_one_order_and_the_last_value);
    tcase_add_loop_test(tests, any_schedule_reads_back_from_its_text, 0, 12);
    tcase_add_test(tests, bad_text_is_refused_with_the_cause);
    tcase_add_test(tests, stored_text_may_have_experiments_that_are_gone);
    tcase_add_test(tests, a_kernel_takes_its_own_choice_before_the_common_one);
    tcase_add_test(tests, threads_stay_within_the_option);
    tcase_add_test(tests, a_kernel_that_is_not_there_draws_a_warning);
    return suite;
}
