// The command line itself: help, the forms of flags, and what is refused with which status.
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/numbers.h"
#include "command_support.h"
#include "stenjit.h"

START_TEST(prints_its_version) {
    ck_assert_str_eq(EXPECT_STATUS(0, "--version").out, "stenjit " SJ_VERSION "\n");
}
END_TEST

START_TEST(every_command_has_help) {
    const char *commands[] = {"run",   "check", "emit",  "compile", "verify",
                              "bench", "tune",  "cache", "doctor"};
    for (int i = 0; i < COUNT_OF(commands); i++) {
        EXPECT_CONTAINS(EXPECT_STATUS(0, "--help").out, commands[i]);
        EXPECT_CONTAINS(EXPECT_STATUS(0, commands[i], "--help").out, commands[i]);
    }
    EXPECT_CONTAINS(EXPECT_STATUS(0, "run", RAMP, "-h").out, "--save NAME=FILE");
    ck_assert_ptr_null(strstr(EXPECT_STATUS(0, "check", "--help").out, "--save"));
    EXPECT_CONTAINS(expect_status(2, (const char *const[]){NULL}).err, "Usage");
}
END_TEST

START_TEST(flags_take_either_form_on_either_side_of_the_spec) {
    const char *expected = "total = 264\n";
    ck_assert_str_eq(EXPECT_STATUS(0, "run", RAMP, "--steps", "3", "--set", "rate=2").out,
                     expected);
    ck_assert_str_eq(EXPECT_STATUS(0, "run", "--steps=3", RAMP, "--set=rate=2").out, expected);
    ck_assert_int_eq(rename(RAMP, "--help"), 0);
    ck_assert_str_eq(EXPECT_STATUS(0, "run", "--steps", "6", "--", "--help").out, expected);
}
END_TEST

START_TEST(suggests_a_near_command_or_flag) {
    EXPECT_ERROR(2, "did you mean 'run'", "rnu", RAMP);
    EXPECT_ERROR(2, "did you mean '--version'", "--verison");
    EXPECT_ERROR(2, "did you mean '--steps'", "run", RAMP, "--step=3");
    EXPECT_ERROR(2, "did you mean '--json'", "run", RAMP, "-json");
    EXPECT_ERROR(2, "did you mean 'clear'", "cache", "clean");
    EXPECT_ERROR(2, "stenjit run " RAMP, RAMP);
    EXPECT_ERROR(2, "unknown flag '--xyzzy'; see", "run", RAMP, "--xyzzy");
}
END_TEST

START_TEST(refuses_what_does_not_belong_to_the_command) {
    EXPECT_ERROR(2, "--steps", "check", RAMP, "--steps", "1");
    EXPECT_ERROR(2, "--save", "verify", RAMP, "--save", "u=u.npy");
    EXPECT_ERROR(2, "--every", "bench", RAMP, "--every", "1");
    EXPECT_ERROR(2, "--arch", "doctor", "--arch", "sse2");
    EXPECT_ERROR(2, "--threads", "doctor", "--threads", "1");
    EXPECT_ERROR(2, "SPEC", "run");
    EXPECT_ERROR(2, "stenjit cache ACTION", "cache");
    EXPECT_ERROR(2, "'extra'", "run", RAMP, "extra");
    EXPECT_ERROR(2, "'extra'", "doctor", "extra");
}
END_TEST

START_TEST(refuses_a_malformed_value) {
    const char *counts[] = {"-1", "1.5", "1e3", "ten", " 1", "99999999999999999999"};
    for (int i = 0; i < COUNT_OF(counts); i++)
        EXPECT_ERROR(2, "whole number", "run", RAMP, "--steps", counts[i]);
    EXPECT_ERROR(2, "--every", "run", RAMP, "--every", "0");
    EXPECT_ERROR(2, "needs a value", "run", RAMP, "--steps");
    EXPECT_ERROR(2, "needs a value", "run", RAMP, "--steps=");
    EXPECT_ERROR(2, "needs a value", "run", RAMP, "--log", "--json");
    EXPECT_ERROR(2, "takes no value", "run", RAMP, "--json=1");
    EXPECT_ERROR(2, "NAME=VALUE", "run", RAMP, "--set", "rate");
    EXPECT_ERROR(2, "FIELD=FILE", "run", RAMP, "--load", "=u.npy");
    EXPECT_ERROR(2, "NAME=FILE", "run", RAMP, "--save", "u=");
}
END_TEST

START_TEST(a_value_that_the_library_refuses_is_a_bad_command_line) {
    EXPECT_ERROR(2, "abacus", "run", RAMP, "--backend", "abacus");
    EXPECT_ERROR(2, "f16", "run", RAMP, "--real", "f16");
    EXPECT_ERROR(2, "threads", "run", RAMP, "--threads", "many");
    EXPECT_ERROR(2, "device", "run", RAMP, "--device", "first");
    EXPECT_ERROR(2, "colour", "run", RAMP, "--schedule", "colour=3");
    EXPECT_ERROR(2, "z80", "emit", RAMP, "--arch", "z80");
    EXPECT_ERROR(2, "rtae", "run", RAMP, "--set", "rtae=1");
    EXPECT_ERROR(2, "error", "run", RAMP, "--set", "rate=1+");
}
END_TEST

START_TEST(a_bad_spec_is_status_one_for_every_command) {
    write_scratch("bad.stencil", "axis x = 4 cells\nfield u\nstep { u = nowhere }\nrun 1 steps\n");
    const char *commands[] = {"run", "check", "emit", "compile", "verify", "bench", "tune"};
    for (int i = 0; i < COUNT_OF(commands); i++) {
        EXPECT_ERROR(1, "stenjit: error: ", commands[i], "absent.stencil");
        CommandResult result = EXPECT_STATUS(1, commands[i], "bad.stencil", "--json");
        ck_assert_str_eq(result.out, "");
        ck_assert_ptr_eq(strstr(result.err, "bad.stencil:3:12: error: "), result.err);
        EXPECT_CONTAINS(result.err, "^\n");
    }
    EXPECT_ERROR(1, "nowhere", "run", "bad.stencil", "--save", "u=u.npy");
}
END_TEST

START_TEST(include_folders_are_searched_and_their_errors_are_the_specs) {
    ck_assert_int_eq(mkdir("parts", 0777), 0);
    write_scratch("parts/part.stencil", "const answer = 42\n");
    write_scratch("whole.stencil", "include \"part.stencil\"\noutput found = answer\n");
    ck_assert_str_eq(EXPECT_STATUS(0, "run", "whole.stencil", "-I", "parts").out, "found = 42\n");
    ck_assert_str_eq(EXPECT_STATUS(0, "run", "--set", "answer=7", "-Iparts", "whole.stencil").out,
                     "found = 7\n");
    EXPECT_ERROR(1, "part.stencil", "run", "whole.stencil", "--set", "answer=7");
}
END_TEST

START_TEST(quiet_keeps_warnings) {
    write_scratch("warns.stencil", "const half = 7 // 2\noutput found = half\n");
    CommandResult result = EXPECT_STATUS(0, "run", "warns.stencil", "--quiet");
    ck_assert_str_eq(result.out, "found = 7\n");
    ck_assert_ptr_eq(strstr(result.err, "warns.stencil:1:"), result.err);
    EXPECT_CONTAINS(result.err, ": warning: ");
    use_cold_cache();
    ck_assert_str_eq(EXPECT_STATUS(0, "verify", RAMP, "--quiet").err, "");
}
END_TEST

START_TEST(a_failed_write_to_standard_output_is_status_one) {
    const char *scripts[] = {
        "\"$0\" run " RAMP " >/dev/full",
        "\"$0\" run " RAMP " --json >/dev/full",
        "\"$0\" emit " RAMP " >/dev/full",
        "\"$0\" --version >&-",
    };
    for (int i = 0; i < COUNT_OF(scripts); i++)
        EXPECT_CONTAINS(expect_shell_status(1, scripts[i]).err, "cannot write to standard output");
}
END_TEST

Suite *command_suite(void) {
    TCase *tests = command_case_create("command");
    tcase_add_test(tests, prints_its_version);
    tcase_add_test(tests, every_command_has_help);
    tcase_add_test(tests, flags_take_either_form_on_either_side_of_the_spec);
    tcase_add_test(tests, suggests_a_near_command_or_flag);
    tcase_add_test(tests, refuses_what_does_not_belong_to_the_command);
    tcase_add_test(tests, refuses_a_malformed_value);
    tcase_add_test(tests, a_value_that_the_library_refuses_is_a_bad_command_line);
    tcase_add_test(tests, a_bad_spec_is_status_one_for_every_command);
    tcase_add_test(tests, include_folders_are_searched_and_their_errors_are_the_specs);
    tcase_add_test(tests, quiet_keeps_warnings);
    tcase_add_test(tests, a_failed_write_to_standard_output_is_status_one);
    Suite *suite = suite_create("command");
    suite_add_tcase(suite, tests);
    return suite;
}
