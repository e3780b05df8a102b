// The number in a cell, as NumPy, MATLAB, Fortran or a spreadsheet writes it.
#ifndef SJ_FORMATS_CELL_NUMBER_H
#define SJ_FORMATS_CELL_NUMBER_H

#include "formats/cells.h"

// Enough for the largest f64 without an exponent.
enum { NUMBER_LIMIT_BYTES = 400 };

typedef struct {
    double real, imaginary;
    bool is_complex;
    bool is_out_of_range; // of an f64, which would hold infinity or 0 in its place
    char mark;            // the decimal point or comma, or 0
    bool may_be_grouped;  // the mark could as well set off thousands, as in 1,234
    int last_place;       // the power of ten of the last digit
    int tail_bytes;       // from the mark to the end of the exponent
} CellNumber;

bool cell_number_parse(Cell cell, CellNumber *number);

// Whether the cell was probably meant as a number, even if it is not one.
bool cell_resembles_number(Cell cell);

// For a cell that is not a number: the end of a sentence about it, with the cure.
const char *cell_number_fault(Cell cell);

#endif
