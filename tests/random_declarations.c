// The declarations of a random spec: axes, numbers, fields, boundary rules, defs and outputs.
#include "random_generator.h"

enum { MOST_POINTS = 4000 };

static int pick_sizes(Generator *generator) {
    static const int outer[] = {1, 2, 3, 4, 5, 6, 7, 9, 12, 17, 23};
    static const int last[] = {1,  2,  3,  5,  7,  8,  13, 16, 17, 24, 31,
                               32, 33, 37, 48, 53, 64, 67, 80, 89, 90};
    int points = 1;
    for (int a = 0; a < generator->axis_count; a++) {
        bool is_last = a == generator->axis_count - 1;
        generator->axes[a].size = is_last ? PICK(generator, last) : PICK(generator, outer);
        points *= generator->axes[a].size;
    }
    return points;
}

// Spacings stay near 1, so that nested differences stay moderate.
static void invent_axis(Generator *generator, int index) {
    RandomAxis *axis = &generator->axes[index];
    axis->name = "xyz"[index];
    axis->periodic = chance(generator, 30);
    axis->has_nodes = chance(generator, 45) && (axis->periodic || axis->size > 1);
    int spacings = axis->size - (axis->has_nodes && !axis->periodic);
    axis->high = spacings;
    PUT(generator, "axis %c = %d %s", axis->name, axis->size, axis->has_nodes ? "nodes" : "cells");
    if (chance(generator, 60)) {
        axis->low = roll(generator, -8, 8) / 4.0;
        axis->high = axis->low + spacings * roll(generator, 6, 15) / 10.0 + 0.1;
        PUT(generator, " from %g to %g", axis->low, axis->high);
    }
    PUT(generator, "%s\n", axis->periodic ? " periodic" : "");
}

static void invent_axes(Generator *generator) {
    static const int counts[] = {1, 2, 2, 2, 3, 3};
    generator->axis_count = PICK(generator, counts);
    while (pick_sizes(generator) > MOST_POINTS)
        continue;
    for (int a = 0; a < generator->axis_count; a++)
        invent_axis(generator, a);
}

static void invent_numbers(Generator *generator) {
    Site nowhere = {0};
    invent_form(generator, nowhere, "const gain = #, weights = [#, -#, #, #, -#]\n");
    invent_form(generator, nowhere, "const matrix = [[#, -#], [#, #]]\n");
    PUT(generator, "const hops = [1, -1, 0, 2, -2], margin = %d\n", roll(generator, 1, 3));
    invent_form(generator, nowhere, "scalar s0 = #, s1 = -#, s2 = #, dt = 0.1 * #\n");
    PUT(generator, "def soft(a) = a / (1 + abs(a))\n");
    PUT(generator, "def wrap(a) = a %% 2 - 1\n");
    PUT(generator, "def limit(a) = max(-2, min(2, a))\n");
    PUT(generator, "def bend(a, along) = shift(a, along, 1) - 0.7 * shift(a, along, -1)\n");
}

void put_axis_list(Generator *generator, unsigned axes) {
    const char *separator = "";
    for (int a = 0; a < generator->axis_count; a++) {
        if (!has_axis(axes, a))
            continue;
        PUT(generator, "%s%c", separator, generator->axes[a].name);
        separator = ", ";
    }
}

static Place pick_new_place(Generator *generator) {
    int all = (int)all_axes(generator);
    Place place = {.axes = (unsigned)all};
    if (generator->field_count > 0 && chance(generator, 50))
        place.axes = (unsigned)roll(generator, 1, all);
    if (chance(generator, generator->field_count > 0 ? 50 : 15))
        place.staggered = place.axes & (unsigned)roll(generator, 1, all);
    return place;
}

static void put_components(Generator *generator, const RandomSymbol *field) {
    if (!field->has_named_components) {
        PUT(generator, "[%d]", field->component_count);
        return;
    }
    for (int c = 0; c < field->component_count; c++)
        PUT(generator, "%s%s_%c", c ? ", " : "[", field->name, 'a' + c);
    PUT(generator, "]");
}

static void put_field(Generator *generator, const RandomSymbol *field, const char *type) {
    PUT(generator, "field %s", field->name);
    if (field->component_count)
        put_components(generator, field);
    if (field->place.axes != all_axes(generator)) {
        PUT(generator, " over ");
        put_axis_list(generator, field->place.axes);
    }
    if (field->place.staggered) {
        PUT(generator, " staggered ");
        put_axis_list(generator, field->place.staggered);
    }
    PUT(generator, "%s\n", type);
}

// The first field spans every axis, and the first at each place has rules.
static void invent_field(Generator *generator) {
    static const char *const real_types[] = {"", "", "", "", "", "", " : f32", " : f64"};
    static const char *const integer_types[] = {" : i32", " : u8"};
    RandomSymbol field = {.is_field = true, .movement = MOVES_FREELY, .reads = 1};
    snprintf(field.name, sizeof field.name, "f%d", generator->field_count);
    if (generator->field_count > 0 && chance(generator, 45)) {
        field.place = pick_field(generator)->place;
        field.movement = chance(generator, 25) ? MOVES_NEVER : MOVES_FREELY;
    } else {
        field.place = pick_new_place(generator);
    }
    if (chance(generator, 25)) {
        field.component_count = roll(generator, 2, 3);
        field.has_named_components = chance(generator, 40);
    }
    field.is_integer = generator->field_count > 0 && chance(generator, 15);
    put_field(generator, &field,
              field.is_integer ? PICK(generator, integer_types) : PICK(generator, real_types));
    generator->symbols[generator->field_count++] = field;
    generator->symbol_count = generator->field_count;
}

// `beside` holds the axes that a field read by the rule may span.
static void invent_rule_value(Generator *generator, Place place, unsigned beside) {
    static const char *const forms[] = {"0", "#", "-#", "# * s0", "# - t", "gain * t + s1"};
    invent_form(generator, (Site){0}, PICK(generator, forms));
    if (chance(generator, 35))
        PUT(generator, " + 0.03 * %c", generator->axes[pick_axis(generator, place.axes)].name);
    for (int f = 0; f < generator->field_count; f++) {
        const RandomSymbol *other = &generator->symbols[f];
        bool usable = other->movement == MOVES_FREELY && !(other->place.axes & ~beside);
        if (!usable || chance(generator, 35))
            continue;
        PUT(generator, " + 0.3 * ");
        invent_neighbour(generator, other, (Site){.place = place, .movement = MOVES_FREELY});
        return;
    }
}

// A robin coefficient is tiny, or has the sign that keeps the ghost's equation far from singular.
static void invent_rule(Generator *generator, Place place, unsigned beside, double robin) {
    static const char *const rules[] = {"value", "value", "gradient", "fill"};
    if (chance(generator, 15)) {
        PUT(generator, "clamp\n");
        return;
    }
    if (chance(generator, 18))
        PUT(generator, "robin %g, ", robin);
    else
        PUT(generator, "%s ", PICK(generator, rules));
    invent_rule_value(generator, place, beside);
    PUT(generator, "\n");
}

static void invent_sides(Generator *generator, Place place, int axis) {
    char name = generator->axes[axis].name;
    unsigned beside = place.axes & ~(1u << axis);
    if (chance(generator, 30)) {
        PUT(generator, "    %c: ", name);
        invent_rule(generator, place, beside, 0.002);
        return;
    }
    PUT(generator, "    %c.lo: ", name);
    invent_rule(generator, place, beside, 0.4);
    PUT(generator, "    %c.hi: ", name);
    invent_rule(generator, place, beside, -0.3);
}

static void invent_boundary(Generator *generator, const RandomSymbol *field, int component) {
    unsigned bounded = 0;
    for (int a = 0; a < generator->axis_count; a++)
        if (has_axis(field->place.axes, a) && !generator->axes[a].periodic)
            bounded |= 1u << a;
    if (!bounded)
        return;
    PUT(generator, "boundary ");
    put_symbol(generator, field, component);
    if (chance(generator, 30)) {
        PUT(generator, ": ");
        invent_rule(generator, field->place, 0, -0.002);
        return;
    }
    PUT(generator, " {\n");
    for (int a = 0; a < generator->axis_count; a++)
        if (has_axis(bounded, a))
            invent_sides(generator, field->place, a);
    PUT(generator, "}\n");
}

static void invent_boundaries(Generator *generator) {
    for (int f = 0; f < generator->field_count; f++) {
        const RandomSymbol *field = &generator->symbols[f];
        if (field->movement == MOVES_NEVER)
            continue;
        invent_boundary(generator, field, -1);
        if (field->component_count && chance(generator, 50))
            invent_boundary(generator, field, pick_component(generator, field));
    }
}

void invent_declarations(Generator *generator) {
    PUT(generator, "real %s\n", chance(generator, 50) ? "f32" : "f64");
    invent_axes(generator);
    invent_numbers(generator);
    for (int count = roll(generator, 2, 5); count > 0; count--)
        invent_field(generator);
    invent_boundaries(generator);
    for (int count = roll(generator, 0, 2); count > 0; count--)
        invent_abbreviation(generator, false, pick_field(generator)->place);
}

// The one sum counts points, which is exact in any order.
void invent_outputs(Generator *generator) {
    Site site = {.place = pick_field(generator)->place, .depth = 2, .copies = 1};
    PUT(generator, "output extreme = ");
    invent_reduction(generator, (Site){.depth = 2, .copies = 1});
    if (chance(generator, 30))
        invent_form(generator, site, "\noutput positive = sum(~ > 0)");
    if (chance(generator, 30))
        invent_form(generator, site, "\noutput picture = ~");
    PUT(generator, "\n");
}
