#include "plan/ranges.h"

#include <math.h>

// Beyond this, f64 does not hold every integer.
#define EXACT_LIMIT 0x1p53

static const Interval UNBOUNDED = {-INFINITY, INFINITY};

static Interval product_interval(Interval a, Interval b) {
    if (isinf(a.low) || isinf(b.low))
        return UNBOUNDED;
    double corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
    return (Interval){fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3])),
                      fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3]))};
}

static Interval binary_interval(Op op, Interval a, Interval b) {
    switch (op) {
    case OP_ADD:
        return (Interval){a.low + b.low, a.high + b.high};
    case OP_SUBTRACT:
        return (Interval){a.low - b.high, a.high - b.low};
    case OP_MULTIPLY:
        return product_interval(a, b);
    case OP_MODULO:
        return (Interval){0, b.high - 1};
    case OP_MIN:
        return (Interval){fmin(a.low, b.low), fmin(a.high, b.high)};
    case OP_MAX:
        return (Interval){fmax(a.low, b.low), fmax(a.high, b.high)};
    case OP_SELECT:
        return (Interval){fmin(a.low, b.low), fmax(a.high, b.high)};
    default:
        return UNBOUNDED;
    }
}

static Interval find_interval(Ranges *ranges, const Node *node) {
    if (node_is_constant(node))
        return (Interval){node_number(node), node_number(node)};
    if (node->op == OP_INDEX)
        return (Interval){(double)ranges->box.low[node->subject],
                          (double)ranges->box.high[node->subject] - 1};
    if (node->type == TYPE_BOOL || (node->op == OP_CONVERT && node->operands[0]->type == TYPE_BOOL))
        return (Interval){0, 1};
    if (node->op == OP_NEGATE)
        return binary_interval(OP_SUBTRACT, (Interval){0, 0},
                               interval_of(ranges, node->operands[0]));
    if (node->op == OP_HALVE) {
        Interval whole = interval_of(ranges, node->operands[0]);
        return (Interval){floor(whole.low / 2), floor(whole.high / 2)};
    }
    if (node->count < 2)
        return UNBOUNDED;
    return binary_interval(node->op, interval_of(ranges, node->operands[node->count - 2]),
                           interval_of(ranges, node->operands[node->count - 1]));
}

Interval interval_of(Ranges *ranges, const Node *node) {
    const Interval *known = map_get(&ranges->intervals, node, 0);
    if (known)
        return *known;
    Interval interval = find_interval(ranges, node);
    if (!(interval.low > -EXACT_LIMIT && interval.high < EXACT_LIMIT))
        interval = UNBOUNDED;
    map_put(&ranges->intervals, node, 0,
            arena_copy(ranges->intervals.arena, &interval, sizeof interval));
    return interval;
}

static Node *decide_comparison(Graph *graph, Node *node, Interval a, Interval b) {
    bool are_apart = a.high < b.low || b.high < a.low;
    bool are_equal = a.low == b.high && a.high == b.low;
    bool holds = node->op == OP_LESS         ? a.high < b.low
                 : node->op == OP_LESS_EQUAL ? a.high <= b.low
                 : node->op == OP_EQUAL      ? are_equal
                                             : are_apart;
    bool fails = node->op == OP_LESS         ? a.low >= b.high
                 : node->op == OP_LESS_EQUAL ? a.low > b.high
                 : node->op == OP_EQUAL      ? are_apart
                                             : are_equal;
    return holds || fails ? graph_truth(graph, holds) : node;
}

// A value that wraps at most once is compared instead of divided.
static Node *simplify_modulo(Graph *graph, Node *node, Interval a, double period) {
    double first = floor(a.low / period);
    double last = floor(a.high / period);
    if (!(last - first <= 1))
        return node;
    Node *value = node->operands[0];
    Node *lower =
        graph_binary(graph, OP_SUBTRACT, value, graph_integer(graph, (int64_t)(first * period)));
    if (first == last)
        return lower;
    Node *boundary = graph_integer(graph, (int64_t)(last * period));
    return graph_select(graph, graph_binary(graph, OP_LESS, value, boundary), lower,
                        graph_binary(graph, OP_SUBTRACT, value, boundary));
}

static Node *simplify_integers(Ranges *ranges, Node *node) {
    Graph *graph = ranges->rewriter.graph;
    Interval a = interval_of(ranges, node->operands[0]);
    Interval b = interval_of(ranges, node->operands[1]);
    if (op_is_comparison(node->op))
        return decide_comparison(graph, node, a, b);
    if (node->op == OP_MODULO)
        return simplify_modulo(graph, node, a, b.low);
    bool is_extreme = node->op == OP_MIN || node->op == OP_MAX;
    if (is_extreme && a.high <= b.low)
        return node->operands[node->op == OP_MAX];
    if (is_extreme && b.high <= a.low)
        return node->operands[node->op == OP_MIN];
    return node;
}

static Node *specialise_node(Rewriter *rewriter, Node *node, int64_t context) {
    if (node_is_uniform(node))
        return node;
    if (node->op == OP_SELECT) {
        Node *test = rewrite(rewriter, node->operands[0], context);
        if (node_is_constant(test))
            return rewrite(rewriter, node->operands[test->value.integer ? 1 : 2], context);
    }
    node = rewrite_operands(rewriter, node, context);
    bool is_on_integers =
        op_is_pure(node->op) && node->count == 2 && node->operands[0]->type == TYPE_INDEX;
    return is_on_integers ? simplify_integers(rewriter->data, node) : node;
}

Ranges *ranges_create(Graph *graph, const Box *box) {
    Ranges *ranges = ARENA_NEW(graph->arena, Ranges);
    *ranges =
        (Ranges){*box, {.arena = graph->arena}, rewriter_create(graph, specialise_node, ranges)};
    return ranges;
}

Node *specialise(Ranges *ranges, Node *node) {
    return rewrite(&ranges->rewriter, node, 0);
}
