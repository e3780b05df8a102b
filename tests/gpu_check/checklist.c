// Adds checks to the checklist.
#include "checklist.h"

#include <stdarg.h>
#include <stdio.h>

const char *const FORMS[FORM_COUNT] = {"direct", "stream"};

bool is_rehearsal(const Checklist *checklist) {
    return checklist->options.is_trial || checklist->gpu->is_double;
}

static Check *add_check(Checklist *checklist, const char *name) {
    Check *check = ARENA_NEW(checklist->arena, Check);
    snprintf(check->row.name, sizeof check->row.name, "%s", name);
    LIST_APPEND(checklist->arena, checklist->checks, check);
    return check;
}

Check *add_command(Checklist *checklist, const char *name, const char *const *words) {
    Check *check = add_check(checklist, name);
    extend_command(checklist, check, words);
    return check;
}

void extend_command(Checklist *checklist, Check *check, const char *const *words) {
    for (; *words; words++)
        LIST_APPEND(checklist->arena, check->command, *words);
}

Check *add_function(Checklist *checklist, const char *name, CheckFunction *function,
                    const void *subject) {
    Check *check = add_check(checklist, name);
    check->function = function;
    check->subject = subject;
    return check;
}

void add_skipped(Checklist *checklist, const char *name, const char *reason) {
    conclude(add_check(checklist, name), SKIPPED, "%s", reason);
}

void conclude(Check *check, Outcome outcome, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    check->row.outcome = outcome;
    vsnprintf(check->row.detail, sizeof check->row.detail, format, arguments);
    va_end(arguments);
}
