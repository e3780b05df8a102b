// A growing string in an arena.
#ifndef SJ_BASE_TEXT_H
#define SJ_BASE_TEXT_H

#include "base/arena.h"

// Initialise as {.arena = arena}.
typedef struct {
    Arena *arena;
    char *data;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *string);
void text_append_bytes(Text *text, const char *bytes, size_t count);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);

// Valid until the next append.
const char *text_string(const Text *text);

bool starts_with(const char *text, const char *start);

// The length of the character that starts here, or 0 if it is malformed.
int utf8_character_length(const char *text);

#endif
