// A program's fields, grid-valued outputs and tables, as the writers and readers of files see them.
// Errors go into the handle.
#ifndef SJ_API_ARRAYS_H
#define SJ_API_ARRAYS_H

#include "base/arena.h"
#include "io/array_file.h"
#include "io/geometry.h"

typedef struct {
    sj_program *program;
    ArrayInfo info;
    Share share;        // that this rank holds
    bool fortran_order; // in which its source counts
} ProgramArray;

// A number has rank 0. `name` is borrowed.
bool program_array_find(ProgramArray *array, sj_program *program, const char *name);

// For after program_begin_transfer. It borrows the array.
FileArray program_array_entry(ProgramArray *array);

// Of an array that has been found. It lasts until the program is planned again, and fails through
// the arena.
Geometry program_array_geometry(const ProgramArray *array, Arena *arena);

#endif
