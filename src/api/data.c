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
    else if (program->is_prepared)
        *value = build->machine->scalars[entity.subject];
    else
        *value = build->program->scalars.items[entity.subject].initial;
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
    if (!need_machine(handle, true))
        return false;
    bool is_loading = access->direction == WRITING && !handle->has_initialised;
    if (is_loading && !mark_loaded(handle, name))
        return false;
    handle->is_fixed |= access->direction == WRITING;
    for (int array = field->subject; array < field->subject + field->array_count; array++) {
        bool is_bound = array < handle->binding_count && handle->bindings[array].origin;
        if (!is_bound && !handle->build->machine->buffers[array].origin &&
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
    if (array < handle->binding_count && handle->bindings[array].origin)
        return view_of_layout(&handle->bindings[array].layout, handle->bindings[array].origin);
    int slot = machine->plan->slot_of_array[array];
    return view_of_layout(machine->plan->slots.items[slot], machine->buffers[slot].origin);
}

static void transfer(const Access *access, const View *own, const View *callers) {
    const Machine *machine = access->handle->build->machine;
    int threads = machine ? machine->options.threads : 1;
    if (access->direction == READING)
        view_copy(callers, own, threads);
    else
        view_copy(own, callers, threads);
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
        !open_values(&access, name, true) || !check_separate(&access, name, data, type, strides))
        return SJ_ERROR;
    fenv_t mode = float_mode_enter(false);
    for (int i = 0; i < access.entity.array_count; i++) {
        View own = own_view(&access, i);
        View callers = caller_view(&access.entity, data, type, strides, i);
        transfer(&access, &own, &callers);
    }
    fesetenv(&mode);
    free(access.table);
    return SJ_OK;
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

// Transfers the component's points from `first` to `limit`, in the range's order, a row at a time.
// `callers` has rank 1, and starts at the first of them.
static void transfer_points(const Access *access, const View *own, bool fortran_order,
                            int64_t first, int64_t limit, View callers) {
    int fastest = fortran_order ? 0 : own->rank - 1;
    while (first < limit) {
        View row = {own->origin, own->storage, 1, .strides = {own->strides[fastest]}};
        int64_t rest = first;
        for (int i = 0; i < own->rank; i++) {
            int dimension = fortran_order ? i : own->rank - 1 - i;
            int64_t offset = rest % own->shape[dimension] * own->strides[dimension];
            row.origin = (char *)row.origin + offset * storage_bytes(own->storage);
            rest /= own->shape[dimension];
        }
        int64_t count = smaller(limit - first, own->shape[fastest] - first % own->shape[fastest]);
        row.shape[0] = callers.shape[0] = count;
        transfer(access, &row, &callers);
        first += count;
        if (first < limit)
            callers.origin = (char *)callers.origin +
                             count * callers.strides[0] * storage_bytes(callers.storage);
    }
}

static void transfer_component(const Access *access, const ElementRange *range, int component) {
    View own = own_view(access, component);
    int64_t points = 1;
    for (int i = 0; i < own.rank; i++)
        points *= own.shape[i];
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
    transfer_points(access, &own, range->fortran_order, first, limit,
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
    return SJ_OK;
}

sj_status program_read_range(sj_program *program, const char *name, const ElementRange *range) {
    return transfer_range((Access){program, .direction = READING}, name, range);
}

sj_status program_write_range(sj_program *program, const char *name, const ElementRange *range) {
    return transfer_range((Access){program, .direction = WRITING}, name, range);
}
