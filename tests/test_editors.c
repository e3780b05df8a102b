// The highlighting in editors/, tried on every word of the language and on some awkward text.
#include <stdio.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "lang/front.h"
#include "lower/solve.h"
#include "support.h"

// Each line of a sample is the kind that its last word should get, and then the text.
static const char AWKWARD[] = "Comment a // sin\n"
                              "Comment a # sin\n"
                              "Comment a /* sin\n"
                              "Comment step\n"
                              "Plain */ a\n"
                              "String \"a \\\" // sin\"\n"
                              "Plain \"a\\\\\" a\n"
                              "Number 6.02e-23\n"
                              "Number .25\n"
                              "Plain a2\n"
                              "Plain sin\n"
                              "Plain my_sin(\n"
                              "Plain \xce\xb1t\n"
                              "Plain steps2\n"
                              "Keyword y.lo\n"
                              "Keyword complex\n"
                              "Keyword pi\n"
                              "Keyword istep\n"
                              "Keyword iterations\n";

// The parser's words are in no table, but the grammar in its comments quotes them.
static const char LIST_KEYWORDS[] =
    "{ grep -h '^//' src/lang/parse_*.c; grep -h '^    {\"' src/lang/integrate.c; } |"
    "grep -o '\"[a-z][a-z0-9_]*\"' | tr -d '\"' | sort -u | sed 's/^/Keyword /'";

static const char *write_sample(void) {
    const char *path = scratch_path("sample.stencil");
    FILE *file = fopen(path, "w");
    ck_assert(file);
    CommandResult keywords = RUN_PROGRAM("sh", "-c", LIST_KEYWORDS);
    ck_assert(strstr(keywords.out, "Keyword periodic\n") && strstr(keywords.out, "Keyword rk4\n"));
    fprintf(file, "%s%s", AWKWARD, keywords.out);
    command_result_free(&keywords);
    for (int i = 0; built_in_name(i); i++)
        fprintf(file, "Function %s(\n", built_in_name(i));
    for (int i = 0; i < COUNT_OF(METHOD_NAMES); i++)
        fprintf(file, "Keyword %s\n", METHOD_NAMES[i]);
    for (Storage storage = STORAGE_F64; storage <= STORAGE_U8; storage++)
        fprintf(file, "Keyword %s\n", storage_name(storage));
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

static void expect_shell_success(const char *line, const char *argument) {
    CommandResult result = succeeded(RUN_PROGRAM("sh", "-c", line, argument));
    fputs(result.err, stderr);
    command_result_free(&result);
}

START_TEST(vim_highlights_the_language) {
    expect_shell_success(
        "command -v vim || { echo 'skipped Vim, which is not installed' >&2; exit; }\n"
        "vim -u NONE -i NONE -N -n -e -s -S tests/editors/highlight.vim \"$0\"",
        write_sample());
}
END_TEST

START_TEST(the_textmate_grammar_highlights_the_language) {
    expect_shell_success("/usr/bin/python3 tests/editors/highlight.py \"$0\"", write_sample());
}
END_TEST

START_TEST(no_editor_has_a_function_that_the_language_lacks) {
    expect_shell_success(
        "grep -h -F -e '\\ze' -e '(?=' editors/vim/syntax/* editors/vscode/*.json |"
        "grep -o '([a-z0-9|]*)' | grep -o '[a-z0-9]*' | sort -u >\"$0.found\" &&"
        "sed -n 's/^Function \\(.*\\)(/\\1/p' \"$0\" | sort -u | diff - \"$0.found\"",
        write_sample());
}
END_TEST

Suite *editors_suite(void) {
    Suite *suite = suite_create("editors");
    TCase *tests = tcase_create("editors");
    tcase_add_test(tests, vim_highlights_the_language);
    tcase_add_test(tests, the_textmate_grammar_highlights_the_language);
    tcase_add_test(tests, no_editor_has_a_function_that_the_language_lacks);
    suite_add_tcase(suite, tests);
    return suite;
}
