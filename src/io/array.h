// An array as the file formats see it: a shape, and a way to move its elements a part at a time.
#ifndef SJ_IO_ARRAY_H
#define SJ_IO_ARRAY_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "io/element.h"

// The most elements that are moved at once, but for the pieces of a file that ranks write together.
enum { ARRAY_PART_ELEMENTS = 1 << 16 };

typedef struct {
    const char *name; // for messages
    sj_type type;
    int rank;
    int64_t shape[SJ_MAX_RANK];
} ArrayInfo;

// Fills `data` with elements of the array's own type.
typedef struct {
    bool (*read)(void *context, void *data, int64_t first, int64_t count, Error *error);
    void *context;
} ArraySource;

// Takes elements counted in C order or in Fortran order. Those of a complex array are pairs.
typedef struct {
    bool (*write)(void *context, const double *values, int64_t first, int64_t count,
                  bool fortran_order, Error *error);
    void *context;
} ArraySink;

static inline int64_t array_element_count(const ArrayInfo *array) {
    int64_t count = 1;
    for (int i = 0; i < array->rank; i++)
        count *= array->shape[i];
    return count;
}

#endif
