// What the parts of the random spec generator share. Each `invent_` function writes its text.
#ifndef SJ_TESTS_RANDOM_GENERATOR_H
#define SJ_TESTS_RANDOM_GENERATOR_H

#include <stdio.h>

#include "dice.h"

enum { MOST_AXES = 3, MOST_SYMBOLS = 128, MOST_PROCS = 2, SCALAR_COUNT = 3, TABLE_LENGTH = 5 };

typedef struct {
    char name;
    int size;
    bool has_nodes, periodic;
    double low, high;
} RandomAxis;

// A set of points, as two bit sets of axes. With no axes, a value there is a number.
typedef struct {
    unsigned axes, staggered;
} Place;

// How far an expression is, or may be, moved from the points of its target. Indices have no
// meaning half a spacing away, and a field without rules cannot be read beyond its sides.
typedef enum { MOVES_NEVER, MOVES_WHOLE, MOVES_FREELY } Movement;

// A field, def or let. It depends on every axis of its place.
typedef struct {
    char name[16];
    Place place;
    Movement movement;
    int reads;           // of fields, once it is expanded
    int component_count; // 0 if it takes no component
    bool is_field, is_integer, has_named_components;
} RandomSymbol;

// What the enclosing `where` conditions ask of a target: to span `place.axes`, and to be
// staggered as `place` is along the `aligned` ones.
typedef struct {
    bool active;
    Place place;
    unsigned aligned;
} Mask;

typedef struct {
    Dice dice;
    FILE *out;
    RandomAxis axes[MOST_AXES];
    int axis_count;
    bool reaches_far; // if not, offsets are short and even small grids have an interior
    RandomSymbol symbols[MOST_SYMBOLS]; // those in scope: the fields first, the newest let last
    int symbol_count, field_count;
    Mask proc_masks[MOST_PROCS]; // what each proc was written under
    int proc_count;
    int names_made;
    int reads_made;
    int indent;
} Generator;

// Where an expression is evaluated, and how large it may be.
typedef struct {
    Place place;
    Movement movement;
    int depth;
    int copies; // that the enclosing differences make of it
} Site;

static inline bool has_axis(unsigned axes, int axis) {
    return axes >> axis & 1;
}

static inline unsigned all_axes(const Generator *generator) {
    return (1u << generator->axis_count) - 1;
}

static inline bool same_place(Place a, Place b) {
    return a.axes == b.axes && a.staggered == b.staggered;
}

static inline int roll(Generator *generator, int lowest, int highest) {
    return dice_between(&generator->dice, lowest, highest);
}

static inline bool chance(Generator *generator, int percent) {
    return dice_chance(&generator->dice, percent);
}

#define PICK(generator, array) DICE_PICK(&(generator)->dice, array)
#define PUT(generator, ...) fprintf((generator)->out, __VA_ARGS__)

// random_declarations.c
void invent_declarations(Generator *generator);
void invent_outputs(Generator *generator);
void put_axis_list(Generator *generator, unsigned axes);

// random_reads.c
int pick_axis(Generator *generator, unsigned axes);
const RandomSymbol *pick_field(Generator *generator);
int pick_component(Generator *generator, const RandomSymbol *symbol);
int count_points(const Generator *generator, Place place, int axis);
void put_symbol(Generator *generator, const RandomSymbol *symbol, int component);
void invent_neighbour(Generator *generator, const RandomSymbol *symbol, Site site);
void invent_read(Generator *generator, Site site);
// A read that depends on every axis of the site.
void invent_spanning_read(Generator *generator, Site site);

// random_expressions.c
void invent_expression(Generator *generator, Site site);
// An expression that depends on every axis of the site.
void invent_spanning(Generator *generator, Site site);
void invent_bounds(Generator *generator, Place place);
void invent_position(Generator *generator, Site site, unsigned axes);
void invent_reduction(Generator *generator, Site site);
// Writes `form` with `$` as an expression, `~` as a spanning one, `@` as a condition and `#` as a
// positive literal.
void invent_form(Generator *generator, Site site, const char *form);
// Writes a let or a def, and brings its name into scope.
void invent_abbreviation(Generator *generator, bool is_let, Place place);

// random_assignments.c
void start_line(Generator *generator);
const RandomSymbol *pick_target(Generator *generator, Mask mask);
void invent_update(Generator *generator, const RandomSymbol *field);
void invent_assignment(Generator *generator, Mask mask);

// random_statements.c
void invent_procs(Generator *generator);

#endif
