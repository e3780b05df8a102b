// Finding things by name, and their shapes.
#include <string.h>

#include "api/handle.h"
#include "base/suggest.h"

static Entity constant_entity(const Node *value) {
    Entity entity = {ENTITY_CONSTANT, value, .component_count = 1, .type = SJ_F64};
    if (value->op != OP_LIST)
        return entity;
    // A table whose rows differ, or that is nested too deep, counts as flat.
    int64_t count = 1;
    for (const Node *row = value; row->op == OP_LIST && entity.rank < SJ_MAX_RANK;
         row = row->operands[0])
        count *= entity.shape[entity.rank++] = row->count;
    int64_t total = constant_count(value);
    if (count != total) {
        entity.rank = 1;
        entity.shape[0] = total;
    }
    return entity;
}

static Entity array_entity(EntityKind kind, const Array *array, int subject, const Field *field) {
    Entity entity = {kind,
                     NULL,
                     subject,
                     field ? field->component_count : 1,
                     field && field->has_components,
                     .type = element_of(array->storage, array->is_complex)};
    if (entity.has_components)
        entity.shape[entity.rank++] = entity.component_count;
    FOR_EACH_AXIS (axis, array->box.axes)
        entity.shape[entity.rank++] = array->box.high[axis];
    return entity;
}

const char *component_name(const Program *program, int array) {
    return program->arrays.items[array - (int)program->arrays.items[array]->part]->name;
}

static bool find_array(const Program *program, const char *name, Entity *entity) {
    for (int i = 0; i < program->fields.count; i++) {
        const Field *field = &program->fields.items[i];
        if (strcmp(name, field->name) == 0) {
            *entity = array_entity(ENTITY_FIELD, program->arrays.items[field->first_array],
                                   field->first_array, field);
            return true;
        }
    }
    for (int i = 0; i < program_field_arrays(program); i++) {
        if (strcmp(name, component_name(program, i)) == 0) {
            *entity = array_entity(ENTITY_FIELD, program->arrays.items[i], i, NULL);
            return true;
        }
    }
    return false;
}

static bool find_output(const Program *program, const char *name, Entity *entity) {
    for (int i = 0; i < program->routines.count; i++) {
        const Routine *routine = program->routines.items[i];
        if (routine->kind < ROUTINE_NUMBER || strcmp(name, routine->name) != 0)
            continue;
        *entity =
            routine->kind == ROUTINE_GRID
                ? array_entity(ENTITY_OUTPUT, program->arrays.items[routine->result_array], i, NULL)
                : (Entity){ENTITY_OUTPUT, .subject = i, .type = SJ_F64};
        return true;
    }
    return false;
}

// The built-in scalars come last, since a spec's own name may hide them.
static bool find_number(const Program *program, const char *name, Entity *entity) {
    for (int i = 0; i < program->constants.count; i++) {
        if (strcmp(name, program->constants.items[i].name) == 0) {
            *entity = constant_entity(program->constants.items[i].value);
            return true;
        }
    }
    for (int i = program_named_scalars(program) - 1; i >= 0; i--) {
        if (strcmp(name, program->scalars.items[i].name) == 0) {
            *entity = (Entity){ENTITY_SCALAR, .subject = i, .type = SJ_F64};
            return true;
        }
    }
    return false;
}

static bool search_program(const Program *program, const char *name, Entity *entity) {
    return find_array(program, name, entity) || find_output(program, name, entity) ||
           find_number(program, name, entity);
}

bool find_entity(sj_program *handle, const char *name, Entity *entity) {
    if (!need_program(handle) || !check_given(handle, name, "the name"))
        return false;
    if (search_program(handle->build->program, name, entity))
        return true;
    Suggestion search = {.typed = name};
    for (int i = 0; i < handle->spec.count; i++)
        if (handle->spec.items[i]->kind != DECLARE_DEF &&
            strcmp(handle->spec.items[i]->name.text, name) != 0)
            suggestion_consider(&search, handle->spec.items[i]->name.text);
    return error_set(&handle->error, "the spec has no const, scalar, field or output '%s'%s", name,
                     suggestion_text(&search));
}

bool find_field(sj_program *handle, const char *name, Entity *entity) {
    return find_entity(handle, name, entity) &&
           (entity->kind == ENTITY_FIELD || error_set(&handle->error, "'%s' is not a field", name));
}

sj_status sj_shape(sj_program *program, const char *name, sj_type *type, int *rank,
                   int64_t *shape) {
    Entity entity = {0};
    if (!find_entity(program, name, &entity))
        return SJ_ERROR;
    if (type)
        *type = entity.type;
    if (rank)
        *rank = entity.rank;
    for (int i = 0; i < entity.rank && shape; i++)
        shape[i] = entity.shape[i];
    return SJ_OK;
}

static bool is_of_kind(const Declaration *declaration, sj_kind kind) {
    static const DeclarationKind KINDS[] = {DECLARE_CONST, DECLARE_SCALAR, DECLARE_AXIS,
                                            DECLARE_FIELD, DECLARE_OUTPUT, DECLARE_PROC};
    return (unsigned)kind <= SJ_PROC && declaration->kind == KINDS[kind] &&
           (kind != SJ_PROC || declaration->routine == ROUTINE_PROC);
}

const char *sj_name(sj_program *program, sj_kind kind, int index) {
    if (!need_includes(program))
        return NULL;
    for (int i = 0; i < program->spec.count; i++)
        if (is_of_kind(program->spec.items[i], kind) && index-- == 0)
            return program->spec.items[i]->name.text;
    return NULL;
}
