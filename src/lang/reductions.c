// Reductions and samples are nodes while expressions are built. Before a statement that uses one is
// emitted, it is hoisted into statements of its own.
#include "ir/reach.h"
#include "lang/front.h"

typedef struct {
    Front *front;
    Map reads; // by partial reduction
} Hoisting;

static Node *reduction_node(Front *front, Reduction reduction, const Box *points, AxisSet over,
                            Node *value, Node *condition) {
    Node wanted = {OP_REDUCE, TYPE_NUMBER,
                   (int)over, reduce_detail_pack((ReduceDetail){reduction, points->staggered}),
                   2,         .operands = (Node *[]){value, condition}};
    return graph_node(front->graph, wanted);
}

static Node *exact_quotient(Graph *graph, Node *operands[2]) {
    return graph_node(graph, (Node){OP_DIVIDE, TYPE_NUMBER, 1, .count = 2, .operands = operands});
}

static Node *mean_node(Front *front, const Box *points, AxisSet over, Node *value,
                       Node *condition) {
    Graph *graph = front->graph;
    Node *one = graph_number(graph, 1);
    Box reduced = *points;
    reduced.axes = over;
    Node *operands[2] = {reduction_node(front, REDUCE_SUM, points, over, value, condition)};
    operands[1] = condition == one
                      ? graph_number(graph, box_points(&reduced))
                      : reduction_node(front, REDUCE_SUM, points, over, one, condition);
    return exact_quotient(graph, operands);
}

// Goes through the stored half of a spectrum, and takes each mode there with its opposite.
static Node *fold_modes(Front *front, Reduction reduction, const Box *points, Node *value,
                        Node *condition) {
    Graph *graph = front->graph;
    int half = last_axis(points->axes);
    int64_t size = points->high[half];
    Node *identity = graph_number(graph, reduction_identity(reduction));
    value = graph_select(graph, condition, value, identity);
    Node *opposite = graph_guard(graph, half, 1, (size + 1) / 2,
                                 on_opposite_modes(front, value, points->axes), identity);
    Node *pair = graph_binary(graph, reduction_operator(reduction),
                              on_modes(front, value, points->axes, DOMAIN_SPECTRUM), opposite);
    int64_t stored = size / 2 + 1;
    Node *is_stored = graph_binary(graph, OP_LESS, graph_leaf(graph, OP_INDEX, TYPE_NUMBER, half),
                                   graph_number(graph, (double)stored));
    return reduction_node(front, reduction, points, points->axes, pair, is_stored);
}

static Node *reduce_half_spectrum(const Call *call, const Box *points, Node *value,
                                  Node *condition) {
    Front *front = call->front;
    Graph *graph = front->graph;
    if (call->detail != REDUCE_MEAN)
        return fold_modes(front, (Reduction)call->detail, points, value, condition);
    Node *one = graph_number(graph, 1);
    Node *operands[] = {fold_modes(front, REDUCE_SUM, points, value, condition),
                        condition == one ? graph_number(graph, box_points(points))
                                         : fold_modes(front, REDUCE_SUM, points, one, condition)};
    return exact_quotient(graph, operands);
}

// What is left of a spectrum has all its modes, and is spectral again.
static Node *reduce_real(const Call *call, const Box *points, AxisSet over, Node *value,
                         Node *condition, const Node *both) {
    Front *front = call->front;
    if (node_is_spectral(both) && !(both->flags & (NODE_ALL_MODES | NODE_OPEN)) &&
        over == points->axes)
        return reduce_half_spectrum(call, points, value, condition);
    value = close_over(front, value, points->axes, points->staggered);
    condition = close_over(front, condition, points->axes, points->staggered);
    if (node_is_spectral(both))
        value = on_modes(front, value, points->axes, DOMAIN_SPECTRUM);
    if (node_is_spectral(condition))
        condition = on_modes(front, condition, points->axes, DOMAIN_SPECTRUM);
    Node *result = call->detail == REDUCE_MEAN ? mean_node(front, points, over, value, condition)
                                               : reduction_node(front, (Reduction)call->detail,
                                                                points, over, value, condition);
    result->origin = call->syntax->location;
    return node_is_spectral(both) && result->axes
               ? as_spectrum(front, result, both->flags & NODE_ALL_MODES)
               : result;
}

static void check_operands(const Call *call, Node *value, Node *condition) {
    Front *front = call->front;
    const Location *location = call->syntax->location;
    bool is_extreme = call->detail == REDUCE_MIN || call->detail == REDUCE_MAX;
    if (node_is_complex(condition) || (is_extreme && node_is_complex(value)))
        fail_at(front->arena, location,
                "%s takes a real %s, but has a complex one; take re, im or abs of it",
                call->syntax->name, node_is_complex(condition) ? "condition" : "value");
    if ((value->flags | condition->flags) & NODE_SPECTRAL)
        check_not_mixed(front, graph_binary(front->graph, OP_ADD, value, condition), location);
}

Node *call_reduction(const Call *call) {
    Front *front = call->front;
    const Expression *syntax = call->syntax;
    if (syntax->range)
        return call_unrolled(call, OP_ADD);
    Node *parts[2] = {call_argument(call, 0), graph_number(front->graph, 1)};
    if (syntax->condition)
        parts[1] = evaluate_value(front, call->scope, syntax->condition);
    check_operands(call, parts[0], parts[1]);
    Node *both = graph_list(front->graph, parts, 2);
    AxisSet own = node_is_spectral(both) ? spectral_axes(front, both) : both->axes;
    AxisSet over = syntax->over.count ? resolve_axes(front, call->scope, syntax->over) : own;
    if (!syntax->over.count && !(both->flags & NODE_READS))
        fail_at(front->arena, syntax->location,
                "this %s reads no field, so it needs over to name its axes, as in %s(... over x)",
                syntax->name, syntax->name);
    Box points = natural_points(front, both->axes | over, both);
    if (axis_count(points.axes & ~over) > MAX_ARRAY_AXES)
        fail_at(front->arena, syntax->location, "at most %d axes may remain after a reduction",
                MAX_ARRAY_AXES);
    if (!node_is_complex(parts[0]))
        return reduce_real(call, &points, over, parts[0], parts[1], both);
    Node *real = reduce_real(call, &points, over, parts[0]->operands[PART_REAL], parts[1], both);
    return graph_complex(
        front->graph, real,
        reduce_real(call, &points, over, parts[0]->operands[PART_IMAGINARY], parts[1], both));
}

// Emits a statement that reduces `node` at each point of `kept`. The caller gives it a target.
static Statement *emit_reduction(Front *front, StatementKind kind, const Node *node,
                                 const Box *kept) {
    Graph *graph = front->graph;
    ReduceDetail detail = reduce_detail(node);
    Selection selection = {.box = box_of_all_points(front->program->axes,
                                                    (AxisSet)node->subject | kept->axes,
                                                    detail.staggered)};
    FOR_EACH_AXIS (axis, kept->axes) {
        selection.box.low[axis] = kept->low[axis];
        selection.box.high[axis] = kept->high[axis];
    }
    selection.box.gathered = kept->gathered;
    select_where(front, &selection, hoist_numbers(front, node->operands[1]));
    Node *value = node->operands[0];
    if (selection.test)
        value = graph_select(graph, selection.test, value,
                             graph_number(graph, reduction_identity(detail.reduction)));
    value = settle(front, value, &selection.box);
    Statement *statement = emit_statement(front, kind);
    statement->box = selection.box;
    statement->limits = selection.limits;
    statement->reduction = detail.reduction;
    statement->value = value;
    return statement;
}

// The same number is worked out once, until something is assigned.
static Node *hoist_number(Front *front, Node *node) {
    Node *number = map_get(&front->hoisted, node, front->writes);
    if (number)
        return number;
    int scalar = program_add_scalar(front->program, NULL);
    emit_reduction(front, STATEMENT_REDUCE, node, &(Box){0})->target = scalar;
    number = graph_leaf(front->graph, OP_SCALAR, TYPE_NUMBER, scalar);
    map_put(&front->hoisted, node, front->writes, number);
    return number;
}

static Node *replace_numbers(Rewriter *rewriter, Node *node, int64_t context) {
    Front *front = rewriter->data;
    if (!(node->flags & NODE_NEEDS_PASS))
        return node;
    if (node->op == OP_REDUCE && !node->axes)
        return hoist_number(front, node);
    if (node->op == OP_ON_MODES)
        return close_modes(front, node, rewrite(rewriter, node->operands[0], context));
    if (node->op == OP_IFFT)
        return hoist_inverse(front, rewrite_operands(rewriter, node, context));
    if (node->op != OP_SAMPLE || (node->flags & NODE_OPEN))
        return rewrite_operands(rewriter, node, context);
    Node *value = rewrite(rewriter, node->operands[0], context);
    if (value->axes || node_is_uniform(value) || node_is_running(value))
        return value;
    return hoist_number(front, reduction_node(front, REDUCE_LAST, &(Box){0}, 0, value,
                                              graph_number(front->graph, 1)));
}

Node *hoist_numbers(Front *front, Node *value) {
    Rewriter rewriter = rewriter_create(front->graph, replace_numbers, front);
    return rewrite(&rewriter, value, 0);
}

// The points at which a partial reduction is needed. Where those are known only at run time, it is
// kept at its own points, and one beyond each side so that a probe can reach the sides.
static Box points_to_keep(const Front *front, const Node *node, const Needs *needs,
                          AxisSet *wraps) {
    Box kept = needs_cover(needs, node->axes);
    Box own = natural_points(front, node->axes, node);
    for (int i = 0; i < needs->list.count; i++)
        if ((needs->list.items[i].box->staggered ^ own.staggered) & own.axes)
            fail_at(front->arena, node->origin ? node->origin : front->cursor.location,
                    "this falls between the points of the reduction's result; use avg or sdiff");
    FOR_EACH_AXIS (axis, kept.gathered) {
        if (front->program->axes[axis].is_periodic) {
            *wraps |= axis_bit(axis);
            kept.low[axis] = 0;
            kept.high[axis] = own.high[axis];
        } else {
            kept.low[axis] = kept.low[axis] < 0 ? kept.low[axis] : -1;
            kept.high[axis] += kept.high[axis] == own.high[axis];
        }
    }
    return kept;
}

static void hoist_partial(Node *node, Needs *needs, void *context) {
    Hoisting *hoisting = context;
    Front *front = hoisting->front;
    if (node->op != OP_REDUCE)
        return;
    AxisSet wraps = 0;
    Box kept = points_to_keep(front, node, needs, &wraps);
    int result = program_add_temporary(front->program, "reduction", STORAGE_F64, &kept);
    Array *array = front->program->arrays.items[result];
    array->wraps = wraps;
    emit_store(front, result, &array->box,
               graph_number(front->graph, reduction_identity(reduce_detail(node).reduction)));
    Statement *statement = emit_reduction(front, STATEMENT_ACCUMULATE, node, &kept);
    statement->target = result;
    FOR_EACH_AXIS (axis, kept.axes)
        statement->indices[axis_rank(kept.axes, axis)] =
            graph_leaf(front->graph, OP_INDEX, TYPE_NUMBER, axis);
    map_put(&hoisting->reads, node, 0, program_read(front->program, result, NULL));
}

// A reduction that was not reached is never evaluated, so any value can stand for it.
static Node *replace_partials(Rewriter *rewriter, Node *node, int64_t context) {
    const Hoisting *hoisting = rewriter->data;
    if (!(node->flags & NODE_NEEDS_PASS))
        return node;
    if (node->op != OP_REDUCE)
        return rewrite_operands(rewriter, node, context);
    Node *read = map_get(&hoisting->reads, node, 0);
    return read ? read : graph_number(rewriter->graph, 0);
}

Node *hoist_partial_reductions(Front *front, Node *value, const Box *box) {
    if (!(value->flags & NODE_NEEDS_PASS))
        return value;
    Hoisting hoisting = {front, {.arena = front->arena}};
    reach_visit(front->program, &(ReachRoot){value, box}, 1, hoist_partial, &hoisting);
    Rewriter rewriter = rewriter_create(front->graph, replace_partials, &hoisting);
    return rewrite(&rewriter, value, 0);
}
