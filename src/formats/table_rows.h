// The numbers of a table, one at a time. Every row must be whole, and no number in doubt.
#ifndef SJ_FORMATS_TABLE_ROWS_H
#define SJ_FORMATS_TABLE_ROWS_H

#include "formats/cell_number.h"
#include "formats/table_layout.h"
#include "io/array.h"

typedef struct {
    int64_t line;
    int64_t row; // from 0
    int column;  // from 0, after the margin
    Cell cell;
    CellNumber number;
} TableEntry;

typedef struct {
    bool (*take)(void *context, const TableEntry *entry, Error *error);
    void *context;
    const Reporter *reporter;
    bool (*ignores)(const void *context, int column); // whatever it holds; NULL if none
} EntrySink;

// Reads from the start of the file. A fault may come to light after every entry has been taken.
bool table_rows_read(TextLines *lines, const TableLayout *layout, const EntrySink *sink,
                     Error *error);

// Refuses a value that the array's type cannot hold, even roughly.
bool table_check_value(const TableEntry *entry, const ArrayInfo *array, Error *error);

// Sets the error to the entry's line and text, followed by the rest of a sentence.
bool table_refuse(const TableEntry *entry, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
