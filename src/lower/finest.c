// The stencil of multigrid's finest grid: the equation's coefficients, with the boundary rules
// folded in and the links to known points cut.
#include "lower/grid.h"

// A row sum within this many roundings of its terms is 0.
#define NULL_ROUNDINGS 4

// Known points this near a side still fit in the margin of an abridged axis.
enum { WIDEST_KNOWN_BAND = 2 };

typedef struct {
    Solver *solver;
    Builder *builder;
    const Array *array;
    const Node *read;
    Grid *grid;
    Node *entries[LINK_COUNT]; // with the centre
    AxisSet varying;
} Folding;

// By how much the point beyond a side follows the one that its rule leads to, or NULL.
static Node *factor_of_rule(Folding *folding, int axis, Side side, int distance) {
    Builder *builder = folding->builder;
    Rule rule = folding->array->rules[axis][side];
    if (rule != RULE_ROBIN)
        return rule < RULE_CLAMP ? NULL : number(builder, rule == RULE_VALUE ? -1 : 1);
    Node *slope = folding->read->operands[rule_operand(folding->array, axis, side)];
    folding->varying |= slope->axes;
    Node *half = scaled(builder, distance * builder->program->axes[axis].spacing / 2, slope);
    Node *one = number(builder, 1);
    return operate(builder, OP_DIVIDE, plus(builder, one, half), minus(builder, one, half));
}

// Adds a coefficient to the links that it falls on, going through the axes from this one on.
static void fold_term(Folding *folding, const Term *term, int axis, int link, Node *coefficient) {
    Builder *builder = folding->builder;
    const Array *array = folding->array;
    axis = next_axis(array->box.axes, axis);
    if (axis == MAX_AXES || !coefficient) {
        folding->entries[link] = plus(builder, folding->entries[link], coefficient);
        return;
    }
    int offset = (int)term->halves[axis] / 2;
    int64_t size = array->box.high[axis];
    if (offset == 0 || has_axis(array->wraps, axis)) {
        fold_term(folding, term, axis + 1,
                  link_with_offset(folding->grid, link, axis, size > 1 ? offset : 0), coefficient);
        return;
    }
    Side side = offset < 0 ? SIDE_LOW : SIDE_HIGH;
    int64_t low = offset < 0;
    int64_t high = size - (offset > 0);
    Node *zero = number(builder, 0);
    if (size > 1)
        fold_term(folding, term, axis + 1, link_with_offset(folding->grid, link, axis, offset),
                  graph_guard(builder->graph, axis, low, high, coefficient, zero));
    bool skips_own_point = rule_mirrors(array->rules[axis][side]) &&
                           array_has_points_on_sides(builder->program, array, axis);
    int image = skips_own_point ? -offset : 0;
    Node *folded = times(builder, coefficient, factor_of_rule(folding, axis, side, offset - image));
    if (folded)
        fold_term(folding, term, axis + 1, link_with_offset(folding->grid, link, axis, image),
                  graph_guard(builder->graph, axis, low, high, zero, folded));
}

static void make_stencil(Folding *folding) {
    Builder *builder = folding->builder;
    const Unknown *unknown = &folding->solver->unknowns[0];
    Stencil *stencil = &folding->grid->stencil;
    Node *size = NULL;
    for (int link = 0; link < LINK_COUNT; link++) {
        Node *is_linked = both(builder, unknown->is_active,
                               across_link(builder, folding->grid, unknown->is_active, link));
        Node *entry = choose(builder, is_linked,
                             times(builder, unknown->weight, folding->entries[link]), NULL);
        stencil->links[link] = link == CENTRE ? NULL : entry;
        stencil->row_sum = plus(builder, stencil->row_sum, entry);
        size = plus(builder, size, absolute(builder, entry));
    }
    Node *noise = scaled(builder, NULL_ROUNDINGS * real_epsilon(builder), size);
    stencil->row_sum =
        choose(builder, operate(builder, OP_LESS_EQUAL, absolute(builder, stencil->row_sum), noise),
               NULL, stencil->row_sum);
}

static AxisSet find_uniform_axes(const Folding *folding) {
    const Equation *equation = &folding->solver->system->equations[0];
    const Node *is_active = folding->solver->unknowns[0].is_active;
    const Box *whole = &folding->array->box;
    AxisSet varying = is_active && (is_active->flags & NODE_READS) ? whole->axes : folding->varying;
    FOR_EACH_AXIS (axis, whole->axes)
        if (equation->box.low[axis] > WIDEST_KNOWN_BAND ||
            whole->high[axis] - equation->box.high[axis] > WIDEST_KNOWN_BAND)
            varying |= axis_bit(axis);
    return whole->axes & ~varying;
}

Grid *describe_finest_grid(Solver *solver, AxisSet *uniform_axes) {
    Builder *builder = solver->builder;
    const Equation *equation = &solver->system->equations[0];
    const Model *vectors = &solver->unknowns[0].plain;
    Folding folding = {solver, builder, unknown_array(solver->system, 0), equation->read,
                       .grid = create_grid(builder, vectors, 0)};
    for (int i = 0; i < equation->terms.count; i++) {
        const Term *term = &equation->terms.items[i];
        folding.varying |= term->coefficient->axes;
        fold_term(&folding, term, 0, CENTRE, term->coefficient);
    }
    make_stencil(&folding);
    *uniform_axes = find_uniform_axes(&folding);
    Grid *grid = create_grid(builder, vectors, *uniform_axes);
    grid->stencil = folding.grid->stencil;
    return grid;
}
