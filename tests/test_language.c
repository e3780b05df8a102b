// The language, by example: each tests/language/*.stencil runs on every back end, and each case of
// tests/language/errors/*.txt runs once. A case starts after a line `=== TITLE`, and the line
// numbers in its directives count from there.
#include <stdlib.h>
#include <string.h>

#include "spec_runner.h"
#include "support.h"

static const char CASE_MARKER[] = "\n=== ";

static glob_t specs, error_files;

START_TEST(spec_meets_expectations) {
    const char *path = specs.gl_pathv[_i];
    Report report;
    report_open(&report);
    for (const char *const *backend = test_backends(); *backend; backend++)
        check_spec(&report, (SpecRun){.path = path, .label = path, .backend = *backend});
    report_close(&report);
}
END_TEST

// Ends `text` at the next marker, and returns the title that follows it, or NULL.
static char *split_at_marker(char *text) {
    char *marker = strstr(text, CASE_MARKER);
    if (!marker)
        return NULL;
    *marker = '\0';
    return marker + strlen(CASE_MARKER);
}

static void check_error_case(Report *report, const char *file, const char *title) {
    const char *title_end = strchr(title, '\n');
    ck_assert_msg(title_end, "%s: \"%s\" has no spec", file, title);
    char label[256];
    snprintf(label, sizeof label, "%s \"%.*s\"", file, (int)(title_end - title), title);
    const char *path = write_scratch("case.stencil", title_end + 1);
    check_spec(report, (SpecRun){.path = path, .label = label, .backend = "reference"});
}

START_TEST(errors_are_reported) {
    const char *file = error_files.gl_pathv[_i];
    char *text = read_whole_file(file, NULL);
    char *title = split_at_marker(text);
    ck_assert_msg(title, "%s has no cases", file);
    Report report;
    report_open(&report);
    while (title) {
        char *next = split_at_marker(title);
        check_error_case(&report, file, title);
        title = next;
    }
    free(text);
    report_close(&report);
}
END_TEST

Suite *language_suite(void) {
    Suite *suite = suite_create("language");
    add_file_cases(suite, spec_meets_expectations, "tests/language/*.stencil", &specs);
    add_file_cases(suite, errors_are_reported, "tests/language/errors/*.txt", &error_files);
    return suite;
}
