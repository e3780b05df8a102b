// Reads the directives in a spec's comments.
#include "spec_directives.h"

#include <check.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Moves the cursor past `prefix` if that comes next.
static bool take(char **cursor, const char *prefix) {
    size_t length = strlen(prefix);
    if (strncmp(*cursor, prefix, length) != 0)
        return false;
    *cursor += length;
    return true;
}

static bool take_number(char **cursor, double *number) {
    const char *start = *cursor;
    *number = strtod(start, cursor);
    return *cursor != start;
}

static int next_slot(int *count) {
    ck_assert_int_lt(*count, MAX_DIRECTIVES);
    return (*count)++;
}

static void read_flags(Directives *directives, char *line) {
    char *rest;
    for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        directives->flags[next_slot(&directives->flag_count)] = word;
}

// NAME = VALUE [+- TOLERANCE]
static bool read_value(Directives *directives, char *line) {
    char *cursor = line + strcspn(line, " ");
    ExpectedValue expected = {.name = line, .value = NAN};
    if (!take(&cursor, " = "))
        return false;
    if (!take(&cursor, "nonfinite") && !take_number(&cursor, &expected.value))
        return false;
    if (take(&cursor, " +- ") && !take_number(&cursor, &expected.tolerance))
        return false;
    line[strcspn(line, " ")] = '\0';
    directives->values[next_slot(&directives->value_count)] = expected;
    return *cursor == '\0';
}

// [LINE:[COLUMN]] [TEXT]
static void read_message(Directives *directives, const char *severity, char *line) {
    ExpectedMessage expected = {.severity = severity};
    take(&line, " ");
    if (line[strspn(line, "0123456789")] == ':') {
        expected.line = strtol(line, &line, 10);
        take(&line, ":");
        if (isdigit((unsigned char)*line))
            expected.column = strtol(line, &line, 10);
        take(&line, " ");
    }
    expected.text = line;
    directives->messages[next_slot(&directives->message_count)] = expected;
}

// An output may be named `error` or `warning_count`, so an equals sign decides.
static bool read_expectation(Directives *directives, char *line) {
    if (strncmp(line + strcspn(line, " "), " = ", 3) == 0)
        return read_value(directives, line);
    const char *severity = take(&line, "error")     ? "error"
                           : take(&line, "warning") ? "warning"
                                                    : NULL;
    if (severity)
        read_message(directives, severity, line);
    return severity != NULL;
}

Directives directives_read(const char *label, const char *spec, bool quick) {
    const char *prefix = quick && strstr(spec, "// quick ") ? "// quick " : "// ";
    Directives directives = {.storage = strdup(spec)};
    ck_assert_ptr_nonnull(directives.storage);
    char *rest;
    for (char *line = strtok_r(directives.storage, "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest)) {
        if (!take(&line, prefix))
            continue;
        if (take(&line, "flags "))
            read_flags(&directives, line);
        else if (take(&line, "expect "))
            ck_assert_msg(read_expectation(&directives, line), "%s: malformed: %s", label, line);
    }
    ck_assert_msg(directives.value_count + directives.message_count > 0, "%s expects nothing",
                  label);
    return directives;
}

void directives_free(Directives *directives) {
    free(directives->storage);
}
