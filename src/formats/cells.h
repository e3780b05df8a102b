// The cells of one line of a table.
#ifndef SJ_FORMATS_CELLS_H
#define SJ_FORMATS_CELLS_H

#include <stdbool.h>

// A piece of a line, without its quotes and the blanks around it.
typedef struct {
    const char *text;
    int length;
} Cell;

Cell cell_of(const char *text);

// Initialise as {line, separator}. A space stands for any run of spaces and tabs.
typedef struct {
    const char *next; // NULL after the last cell
    char separator;
} CellCursor;

bool cell_next(CellCursor *cursor, Cell *cell);

// The cells that are not empty lie in margin <= column < end.
typedef struct {
    int margin, end;
} CellSpan;

CellSpan cell_span(const char *line, char separator);

bool cell_is(Cell cell, const char *text);
bool cell_starts_with(Cell cell, const char *text); // in either case
bool cell_ends_with(Cell cell, const char *text);   // in either case

// Whether it has nothing but blanks, separators and quotes.
bool line_is_blank(const char *line);

// What follows the `#` or `%` of a comment, or NULL if the line is not one.
const char *line_comment(const char *line);

typedef struct {
    char text[64];
} Excerpt;

// For a message: short, and valid UTF-8 without control characters.
Excerpt cell_excerpt(Cell cell);
Excerpt line_excerpt(const char *line);

#endif
