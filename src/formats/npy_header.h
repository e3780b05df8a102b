// The header of a .npy file: a signature, a version, a length, and a Python dictionary as text.
#ifndef SJ_FORMATS_NPY_HEADER_H
#define SJ_FORMATS_NPY_HEADER_H

#include <stdio.h>

#include "formats/npy_type.h"

// NumPy's own limit on the rank, and room for that many 19-digit sizes.
enum { NPY_MAX_RANK = 64, NPY_SHAPE_TEXT_CAPACITY = NPY_MAX_RANK * 21 + 4 };

typedef struct {
    NpyType type;
    bool fortran_order;
    int rank;
    int64_t shape[NPY_MAX_RANK];
} NpyHeader;

// Whether the file starts as a .npy file does. It is left at its start.
bool npy_has_signature(FILE *file);

// Leaves the file at the first element. The error gives the cause, but not the file's name.
bool npy_header_read(NpyHeader *header, FILE *file, Error *error);

// A failure is left in the stream's error flag.
void npy_header_write(const ArrayInfo *array, FILE *file);

// As Python prints a tuple: "(3, 4)", "(3,)" or "()".
void npy_shape_format(int rank, const int64_t *shape, char text[NPY_SHAPE_TEXT_CAPACITY]);

#endif
