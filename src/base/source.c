#include "base/source.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// A longer line is quoted only around the caret.
enum { QUOTE_REACH = 100 };

typedef struct {
    const char *start, *end;
    int number;
    const char *inline_place; // set if the line came through SJ_SPEC
    int inline_place_length;
} Line;

static bool is_continuation(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static Line find_line(const Location *location) {
    const char *text = location->source->text;
    const char *at = text + location->offset;
    Line line = {.start = text, .number = 1};
    for (const char *cursor = text; cursor < at; cursor++) {
        if (*cursor == '\n' || (*cursor == '\r' && cursor[1] != '\n'))
            line = (Line){.start = cursor + 1, .number = line.number + 1};
        if (*cursor == INLINE_PLACE_START)
            line.inline_place = cursor + 1;
        if (*cursor == INLINE_PLACE_END && line.inline_place) {
            line.inline_place_length = (int)(cursor - line.inline_place);
            line.start = cursor + 1;
        }
    }
    line.end = at + strcspn(at, "\r\n\001");
    return line;
}

int location_line(const Location *location) {
    return find_line(location).number;
}

static int count_characters(const char *start, const char *end) {
    int count = 0;
    for (; start < end; start++)
        count += !is_continuation(*start);
    return count;
}

// Tabs and other control characters become spaces, so that the caret lines up.
static void quote_line(Line line, const char *at, char *quote, int *caret_column) {
    const char *start = at - line.start > QUOTE_REACH ? at - QUOTE_REACH : line.start;
    const char *end = line.end - at > QUOTE_REACH ? at + QUOTE_REACH : line.end;
    while (start < at && is_continuation(*start))
        start++;
    while (end > at && is_continuation(*end))
        end--;
    *caret_column = count_characters(start, at) + 1;
    for (; start < end; start++)
        *quote++ = (char)((unsigned char)*start < ' ' ? ' ' : *start);
    *quote = '\0';
}

static void describe(const Location *location, const char *severity, const char *format,
                     va_list arguments, char text[ERROR_CAPACITY]) {
    char message[ERROR_CAPACITY / 2];
    vsnprintf(message, sizeof message, format, arguments);
    if (!location) {
        snprintf(text, ERROR_CAPACITY, "%s", message);
        return;
    }
    Line line = find_line(location);
    const char *at = location->source->text + location->offset;
    char place[ERROR_CAPACITY / 4];
    if (line.inline_place)
        snprintf(place, sizeof place, "%.*s", line.inline_place_length, line.inline_place);
    else
        snprintf(place, sizeof place, "%s:%d", location->source->name, line.number);
    char quote[2 * QUOTE_REACH + 1];
    int caret_column;
    quote_line(line, at, quote, &caret_column);
    snprintf(text, ERROR_CAPACITY, "%s:%d: %s: %s\n%s\n%*s", place,
             count_characters(line.start, at) + 1, severity, message, quote, caret_column, "^");
}

bool error_set_at(Error *error, const Location *location, const char *format, ...) {
    char text[ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    describe(location, "error", format, arguments, text);
    va_end(arguments);
    return error_set(error, "%s", text);
}

void warn_at(const Reporter *reporter, const Location *location, const char *format, ...) {
    char text[ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    describe(location, "warning", format, arguments, text);
    va_end(arguments);
    report_warning(reporter, "%s", text);
}

void fail_at(Arena *arena, const Location *location, const char *format, ...) {
    char text[ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    describe(location, "error", format, arguments, text);
    va_end(arguments);
    arena_fail(arena, "%s", text);
}
