// The element types of .npy files, and their conversion to f64.
#ifndef SJ_FORMATS_NPY_TYPE_H
#define SJ_FORMATS_NPY_TYPE_H

#include "io/array.h"

enum { NPY_LARGEST_ELEMENT_BYTES = 32, NPY_TYPE_TEXT_CAPACITY = 32 };

typedef struct {
    char kind; // NumPy's letter: b, i, u, f or c
    int bytes;
    bool is_swapped; // its byte order is not this machine's
} NpyType;

// From and to NumPy's text for a type, such as "<f8".
bool npy_type_parse(NpyType *type, const char *text, Error *error);
void npy_type_format(NpyType type, char text[NPY_TYPE_TEXT_CAPACITY]);

NpyType npy_type_of(sj_type type);

static inline bool npy_type_is_complex(NpyType type) {
    return type.kind == 'c';
}

// `elements` is aligned for any type, and is left in this machine's byte order. A complex element
// gives two values.
void npy_type_decode(NpyType type, void *elements, int64_t count, double *values);

#endif
