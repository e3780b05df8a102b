// Ties an expression to the points at which it is evaluated, and checks that its reads land.
#include "ir/reach.h"
#include "lang/front.h"

// `random` takes `init` as this step.
enum { INIT_STEP = -1 };

typedef struct {
    Front *front;
    AxisSet axes;
} Closing;

static Node *expand_random(const Closing *closing, Node *seed) {
    Front *front = closing->front;
    Graph *graph = front->graph;
    Node *step = front->cursor.is_init ? graph_number(graph, INIT_STEP)
                                       : graph_leaf(graph, OP_SCALAR, TYPE_NUMBER, SCALAR_STEP);
    Node *hash = graph_binary(graph, OP_MIX, graph_unary(graph, OP_BITS, seed), step);
    FOR_EACH_AXIS (axis, closing->axes) {
        const Axis *line = &front->program->axes[axis];
        Node *index = graph_leaf(graph, OP_INDEX, TYPE_NUMBER, axis);
        if (line->is_periodic)
            index = graph_binary(graph, OP_MODULO, index, graph_number(graph, (double)line->size));
        hash = graph_binary(graph, OP_MIX, hash, index);
    }
    return graph_unary(graph, OP_UNIT, hash);
}

static Node *expand_inner(const Closing *closing, Node *width, AxisSet staggered) {
    Graph *graph = closing->front->graph;
    Node *test = graph_number(graph, 1);
    FOR_EACH_AXIS (axis, closing->axes) {
        const Axis *line = &closing->front->program->axes[axis];
        if (line->is_periodic)
            continue;
        Node *index = graph_leaf(graph, OP_INDEX, TYPE_NUMBER, axis);
        Node *last = graph_number(graph, (double)axis_points(line, has_axis(staggered, axis)) - 1);
        Node *highest = graph_binary(graph, OP_SUBTRACT, last, width);
        test = graph_binary(graph, OP_AND, test, graph_binary(graph, OP_LESS_EQUAL, width, index));
        test =
            graph_binary(graph, OP_AND, test, graph_binary(graph, OP_LESS_EQUAL, index, highest));
    }
    return test;
}

// The context is the set of axes along which the points are staggered.
static Node *close_node(Rewriter *rewriter, Node *node, int64_t staggered) {
    const Closing *closing = rewriter->data;
    if (!(node->flags & NODE_OPEN))
        return node;
    switch (node->op) {
    case OP_RANDOM:
        return expand_random(closing, rewrite(rewriter, node->operands[0], staggered));
    case OP_INNER:
        return expand_inner(closing, rewrite(rewriter, node->operands[0], staggered),
                            (AxisSet)staggered);
    case OP_DEPOSIT:
        return expand_deposit(closing->front, node, closing->axes, (AxisSet)staggered);
    case OP_SHIFT:
        if (node->value.integer % 2 != 0)
            staggered ^= axis_bit(node->subject);
        return rewrite_operands(rewriter, node, staggered);
    default:
        return rewrite_operands(rewriter, node, staggered);
    }
}

Node *close_over(Front *front, Node *value, AxisSet axes, AxisSet staggered) {
    Closing closing = {front, axes};
    Rewriter rewriter = rewriter_create(front->graph, close_node, &closing);
    return rewrite(&rewriter, value, staggered);
}

Box natural_points(const Front *front, AxisSet axes, const Node *value) {
    return box_of_all_points(front->program->axes, axes, value->staggered);
}

static _Noreturn void refuse_side(Front *front, const Array *array, int axis, Side side,
                                  const Box *box, const Location *blame) {
    const char *axis_name = front->program->axes[axis].name;
    const char *side_name = side == SIDE_LOW ? "lo" : "hi";
    long long distance =
        side == SIDE_LOW ? -box->low[axis] : box->high[axis] - array->box.high[axis];
    fail_at(front->arena, blame,
            "this reads '%s' %lld point%s past %s.%s, which has no boundary rule; give it one, as "
            "in boundary %s { %s.%s: gradient 0 }, or keep clear of it with where inner(%lld)",
            array->name, distance, distance == 1 ? "" : "s", axis_name, side_name, array->name,
            axis_name, side_name, distance);
}

static void check_along(Front *front, const Array *array, int axis, Box box,
                        const Location *blame) {
    const Axis *line = &front->program->axes[axis];
    if (has_axis(box.staggered ^ array->box.staggered, axis))
        fail_at(front->arena, blame,
                "this falls between the points of '%s', which is %sstaggered along %s; read it "
                "half a spacing away, or use avg(..., %s) or sdiff(..., %s)",
                array->name, has_axis(array->box.staggered, axis) ? "" : "not ", line->name,
                line->name, line->name);
    if (line->is_periodic || has_axis(box.gathered, axis))
        return;
    if (!box_add_mirror_points(front->program, array, axis, &box))
        fail_at(
            front->arena, blame,
            "this reads '%s' so far along %s that it is mirrored more than the limit of %d times",
            array->name, line->name, axis_reflection_limit(line));
    for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
        if (array->rules[axis][side] == RULE_NONE && box_passes_side(&box, array, axis, side))
            refuse_side(front, array, axis, side, &box, blame);
}

static void check_read(Node *node, Needs *needs, void *context) {
    Front *front = context;
    if (node->op != OP_READ)
        return;
    const Array *array = front->program->arrays.items[node->subject];
    for (int i = 0; i < needs->list.count; i++) {
        const Need *need = &needs->list.items[i];
        const Location *blame = need->blame ? need->blame : node->origin;
        FOR_EACH_AXIS (axis, array->box.axes)
            check_along(front, array, axis, *need->box, blame ? blame : front->cursor.location);
    }
}

Node *settle(Front *front, Node *value, const Box *box) {
    refuse_spectral(front, value, front->cursor.location, "this statement");
    value = hoist_numbers(front, close_over(front, value, box->axes, box->staggered));
    value = hoist_partial_reductions(front, value, box);
    reach_visit(front->program, &(ReachRoot){value, box}, 1, check_read, front);
    return value;
}

Node *settle_number(Front *front, Node *value, const Location *location, const char *what) {
    if (node_is_complex(value))
        fail_at(front->arena, location,
                "%s must be real, but this is complex; take re, im or abs of it", what);
    if (value->axes)
        fail_at(front->arena, location,
                "%s must be one number, but this varies along %s; reduce it with sum, mean, minval "
                "or maxval, or use where",
                what, axis_names(front, value->axes));
    return settle(front, sampled(front, value), &(Box){0});
}

Node *translate_number(Front *front, Scope scope, const Expression *syntax, const char *what) {
    return settle_number(front, evaluate_value(front, scope, syntax), syntax->location, what);
}

Node *translate_option(Front *front, Scope scope, const Expression *syntax, const char *name,
                       double usual) {
    return syntax ? translate_number(front, scope, syntax, name)
                  : graph_number(front->graph, usual);
}
