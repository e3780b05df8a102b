// Finding things by name, and their shapes.
#include <stdio.h>
#include <string.h>

#include "api/handle.h"
#include "base/suggest.h"

enum { SHAPE_TEXT_CAPACITY = 160 };

static bool matches(const char *wanted, const char *name) {
    return !strcmp(wanted, name);
}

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
        if (matches(name, field->name)) {
            *entity = array_entity(ENTITY_FIELD, program->arrays.items[field->first_array],
                                   field->first_array, field);
            return true;
        }
    }
    for (int i = 0; i < program_field_arrays(program); i++) {
        if (matches(name, component_name(program, i))) {
            *entity = array_entity(ENTITY_FIELD, program->arrays.items[i], i, NULL);
            return true;
        }
    }
    return false;
}

static bool find_output(const Program *program, const char *name, Entity *entity) {
    for (int i = 0; i < program->routines.count; i++) {
        const Routine *routine = program->routines.items[i];
        if (routine->kind < ROUTINE_NUMBER || !matches(name, routine->name))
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
        if (matches(name, program->constants.items[i].name)) {
            *entity = constant_entity(program->constants.items[i].value);
            return true;
        }
    }
    for (int i = program_named_scalars(program) - 1; i >= 0; i--) {
        if (matches(name, program->scalars.items[i].name)) {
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
