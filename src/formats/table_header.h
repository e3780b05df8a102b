// The header of a table of points: what its columns are called, and what each is for.
#ifndef SJ_FORMATS_TABLE_HEADER_H
#define SJ_FORMATS_TABLE_HEADER_H

#include <stdio.h>

#include "formats/cells.h"
#include "io/geometry.h"

enum { HEADER_LIMIT_COLUMNS = 16384 };

typedef enum { COLUMN_UNUSED, COLUMN_AXIS, COLUMN_VALUE } ColumnKind;

typedef struct {
    Cell name;
    ColumnKind kind;
    int which;    // axis or component
    bool is_part; // of a complex value that has two columns
    int part;
} Column;

void table_header_write(const ArrayInfo *array, const Geometry *geometry, FILE *file);

// Whether the line names every axis, or starts with one.
bool table_header_names_axes(const char *line, char separator, const Geometry *geometry);

// Whether it is what pandas and R call a column that numbers the rows.
bool table_header_is_index(Cell name);

// Gives each named column its purpose, so that every axis and every value has one column. There
// are at most HEADER_LIMIT_COLUMNS.
bool table_header_assign(Column *columns, int count, const ArrayInfo *array,
                         const Geometry *geometry, Error *error);

#endif
