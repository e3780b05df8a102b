#include "ir/simplify.h"

#include "ir/fold.h"

static bool is_negation(const Node *node) {
    return node->op == OP_NEGATE;
}

static Node *negate(Graph *graph, Node *a) {
    return is_negation(a) ? a->operands[0] : graph_unary(graph, OP_NEGATE, a);
}

// Commutes the operands into one order, so that a + b and b + a are the same node.
static Node *commuted(Graph *graph, Op op, Node *a, Node *b) {
    return a->id <= b->id ? graph_binary(graph, op, a, b) : graph_binary(graph, op, b, a);
}

static Node *add(Graph *graph, Node *a, Node *b) {
    if (node_equals_number(a, 0))
        return b;
    if (node_equals_number(b, 0))
        return a;
    if (is_negation(a) && is_negation(b))
        return negate(graph, graph_binary(graph, OP_ADD, a->operands[0], b->operands[0]));
    if (is_negation(b))
        return graph_binary(graph, OP_SUBTRACT, a, b->operands[0]);
    if (is_negation(a))
        return graph_binary(graph, OP_SUBTRACT, b, a->operands[0]);
    return graph_binary(graph, OP_ADD, a, b);
}

static Node *multiply(Graph *graph, Node *a, Node *b) {
    if (node_is_absent_term(a) || node_is_absent_term(b))
        return graph_absent_term(graph);
    if (node_equals_number(a, 1))
        return b;
    if (node_equals_number(b, 1))
        return a;
    if (is_negation(a) || node_equals_number(a, -1))
        return negate(graph, multiply(graph, negate(graph, a), b));
    if (is_negation(b) || node_equals_number(b, -1))
        return negate(graph, multiply(graph, a, negate(graph, b)));
    return commuted(graph, OP_MULTIPLY, a, b);
}

Node *simplify_rule(Rewriter *rewriter, Node *node, int64_t context) {
    Graph *graph = rewriter->graph;
    Node *rebuilt = rewrite_operands(rewriter, node, context);
    if (rebuilt->op != node->op)
        return rebuilt;
    Node **operands = rebuilt->operands;
    switch (rebuilt->op) {
    case OP_NEGATE:
        return negate(graph, operands[0]);
    case OP_ADD:
        return add(graph, operands[0], operands[1]);
    case OP_SUBTRACT:
        if (node_equals_number(operands[0], 0) && !node_is_absent_term(operands[0]))
            return rebuilt; // 0 - x is never -0, and people write it for that
        return add(graph, operands[0], negate(graph, operands[1]));
    case OP_MULTIPLY:
        return multiply(graph, operands[0], operands[1]);
    case OP_DIVIDE:
        return node_equals_number(operands[1], 1) ? operands[0] : rebuilt;
    default:
        return rebuilt;
    }
}
