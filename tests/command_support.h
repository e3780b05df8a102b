// What the suites of the command share: a spec with known results, and checks on what it prints.
#ifndef SJ_TESTS_COMMAND_SUPPORT_H
#define SJ_TESTS_COMMAND_SUPPORT_H

#include "numpy.h"
#include "support.h"

// Each test starts in a scratch folder that holds this spec. Its field u is 4 by 3, and is
// 10 ix + iy + rate * istep, so that `total` is 192 + 12 * rate * istep; `doubled` is 2 u, and t is
// istep / 4. It ends after 10 steps, or when t reaches `end_time`, or istep `last_step`.
#define RAMP "ramp.stencil"

#define QUICKLY "--backend", "tcc"

TCase *command_case_create(const char *name);

// Fails the test unless the command ends with `status`. The result lasts until the next call.
#define EXPECT_STATUS(status, ...) expect_status(status, (const char *const[]){__VA_ARGS__, NULL})
CommandResult expect_status(int status, const char *const *arguments);

// The same for a line of shell, in which "$0" is the command.
CommandResult expect_shell_status(int status, const char *line);

// The same for a failure, which prints nothing but a message that holds `text`.
#define EXPECT_ERROR(status, text, ...)                                                            \
    expect_error(status, text, (const char *const[]){__VA_ARGS__, NULL})
void expect_error(int status, const char *text, const char *const *arguments);

// Parses exactly one strict JSON object into `j`, and runs Python statements on it.
void expect_json(const char *json, const char *statements);

#endif
