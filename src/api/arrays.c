#include "api/arrays.h"

#include <math.h>

#include "api/for_mpi.h"
#include "api/handle.h"

bool program_array_find(ProgramArray *array, sj_program *program, const char *name) {
    *array = (ProgramArray){program, .info.name = name};
    ArrayInfo *info = &array->info;
    Share *share = &array->share;
    int is_first_copy = 1;
    if (sj_shape(program, name, &info->type, &info->rank, info->shape) != SJ_OK ||
        sj_internal_part(program, name, share->first, share->shape, &is_first_copy) != SJ_OK)
        return false;
    share->ranks = program->pact.ranks;
    share->is_first_copy = is_first_copy;
    return true;
}

static bool read_elements(void *context, void *data, int64_t first, int64_t count, Error *error) {
    const ProgramArray *array = context;
    ElementRange range = {data, array->info.type, first, count, array->fortran_order};
    return program_read_range(array->program, array->info.name, &range) == SJ_OK ||
           error_set(error, "%s", sj_error(array->program));
}

FileArray program_array_entry(ProgramArray *array) {
    return (FileArray){&array->info, &array->share, {read_elements, array}};
}

static GeometryAxis place_axis(Arena *arena, const Program *program, const Array *array,
                               int number) {
    const Axis *axis = &program->axes[number];
    int64_t points = array->box.high[number];
    if (array->domain == DOMAIN_GRID) {
        double offset = axis_first_point(axis, has_axis(array->box.staggered, number));
        return (GeometryAxis){axis->name,
                              number,
                              points,
                              axis->start + offset * axis->spacing,
                              axis->spacing,
                              points,
                              (int)(points - axis->size)};
    }
    bool is_halved = array->domain == DOMAIN_HALF_SPECTRUM && number == last_axis(array->box.axes);
    return (GeometryAxis){.name = arena_format(arena, "k%s", axis->name),
                          .number = number,
                          .points = points,
                          .spacing = 2 * M_PI / (axis->end - axis->start),
                          .negative_from = is_halved ? points : (points + 1) / 2};
}

static Geometry table_geometry(Arena *arena, const ArrayInfo *table) {
    static const char *const NAMES[SJ_MAX_RANK] = {"i", "j", "k", "l"};
    Geometry geometry = {.component_names = arena_copy(arena, &table->name, sizeof table->name),
                         .axis_count = table->rank};
    for (int i = 0; i < table->rank; i++)
        geometry.axes[i] =
            (GeometryAxis){NAMES[i], i, table->shape[i], 0, 1, .negative_from = table->shape[i]};
    return geometry;
}

Geometry program_array_geometry(const ProgramArray *array, Arena *arena) {
    Entity entity = {0};
    find_entity(array->program, array->info.name, &entity);
    if (entity.kind == ENTITY_CONSTANT)
        return table_geometry(arena, &array->info);
    const Program *program = array->program->build->program;
    int first = entity_first_array(program, &entity);
    const Array *model = program->arrays.items[first];
    const char **names = ARENA_ARRAY(arena, const char *, entity.component_count);
    for (int i = 0; i < entity.component_count; i++)
        names[i] = component_name(program, first + i * element_parts(entity.type));
    Geometry geometry = {entity.has_components, names, .is_spectrum = model->domain != DOMAIN_GRID};
    FOR_EACH_AXIS (axis, model->box.axes)
        geometry.axes[geometry.axis_count++] = place_axis(arena, program, model, axis);
    return geometry;
}
