// Reaching the values of a field, a grid-valued output or a const table, wherever they are.
#ifndef SJ_API_ACCESS_H
#define SJ_API_ACCESS_H

#include "api/handle.h"

// Give it the handle and the direction, find, and open. Among ranks, the entity is this one's part.
typedef struct {
    sj_program *handle;
    Entity entity;
    Direction direction;
    double *table; // owned: the numbers of a const
} Access;

bool access_find(Access *access, const char *name);

// That also checks the caller's array.
bool access_find_for_array(Access *access, const char *name, void *data, sj_type type);

// Puts the values in memory. Unless it `computes`, an output keeps those that it has.
bool access_open(Access *access, const char *name, bool computes);

// The parts of a complex array count in turn.
View access_view(const Access *access, int number);

// A real array has an imaginary part of zeros, which is only ever read.
View access_part(const Access *access, int component, int part);
View view_of_zeros(View model);

// How many parts a copy to or from such a type has.
int access_parts(const Access *access, sj_type type);

// In the access's direction.
bool access_copy(const Access *access, View own, View callers);

#endif
