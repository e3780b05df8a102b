#include "plan/indices.h"

#include "ir/fold.h"

Node *index_within(Graph *graph, Node *index, int64_t low, int64_t high) {
    return graph_binary(graph, OP_AND,
                        graph_binary(graph, OP_LESS_EQUAL, graph_integer(graph, low), index),
                        graph_binary(graph, OP_LESS, index, graph_integer(graph, high)));
}

Node *index_clamped(Graph *graph, Node *index, int64_t low, int64_t high) {
    index = graph_binary(graph, OP_MAX, index, graph_integer(graph, low));
    return graph_binary(graph, OP_MIN, index, graph_integer(graph, high - 1));
}

Node *index_split(Node *index, int64_t *constant) {
    *constant = 0;
    if (node_is_constant(index)) {
        *constant = index->value.integer;
        return NULL;
    }
    if (index->op != OP_ADD || !node_is_constant(index->operands[1]))
        return index;
    *constant = index->operands[1]->value.integer;
    return index->operands[0];
}

static Node *moved_index(Graph *graph, int axis, const int64_t *offsets) {
    return offsets ? offset_index(graph, axis, offsets[axis])
                   : graph_leaf(graph, OP_INDEX, TYPE_INDEX, axis);
}

void point_indices(Graph *graph, AxisSet axes, const int64_t *offsets, Node **indices) {
    FOR_EACH_AXIS (axis, axes)
        indices[axis_rank(axes, axis)] = moved_index(graph, axis, offsets);
}

Node *point_within(Graph *graph, const Box *box, AxisSet axes, const int64_t *offsets) {
    Node *test = graph_truth(graph, true);
    FOR_EACH_AXIS (axis, axes) {
        Node *index = moved_index(graph, axis, offsets);
        test = graph_binary(graph, OP_AND, test,
                            index_within(graph, index, box->low[axis], box->high[axis]));
    }
    return test;
}

Node *centre_load(Graph *graph, Type type, int subject, AxisSet axes) {
    Node *indices[MAX_ARRAY_AXES];
    point_indices(graph, axes, NULL, indices);
    return graph_node(
        graph, (Node){OP_LOAD, type, subject, .count = axis_count(axes), .operands = indices});
}

bool load_is_centred(const Node *load, AxisSet axes) {
    FOR_EACH_AXIS (axis, axes) {
        const Node *index = load->operands[axis_rank(axes, axis)];
        if (index->op != OP_INDEX || index->subject != axis)
            return false;
    }
    return true;
}
