// Ends a check's process with a status and a last line, which child.c reads.
#include "verdict.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static ExtraRows *extra_rows;

// The handlers that `exit` would run are the parent's.
static _Noreturn void end_with(int status, const char *format, va_list arguments) {
    vprintf(format, arguments);
    putchar('\n');
    fflush(stdout);
    _exit(status);
}

void pass_check(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    end_with(EXIT_SUCCESS, format, arguments);
}

void fail_check(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("error: ", stdout);
    end_with(EXIT_FAILURE, format, arguments);
}

void skip_check(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    end_with(STATUS_SKIPPED, format, arguments);
}

void collect_rows_in(ExtraRows *rows) {
    extra_rows = rows;
}

void add_row(const Row *row) {
    if (extra_rows->count == MOST_EXTRA_ROWS)
        fail_check("the check has too many rows");
    extra_rows->rows[extra_rows->count++] = *row;
}

void require_memory(const Checklist *checklist, double bytes) {
    if (bytes > 0.9 * checklist->gpu->free_bytes)
        skip_check("it needs %.1f GB, and the GPU has %.1f free", bytes / 1e9,
                   checklist->gpu->free_bytes / 1e9);
}

void require_success(const sj_program *program) {
    if (sj_error(program))
        fail_check("%s", sj_error(program));
}

sj_program *on_gpu(const Checklist *checklist, sj_program *program, const char *schedule) {
    sj_set_option(program, "backend", checklist->options.backend);
    sj_set_option(program, "schedule", schedule);
    require_success(program);
    return program;
}

void *allocate_or_fail(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory)
        fail_check("the host is out of memory");
    return memory;
}
