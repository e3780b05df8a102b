// Failure and memory for the benchmarks.
#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/numbers.h"

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("compare: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

char *format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        fail("out of memory");
    return text;
}

// Each thread touches the part that it will compute, which puts that in its own NUMA domain.
static void *zeroed(char *memory, int64_t bytes) {
#pragma omp parallel for if (bytes > HUGE_PAGE)
    for (int64_t start = 0; start < bytes; start += HUGE_PAGE)
        memset(memory + start, 0, smaller(HUGE_PAGE, bytes - start));
    return memory;
}

void *allocate(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory)
        fail("cannot allocate %zu bytes", bytes);
    return zeroed(memory, bytes);
}

void *allocate_huge_pages(size_t bytes) {
    void *memory;
    bytes = round_up(bytes, HUGE_PAGE);
    if (posix_memalign(&memory, HUGE_PAGE, bytes) != 0)
        fail("cannot allocate %zu bytes", bytes);
    madvise(memory, bytes, MADV_HUGEPAGE); // only a hint, so it may fail
    return zeroed(memory, bytes);
}
