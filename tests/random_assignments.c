// Random assignments, one line each. Most keep part of the old value, so that an early fault shows
// in the final state, and squash what they add, so that it stays finite.
#include "random_generator.h"

void start_line(Generator *generator) {
    PUT(generator, "%*s", 4 * generator->indent, "");
}

static bool mask_allows(Mask mask, Place place) {
    bool spans = !(mask.place.axes & ~place.axes);
    return spans && !((mask.place.staggered ^ place.staggered) & mask.aligned);
}

// A mask is always made for some field, so the search ends.
const RandomSymbol *pick_target(Generator *generator, Mask mask) {
    for (;;) {
        const RandomSymbol *field = pick_field(generator);
        if (mask_allows(mask, field->place))
            return field;
    }
}

static Site site_of(const RandomSymbol *field, int depth) {
    return (Site){.place = field->place, .depth = depth, .copies = 1};
}

// The integer form reaches beyond both ends of u8.
static void invent_new_value(Generator *generator, const RandomSymbol *field, int component) {
    static const char *const forms[] = {" + soft($)", " - soft($)", " + wrap($)", " + limit($)"};
    Site site = site_of(field, roll(generator, 2, 4));
    PUT(generator, "0.5 * ");
    put_symbol(generator, field, component);
    invent_form(generator, site,
                field->is_integer ? " + 40 + 150 * soft($)" : PICK(generator, forms));
}

void invent_update(Generator *generator, const RandomSymbol *field) {
    static const char *const compound[] = {" += 0.3 * soft($)", " -= 0.2 * wrap($)",
                                           " *= 0.8 + 0.3 * soft($)", " /= 1 + abs(soft($))",
                                           " = 2 * soft(~)"};
    int component = pick_component(generator, field);
    start_line(generator);
    put_symbol(generator, field, component);
    if (!field->is_integer && chance(generator, 45)) {
        invent_form(generator, site_of(field, 3), PICK(generator, compound));
    } else {
        PUT(generator, " = ");
        invent_new_value(generator, field, component);
    }
    PUT(generator, "\n");
}

// The kind of statement that most real specs are made of.
static void invent_linear_update(Generator *generator, const RandomSymbol *field) {
    Site site = site_of(field, 0);
    start_line(generator);
    put_symbol(generator, field, pick_component(generator, field));
    PUT(generator, " = 0.1");
    for (int count = roll(generator, 2, 5); count > 0; count--) {
        const RandomSymbol *source = pick_field(generator);
        bool usable = source->movement == MOVES_FREELY && !(source->place.axes & ~site.place.axes);
        invent_form(generator, site, " + 0.3 * # * ");
        invent_neighbour(generator, usable ? source : field, site);
    }
    PUT(generator, "\n");
}

// Swaps two values at one place, or moves one on as in leapfrog, or gives each its own.
static void invent_pair(Generator *generator, const RandomSymbol *first, Mask mask) {
    const RandomSymbol *second = pick_target(generator, mask);
    for (int tries = 0; tries < 3 && !same_place(first->place, second->place); tries++)
        second = pick_target(generator, mask);
    int first_component = pick_component(generator, first);
    int second_component = pick_component(generator, second);
    if (first == second && first_component == second_component) {
        invent_update(generator, first);
        return;
    }
    bool alike = same_place(first->place, second->place) && first->is_integer == second->is_integer;
    start_line(generator);
    put_symbol(generator, first, first_component);
    PUT(generator, ", ");
    put_symbol(generator, second, second_component);
    PUT(generator, " = ");
    if (alike && chance(generator, 45))
        put_symbol(generator, second, second_component);
    else
        invent_new_value(generator, first, first_component);
    PUT(generator, ", ");
    if (alike)
        put_symbol(generator, first, first_component);
    else
        invent_new_value(generator, second, second_component);
    PUT(generator, "\n");
}

// Rotates the components and streams each its own way, as in lattice Boltzmann.
static void invent_streaming(Generator *generator, const RandomSymbol *field) {
    int count = field->component_count;
    start_line(generator);
    PUT(generator, "%s[q < %d] = %s[(q + 1) %% %d]", field->name, count, field->name, count);
    if (field->movement == MOVES_FREELY && chance(generator, 75)) {
        int axis = pick_axis(generator, field->place.axes);
        PUT(generator, "[i%c-hops[q]]", generator->axes[axis].name);
    }
    if (chance(generator, 60))
        invent_form(generator, site_of(field, 2), " + weights[q] * soft($)");
    PUT(generator, "\n");
}

static void invent_component_loop(Generator *generator, const RandomSymbol *field) {
    start_line(generator);
    PUT(generator, "for q < %d { %s[q] += ", field->component_count, field->name);
    invent_form(generator, site_of(field, 2), "weights[q] * soft($) }\n");
}

static void invent_deposit(Generator *generator, const RandomSymbol *field) {
    Site number = {.depth = 2, .copies = 1};
    start_line(generator);
    put_symbol(generator, field, pick_component(generator, field));
    invent_form(generator, number, " += deposit(1 + soft($)");
    invent_position(generator, number, field->place.axes);
    PUT(generator, ")\n");
}

static void invent_scalar_update(Generator *generator) {
    static const char *const forms[] = {" = soft($)\n", " += 0.1 * soft($)\n", " = wrap(s0 + $)\n"};
    Site number = {.depth = 3, .copies = 1};
    start_line(generator);
    if (chance(generator, 15)) {
        invent_form(generator, number, "s1, s2 = soft($), s1\n");
        return;
    }
    PUT(generator, "s%d", roll(generator, 0, SCALAR_COUNT - 1));
    invent_form(generator, number, PICK(generator, forms));
}

void invent_assignment(Generator *generator, Mask mask) {
    const RandomSymbol *field = pick_target(generator, mask);
    if (!mask.active && chance(generator, 15))
        invent_scalar_update(generator);
    else if (field->component_count && chance(generator, 30))
        invent_streaming(generator, field);
    else if (field->component_count && chance(generator, 15))
        invent_component_loop(generator, field);
    else if (chance(generator, 30))
        invent_pair(generator, field, mask);
    else if (!field->is_integer && chance(generator, 20))
        invent_linear_update(generator, field);
    else if (chance(generator, 10))
        invent_deposit(generator, field);
    else
        invent_update(generator, field);
}
