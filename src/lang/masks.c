// Splits the conditions of `where` into bounds on indices and a test for each point.
#include <math.h>

#include "base/numbers.h"
#include "lang/front.h"

static void add_test(Front *front, Selection *selection, Node *test) {
    selection->test =
        selection->test ? graph_binary(front->graph, OP_AND, selection->test, test) : test;
}

// Finds the indices low <= i < high that a comparison of a bare index with a number allows.
// Returns that number, or NULL if the term is no such comparison.
static const Node *find_limit(Graph *graph, const Node *term, Limit *limit) {
    if (!op_is_comparison(term->op) || term->op == OP_NOT_EQUAL)
        return NULL;
    bool is_index_first = term->operands[0]->op == OP_INDEX;
    const Node *index = term->operands[!is_index_first];
    Node *number = term->operands[is_index_first];
    if (index->op != OP_INDEX || !node_is_uniform(number))
        return NULL;
    Node *reached = graph_unary(graph, OP_CEIL, number);
    Node *passed =
        graph_binary(graph, OP_ADD, graph_unary(graph, OP_FLOOR, number), graph_number(graph, 1));
    *limit = (Limit){.axis = index->subject};
    if (term->op == OP_EQUAL || is_index_first)
        limit->high = term->op == OP_LESS ? reached : passed;
    if (term->op == OP_EQUAL || !is_index_first)
        limit->low = term->op == OP_LESS ? passed : reached;
    return number;
}

static int64_t as_bound(const Node *constant, int64_t if_nan) {
    double number = node_number(constant);
    return isnan(number) ? if_nan
                         : (int64_t)fmin(fmax(number, (double)-INDEX_LIMIT), (double)INDEX_LIMIT);
}

static void add_term(Front *front, Selection *selection, Node *term) {
    Box *box = &selection->box;
    Limit limit;
    if (node_is_constant(term) && node_number(term) != 0)
        return;
    if (node_is_constant(term) && box->axes) {
        int axis = next_axis(box->axes, 0);
        box->high[axis] = box->low[axis];
    }
    const Node *number = find_limit(front->graph, term, &limit);
    if (!number) {
        add_test(front, selection, term);
    } else if (!node_is_constant(number)) {
        LIST_APPEND(front->arena, selection->limits, limit);
        add_test(front, selection, term);
    } else {
        if (limit.low)
            box->low[limit.axis] = larger(box->low[limit.axis], as_bound(limit.low, INDEX_LIMIT));
        if (limit.high)
            box->high[limit.axis] =
                smaller(box->high[limit.axis], as_bound(limit.high, -INDEX_LIMIT));
    }
}

static void add_terms(Front *front, Selection *selection, Node *condition, Map *seen) {
    if (map_get(seen, condition, 0))
        return;
    map_put(seen, condition, 0, condition);
    if (condition->op != OP_AND) {
        add_term(front, selection, condition);
        return;
    }
    add_terms(front, selection, condition->operands[0], seen);
    add_terms(front, selection, condition->operands[1], seen);
}

void select_where(Front *front, Selection *selection, Node *condition) {
    add_terms(front, selection, condition, &(Map){.arena = front->arena});
}

Node *zero_outside(Graph *graph, Node *value, const Box *part, const Box *whole) {
    FOR_EACH_AXIS (axis, whole->axes)
        if (!box_same_range(part, whole, axis_bit(axis)))
            value = graph_guard(graph, axis, part->low[axis], part->high[axis], value,
                                graph_number(graph, 0));
    return value;
}

// The condition is false outside its own bounds, and is not evaluated there.
static void select_else(Front *front, Selection *selection, Node *condition, const Box *whole) {
    Graph *graph = front->graph;
    Selection chosen = {.box = *whole};
    select_where(front, &chosen, condition);
    Node *holds = chosen.test ? chosen.test : graph_number(graph, 1);
    holds = zero_outside(graph, holds, &chosen.box, whole);
    add_term(front, selection, graph_unary(graph, OP_NOT, holds));
}

Selection select_masked(Front *front, const Array *target) {
    const Box *whole = &target->box;
    Selection selection = {.box = *whole};
    for (const Mask *mask = front->cursor.mask; mask; mask = mask->outer) {
        if (mask->condition->axes & ~whole->axes)
            fail_at(front->arena, front->cursor.location,
                    "the where on line %d varies along %s, which '%s' does not span",
                    location_line(mask->location),
                    axis_names(front, mask->condition->axes & ~whole->axes), target->name);
        Node *condition = close_over(front, for_points_of(front, target, mask->condition),
                                     whole->axes, whole->staggered);
        if (mask->is_else)
            select_else(front, &selection, condition, whole);
        else
            select_where(front, &selection, condition);
    }
    return selection;
}
