#include "ir/graph.h"

#include <math.h>

#include "base/hash.h"
#include "ir/fold.h"

enum { NODE_LIMIT = 2000000, FEW_OPERANDS = 4 };

Value reduce_detail_pack(ReduceDetail detail) {
    return (Value){.integer = (int64_t)detail.staggered << 8 | detail.reduction};
}

ReduceDetail reduce_detail(const Node *node) {
    return (ReduceDetail){(Reduction)(node->value.integer & 0xff),
                          (AxisSet)(node->value.integer >> 8)};
}

double reduction_identity(Reduction reduction) {
    return reduction == REDUCE_MIN ? INFINITY : reduction == REDUCE_MAX ? -INFINITY : 0;
}

double reduction_combine(Reduction reduction, double total, double value) {
    if (reduction == REDUCE_LAST)
        return value;
    Value operands[] = {{.real = total}, {.real = value}};
    return operator_apply(reduction_operator(reduction), TYPE_F64, TYPE_F64, operands).real;
}

static uint64_t node_hash(const Node *node) {
    uint64_t kind = (uint64_t)node->subject << 16 | (uint64_t)node->op << 8 | node->type;
    uint64_t hash = hash_mix(kind, (uint64_t)node->value.integer);
    for (int i = 0; i < node->count; i++)
        hash = hash_mix(hash, (uint64_t)node->operands[i]->id);
    return hash;
}

static bool is_same(const Node *a, const Node *b) {
    if (a->op != b->op || a->type != b->type || a->subject != b->subject ||
        a->value.integer != b->value.integer || a->count != b->count)
        return false;
    for (int i = 0; i < a->count; i++)
        if (a->operands[i] != b->operands[i])
            return false;
    return true;
}

static Node **find_slot(const Graph *graph, const Node *node) {
    for (uint64_t slot = node_hash(node);; slot++) {
        Node **entry = &graph->slots[slot & (uint64_t)(graph->capacity - 1)];
        if (!*entry || is_same(*entry, node))
            return entry;
    }
}

static void grow_slots(Graph *graph) {
    Node **old = graph->slots;
    int old_capacity = graph->capacity;
    int capacity = old_capacity ? 4 * old_capacity : 1024;
    graph->slots = ARENA_ARRAY(graph->arena, Node *, capacity);
    graph->capacity = capacity;
    for (int i = 0; i < old_capacity; i++)
        if (old[i])
            *find_slot(graph, old[i]) = old[i];
}

static unsigned own_flags(const Node *node) {
    switch (node->op) {
    case OP_INDEX:
    case OP_COORDINATE:
        return NODE_ON_GRID | NODE_SPATIAL;
    case OP_UNKNOWN:
        return NODE_ON_GRID | NODE_RUNNING;
    case OP_GATHER:
    case OP_GUARD:
        return NODE_ON_GRID;
    case OP_READ:
    case OP_LOAD:
        return NODE_ON_GRID | NODE_READS | NODE_SPATIAL;
    case OP_SAMPLE:
    case OP_REDUCE:
        return NODE_ON_GRID | NODE_NEEDS_PASS;
    case OP_RANDOM:
        return NODE_ON_GRID | NODE_OPEN;
    case OP_INNER:
    case OP_DEPOSIT:
        return NODE_ON_GRID | NODE_OPEN | NODE_SPATIAL;
    case OP_MODE:
    case OP_IS_LOW_MODE:
        return NODE_ON_GRID | NODE_SPECTRAL;
    case OP_SPECTRUM:
    case OP_FFT:
        return NODE_ON_GRID | NODE_READS | NODE_SPECTRAL |
               (node->value.integer & IS_OF_COMPLEX ? NODE_ALL_MODES : 0);
    case OP_IFFT:
    case OP_ON_MODES:
        return NODE_ON_GRID | NODE_READS | NODE_NEEDS_PASS | NODE_SPATIAL;
    default:
        return 0;
    }
}

static void inherit_points(Node *node, const Node *operand, AxisSet hidden) {
    node->axes |= operand->axes & ~hidden;
    node->plain |= operand->plain & ~hidden;
    node->staggered |= operand->staggered & ~hidden;
}

// The axes of an operand that the node does not pass on.
static AxisSet hidden_axes(const Node *node, int operand) {
    if (node->op == OP_READ || node->op == OP_DEPOSIT)
        return ~(AxisSet)0;
    bool hides = node->op == OP_REDUCE || (node->op == OP_GATHER && operand == 0);
    return hides ? (AxisSet)node->subject : 0;
}

static unsigned passed_flags(const Node *node, const Node *operand, AxisSet hidden) {
    bool changes_domain = node->op >= OP_SPECTRUM && node->op <= OP_ON_MODES;
    bool is_hidden = hidden && !(operand->axes & ~hidden);
    return changes_domain || is_hidden ? operand->flags & ~(unsigned)NODE_DOMAIN : operand->flags;
}

static void derive_properties(Node *node) {
    node->flags = own_flags(node);
    node->depth = 1;
    if (node->op != OP_READ)
        node->axes = node->plain = node->staggered = 0;
    for (int i = 0; i < node->count; i++) {
        const Node *operand = node->operands[i];
        node->flags |= passed_flags(node, operand, hidden_axes(node, i));
        node->depth = operand->depth >= node->depth ? operand->depth + 1 : node->depth;
        inherit_points(node, operand, hidden_axes(node, i));
    }
    if (node->op == OP_INDEX || node->op == OP_COORDINATE || node->op == OP_GUARD ||
        node->op == OP_MODE)
        node->axes |= axis_bit(node->subject);
    if (node->op == OP_IFFT || node->op == OP_ON_MODES)
        node->plain = node->axes = (AxisSet)node->subject;
    if (node->op == OP_REDUCE)
        node->staggered = node->axes & reduce_detail(node).staggered;
    if (node->op == OP_REDUCE || node->op == OP_READ)
        node->plain = node->axes & ~node->staggered;
    if (node->op == OP_SHIFT && node->value.integer % 2 != 0) {
        AxisSet flipped = (node->plain ^ node->staggered) & axis_bit(node->subject);
        node->plain ^= flipped;
        node->staggered ^= flipped;
    }
}

static void check_limits(const Graph *graph, const Node *node) {
    if (graph->count >= NODE_LIMIT)
        fail_at(graph->arena, graph->location,
                "this expands to more than the limit of %d operations; store parts of it in fields",
                NODE_LIMIT);
    if (node->depth > graph->depth_limit)
        fail_at(graph->arena, graph->location,
                "this expands to more than the limit of %d nested operations; store parts of it in "
                "fields, or add up terms with sum(... for ...)",
                graph->depth_limit);
}

Node *graph_node(Graph *graph, Node wanted) {
    Node *simpler = fold(graph, &wanted);
    if (simpler)
        return simpler;
    if (2 * graph->count >= graph->capacity)
        grow_slots(graph);
    Node **slot = find_slot(graph, &wanted);
    if (*slot)
        return *slot;
    derive_properties(&wanted);
    check_limits(graph, &wanted);
    wanted.operands =
        arena_copy(graph->arena, wanted.operands, sizeof(Node *) * (size_t)wanted.count);
    wanted.id = graph->count;
    wanted.visit = 0;
    *slot = arena_copy(graph->arena, &wanted, sizeof wanted);
    graph->count++;
    return *slot;
}

Node *graph_with_operands(Graph *graph, const Node *node, Node **operands) {
    Node wanted = *node;
    wanted.operands = operands;
    return graph_node(graph, wanted);
}

Node *graph_constant(Graph *graph, Type type, Value value) {
    return graph_node(graph, (Node){.op = OP_CONSTANT, .type = type, .value = value});
}

Node *graph_number(Graph *graph, double value) {
    return graph_constant(graph, TYPE_NUMBER, (Value){.real = value});
}

Node *graph_integer(Graph *graph, int64_t value) {
    return graph_constant(graph, TYPE_INDEX, (Value){.integer = value});
}

Node *graph_truth(Graph *graph, bool value) {
    return graph_constant(graph, TYPE_BOOL, (Value){.integer = value});
}

Node *graph_leaf(Graph *graph, Op op, Type type, int subject) {
    return graph_node(graph, (Node){.op = op, .type = type, .subject = subject});
}

Node *graph_list(Graph *graph, Node **items, int count) {
    return graph_node(graph, (Node){.op = OP_LIST, .count = count, .operands = items});
}

static Node *operation(Graph *graph, Op op, Node **operands, int count) {
    Type type = operands[count - 1]->type;
    if (op_gives_truth(op) && type != TYPE_NUMBER)
        type = TYPE_BOOL;
    return graph_node(graph, (Node){.op = op, .type = type, .count = count, .operands = operands});
}

Node *graph_unary(Graph *graph, Op op, Node *a) {
    return operation(graph, op, &a, 1);
}

Node *graph_binary(Graph *graph, Op op, Node *a, Node *b) {
    return operation(graph, op, (Node *[]){a, b}, 2);
}

Node *graph_select(Graph *graph, Node *test, Node *yes, Node *no) {
    return operation(graph, OP_SELECT, (Node *[]){test, yes, no}, 3);
}

Node *graph_convert(Graph *graph, Type type, Node *a) {
    return graph_node(graph, (Node){.op = OP_CONVERT, .type = type, .count = 1, .operands = &a});
}

Node *graph_shift(Graph *graph, Node *a, int axis, int64_t halves) {
    Node wanted = {OP_SHIFT, a->type, axis, {.integer = halves}, .count = 1, .operands = &a};
    return graph_node(graph, wanted);
}

Node *graph_guard(Graph *graph, int axis, int64_t low, int64_t high, Node *inside, Node *outside) {
    Node *operands[] = {inside, outside, graph_integer(graph, low), graph_integer(graph, high)};
    return graph_node(graph,
                      (Node){OP_GUARD, inside->type, axis, .count = 4, .operands = operands});
}

static void collect(Graph *graph, Node *node, NodeList *found) {
    if (node->visit == graph->visit)
        return;
    node->visit = graph->visit;
    for (int i = 0; i < node->count; i++)
        collect(graph, node->operands[i], found);
    LIST_APPEND(graph->arena, *found, node);
}

NodeList graph_reachable(Graph *graph, Node *const *roots, int count) {
    NodeList found = {0};
    graph->visit++;
    for (int i = 0; i < count; i++)
        if (roots[i])
            collect(graph, roots[i], &found);
    return found;
}

bool graph_can_change(Graph *graph, Node *node) {
    NodeList nodes = graph_reachable(graph, &node, 1);
    for (int i = 0; i < nodes.count; i++)
        if (nodes.items[i]->op == OP_READ || nodes.items[i]->op == OP_SCALAR)
            return true;
    return false;
}

Rewriter rewriter_create(Graph *graph, RewriteRule *rule, void *data) {
    return (Rewriter){graph, rule, data, {.arena = graph->arena}};
}

Node *rewrite(Rewriter *rewriter, Node *node, int64_t context) {
    Node *result = map_get(&rewriter->done, node, context);
    if (!result) {
        result = rewriter->rule(rewriter, node, context);
        map_put(&rewriter->done, node, context, result);
    }
    return result;
}

Node *rewrite_operands(Rewriter *rewriter, Node *node, int64_t context) {
    Node *few[FEW_OPERANDS];
    Node **operands = few;
    if (node->count > FEW_OPERANDS)
        operands = ARENA_ARRAY(rewriter->graph->arena, Node *, node->count);
    bool has_changed = false;
    for (int i = 0; i < node->count; i++) {
        operands[i] = rewrite(rewriter, node->operands[i], context);
        has_changed |= operands[i] != node->operands[i];
    }
    return has_changed ? graph_with_operands(rewriter->graph, node, operands) : node;
}
