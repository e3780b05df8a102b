// A table that holds nothing but an array's values, with a column for each index of its last
// dimension.
#ifndef SJ_FORMATS_TABLE_MATRIX_H
#define SJ_FORMATS_TABLE_MATRIX_H

#include "formats/intake.h"
#include "formats/table_layout.h"

// The last line of text above the numbers, which may explain a wrong shape.
typedef struct {
    int64_t line; // 0 if there is none
    Excerpt excerpt;
    bool names_index; // it is a header whose first column only numbers the rows
} TableTitle;

bool table_matrix_read(TextLines *lines, const TableLayout *layout, const TableTitle *title,
                       const Intake *intake, Error *error);

#endif
