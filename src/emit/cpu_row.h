// The function that computes part of a row, or of a few neighbouring rows at once.
#ifndef SJ_EMIT_CPU_ROW_H
#define SJ_EMIT_CPU_ROW_H

#include "emit/printer.h"

typedef struct {
    const char *name;
    const Box *box; // where its rows lie, along the outer axes
    int unroll;
} RowFunction;

// Its arguments are the kernel's arrays, parameters and results, an index for each outer axis, and
// the range along the row, which starts on a whole vector. `printer` is new.
void print_row_function(Printer *printer, const RowFunction *function, Text *text);

#endif
