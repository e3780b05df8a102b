// Where a reader puts the elements of a whole array, in any order. Each rank reads all of the file,
// and keeps those of its own share. None reaches the field unless the reader succeeds.
#ifndef SJ_FORMATS_INTAKE_H
#define SJ_FORMATS_INTAKE_H

#include "io/geometry.h"
#include "io/share.h"

typedef struct {
    const ArrayInfo *array;
    const Geometry *geometry;
    const Share *share;
    const Reporter *reporter; // for warnings
    double *values;           // the share in C order, with two for each complex element; zeroed
} Intake;

// `index` has a place for each of the array's dimensions, and lies in the array. A real array
// ignores `imaginary`.
static inline void intake_put(const Intake *intake, const int64_t *index, double real,
                              double imaginary) {
    int64_t place = 0;
    for (int i = 0; i < intake->array->rank; i++) {
        int64_t own = index[i] - intake->share->first[i];
        if (own < 0 || own >= intake->share->shape[i])
            return;
        place = place * intake->share->shape[i] + own;
    }
    if (element_is_complex(intake->array->type)) {
        intake->values[PART_COUNT * place + PART_REAL] = real;
        intake->values[PART_COUNT * place + PART_IMAGINARY] = imaginary;
    } else {
        intake->values[place] = real;
    }
}

#endif
