#include "lower/rates.h"

#include <math.h>

typedef struct {
    Builder *builder;
    int *uses;      // by node
    bool *is_exact; // by node: it is rounded to a whole number, or becomes an index
} Cheapening;

typedef struct {
    Node *rest, *exponent; // NULL for a 1 and a 0
    int exponentials;
} Product;

static Node *exponential(Builder *builder, Node *exponent) {
    return graph_unary(builder->graph, OP_EXP, exponent);
}

// Whole exponents are left alone, since they allow a negative base.
static Node *as_exponential(Builder *builder, Node *power) {
    Node *base = power->operands[0];
    Node *exponent = power->operands[1];
    bool has_fraction = node_is_constant(exponent) && fmod(fabs(node_number(exponent)), 1) > 0;
    bool has_plain_base = node_is_constant(base) && isnormal(log(node_number(base)));
    if (!has_fraction && !has_plain_base)
        return power;
    return exponential(builder,
                       times(builder, exponent, graph_unary(builder->graph, OP_LOG, base)));
}

static Node *share_costly_parts(Rewriter *rewriter, Node *node, int64_t context) {
    const Cheapening *cheapening = rewriter->data;
    Builder *builder = cheapening->builder;
    if (!node_is_running(node) || cheapening->is_exact[node->id])
        return node;
    Node *rebuilt = rewrite_operands(rewriter, node, context);
    if (node->op == OP_POW)
        return as_exponential(builder, rebuilt);
    if (node->op != OP_DIVIDE || !node_is_running(node->operands[1]) ||
        cheapening->uses[node->operands[1]->id] < 2)
        return rebuilt;
    return times(builder, rebuilt->operands[0],
                 operate(builder, OP_DIVIDE, number(builder, 1), rebuilt->operands[1]));
}

// A factor that something else uses too is computed anyway, so it is not taken apart.
static void take_factors(Rewriter *rewriter, const Node *node, Product *product) {
    const Cheapening *cheapening = rewriter->data;
    Builder *builder = cheapening->builder;
    for (int i = 0; i < node->count; i++) {
        Node *factor = node->operands[i];
        bool is_own = node_is_running(factor) && cheapening->uses[factor->id] == 1;
        if (is_own && factor->op == OP_MULTIPLY) {
            take_factors(rewriter, factor, product);
        } else if (is_own && factor->op == OP_EXP) {
            product->exponent =
                plus(builder, product->exponent, rewrite(rewriter, factor->operands[0], 0));
            product->exponentials++;
        } else {
            factor = rewrite(rewriter, factor, 0);
            product->rest = product->rest ? times(builder, product->rest, factor) : factor;
        }
    }
}

static Node *join_exponentials(Rewriter *rewriter, Node *node, int64_t context) {
    const Cheapening *cheapening = rewriter->data;
    Builder *builder = cheapening->builder;
    if (!node_is_running(node) || cheapening->is_exact[node->id])
        return node;
    Product product = {0};
    if (node->op == OP_MULTIPLY)
        take_factors(rewriter, node, &product);
    if (product.exponentials < 2)
        return rewrite_operands(rewriter, node, context);
    Node *joined = exponential(builder, product.exponent);
    return product.rest ? times(builder, product.rest, joined) : joined;
}

static void rewrite_rates(Builder *builder, RewriteRule *rule, Node **rates, int count) {
    Graph *graph = builder->graph;
    Cheapening cheapening = {builder, ARENA_ARRAY(graph->arena, int, graph->count),
                             ARENA_ARRAY(graph->arena, bool, graph->count)};
    NodeList nodes = graph_reachable(graph, rates, count);
    for (int i = nodes.count - 1; i >= 0; i--) {
        const Node *node = nodes.items[i];
        for (int j = 0; j < node->count; j++) {
            cheapening.uses[node->operands[j]->id]++;
            cheapening.is_exact[node->operands[j]->id] |=
                cheapening.is_exact[node->id] || op_is_staircase(node->op) || node->op == OP_GATHER;
        }
    }
    for (int i = 0; i < count; i++)
        cheapening.uses[rates[i]->id]++;
    Rewriter rewriter = rewriter_create(graph, rule, &cheapening);
    for (int i = 0; i < count; i++)
        rates[i] = rewrite(&rewriter, rates[i], 0);
}

void cheapen_rates(Builder *builder, Node **rates, int count) {
    rewrite_rates(builder, share_costly_parts, rates, count);
    rewrite_rates(builder, join_exponentials, rates, count);
}
