#include "plan/cost.h"

#include <math.h>

#include "plan/ranges.h"

#define CYCLES_PER_ADDITION 0.7
#define LEVEL2_BYTES_PER_CYCLE 32.0

static void count_node(Graph *graph, KernelCost *cost, Node *node) {
    if (node_is_uniform(node))
        return;
    cost->index_size +=
        type_is_integer(node->type) && node->count > 0 && type_is_integer(node->operands[0]->type);
    cost->size += node->type != TYPE_INDEX || node->op == OP_MIX;
    cost->work += node->type != TYPE_INDEX || node->op == OP_MIX ? OPERATORS[node->op].cost : 0;
    if (node->op == OP_LOAD)
        LIST_APPEND(graph->arena, cost->loads, node);
    bool is_arithmetic =
        (node->op >= OP_ADD && node->op <= OP_FMA) || (int)node->op >= FIRST_NAMED_OP;
    if (is_arithmetic && !type_is_integer(node->type))
        cost->flops += node->op == OP_FMA ? 2 : 1;
}

KernelCost kernel_cost(Graph *graph, const Kernel *kernel, const Box *interior) {
    KernelCost cost = {0};
    Ranges *ranges = ranges_create(graph, box_is_empty(interior) ? &kernel->box : interior);
    Node **values = ARENA_ARRAY(graph->arena, Node *, kernel->outputs.count);
    for (int i = 0; i < kernel->outputs.count; i++) {
        values[i] = specialise(ranges, kernel->outputs.items[i].value);
        cost.flops += kernel->outputs.items[i].combines;
        cost.stores += !kernel->outputs.items[i].combines;
    }
    NodeList nodes = graph_reachable(graph, values, kernel->outputs.count);
    for (int i = 0; i < nodes.count; i++)
        count_node(graph, &cost, nodes.items[i]);
    for (int i = 0; i < kernel->arrays.count; i++) {
        const KernelArray *array = &kernel->arrays.items[i];
        double share = fmin(1, box_points(&array->layout->box) / box_points(&kernel->box));
        double bytes = share * storage_bytes(array->layout->storage);
        cost.bytes += bytes * (array->is_loaded + array->is_stored);
        cost.footprint += bytes * box_points(&kernel->box);
    }
    return cost;
}

double kernel_cycles(const KernelCost *cost, int lanes) {
    return CYCLES_PER_ADDITION * cost->work / lanes + cost->bytes / LEVEL2_BYTES_PER_CYCLE;
}
