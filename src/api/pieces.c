// Arrays a piece at a time, for files and for checks that must hold no second copy of a grid.
#include <stdlib.h>
#include <string.h>

#include "api/access.h"
#include "base/numbers.h"

static View reversed(View view) {
    View before = view;
    for (int i = 0; i < view.rank; i++) {
        view.shape[i] = before.shape[view.rank - 1 - i];
        view.strides[i] = before.strides[view.rank - 1 - i];
    }
    return view;
}

// Transfers the view's points from `first` to `limit`, in C order. `callers` has rank 1, and starts
// at the first of them.
static void transfer_points(const Access *access, View own, int64_t first, int64_t limit,
                            View callers) {
    for (int64_t done = 0; first + done < limit && is_usable(access->handle);) {
        View box = view_part(own, first + done, limit - first - done);
        void *start = view_slice(callers, 0, done, 1).origin;
        access_copy(access, box, view_in_c_order(&box, start, callers.storage, callers.strides[0]));
        done += view_elements(&box);
    }
}

// One part of every `stride`-th element of the range's data, from element `first` of that.
static View range_part(const ElementRange *range, int64_t first, int64_t stride, int part) {
    int parts = element_parts(range->type);
    View view = {NULL, element_storage(range->type), 1, .strides = {parts * stride}};
    if (part >= parts)
        return view_of_zeros(view);
    view.origin = (char *)range->data + (first * parts + part) * storage_bytes(view.storage);
    return view;
}

static void transfer_part(const Access *access, const ElementRange *range, int component,
                          int part) {
    View own = access_part(access, component, part);
    int64_t points = view_elements(&own);
    // Point p of this component is element start + p * stride of the whole array.
    int64_t stride = range->fortran_order ? access->entity.component_count : 1;
    int64_t start = range->fortran_order ? component : component * points;
    int64_t first = larger(0, divide_up(range->first - start, stride));
    int64_t limit = smaller(points, divide_up(range->first + range->count - start, stride));
    if (first < limit)
        transfer_points(access, range->fortran_order ? reversed(own) : own, first, limit,
                        range_part(range, start + first * stride - range->first, stride, part));
}

static sj_status transfer_range(Access access, const char *name, const ElementRange *range) {
    if (!access_find_for_array(&access, name, range->data, range->type) ||
        !access_open(&access, name, false))
        return SJ_ERROR;
    for (int i = 0; i < access.entity.component_count; i++)
        for (int part = 0; part < access_parts(&access, range->type); part++)
            transfer_part(&access, range, i, part);
    free(access.table);
    return status_of(access.handle);
}

sj_status program_read_range(sj_program *program, const char *name, const ElementRange *range) {
    return transfer_range((Access){program, .direction = FOR_READING}, name, range);
}

sj_status program_write_range(sj_program *program, const char *name, const ElementRange *range) {
    return transfer_range((Access){program, .direction = FOR_WRITING}, name, range);
}

sj_status program_begin_transfer(sj_program *program, const char *name, Direction direction) {
    Access access = {program, .direction = direction};
    if (access_find(&access, name))
        check_shape(program, name, &access.entity, access.entity.rank, access.entity.shape);
    if (agree(program))
        access_open(&access, name, true);
    free(access.table);
    return agreed_status(program);
}

static bool open_for_reading(Access *access, const char *name) {
    return access_find(access, name) && access_open(access, name, false);
}

sj_status program_read_box(sj_program *program, const char *name, const int64_t *first,
                           const int64_t *count, double *values, const int64_t *strides) {
    Access access = {program, .direction = FOR_READING};
    if (!open_for_reading(&access, name))
        return SJ_ERROR;
    Entity box = access.entity;
    memcpy(box.shape, count, sizeof *count * (size_t)box.rank);
    int skipped = box.has_components;
    int parts = element_parts(box.type);
    CallerArray callers = {values, element_widened(box.type), strides};
    for (int number = 0; number < (skipped ? count[0] : 1) * parts; number++) {
        View own = access_view(&access, number + (skipped ? (int)first[0] : 0) * parts);
        for (int i = 0; i < own.rank; i++)
            own = view_slice(own, i, first[skipped + i], count[skipped + i]);
        access_copy(&access, own, caller_view(&box, callers, number));
    }
    free(access.table);
    return status_of(program);
}

sj_status program_test_finite(sj_program *program, const char *name, bool *is_finite) {
    Access access = {program, .direction = FOR_READING};
    *is_finite = true;
    if (!open_for_reading(&access, name))
        return SJ_ERROR;
    Machine *machine = program->build->machine;
    bool can_fail = access.entity.type != SJ_I32 && access.entity.type != SJ_U8 &&
                    !entity_is_empty(&access.entity);
    for (int i = 0; i < entity_array_count(&access.entity) && can_fail && *is_finite; i++) {
        View own = access_view(&access, i);
        if (machine)
            machine->device->test_finite(&machine->context, &own, is_finite, &program->error);
        else
            *is_finite = view_is_finite(&own, 1);
    }
    free(access.table);
    return status_of(program);
}
