// The text of a spec, places in it, and messages that point at them.
#ifndef SJ_BASE_SOURCE_H
#define SJ_BASE_SOURCE_H

#include "base/arena.h"

// SJ_SPEC puts "file:line" between these two, in front of the text that it quotes.
enum { INLINE_PLACE_START = 1, INLINE_PLACE_END = 2 };

typedef struct {
    const char *name;
    const char *text; // NUL-terminated, without a byte-order mark
} Source;

typedef struct {
    const Source *source;
    size_t offset;
} Location;

// These give "file:line:column: severity: message", the line, and a caret. `location` may be NULL.
bool error_set_at(Error *error, const Location *location, const char *format, ...)
    PRINTF_LIKE(3, 4);
void warn_at(const Reporter *reporter, const Location *location, const char *format, ...)
    PRINTF_LIKE(3, 4);
_Noreturn void fail_at(Arena *arena, const Location *location, const char *format, ...)
    PRINTF_LIKE(3, 4);

int location_line(const Location *location);

#endif
