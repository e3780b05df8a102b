// A table with a row for each point of the grid, in any order, placed by its coordinates.
#ifndef SJ_FORMATS_TABLE_POINTS_H
#define SJ_FORMATS_TABLE_POINTS_H

#include "formats/intake.h"
#include "formats/table_layout.h"

typedef struct {
    char *text;
    char separator; // in a comment, not always that of the rows
    int64_t line;
} HeaderLine;

bool table_points_read(TextLines *lines, const TableLayout *layout, const HeaderLine *header,
                       const Intake *intake, Error *error);

#endif
