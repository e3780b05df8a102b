// The comments in a spec that say how to run it and what must come of it. Each starts a line:
//
//   // flags ARGUMENTS...                      added to the command line
//   // expect NAME = VALUE [+- TOLERANCE]      exact without a tolerance; VALUE may be `nonfinite`
//   // expect error [LINE:[COLUMN]] [TEXT]     status 1, and such a message
//   // expect warning [LINE:[COLUMN]] [TEXT]   without one of these, any warning is a failure
//
// Lines that start `// quick flags` and `// quick expect` describe a shorter run of the same spec.
#ifndef SJ_TESTS_SPEC_DIRECTIVES_H
#define SJ_TESTS_SPEC_DIRECTIVES_H

#include <stdbool.h>

enum { MAX_DIRECTIVES = 64 };

typedef struct {
    const char *name;
    double value; // NaN for `nonfinite`
    double tolerance;
} ExpectedValue;

typedef struct {
    const char *severity; // "error" or "warning"
    long line, column;    // 0 where any will do
    const char *text;
} ExpectedMessage;

typedef struct {
    char *storage; // holds every string below
    const char *flags[MAX_DIRECTIVES];
    ExpectedValue values[MAX_DIRECTIVES];
    ExpectedMessage messages[MAX_DIRECTIVES];
    int flag_count, value_count, message_count;
} Directives;

// With `quick`, reads the quick directives instead if there are any. Fails the test on a malformed
// directive, or if nothing is expected; `label` names the spec in that message.
Directives directives_read(const char *label, const char *spec, bool quick);
void directives_free(Directives *directives);

#endif
