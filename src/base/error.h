// Errors and warnings as plain text.
#ifndef SJ_BASE_ERROR_H
#define SJ_BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

enum { ERROR_CAPACITY = 4096 };

// Empty until something fails. Only the first failure is kept.
typedef struct {
    char message[ERROR_CAPACITY];
} Error;

// Returns false, so that a failing function can end with `return error_set(...)`.
bool error_set(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_is_set(const Error *error) {
    return error->message[0] != '\0';
}

// Where warnings go. `warn` may be NULL.
typedef struct {
    void (*warn)(void *context, const char *message);
    void *context;
} Reporter;

void report_warning(const Reporter *reporter, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
