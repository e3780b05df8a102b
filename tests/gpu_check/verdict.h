// For a check's function, in its own process: how it ends, and what it adds to the table. Ending
// the process is what frees its memory.
#ifndef GPU_CHECK_VERDICT_H
#define GPU_CHECK_VERDICT_H

#include "checklist.h"
#include "stenjit.h"

enum { STATUS_SKIPPED = 77 };

// The text is the detail of the check's row.
_Noreturn void pass_check(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void fail_check(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void skip_check(const char *format, ...) PRINTF_LIKE(1, 2);

// Rows go below the check's own, in memory that the parent process reads.
void collect_rows_in(ExtraRows *rows);
void add_row(const Row *row);

// Skips the check unless the GPU has room for that much, and some to spare.
void require_memory(const Checklist *checklist, double bytes);
// Fails the check if the program holds an error.
void require_success(const sj_program *program);
// Gives the program the checklist's back end and that schedule, and returns it.
sj_program *on_gpu(const Checklist *checklist, sj_program *program, const char *schedule);
void *allocate_or_fail(size_t bytes);

#endif
