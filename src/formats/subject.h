// A whole array that one process writes to a file, whichever ranks hold its parts.
#ifndef SJ_FORMATS_SUBJECT_H
#define SJ_FORMATS_SUBJECT_H

#include "io/geometry.h"

// The elements with first <= index < first + count, along each of the array's dimensions.
typedef struct {
    int64_t first[SJ_MAX_RANK], count[SJ_MAX_RANK];
} ElementBox;

// Gives a box of at most ARRAY_PART_ELEMENTS elements in C order, each as one f64, or as two if
// the array is complex. Boxes may be read in any order and again, but each call has a cost.
typedef struct {
    bool (*read)(void *context, const ElementBox *box, double *values, Error *error);
    void *context;
} BoxSource;

typedef struct {
    const ArrayInfo *array;
    const Geometry *geometry;
    BoxSource source;
    int64_t step;
    double t;
} Subject;

static inline int64_t element_box_count(const ElementBox *box, int rank) {
    int64_t count = 1;
    for (int i = 0; i < rank; i++)
        count *= box->count[i];
    return count;
}

#endif
