// Failure and memory for the benchmarks, which end the process on any error.
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <stddef.h>

enum { HUGE_PAGE = 2 << 20 };

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

// The caller frees what these give. Memory has been zeroed, so that no timing includes a fault.
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocate(size_t bytes);
void *allocate_huge_pages(size_t bytes);

#endif
