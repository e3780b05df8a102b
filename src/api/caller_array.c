// Checks the caller's array against what it stands for, and views its components.
#include <stdio.h>
#include <string.h>

#include "api/handle.h"

enum { SHAPE_TEXT_CAPACITY = 160 };

static const char *shape_text(int rank, const int64_t *shape, char text[SHAPE_TEXT_CAPACITY]) {
    snprintf(text, SHAPE_TEXT_CAPACITY, "(");
    for (int i = 0; i <= rank; i++) {
        size_t used = strlen(text);
        if (i < rank)
            snprintf(text + used, SHAPE_TEXT_CAPACITY - used, "%s%lld", i ? ", " : "",
                     (long long)shape[i]);
        else
            snprintf(text + used, SHAPE_TEXT_CAPACITY - used, ")");
    }
    return text;
}

bool check_shape(sj_program *handle, const char *name, const Entity *entity, int rank,
                 const int64_t *shape) {
    char wanted[SHAPE_TEXT_CAPACITY];
    char given[SHAPE_TEXT_CAPACITY];
    char whose[SHAPE_TEXT_CAPACITY] = "";
    if (handle->build->decomposition && entity->kind != ENTITY_CONSTANT)
        snprintf(whose, sizeof whose, "rank %d's part of ", handle->request.rank);
    if (entity->rank == 0)
        return error_set(&handle->error, "'%s' is a number, not an array; use sj_get", name);
    if (rank < 0 || rank > SJ_MAX_RANK)
        return error_set(&handle->error, "%s'%s' has shape %s, but the array has rank %d", whose,
                         name, shape_text(entity->rank, entity->shape, wanted), rank);
    if (rank > 0 && !check_given(handle, shape, "the shape"))
        return false;
    if (rank == entity->rank && memcmp(shape, entity->shape, sizeof *shape * (size_t)rank) == 0)
        return true;
    return error_set(&handle->error, "%s'%s' has shape %s, but the array has shape %s", whose, name,
                     shape_text(entity->rank, entity->shape, wanted),
                     shape_text(rank, shape, given));
}

bool check_type(sj_program *handle, sj_type type) {
    return (unsigned)type <= SJ_C64 || error_set(&handle->error, "%d is not an sj_type", (int)type);
}

void *data_or_nothing(const Entity *entity, void *data) {
    static double nothing[2];
    return entity_is_empty(entity) ? nothing : data;
}

View caller_view(const Entity *entity, CallerArray array, int number) {
    int first = entity->has_components;
    int parts = element_parts(array.type);
    View view = {array.data, element_storage(array.type), .rank = entity->rank - first};
    int64_t contiguous = 1;
    for (int i = view.rank - 1; i >= 0; i--) {
        int64_t stride = array.strides ? array.strides[first + i] : contiguous;
        view.shape[i] = entity->shape[first + i];
        view.strides[i] = view.shape[i] == 1 ? 0 : parts * stride;
        contiguous *= view.shape[i];
    }
    int64_t start = number % parts;
    if (number >= parts)
        start += (number - start) * (array.strides ? array.strides[0] : contiguous);
    view.origin = (char *)array.data + start * storage_bytes(view.storage);
    return view;
}
