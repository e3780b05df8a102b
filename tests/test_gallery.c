// Each spec in stencils/ gives its expected values on the compiling back ends, and agrees for two
// steps with the reference, which is too slow for a whole run.
#include <string.h>

#include "spec_runner.h"
#include "support.h"

static glob_t specs;

static void check_first_steps(Report *report, const char *path, const char *backend) {
    CommandResult result = STENJIT("verify", path, "--steps", "2", "--backend", backend);
    if (result.status != 0)
        fprintf(report->stream, "%s on %s: verify gave status %d:\n%s%s\n", path, backend,
                result.status, result.out, result.err);
    command_result_free(&result);
}

START_TEST(spec_meets_expectations) {
    const char *path = specs.gl_pathv[_i];
    Report report;
    report_open(&report);
    for (const char *const *backend = test_backends(); *backend; backend++) {
        if (strcmp(*backend, "reference") == 0)
            continue;
        bool quick = strcmp(*backend, "cpu") != 0;
        check_spec(&report,
                   (SpecRun){.path = path, .label = path, .backend = *backend, .quick = quick});
        check_first_steps(&report, path, *backend);
    }
    report_close(&report);
}
END_TEST

Suite *gallery_suite(void) {
    Suite *suite = suite_create("gallery");
    add_file_cases(suite, spec_meets_expectations, "stencils/*.stencil", &specs);
    return suite;
}
