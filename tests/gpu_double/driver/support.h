// The environment variables, the log, and allocation that cannot fail.
#ifndef GPU_DOUBLE_SUPPORT_H
#define GPU_DOUBLE_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>

#include "result.h"

#define PRINTF_LIKE(position) __attribute__((format(printf, position, position + 1)))

// An empty variable counts as unset.
const char *setting_text(const char *variable, const char *otherwise);
long long setting_number(const char *variable, long long otherwise);

// Whether $GPU_DOUBLE_FAULT is `name`.
bool fault_is_planted(const char *name);

// Appends a line to $GPU_DOUBLE_LOG.
void log_event(const char *format, ...) PRINTF_LIKE(1);

// Logs why a call fails, and returns `result`.
Result refuse(Result result, const char *reason);

// These abort if the host is out of memory. The caller frees the result.
void *allocate_zeroed(size_t bytes);
void *resize_array(void *array, size_t count, size_t element_bytes);
char *format_text(const char *format, ...) PRINTF_LIKE(1);

#endif
