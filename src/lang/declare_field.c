// Declares a field or a spectrum, with an array for each component and part.
#include <string.h>

#include "lang/front.h"

enum { COMPONENT_LIMIT = 4096 };

static bool names_complex(Name type) {
    return type.text && !strcmp(type.text, "complex");
}

static Storage field_storage(Front *front, Name type) {
    if (!type.text || !strcmp(type.text, "real") || names_complex(type))
        return program_real_storage(front->program);
    for (Storage storage = STORAGE_F64; storage <= STORAGE_U8; storage++)
        if (!strcmp(type.text, storage_name(storage)))
            return storage;
    fail_at(front->arena, type.location,
            "unknown type '%s': there are f32, f64, i32, u8 and complex", type.text);
}

static void make_spectrum(Front *front, const Declaration *declaration, Array *array) {
    Name type = declaration->field.type;
    const Location *location = declaration->name.location;
    check_spectral_axes(front, array->box.axes, location, "a spectrum");
    if (array->box.staggered)
        fail_at(front->arena, location, "a spectrum cannot be staggered");
    if (type.text && !names_complex(type))
        fail_at(front->arena, type.location,
                "a spectrum has the precision of real, and its only type is complex");
    array->is_complex = true;
    array->wraps = 0;
    array->domain = names_complex(type) ? DOMAIN_SPECTRUM : DOMAIN_HALF_SPECTRUM;
    if (array->domain == DOMAIN_HALF_SPECTRUM)
        array->box = box_of_half_spectrum(array->box);
}

static Array field_array(Front *front, const Declaration *declaration) {
    const FieldSyntax *syntax = &declaration->field;
    Name name = declaration->name;
    Scope scope = current_scope(front);
    AxisSet axes =
        syntax->over.count ? resolve_axes(front, scope, syntax->over) : front->default_axes;
    AxisSet staggered = resolve_axes(front, scope, syntax->staggered);
    if (axis_count(axes) < 1 || axis_count(axes) > MAX_ARRAY_AXES)
        fail_at(front->arena, name.location,
                "'%s' would span %d axes, but a field spans one to three; declare axes before it, "
                "or name them with over",
                name.text, axis_count(axes));
    if (staggered & ~axes)
        fail_at(front->arena, name.location, "'%s' is staggered along %s, which it does not span",
                name.text, axis_names(front, staggered & ~axes));
    Array array = {name.text,
                   front->program->fields.count,
                   NO_SOURCE,
                   .storage = field_storage(front, syntax->type),
                   .box = box_of_all_points(front->program->axes, axes, staggered),
                   .is_complex = names_complex(syntax->type)};
    FOR_EACH_AXIS (axis, axes)
        if (front->program->axes[axis].is_periodic)
            array.wraps |= axis_bit(axis);
    if (syntax->is_spectrum)
        make_spectrum(front, declaration, &array);
    return array;
}

static bool is_loaded(const Front *front, const char *name) {
    for (int i = 0; i < front->settings->loaded.count; i++)
        if (!strcmp(front->settings->loaded.items[i], name))
            return true;
    return false;
}

static void add_component(Front *front, Array array, bool is_given) {
    Variable added = {.subject = program_add_array(front->program, array)};
    record_of(front, added)->is_loaded = is_given;
    if (!array.is_complex || array.part == PART_IMAGINARY)
        return;
    array.part = PART_IMAGINARY;
    array.name = arena_format(front->arena, "im(%s)", array.name);
    add_component(front, array, is_given);
}

void declare_field(Front *front, const Declaration *declaration) {
    Program *program = front->program;
    const FieldSyntax *syntax = &declaration->field;
    Name name = declaration->name;
    Array array = field_array(front, declaration);
    int64_t count = syntax->components.count ? syntax->components.count : 1;
    if (syntax->count)
        count =
            evaluate_whole(front, current_scope(front), syntax->count, "the number of components");
    if (count < 1 || count > COMPONENT_LIMIT)
        fail_at(front->arena, name.location,
                "'%s' has %lld components, but needs at least 1, and the limit is %d", name.text,
                (long long)count, COMPONENT_LIMIT);
    Field field = {name.text, program->arrays.count, (int)count, syntax->count || count > 1,
                   array.is_complex ? PART_COUNT : 1};
    declare_symbol(front, SYMBOL_FIELD, name)->subject = program->fields.count;
    LIST_APPEND(front->arena, program->fields, field);
    for (int i = 0; i < count; i++) {
        if (syntax->components.count) {
            array.name = syntax->components.items[i].text;
            declare_symbol(front, SYMBOL_COMPONENT, syntax->components.items[i])->subject =
                program->arrays.count;
        } else if (field.has_components) {
            array.name = arena_format(front->arena, "%s[%d]", name.text, i);
        }
        add_component(front, array, is_loaded(front, name.text) || is_loaded(front, array.name));
    }
}
