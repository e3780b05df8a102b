// Copying numbers and arrays in and out.
#include <stdlib.h>

#include "api/handle.h"
#include "base/numbers.h"
#include "device/float_mode.h"

typedef enum { READING, WRITING } Direction;

// An entity whose values are in memory and current.
typedef struct {
    sj_program *handle;
    Entity entity;
    Direction direction;
    double *table; // owned: the numbers of a const
} Access;

sj_status sj_get(sj_program *program, const char *name, double *value) {
    Entity entity;
    if (!find_entity(program, name, &entity) ||
        !check_given(program, value, "the place for the value"))
        return SJ_ERROR;
    const Build *build = program->build;
    if (entity.rank > 0)
        error_set(&program->error, "'%s' is an array, not a number; use sj_read", name);
    else if (entity.kind == ENTITY_OUTPUT)
        compute_output(program, entity.subject, value);
    else if (entity.kind == ENTITY_CONSTANT)
        *value = node_number(entity.constant);
    else if (!program->is_prepared)
        *value = build->program->scalars.items[entity.subject].initial;
    else if (finish_work(program))
        *value = build->machine->scalars[entity.subject];
    return status_of(program);
}

static double *list_numbers(const Node *constant, double *numbers) {
    if (node_is_constant(constant))
        *numbers++ = node_number(constant);
    for (int i = 0; i < constant->count; i++)
        numbers = list_numbers(constant->operands[i], numbers);
    return numbers;
}

// A table's first dimension is treated as components, so that any rank fits a view.
static bool open_table(Access *access) {
    Entity *entity = &access->entity;
    access->table = malloc(sizeof(double) * (size_t)constant_count(entity->constant));
    if (!access->table)
        return error_set(&access->handle->error, "out of memory");
    list_numbers(entity->constant, access->table);
    entity->has_components = entity->rank == SJ_MAX_RANK;
    entity->array_count = entity->has_components ? (int)entity->shape[0] : 1;
    return true;
}

static bool open_field(Access *access, const char *name) {
    sj_program *handle = access->handle;
    const Entity *field = &access->entity;
    if (!need_machine(handle, true) || !need_device(handle))
        return false;
    bool is_loading = access->direction == WRITING && !handle->has_initialised;
    if (is_loading && !mark_loaded(handle, name))
        return false;
    handle->is_fixed |= access->direction == WRITING;
    for (int array = field->subject; array < field->subject + field->array_count; array++) {
        if (!binding_of(handle, array) && !handle->build->machine->buffers[array].origin &&
            !machine_allocate_fields(handle->build->machine, array, 1, &handle->error))
            return false;
    }
    return true;
}

static bool find_array_entity(Access *access, const char *name, const void *data, sj_type type) {
    sj_program *handle = access->handle;
    bool is_found = access->direction == WRITING ? find_field(handle, name, &access->entity)
                                                 : find_entity(handle, name, &access->entity);
    return is_found && check_given(handle, data, "the array") && check_type(handle, type);
}

static bool open_values(Access *access, const char *name, bool computes) {
    double unused;
    if (access->entity.kind == ENTITY_CONSTANT)
        return open_table(access);
    if (access->entity.kind == ENTITY_FIELD)
        return open_field(access, name);
    return !computes || compute_output(access->handle, access->entity.subject, &unused);
}

static View own_view(const Access *access, int component) {
    const sj_program *handle = access->handle;
    const Entity *entity = &access->entity;
    if (entity->kind == ENTITY_CONSTANT)
        return caller_view(entity, access->table, SJ_F64, NULL, component);
    const Machine *machine = handle->build->machine;
    int array = entity->kind == ENTITY_FIELD
                    ? entity->subject + component
                    : machine->program->routines.items[entity->subject]->result_array;
    const Binding *binding = binding_of(handle, array);
    return binding ? binding_view(binding)
                   : machine_view(machine, machine->plan->slot_of_array[array]);
}

static bool transfer(const Access *access, View own, View callers) {
    Machine *machine = access->handle->build->machine;
    ViewCopy copy = access->direction == READING ? (ViewCopy){callers, own, false}
                                                 : (ViewCopy){own, callers, false};
    if (machine)
        return machine->device->copy(&machine->context, copy, &access->handle->error);
    view_copy(&copy.to, &copy.from, 1);
    return true;
}

static bool check_on_host(const Access *access, const char *name, void *data) {
    Machine *machine = access->handle->build->machine;
    View first = {data, STORAGE_U8, .rank = 0};
    Error cause = {""};
    return !machine || !machine->is_open ||
           machine->device->check_array(&machine->context, &first, name, &cause) ||
           error_set(&access->handle->error,
                     "the array for '%s' must be in the host's memory; to use one on the GPU, bind "
                     "the field to it in place of copying",
                     name);
}

// A copy between a bound array and another view of it would read what it has just written.
static bool check_separate(const Access *access, const char *name, void *data, sj_type type,
                           const int64_t *strides) {
    const Entity *entity = &access->entity;
    if (entity->kind != ENTITY_FIELD || !access->handle->bindings)
        return true;
    for (int i = 0; i < entity->array_count; i++) {
        View own = own_view(access, i);
        for (int j = 0; j < entity->array_count; j++) {
            View callers = caller_view(entity, data, type, strides, j);
            if (views_overlap(&own, &callers))
                return error_set(&access->handle->error,
                                 "the array overlaps the one that '%s' is bound to", name);
        }
    }
    return true;
}

static sj_status transfer_all(Access access, const char *name, void *data, sj_type type, int rank,
                              const int64_t *shape, const int64_t *strides) {
    if (!find_array_entity(&access, name, data, type) ||
        !check_shape(access.handle, name, &access.entity, rank, shape) ||
        !open_values(&access, name, true))
        return SJ_ERROR;
    bool goes_on =
        check_on_host(&access, name, data) && check_separate(&access, name, data, type, strides);
    fenv_t mode = float_mode_enter(false);
    for (int i = 0; i < access.entity.array_count && goes_on; i++)
        goes_on = transfer(&access, own_view(&access, i),
                           caller_view(&access.entity, data, type, strides, i));
    fesetenv(&mode);
    free(access.table);
    return status_of(access.handle);
}

sj_status sj_read(sj_program *program, const char *name, void *data, sj_type type, int rank,
                  const int64_t *shape, const int64_t *strides) {
    return transfer_all((Access){program, .direction = READING}, name, data, type, rank, shape,
                        strides);
}

sj_status sj_write(sj_program *program, const char *name, const void *data, sj_type type, int rank,
                   const int64_t *shape, const int64_t *strides) {
    return transfer_all((Access){program, .direction = WRITING}, name, (void *)data, type, rank,
                        shape, strides);
}

// The largest box of whole rows or planes that starts at point `first` of the view's C order, and
// has at most `most` points.
static View box_from(View own, int64_t first, int64_t most) {
    int64_t inner = view_elements(&own);
    for (int i = 0; i < own.rank; i++) {
        inner /= own.shape[i];
        int64_t place = first / inner;
        first %= inner;
        bool is_whole = first == 0 && inner <= most;
        own = view_slice(own, i, place, is_whole ? smaller(own.shape[i] - place, most / inner) : 1);
        if (is_whole)
            break;
    }
    return own;
}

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
        View box = box_from(own, first + done, limit - first - done);
        void *start = view_slice(callers, 0, done, 1).origin;
        transfer(access, box, view_in_c_order(&box, start, callers.storage, callers.strides[0]));
        done += view_elements(&box);
    }
}

static void transfer_component(const Access *access, const ElementRange *range, int component) {
    View own = own_view(access, component);
    int64_t points = view_elements(&own);
    // Point p of this component is element start + p * stride of the whole array.
    int64_t stride = range->fortran_order ? access->entity.array_count : 1;
    int64_t start = range->fortran_order ? component : component * points;
    int64_t first = larger(0, divide_up(range->first - start, stride));
    int64_t limit = smaller(points, divide_up(range->first + range->count - start, stride));
    if (first >= limit)
        return;
    Storage storage = (Storage)range->type;
    char *data =
        (char *)range->data + (start + first * stride - range->first) * storage_bytes(storage);
    transfer_points(access, range->fortran_order ? reversed(own) : own, first, limit,
                    (View){data, storage, 1, .strides = {stride}});
}

static sj_status transfer_range(Access access, const char *name, const ElementRange *range) {
    if (!find_array_entity(&access, name, range->data, range->type) ||
        !check_shape(access.handle, name, &access.entity, access.entity.rank,
                     access.entity.shape) ||
        !open_values(&access, name, range->first == 0))
        return SJ_ERROR;
    for (int i = 0; i < access.entity.array_count; i++)
        transfer_component(&access, range, i);
    free(access.table);
    return status_of(access.handle);
}

sj_status program_read_range(sj_program *program, const char *name, const ElementRange *range) {
    return transfer_range((Access){program, .direction = READING}, name, range);
}

sj_status program_write_range(sj_program *program, const char *name, const ElementRange *range) {
    return transfer_range((Access){program, .direction = WRITING}, name, range);
}
