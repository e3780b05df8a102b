#include "lower/gradient.h"

#include <limits.h>
#include <math.h>

// A gather has an index for each axis, and what it reads may span them all.
enum { MOST_OPERANDS = 1 + MAX_AXES };
_Static_assert((int)MOST_OPERANDS >= MOST_RULE_OPERANDS, "a read has more operands");

static Node *apply(Builder *builder, Op op, Node *a) {
    return graph_unary(builder->graph, op, a);
}

// Every derivative that divides by one value shares this.
static Node *reciprocal(Builder *builder, Node *value) {
    return operate(builder, OP_DIVIDE, number(builder, 1), value);
}

static Node *square(Builder *builder, Node *value) {
    return times(builder, value, value);
}

// The derivative of a function of one operand, or NULL for a staircase.
static Node *slope_of_function(Builder *builder, Node *node) {
    Node *a = node->operands[0];
    Node *one = number(builder, 1);
    switch (node->op) {
    case OP_ABS:
        return apply(builder, OP_SIGN, a);
    case OP_SQRT:
        return scaled(builder, 0.5, reciprocal(builder, node));
    case OP_CBRT:
        return scaled(builder, 1.0 / 3, reciprocal(builder, square(builder, node)));
    case OP_EXP:
        return node;
    case OP_EXPM1:
        return plus(builder, node, one);
    case OP_LOG:
        return reciprocal(builder, a);
    case OP_LOG1P:
        return reciprocal(builder, plus(builder, one, a));
    case OP_LOG10:
        return scaled(builder, M_LOG10E, reciprocal(builder, a));
    case OP_SIN:
        return apply(builder, OP_COS, a);
    case OP_COS:
        return minus(builder, NULL, apply(builder, OP_SIN, a));
    case OP_TAN:
        return plus(builder, one, square(builder, node));
    case OP_ASIN:
    case OP_ACOS:
        return scaled(
            builder, node->op == OP_ASIN ? 1 : -1,
            reciprocal(builder, apply(builder, OP_SQRT, minus(builder, one, square(builder, a)))));
    case OP_ATAN:
        return reciprocal(builder, plus(builder, one, square(builder, a)));
    case OP_SINH:
        return apply(builder, OP_COSH, a);
    case OP_COSH:
        return apply(builder, OP_SINH, a);
    case OP_TANH:
        return minus(builder, one, square(builder, node));
    case OP_ERF:
        return scaled(builder, M_2_SQRTPI,
                      apply(builder, OP_EXP, minus(builder, NULL, square(builder, a))));
    default:
        return NULL;
    }
}

static Node *change_of_power(Builder *builder, Node *power, Node *const *changes) {
    Node *base = power->operands[0];
    Node *exponent = power->operands[1];
    Node *lower = operate(builder, OP_POW, base, minus(builder, exponent, number(builder, 1)));
    Node *by_exponent = choose(builder, operate(builder, OP_EQUAL, power, NULL), NULL,
                               times(builder, power, apply(builder, OP_LOG, base)));
    return plus(builder, times(builder, times(builder, exponent, lower), changes[0]),
                times(builder, by_exponent, changes[1]));
}

static Node *with_operands(Builder *builder, const Node *node, Node *const *first, int count) {
    Node *operands[MOST_OPERANDS];
    for (int i = 0; i < node->count; i++)
        operands[i] = i < count ? or_zero(builder, first[i]) : node->operands[i];
    return graph_with_operands(builder->graph, node, operands);
}

// A boundary rule may depend on the time. What a read gives is linear in a rule's values, except
// for the first of `robin`, where this is only a secant.
static Node *change_of_read(Builder *builder, Node *read, Node *const *changes) {
    Node *moved_rules[MOST_OPERANDS];
    for (int i = 0; i < read->count; i++)
        moved_rules[i] = plus(builder, read->operands[i], changes[i]);
    return minus(builder, with_operands(builder, read, moved_rules, read->count), read);
}

static Node *change_of_arithmetic(Builder *builder, Node *node, Node *const *changes) {
    Node *a = node->operands[0];
    Node *b = node->operands[1];
    switch (node->op) {
    case OP_ADD:
        return plus(builder, changes[0], changes[1]);
    case OP_SUBTRACT:
        return minus(builder, changes[0], changes[1]);
    case OP_MULTIPLY:
        return plus(builder, times(builder, changes[0], b), times(builder, a, changes[1]));
    case OP_DIVIDE:
        return times(builder, minus(builder, changes[0], times(builder, node, changes[1])),
                     reciprocal(builder, b));
    case OP_MODULO:
        return minus(builder, changes[0],
                     times(builder, apply(builder, OP_FLOOR, operate(builder, OP_DIVIDE, a, b)),
                           changes[1]));
    case OP_MIN:
        return choose(builder, operate(builder, OP_LESS_EQUAL, a, b), changes[0], changes[1]);
    case OP_MAX:
        return choose(builder, operate(builder, OP_LESS_EQUAL, b, a), changes[0], changes[1]);
    case OP_POW:
        return change_of_power(builder, node, changes);
    case OP_ATAN2:
        return times(builder,
                     minus(builder, times(builder, b, changes[0]), times(builder, a, changes[1])),
                     reciprocal(builder, plus(builder, square(builder, a), square(builder, b))));
    default:
        return NULL;
    }
}

// The chain rule, for one column. Tests, indices and tables do not change smoothly, and give NULL.
static Node *change_of(Builder *builder, Node *node, Node *const *changes) {
    switch (node->op) {
    case OP_NEGATE:
        return minus(builder, NULL, changes[0]);
    case OP_SELECT:
        return choose(builder, node->operands[0], changes[1], changes[2]);
    case OP_CONVERT:
    case OP_SHIFT:
    case OP_GATHER:
        return changes[0] ? with_operands(builder, node, changes, 1) : NULL;
    case OP_GUARD:
        return with_operands(builder, node, changes, 2);
    case OP_READ:
        return change_of_read(builder, node, changes);
    default:
        return node->count == 2 ? change_of_arithmetic(builder, node, changes)
                                : times(builder, slope_of_function(builder, node), changes[0]);
    }
}

// Takes the lowest column that is left off the operands' gradients. Returns INT_MAX if none is.
static int take_column(Gradient *left, int count, Node **changes) {
    int column = INT_MAX;
    for (int i = 0; i < count; i++)
        if (left[i].count && left[i].items->column < column)
            column = left[i].items->column;
    for (int i = 0; i < count; i++) {
        changes[i] = NULL;
        if (left[i].count && left[i].items->column == column) {
            changes[i] = left[i].items++->value;
            left[i].count--;
        }
    }
    return column;
}

static Gradient gradient_of(Builder *builder, Node *node, const Gradient *by_node) {
    Arena *arena = builder->graph->arena;
    Gradient gradient = {0};
    if (node->op == OP_UNKNOWN)
        LIST_APPEND(arena, gradient, (Partial){node->subject, number(builder, 1)});
    Gradient left[MOST_OPERANDS];
    Node *changes[MOST_OPERANDS] = {0};
    for (int i = 0; i < node->count; i++)
        left[i] = by_node[node->operands[i]->id];
    for (int column; (column = take_column(left, node->count, changes)) != INT_MAX;) {
        Node *change = change_of(builder, node, changes);
        if (change)
            LIST_APPEND(arena, gradient, (Partial){column, change});
    }
    return gradient;
}

Gradient *find_gradients(Builder *builder, Node *const *roots, int count) {
    Graph *graph = builder->graph;
    Gradient *by_node = ARENA_ARRAY(graph->arena, Gradient, graph->count);
    NodeList nodes = graph_reachable(graph, roots, count);
    for (int i = 0; i < nodes.count; i++)
        if (node_is_running(nodes.items[i]))
            by_node[nodes.items[i]->id] = gradient_of(builder, nodes.items[i], by_node);
    Gradient *gradients = ARENA_ARRAY(graph->arena, Gradient, count);
    for (int i = 0; i < count; i++)
        gradients[i] = by_node[roots[i]->id];
    return gradients;
}
