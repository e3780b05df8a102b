// The environment variables, the log, and allocation that cannot fail.
#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *setting_text(const char *variable, const char *otherwise) {
    const char *value = getenv(variable);
    return value && *value ? value : otherwise;
}

long long setting_number(const char *variable, long long otherwise) {
    const char *value = setting_text(variable, NULL);
    return value ? strtoll(value, NULL, 10) : otherwise;
}

bool fault_is_planted(const char *name) {
    return strcmp(setting_text("GPU_DOUBLE_FAULT", ""), name) == 0;
}

void log_event(const char *format, ...) {
    const char *path = setting_text("GPU_DOUBLE_LOG", NULL);
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (!file)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fputc('\n', file);
    fclose(file);
}

Result refuse(Result result, const char *reason) {
    log_event("refusal result=%d reason=%s", result, reason);
    return result;
}

static void *or_abort(void *memory) {
    if (memory)
        return memory;
    fputs("gpu-double: the host is out of memory\n", stderr);
    abort();
}

void *allocate_zeroed(size_t bytes) {
    return or_abort(calloc(1, bytes ? bytes : 1));
}

void *resize_array(void *array, size_t count, size_t element_bytes) {
    return or_abort(reallocarray(array, count, element_bytes));
}

char *format_text(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_abort(length < 0 ? NULL : text);
}
