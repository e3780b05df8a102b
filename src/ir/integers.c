#include "ir/integers.h"

#include <math.h>

// Index arithmetic has room for shifts of this many points, and for this many steps.
#define SHIFT_MARGIN 16
#define STEP_BOUND 0x1p32
#define INTEGER_BOUND 9e18

// A node's magnitude bounds its value if that is always whole, and is otherwise infinite.
static double leaf_magnitude(const Program *program, const Node *node) {
    if (node->op == OP_INDEX)
        return (double)program->axes[node->subject].size + SHIFT_MARGIN;
    if (node->op == OP_SCALAR && node->subject == SCALAR_STEP)
        return STEP_BOUND;
    double size = node_is_constant(node) ? fabs(node_number(node)) : INFINITY;
    return size == floor(size) && size <= (double)INDEX_LIMIT ? size : INFINITY;
}

// A choice between two constants by a test of reals on the grid stays in `real`.
static double select_magnitude(const double *magnitudes, const Node *node) {
    Node *const *operands = node->operands;
    bool tests_reals =
        !node_is_uniform(operands[0]) && !(magnitudes[operands[0]->id] <= INTEGER_BOUND);
    if (tests_reals && node_is_uniform(operands[1]) && node_is_uniform(operands[2]))
        return INFINITY;
    return fmax(magnitudes[operands[1]->id], magnitudes[operands[2]->id]);
}

static double find_magnitude(const Program *program, const double *magnitudes, const Node *node) {
    if (node->count == 0)
        return leaf_magnitude(program, node);
    double a = magnitudes[node->operands[0]->id];
    double b = node->count > 1 ? magnitudes[node->operands[1]->id] : 0;
    if (node->op == OP_SELECT)
        return select_magnitude(magnitudes, node);
    if (a > INTEGER_BOUND || b > INTEGER_BOUND)
        return INFINITY;
    switch (node->op) {
    case OP_ADD:
    case OP_SUBTRACT:
        return a + b;
    case OP_MULTIPLY:
        return a * b;
    case OP_MODULO:
        return node_is_constant(node->operands[1]) && b > 0 ? b : INFINITY;
    case OP_HALVE:
    case OP_NEGATE:
    case OP_ABS:
    case OP_MIN:
    case OP_MAX:
    case OP_SHIFT:
        return fmax(a, b);
    default:
        return op_gives_truth(node->op) ? 1 : INFINITY;
    }
}

const bool *find_integer_nodes(Program *program, NodeList nodes) {
    Graph *graph = &program->graph;
    double *magnitudes = ARENA_ARRAY(graph->arena, double, graph->count);
    bool *is_integer = ARENA_ARRAY(graph->arena, bool, graph->count);
    for (int i = 0; i < nodes.count; i++) {
        int id = nodes.items[i]->id;
        magnitudes[id] = find_magnitude(program, magnitudes, nodes.items[i]);
        is_integer[id] = magnitudes[id] <= INTEGER_BOUND;
    }
    return is_integer;
}
