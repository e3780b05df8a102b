#include "command_support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char RAMP_TEXT[] = "const n = 4, end_time = 1e9, last_step = 1e9\n"
                                "const w = [[1, 2], [3, 4]]\n"
                                "axis x = n cells periodic\n"
                                "axis y = 3 cells periodic\n"
                                "scalar rate = 1\n"
                                "field u\n"
                                "init { u = 10 * ix + iy }\n"
                                "step { u += rate;  t += 0.25 }\n"
                                "output total = sum(u)\n"
                                "output doubled = 2 * u\n"
                                "run 10 steps to end_time until istep >= last_step\n";

static CommandResult last_result;

static void set_up(void) {
    enter_scratch_folder();
    write_scratch(RAMP, RAMP_TEXT);
}

static void tear_down(void) {
    command_result_free(&last_result);
}

TCase *command_case_create(const char *name) {
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    return tests;
}

static void fail_with_result(const char *const *arguments, const char *complaint) {
    char line[1024] = "stenjit";
    for (; *arguments; arguments++)
        snprintf(line + strlen(line), sizeof line - strlen(line), " %s", *arguments);
    ck_abort_msg("`%s` %s. It ended with %d and printed:\n%.2000s%.4000s", line, complaint,
                 last_result.status, last_result.out, last_result.err);
}

CommandResult expect_status(int status, const char *const *arguments) {
    command_result_free(&last_result);
    last_result = run_stenjit(arguments);
    if (last_result.status != status)
        fail_with_result(arguments, "has the wrong status");
    return last_result;
}

CommandResult expect_shell_status(int status, const char *line) {
    command_result_free(&last_result);
    last_result = RUN_PROGRAM("sh", "-c", line, build_path("stenjit"));
    if (last_result.status != status)
        fail_with_result((const char *const[]){"in", line, NULL}, "has the wrong status");
    return last_result;
}

void expect_error(int status, const char *text, const char *const *arguments) {
    CommandResult result = expect_status(status, arguments);
    if (*result.out)
        fail_with_result(arguments, "printed results");
    if (!strstr(result.err, ": error: ") || !strstr(result.err, text))
        fail_with_result(arguments, "gave the wrong message");
}

void expect_json(const char *json, const char *statements) {
    static const char PARSE[] =
        "import json\n"
        "def members(pairs):\n"
        "    assert len(dict(pairs)) == len(pairs), 'a key is repeated'\n"
        "    return dict(pairs)\n"
        "j = json.loads(open(sys.argv[1], encoding='utf-8').read(), object_pairs_hook=members,\n"
        "               parse_constant=sys.exit)\n"
        "print(str(j)[:2000], file=sys.stderr)\n"
        "assert j['format'] == 1\n";
    char *script;
    ck_assert_int_ge(asprintf(&script, "%s%s", PARSE, statements), 0);
    run_numpy_with(script, write_scratch("printed.json", json));
    free(script);
}
