// Where a table's numbers start and what separates them, found from its first row of numbers.
#ifndef SJ_FORMATS_TABLE_LAYOUT_H
#define SJ_FORMATS_TABLE_LAYOUT_H

#include "formats/cells.h"
#include "formats/text_lines.h"
#include "io/geometry.h"

typedef struct {
    char separator;
    int64_t first_line; // of numbers
    CellSpan span;      // of every row
    int64_t span_line;  // the one that sets the span
} TableLayout;

static inline int table_width(const TableLayout *layout) {
    return layout->span.end - layout->span.margin;
}

// Reads from the start of the file. Only below a header that names the axes may a row hold text.
bool table_layout_find(TextLines *lines, const Geometry *geometry, TableLayout *layout,
                       Error *error);

// The likeliest separator of a line that is not all numbers.
char table_guess_separator(const char *line);

// Refuses the current line, which lies above the numbers, if it may be a row of them with a fault.
bool table_check_title(const TextLines *lines, const TableLayout *layout, Error *error);

#endif
