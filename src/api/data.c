// Copying numbers and whole arrays in and out.
#include <stdlib.h>

#include "api/access.h"
#include "device/float_mode.h"

sj_status sj_get(sj_program *program, const char *name, double *value) {
    Entity entity;
    if (!find_entity(program, name, &entity) ||
        !check_given(program, value, "the place for the value"))
        return agreed_status(program);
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
    return entity.kind == ENTITY_OUTPUT ? agreed_status(program) : status_of(program);
}

static View caller_part(const Access *access, CallerArray callers, int component, int part) {
    int parts = element_parts(callers.type);
    return part < parts ? caller_view(&access->entity, callers, component * parts + part)
                        : view_of_zeros(access_part(access, component, part));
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
static bool check_separate(const Access *access, const char *name, CallerArray callers) {
    const Entity *entity = &access->entity;
    if (entity->kind != ENTITY_FIELD || !access->handle->bindings)
        return true;
    for (int i = 0; i < entity_array_count(entity); i++) {
        View own = access_view(access, i);
        for (int j = 0; j < entity->component_count * element_parts(callers.type); j++) {
            View other = caller_view(entity, callers, j);
            if (views_overlap(&own, &other))
                return error_set(&access->handle->error,
                                 "the array overlaps the one that '%s' is bound to", name);
        }
    }
    return true;
}

static sj_status transfer_all(Access access, const char *name, CallerArray callers, int rank,
                              const int64_t *shape) {
    if (!access_find_for_array(&access, name, callers.data, callers.type) ||
        !check_shape(access.handle, name, &access.entity, rank, shape) || !agree(access.handle) ||
        !access_open(&access, name, true))
        return agreed_status(access.handle);
    bool has_points = !entity_is_empty(&access.entity);
    if (has_points && check_on_host(&access, name, callers.data))
        check_separate(&access, name, callers);
    bool goes_on = agree(access.handle) && has_points;
    fenv_t mode = float_mode_enter(false);
    for (int i = 0; i < access.entity.component_count; i++)
        for (int part = 0; part < access_parts(&access, callers.type) && goes_on; part++)
            goes_on = access_copy(&access, access_part(&access, i, part),
                                  caller_part(&access, callers, i, part));
    fesetenv(&mode);
    free(access.table);
    return agreed_status(access.handle);
}

sj_status sj_read(sj_program *program, const char *name, void *data, sj_type type, int rank,
                  const int64_t *shape, const int64_t *strides) {
    return transfer_all((Access){program, .direction = FOR_READING}, name,
                        (CallerArray){data, type, strides}, rank, shape);
}

sj_status sj_write(sj_program *program, const char *name, const void *data, sj_type type, int rank,
                   const int64_t *shape, const int64_t *strides) {
    return transfer_all((Access){program, .direction = FOR_WRITING}, name,
                        (CallerArray){(void *)data, type, strides}, rank, shape);
}
