#include "api/access.h"

#include <stdlib.h>

#include "base/numbers.h"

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
    entity->component_count = entity->has_components ? (int)entity->shape[0] : 1;
    return true;
}

static bool open_field(Access *access, const char *name) {
    sj_program *handle = access->handle;
    const Entity *field = &access->entity;
    if (!need_machine(handle, true) || !need_device(handle))
        return false;
    bool is_loading = access->direction == FOR_WRITING && !handle->has_initialised;
    if (is_loading && !mark_loaded(handle, name))
        return false;
    handle->is_fixed |= access->direction == FOR_WRITING;
    for (int array = field->subject; array < field->subject + entity_array_count(field); array++) {
        if (!binding_of(handle, array) && !handle->build->machine->buffers[array].origin &&
            !machine_allocate_fields(handle->build->machine, array, 1, &handle->error))
            return false;
        if (access->direction == FOR_WRITING)
            machine_forget_halos(handle->build->machine, array);
    }
    return true;
}

static bool check_conversion(const Access *access, const char *name, sj_type type) {
    Error *error = &access->handle->error;
    bool is_complex = element_is_complex(access->entity.type);
    if (access->direction == FOR_READING && is_complex && !element_is_complex(type))
        return error_set(error,
                         "'%s' is complex, but the array is %s; read it as SJ_C128 or SJ_C64", name,
                         element_name(type));
    if (access->direction == FOR_WRITING && !is_complex && element_is_complex(type))
        return error_set(error,
                         "'%s' is real, but the array is complex; write one of its parts, or "
                         "declare the field with ': complex'",
                         name);
    return true;
}

bool access_find(Access *access, const char *name) {
    sj_program *handle = access->handle;
    bool is_found = access->direction == FOR_WRITING ? find_field(handle, name, &access->entity)
                                                     : find_entity(handle, name, &access->entity);
    if (is_found)
        narrow_to_own_part(handle, &access->entity);
    return is_found;
}

bool access_find_for_array(Access *access, const char *name, void *data, sj_type type) {
    sj_program *handle = access->handle;
    return access_find(access, name) &&
           check_given(handle, data_or_nothing(&access->entity, data), "the array") &&
           check_type(handle, type) && check_conversion(access, name, type);
}

bool access_open(Access *access, const char *name, bool computes) {
    double unused;
    if (access->entity.kind == ENTITY_CONSTANT)
        return open_table(access);
    if (access->entity.kind == ENTITY_FIELD)
        return open_field(access, name);
    return !computes || compute_output(access->handle, access->entity.subject, &unused);
}

View access_view(const Access *access, int number) {
    const sj_program *handle = access->handle;
    const Entity *entity = &access->entity;
    if (entity->kind == ENTITY_CONSTANT)
        return caller_view(entity, (CallerArray){access->table, SJ_F64, NULL}, number);
    const Machine *machine = handle->build->machine;
    int array = number + entity_first_array(machine->program, entity);
    const Binding *binding = binding_of(handle, array);
    return binding ? binding_view(binding)
                   : machine_view(machine, machine->plan->slot_of_array[array]);
}

View view_of_zeros(View model) {
    static const double ZERO = 0;
    return view_in_c_order(&model, (void *)&ZERO, STORAGE_F64, 0);
}

View access_part(const Access *access, int component, int part) {
    int parts = element_parts(access->entity.type);
    return part < parts ? access_view(access, component * parts + part)
                        : view_of_zeros(access_view(access, component));
}

int access_parts(const Access *access, sj_type type) {
    return (int)larger(element_parts(access->entity.type), element_parts(type));
}

bool access_copy(const Access *access, View own, View callers) {
    Machine *machine = access->handle->build->machine;
    ViewCopy copy = access->direction == FOR_READING ? (ViewCopy){callers, own, false}
                                                     : (ViewCopy){own, callers, false};
    if (machine)
        return machine->device->copy(&machine->context, copy, &access->handle->error);
    view_copy(copy, 1);
    return true;
}
