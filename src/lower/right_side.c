// Sorts a solve's points into those that are known and those that are solved for, and moves what is
// known to the right side.
#include "lower/solver.h"

// In units of the rounding of the terms of a right side.
#define WELL_ABOVE_ROUNDING 256

Vector new_vector(const Solver *solver) {
    return ARENA_ARRAY(solver->builder->graph->arena, Node *, solver->count);
}

static Node *within_box(Builder *builder, const Box *box, const Box *whole) {
    Node *test = NULL;
    FOR_EACH_AXIS (axis, whole->axes) {
        Node *index = index_along(builder, axis);
        if (box->low[axis] > whole->low[axis])
            test = both(
                builder, test,
                operate(builder, OP_LESS_EQUAL, number(builder, (double)box->low[axis]), index));
        if (box->high[axis] < whole->high[axis])
            test = both(builder, test,
                        operate(builder, OP_LESS, index, number(builder, (double)box->high[axis])));
    }
    return test;
}

// As an array, a test wraps around periodic axes, and is false beyond the sides.
static Node *keep_test(Builder *builder, const Array *like, Node *test) {
    Model model = plain_model(builder, "is solved for", &like->box, like->wraps, RULE_FILL);
    model.array.storage = STORAGE_U8;
    Node *read = lasting_array(builder, &model);
    store_in(builder, read, operate(builder, OP_NOT_EQUAL, test, NULL));
    return read;
}

static Node *weight_of_rows(Solver *solver, int unknown) {
    Builder *builder = solver->builder;
    const Box *box = &unknown_array(solver->system, unknown)->box;
    Node *weight = number(builder, 1);
    FOR_EACH_AXIS (axis, box->axes) {
        bool low = linear_halves_side(solver->system, unknown, axis, SIDE_LOW);
        bool high = linear_halves_side(solver->system, unknown, axis, SIDE_HIGH);
        if (low || high)
            weight = graph_guard(builder->graph, axis, low, box->high[axis] - high, weight,
                                 scaled(builder, 0.5, weight));
    }
    return weight;
}

// Of the rules' expressions, only robin's factor stays.
static Model homogeneous_model(Builder *builder, const Model *plain, const Array *array,
                               const Node *read) {
    Model model = *plain;
    Node *operands[MOST_RULE_OPERANDS];
    FOR_EACH_AXIS (axis, array->box.axes) {
        for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
            Rule rule = array->rules[axis][side];
            int first = rule_operand(array, axis, side);
            model.array.rules[axis][side] = rule == RULE_GRADIENT ? RULE_MIRROR : rule;
            operands[first] = rule == RULE_ROBIN ? read->operands[first] : number(builder, 0);
            operands[first + 1] = number(builder, 0);
        }
    }
    model.read = graph_with_operands(builder->graph, read, operands);
    return model;
}

static Unknown describe_unknown(Solver *solver, int which) {
    Builder *builder = solver->builder;
    const Equation *equation = &solver->system->equations[which];
    const Array *array = unknown_array(solver->system, which);
    Unknown unknown = {
        &array->box,
        both(builder, within_box(builder, &equation->box, &array->box), equation->mask),
        weight_of_rows(solver, which),
        .plain = plain_model(builder, array->name, &array->box, array->wraps, RULE_CLAMP)};
    if (equation->mask || !box_same_range(&equation->box, &array->box, array->wraps))
        unknown.is_active = keep_test(builder, array, unknown.is_active);
    unknown.operand = homogeneous_model(builder, &unknown.plain, array, equation->read);
    for (int i = 0; i < equation->terms.count; i++) {
        const Term *term = &equation->terms.items[i];
        unknown.row_size = plus(builder, unknown.row_size, absolute(builder, term->coefficient));
        if (term_is_diagonal(term, which))
            unknown.diagonal = term->coefficient;
    }
    return unknown;
}

void describe_unknowns(Solver *solver) {
    solver->unknowns = ARENA_ARRAY(solver->builder->graph->arena, Unknown, solver->count);
    for (int i = 0; i < solver->count; i++)
        solver->unknowns[i] = describe_unknown(solver, i);
}

// The unknown where it is known and 0 elsewhere, under its own rules.
static Node *known_values(Solver *solver, int which) {
    Builder *builder = solver->builder;
    const Unknown *unknown = &solver->unknowns[which];
    Node *read = solver->system->equations[which].read;
    if (!unknown->is_active && unknown->operand.read == read)
        return NULL;
    Model model = {*unknown_array(solver->system, which), read};
    model.array.field = NO_FIELD;
    model.array.storage = unknown->plain.array.storage;
    return keep(builder, &model, choose(builder, unknown->is_active, NULL, read));
}

static Node *bulk_of(Rewriter *rewriter, Node *node, int64_t context) {
    Builder *builder = rewriter->data;
    Node *const *operands = node->operands;
    switch (node_is_uniform(node) ? OP_CONSTANT : node->op) {
    case OP_ADD:
    case OP_SUBTRACT:
        return plus(builder, rewrite(rewriter, operands[0], context),
                    rewrite(rewriter, operands[1], context));
    case OP_NEGATE:
        return rewrite(rewriter, operands[0], context);
    case OP_MULTIPLY:
    case OP_SHIFT:
        return rewrite_operands(rewriter, node, context);
    case OP_DIVIDE:
        return operate(builder, OP_DIVIDE, rewrite(rewriter, operands[0], context),
                       absolute(builder, operands[1]));
    case OP_SELECT:
        return choose(builder, operands[0], rewrite(rewriter, operands[1], context),
                      rewrite(rewriter, operands[2], context));
    default:
        return absolute(builder, node);
    }
}

RightSide find_right_side(Solver *solver) {
    Builder *builder = solver->builder;
    RightSide right = {new_vector(solver), new_vector(solver)};
    Rewriter bulk = rewriter_create(builder->graph, bulk_of, builder);
    Vector known = new_vector(solver);
    for (int i = 0; i < solver->count; i++)
        known[i] = known_values(solver, i);
    for (int i = 0; i < solver->count; i++) {
        Node *residual = or_zero(builder, linear_residual(solver->system, i, known));
        Node *is_active = solver->unknowns[i].is_active;
        right.values[i] = choose(builder, is_active, minus(builder, NULL, residual), NULL);
        right.bulk[i] = choose(builder, is_active, rewrite(&bulk, residual, 0), NULL);
    }
    return right;
}

// A row of zeros says nothing about its point, which becomes 0.
static void refuse_empty_rows(Solver *solver, Node *is_lone, Node *value) {
    Builder *builder = solver->builder;
    const Unknown *unknown = &solver->unknowns[0];
    Node *is_empty = both(builder, is_lone, operate(builder, OP_EQUAL, unknown->diagonal, NULL));
    Node *stray = reduce(builder, REDUCE_MAX, unknown->box,
                         choose(builder, is_empty, absolute(builder, value), NULL));
    Node *top = reduce(builder, REDUCE_MAX, unknown->box, absolute(builder, value));
    Node *fails = operate(builder, OP_LESS, times(builder, solver->request->tolerance, top), stray);
    require(builder, operate(builder, OP_EQUAL, fails, NULL),
            (Notice){{"the equation has no solution: where all its coefficients are 0, its right "
                      "side reaches ",
                      "; leave those points out with where"},
                     .scalars = {stray->subject}});
}

Node *solve_lone_points(Solver *solver, RightSide *right) {
    if (!linear_may_have_lone_points(solver->system))
        return NULL;
    Builder *builder = solver->builder;
    Unknown *unknown = &solver->unknowns[0];
    const TermList *terms = &solver->system->equations[0].terms;
    Node *links = NULL;
    for (int i = 0; i < terms->count; i++)
        if (!term_is_diagonal(&terms->items[i], 0))
            links = plus(builder, links, absolute(builder, terms->items[i].coefficient));
    Node *is_lone = both(builder, unknown->is_active, operate(builder, OP_EQUAL, links, NULL));
    Node *value = lasting_array(builder, &unknown->plain);
    Node *lone = lasting_array(builder, &unknown->operand);
    store_in(builder, value, right->values[0]);
    store_in(builder, lone,
             choose(builder, is_lone, ratio(builder, value, unknown->diagonal), NULL));
    unknown->is_active =
        keep_test(builder, unknown_array(solver->system, 0),
                  both(builder, unknown->is_active, operate(builder, OP_NOT_EQUAL, links, NULL)));
    refuse_empty_rows(solver, is_lone, value);
    right->values[0] = choose(builder, unknown->is_active,
                              minus(builder, value, linear_apply(solver->system, 0, &lone)), NULL);
    return lone;
}

void warn_of_dropped(Solver *solver, Node *dropped, Node *mean_bulk, Node *allowance) {
    Builder *builder = solver->builder;
    Node *has_warned = lasting_scalar(builder);
    Node *size = keep_number(builder, absolute(builder, dropped));
    Node *noise =
        plus(builder, scaled(builder, WELL_ABOVE_ROUNDING * real_epsilon(builder), mean_bulk),
             allowance);
    Node *is_large = operate(builder, OP_LESS, noise, size);
    require(builder, operate(builder, OP_LESS_EQUAL, is_large, has_warned),
            (Notice){{"a constant solves the homogeneous problem, so one of size ",
                      " was dropped from the right side to make it solvable"},
                     {size->subject},
                     .is_warning = true});
    set(builder, has_warned, operate(builder, OP_OR, has_warned, is_large));
}
