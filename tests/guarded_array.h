// Arrays in random layouts, with guard bytes in every gap and an inaccessible page on each side.
#ifndef SJ_TESTS_GUARDED_ARRAY_H
#define SJ_TESTS_GUARDED_ARRAY_H

#include <stddef.h>

#include "dice.h"
#include "stenjit.h"

typedef struct {
    sj_type type;
    int rank;
    int64_t shape[SJ_MAX_RANK], strides[SJ_MAX_RANK];
    int64_t count;
    unsigned char *data;  // the element whose indices are all 0
    unsigned char *pages; // the accessible ones
    size_t bytes;         // of `pages`
} GuardedArray;

// Chooses the strides and the memory of an array whose type, rank and shape are set.
void guarded_array_create(GuardedArray *array, Dice *dice);
void guarded_array_destroy(GuardedArray *array);

// `index` counts elements in C order, whatever the layout.
double guarded_array_get(const GuardedArray *array, int64_t index);
void guarded_array_set(const GuardedArray *array, int64_t index, double value);

bool guarded_array_is_intact(const GuardedArray *array);

#endif
