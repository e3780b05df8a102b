// Compares a field of a program with a rival's, a part at a time, for a check's function.
#ifndef GPU_CHECK_AGREEMENT_H
#define GPU_CHECK_AGREEMENT_H

#include "api/internal.h"

enum { PART_ELEMENTS = 1 << 22 };

typedef struct {
    const char *name;
    void (*read)(void *state, const char *field, const ElementRange *range);
    void *state;
} Rival;

Rival program_rival(const char *name, sj_program *program);

// The elements of a field, and their type.
int64_t count_elements(sj_program *program, const char *field, sj_type *type);

// Fails the check if a difference is more than `tolerance` times the largest value, or is NaN, or
// if the field is all zero. Its type must be f32 or f64.
void require_agreement(sj_program *program, const char *field, Rival rival, double tolerance);

#endif
