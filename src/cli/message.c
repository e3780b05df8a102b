#include "cli/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char ERROR_LABEL[] = ": error: ";

// The library's messages about a place in a spec begin `file:line:col: error: `.
static bool has_place(const char *message, const char *label) {
    const char *found = strstr(message, label);
    return found && found < message + strcspn(message, "\n");
}

static bool has_transient_line;
static bool is_silent;
static Error kept_error;

void say_nothing_but_keep_errors(void) {
    is_silent = true;
}

Error say_take_kept_error(void) {
    Error error = kept_error;
    kept_error.message[0] = '\0';
    return error;
}

void say_aloud_again(void) {
    is_silent = false;
}

void say_transient_end(void) {
    if (has_transient_line)
        fputs("\r\033[K", stderr);
    has_transient_line = false;
}

void say_transient(const char *format, ...) {
    if (is_silent)
        return;
    say_transient_end();
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    has_transient_line = true;
}

static void say(const char *label, const char *format, va_list arguments) {
    say_transient_end();
    char message[2 * ERROR_CAPACITY];
    vsnprintf(message, sizeof message, format, arguments);
    size_t length = strlen(message);
    if (length && message[length - 1] == '\n')
        message[length - 1] = '\0';
    if (is_silent && strcmp(label, ERROR_LABEL) == 0)
        error_set(&kept_error, "%s", message);
    if (is_silent)
        return;
    if (*label && has_place(message, label))
        fprintf(stderr, "%s\n", message);
    else
        fprintf(stderr, "stenjit%s%s\n", *label ? label : ": ", message);
}

ExitStatus say_error(ExitStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(ERROR_LABEL, format, arguments);
    va_end(arguments);
    return status;
}

void say_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(": warning: ", format, arguments);
    va_end(arguments);
}

void say_progress(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
}

ExitStatus say_failure(const sj_program *program) {
    return say_error(STATUS_FAILED, "%s", sj_error(program));
}

bool blames_memory(const char *message) {
    return strstr(message, "out of memory") != NULL;
}

ExitStatus say_refusal(const char *message) {
    return say_error(blames_memory(message) ? STATUS_FAILED : STATUS_USAGE, "%s", message);
}

ExitStatus say_refused_name(const sj_program *program) {
    const char *message = sj_error(program);
    return has_place(message, ERROR_LABEL) ? say_failure(program) : say_refusal(message);
}

ExitStatus flush_results(void) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return STATUS_OK;
    ExitStatus status =
        say_error(STATUS_FAILED, "cannot write to standard output: %s", strerror(errno));
    clearerr(stdout); // so that one failure is reported once
    return status;
}
