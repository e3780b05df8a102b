// Random reads of fields, defs and lets: neighbours, fixed indices and gathers.
#include <stdlib.h>

#include "random_generator.h"

// Keeps nested lets and differences from growing into kernels that take long to compile.
enum { MOST_EXPANDED_READS = 60 };

int pick_axis(Generator *generator, unsigned axes) {
    for (;;) {
        int axis = roll(generator, 0, generator->axis_count - 1);
        if (has_axis(axes, axis))
            return axis;
    }
}

const RandomSymbol *pick_field(Generator *generator) {
    return &generator->symbols[roll(generator, 0, generator->field_count - 1)];
}

int pick_component(Generator *generator, const RandomSymbol *symbol) {
    return symbol->component_count ? roll(generator, 0, symbol->component_count - 1) : -1;
}

int count_points(const Generator *generator, Place place, int axis) {
    const RandomAxis *along = &generator->axes[axis];
    if (along->periodic || !has_axis(place.staggered, axis))
        return along->size;
    return along->has_nodes ? along->size - 1 : along->size + 1;
}

// A negative component is none.
void put_symbol(Generator *generator, const RandomSymbol *symbol, int component) {
    PUT(generator, "%s", symbol->name);
    if (component < 0)
        return;
    if (symbol->has_named_components && chance(generator, 70))
        PUT(generator, "_%c", 'a' + component);
    else
        PUT(generator, "[%d]", component);
}

static unsigned axes_out_of_step(const RandomSymbol *symbol, Place place) {
    return (symbol->place.staggered ^ place.staggered) & symbol->place.axes & place.axes;
}

static bool can_read(const RandomSymbol *symbol, Site site) {
    if (symbol->movement < site.movement)
        return false;
    if (!symbol->is_field && symbol->reads * site.copies > MOST_EXPANDED_READS)
        return false;
    if (symbol->movement == MOVES_NEVER && (symbol->place.axes & ~site.place.axes))
        return false;
    return symbol->movement == MOVES_FREELY || !axes_out_of_step(symbol, site.place);
}

// Lets are preferred, as they are what outlives an assignment. Every place has a field with rules,
// so the search ends.
static const RandomSymbol *pick_readable(Generator *generator, Site site, bool spanning) {
    for (;;) {
        bool has_others = generator->symbol_count > generator->field_count;
        int first = has_others && chance(generator, 30) ? generator->field_count : 0;
        const RandomSymbol *symbol =
            &generator->symbols[roll(generator, first, generator->symbol_count - 1)];
        if (!can_read(symbol, site) || (spanning && symbol->place.axes != site.place.axes))
            continue;
        if (!(symbol->place.axes & ~site.place.axes) || chance(generator, 30))
            return symbol;
    }
}

// In half spacings.
static int pick_offset(Generator *generator, const RandomSymbol *symbol, Place place, int axis) {
    static const int whole[] = {0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 2, -2, -2, -2, 4, -4, 6, -10, 18};
    static const int half[] = {1, 1, 1, -1, -1, -1, 3, -3, 7};
    if (has_axis(axes_out_of_step(symbol, place), axis))
        return generator->reaches_far ? PICK(generator, half) : 2 * roll(generator, 0, 1) - 1;
    if (symbol->movement == MOVES_NEVER)
        return 0;
    int halves = PICK(generator, whole);
    return generator->reaches_far || abs(halves) <= 2 ? halves : 0;
}

static void put_offset(Generator *generator, int axis, int halves) {
    PUT(generator, "i%c", generator->axes[axis].name);
    if (halves % 2)
        PUT(generator, "%+d/2", halves);
    else if (halves)
        PUT(generator, "%+d", halves / 2);
}

static void invent_offsets(Generator *generator, const RandomSymbol *symbol, Place place) {
    bool names_every_axis = symbol->movement != MOVES_NEVER && chance(generator, 30);
    bool opened = false;
    for (int a = 0; a < generator->axis_count; a++) {
        if (!has_axis(symbol->place.axes, a))
            continue;
        int halves = pick_offset(generator, symbol, place, a);
        if (!halves && !names_every_axis)
            continue;
        PUT(generator, "%s", opened ? ", " : "[");
        put_offset(generator, a, halves);
        opened = true;
    }
    if (opened)
        PUT(generator, "]");
}

static void invent_fixed_index(Generator *generator, const RandomSymbol *symbol, int axis) {
    int count = count_points(generator, symbol->place, axis);
    if (chance(generator, 15))
        PUT(generator, "%d", chance(generator, 50) ? -1 : count + 1);
    else if (chance(generator, 20))
        PUT(generator, "n%c/2", generator->axes[axis].name);
    else
        PUT(generator, "%d", roll(generator, 0, count - 1));
}

static void invent_index_from_index(Generator *generator, Place place, int axis) {
    char name = generator->axes[axis].name;
    char other = generator->axes[pick_axis(generator, place.axes)].name;
    if (has_axis(place.axes, axis) && chance(generator, 40))
        PUT(generator, "n%c-1-i%c", name, name);
    else if (has_axis(place.axes, axis) && chance(generator, 30))
        PUT(generator, "i%c/2", name);
    else
        PUT(generator, "(3*i%c + istep) %% (n%c + 2) - 1", other, name);
}

static void invent_gather_index(Generator *generator, Site site, int axis) {
    if (site.place.axes && site.movement != MOVES_FREELY && chance(generator, 60)) {
        invent_index_from_index(generator, site.place, axis);
    } else if (site.depth > 0) {
        invent_form(generator, site, "(0.5 + 0.6 * soft($))");
        PUT(generator, " * n%c", generator->axes[axis].name);
    } else {
        PUT(generator, "istep - 1");
    }
}

static void invent_every_index(Generator *generator, const RandomSymbol *symbol, Site site) {
    const char *separator = "[";
    for (int a = 0; a < generator->axis_count; a++) {
        if (!has_axis(symbol->place.axes, a))
            continue;
        PUT(generator, "%s", separator);
        separator = ", ";
        if (has_axis(site.place.axes, a) && chance(generator, 45))
            put_offset(generator, a, pick_offset(generator, symbol, site.place, a));
        else if (chance(generator, 50))
            invent_fixed_index(generator, symbol, a);
        else
            invent_gather_index(generator, site, a);
    }
    PUT(generator, "]");
}

// Integer fields hold values up to 255, and are scaled to be like the rest.
static void open_read(Generator *generator, const RandomSymbol *symbol, Site site) {
    generator->reads_made += symbol->reads * site.copies;
    if (symbol->is_integer)
        PUT(generator, "(0.01 * ");
    put_symbol(generator, symbol, pick_component(generator, symbol));
}

static void close_read(Generator *generator, const RandomSymbol *symbol) {
    if (symbol->is_integer)
        PUT(generator, ")");
}

void invent_neighbour(Generator *generator, const RandomSymbol *symbol, Site site) {
    open_read(generator, symbol, site);
    invent_offsets(generator, symbol, site.place);
    close_read(generator, symbol);
}

void invent_read(Generator *generator, Site site) {
    const RandomSymbol *symbol = pick_readable(generator, site, false);
    bool has_other_axes = symbol->place.axes & ~site.place.axes;
    bool can_be_indexed = symbol->place.axes && symbol->movement != MOVES_NEVER;
    if (!has_other_axes && !(can_be_indexed && chance(generator, 12))) {
        invent_neighbour(generator, symbol, site);
        return;
    }
    open_read(generator, symbol, site);
    invent_every_index(generator, symbol, site);
    close_read(generator, symbol);
}

void invent_spanning_read(Generator *generator, Site site) {
    invent_neighbour(generator, pick_readable(generator, site, true), site);
}
