// A text file, a line at a time. Lines end in LF, CRLF or CR, and a byte-order mark is skipped.
#ifndef SJ_FORMATS_TEXT_LINES_H
#define SJ_FORMATS_TEXT_LINES_H

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

enum { LINE_LIMIT_MIB = 64 };

// Initialise as {.file = file}, and then rewind.
typedef struct {
    FILE *file; // borrowed
    char *text; // of the current line, without its end
    size_t capacity;
    int64_t number; // from 1
    bool has_end;
} TextLines;

bool text_lines_rewind(TextLines *lines, Error *error);

// Returns false after the last line too, and `error` is then not set.
bool text_lines_next(TextLines *lines, Error *error);

void text_lines_destroy(TextLines *lines);

#endif
