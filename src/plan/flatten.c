#include "plan/flatten.h"
#include "plan/indices.h"

#include <math.h>

typedef struct {
    Node *indices[MAX_AXES];
    AxisSet staggered;
} Position;

typedef struct {
    Program *program;
    const Decomposition *decomposition;
    Graph *graph;
    Ranges *ranges;
    Rewriter rewriter; // its context is the number of a position
    LIST(Position) positions;
    Map numbers;
} Flattening;

// A read that is being resolved along one axis.
typedef struct {
    const Node *read;
    const Array *array;
    int axis;
    Interval interval; // of the index along it
    int reflections;
} Resolving;

static Node *flatten_at(Flattening *flattening, Node *node, const Position *position) {
    if (node_is_uniform(node))
        return node;
    Graph *graph = flattening->graph;
    Node *key = graph_list(graph, (Node **)position->indices, flattening->program->axis_count);
    const int *number = map_get(&flattening->numbers, key, position->staggered);
    if (!number) {
        number = arena_copy(graph->arena, &flattening->positions.count, sizeof(int));
        LIST_APPEND(graph->arena, flattening->positions, *position);
        map_put(&flattening->numbers, key, position->staggered, number);
    }
    return rewrite(&flattening->rewriter, node, *number);
}

static Node *real_constant(Graph *graph, Type type, double value) {
    return graph_convert(graph, type, graph_constant(graph, TYPE_F64, (Value){.real = value}));
}

static Node *element_index(const Flattening *flattening, const Box *box, int axis, Node *index) {
    if (!flattening->decomposition || !has_images(flattening->decomposition, box, axis))
        return index;
    while (index->op == OP_MODULO &&
           node_equals_number(index->operands[1], (double)box->high[axis]))
        index = index->operands[0];
    return index;
}

static Node *plain_load(Flattening *flattening, const Resolving *state, const Position *position) {
    AxisSet axes = state->array->box.axes;
    Node *indices[MAX_ARRAY_AXES];
    FOR_EACH_AXIS (axis, axes)
        indices[axis_rank(axes, axis)] =
            element_index(flattening, &state->array->box, axis, position->indices[axis]);
    Node load = {OP_LOAD, program_value_type(flattening->program, state->array),
                 state->read->subject, .count = axis_count(axes), .operands = indices};
    return graph_convert(flattening->graph, state->read->type, graph_node(flattening->graph, load));
}

// `inside` is the field at the mirror point, and `steps` the spacings from there.
static Node *apply_mirror_rule(Graph *graph, Rule rule, Node *const values[2], Node *inside,
                               Node *steps, double spacing) {
    Type type = inside->type;
    if (rule == RULE_VALUE)
        return graph_binary(graph, OP_SUBTRACT, graph_binary(graph, OP_ADD, values[0], values[0]),
                            inside);
    Node *distance = graph_binary(graph, OP_MULTIPLY, graph_convert(graph, type, steps),
                                  real_constant(graph, type, spacing));
    Node *change = graph_binary(graph, OP_MULTIPLY, values[0], distance);
    if (rule == RULE_GRADIENT)
        return graph_binary(graph, OP_ADD, inside, change);
    Node *one = real_constant(graph, type, 1);
    Node *half = graph_binary(graph, OP_MULTIPLY, change, real_constant(graph, type, 0.5));
    Node *scaled = graph_binary(graph, OP_MULTIPLY, inside, graph_binary(graph, OP_ADD, one, half));
    Node *sum =
        graph_binary(graph, OP_ADD, scaled, graph_binary(graph, OP_MULTIPLY, values[1], distance));
    return graph_binary(graph, OP_DIVIDE, sum, graph_binary(graph, OP_SUBTRACT, one, half));
}

static Rule rule_in_force(const Flattening *flattening, const Resolving *state, Side side) {
    Rule rule = state->array->rules[state->axis][side];
    int limit = axis_reflection_limit(&flattening->program->axes[state->axis]);
    return rule_mirrors(rule) && state->reflections == limit ? RULE_NONE : rule;
}

static int64_t mirror_sum(const Flattening *flattening, const Resolving *state, Side side) {
    return axis_mirror_sum(&flattening->program->axes[state->axis],
                           has_axis(state->array->box.staggered, state->axis), side);
}

// What a read beyond a side gives, where `inside` is the array at the point that its rule leads to.
static Node *value_beyond(Flattening *flattening, const Resolving *state, Side side,
                          const Position *position, Node *inside) {
    Graph *graph = flattening->graph;
    Rule rule = rule_in_force(flattening, state, side);
    if (rule == RULE_NONE)
        return real_constant(graph, inside->type, NAN);
    if (rule == RULE_CLAMP || rule == RULE_MIRROR)
        return inside;
    Node *const *expressions =
        state->read->operands + rule_operand(state->array, state->axis, side);
    Node *values[2] = {flatten_at(flattening, expressions[0], position),
                       flatten_at(flattening, expressions[1], position)};
    if (rule == RULE_FILL)
        return values[0];
    Node *index = position->indices[state->axis];
    Node *steps = graph_binary(graph, OP_SUBTRACT, graph_binary(graph, OP_ADD, index, index),
                               graph_integer(graph, mirror_sum(flattening, state, side)));
    return apply_mirror_rule(graph, rule, values, inside, steps,
                             flattening->program->axes[state->axis].spacing);
}

// The test that an index is beyond a side, or NULL if it never is.
static Node *beyond_side(Graph *graph, const Resolving *state, Side side, Node *index) {
    int64_t low = state->array->box.low[state->axis];
    int64_t high = state->array->box.high[state->axis];
    if (side == SIDE_LOW)
        return state->interval.low < (double)low
                   ? graph_binary(graph, OP_LESS, index, graph_integer(graph, low))
                   : NULL;
    return state->interval.high >= (double)high
               ? graph_binary(graph, OP_LESS_EQUAL, graph_integer(graph, high), index)
               : NULL;
}

static Node *nearest_point(Graph *graph, const Resolving *state, Side side) {
    return graph_integer(graph, side == SIDE_LOW ? 0 : state->array->box.high[state->axis] - 1);
}

static Node *resolve_axes(Flattening *flattening, Resolving state, const Position *position);

// Maps the index inward, reads there, and applies the rule to that, so there is only one load.
static Node *resolve_along(Flattening *flattening, Resolving state, const Position *position) {
    Graph *graph = flattening->graph;
    const Box *own = &state.array->box;
    Node *index = position->indices[state.axis];
    Node *beyond[2] = {beyond_side(graph, &state, SIDE_LOW, index),
                       beyond_side(graph, &state, SIDE_HIGH, index)};
    if (!beyond[SIDE_LOW] && !beyond[SIDE_HIGH])
        return resolve_axes(flattening, state, position);

    Position inward = *position;
    Resolving next = state;
    next.interval = (Interval){(double)own->low[state.axis], (double)own->high[state.axis] - 1};
    next.reflections++;
    for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
        Rule rule = rule_in_force(flattening, &state, side);
        if (!beyond[side] || rule == RULE_NONE || rule == RULE_FILL)
            continue;
        Node **moved = &inward.indices[state.axis];
        if (rule == RULE_CLAMP && state.array->rules[state.axis][!side] == RULE_CLAMP) {
            *moved = graph_binary(graph, side == SIDE_LOW ? OP_MAX : OP_MIN, *moved,
                                  nearest_point(graph, &state, side));
            continue;
        }
        Node *image = nearest_point(graph, &state, side);
        if (rule_mirrors(rule)) {
            int64_t sum = mirror_sum(flattening, &state, side);
            image = graph_binary(graph, OP_SUBTRACT, graph_integer(graph, sum), index);
            if (side == SIDE_LOW)
                next.interval.high = fmax(next.interval.high, (double)sum - state.interval.low);
            else
                next.interval.low = fmin(next.interval.low, (double)sum - state.interval.high);
        }
        *moved = graph_select(graph, beyond[side], image, *moved);
    }
    Node *inside = resolve_along(flattening, next, &inward);
    Node *value = inside;
    for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
        Node *outside =
            beyond[side] ? value_beyond(flattening, &state, side, position, inside) : inside;
        if (outside != inside)
            value = graph_select(graph, beyond[side], outside, value);
    }
    return value;
}

// Resolves the axes before state.axis, last first, since the array is padded first to last.
static Node *resolve_axes(Flattening *flattening, Resolving state, const Position *position) {
    AxisSet bounded = state.array->box.axes & ~state.array->wraps;
    do
        state.axis--;
    while (state.axis >= 0 && !has_axis(bounded, state.axis));
    if (state.axis < 0)
        return plain_load(flattening, &state, position);
    state.interval = interval_of(flattening->ranges, position->indices[state.axis]);
    state.reflections = 0;
    return resolve_along(flattening, state, position);
}

static Node *flatten_read(Flattening *flattening, const Node *read, Position position) {
    Graph *graph = flattening->graph;
    const Array *array = flattening->program->arrays.items[read->subject];
    FOR_EACH_AXIS (axis, array->wraps)
        position.indices[axis] = graph_binary(graph, OP_MODULO, position.indices[axis],
                                              graph_integer(graph, array->box.high[axis]));
    return resolve_axes(flattening, (Resolving){read, array, .axis = MAX_AXES}, &position);
}

static Node *flatten_shift(Flattening *flattening, const Node *node, Position position) {
    int axis = node->subject;
    int64_t step = axis_index_step(&flattening->program->axes[axis],
                                   has_axis(position.staggered, axis), node->value.integer);
    position.indices[axis] = graph_binary(flattening->graph, OP_ADD, position.indices[axis],
                                          graph_integer(flattening->graph, step));
    if (node->value.integer % 2 != 0)
        position.staggered ^= axis_bit(axis);
    return flatten_at(flattening, node->operands[0], &position);
}

static Node *flatten_gather(Flattening *flattening, const Node *node, const Position *position) {
    AxisSet axes = (AxisSet)node->subject;
    Position there = *position;
    there.staggered = (position->staggered & ~axes) | (AxisSet)node->value.integer;
    FOR_EACH_AXIS (axis, axes)
        there.indices[axis] =
            flatten_at(flattening, node->operands[1 + axis_rank(axes, axis)], position);
    return flatten_at(flattening, node->operands[0], &there);
}

static Node *flatten_coordinate(Flattening *flattening, int axis, const Position *position) {
    Graph *graph = flattening->graph;
    const Axis *line = &flattening->program->axes[axis];
    double first = axis_first_point(line, has_axis(position->staggered, axis));
    Node *place = graph_convert(graph, TYPE_F64, position->indices[axis]);
    if (first != 0)
        place = graph_binary(graph, OP_ADD, place, real_constant(graph, TYPE_F64, first));
    place = graph_binary(graph, OP_MULTIPLY, place, real_constant(graph, TYPE_F64, line->spacing));
    return line->start == 0
               ? place
               : graph_binary(graph, OP_ADD, real_constant(graph, TYPE_F64, line->start), place);
}

static Node *flatten_node(Rewriter *rewriter, Node *node, int64_t number) {
    Flattening *flattening = rewriter->data;
    Node *const *operands = node->operands;
    if (node_is_uniform(node) || node->op == OP_UNKNOWN)
        return node;
    if (op_is_pure(node->op) || node->op == OP_TABLE || node->op == OP_LIST)
        return rewrite_operands(rewriter, node, number);
    Position position = flattening->positions.items[number];
    switch (node->op) {
    case OP_INDEX:
        return position.indices[node->subject];
    case OP_COORDINATE:
        return flatten_coordinate(flattening, node->subject, &position);
    case OP_READ:
        return flatten_read(flattening, node, position);
    case OP_SHIFT:
        return flatten_shift(flattening, node, position);
    case OP_GATHER:
        return flatten_gather(flattening, node, &position);
    default: {
        Node *is_inside = index_within(flattening->graph, position.indices[node->subject],
                                       operands[2]->value.integer, operands[3]->value.integer);
        Node *inside = rewrite(rewriter, operands[0], number);
        return graph_select(flattening->graph, is_inside, inside,
                            rewrite(rewriter, operands[1], number));
    }
    }
}

Node *flatten(Program *program, const Decomposition *decomposition, Ranges *ranges, Node *value) {
    Graph *graph = &program->graph;
    Flattening flattening = {program, decomposition, graph, ranges,
                             .numbers = {.arena = graph->arena}};
    flattening.rewriter = rewriter_create(graph, flatten_node, &flattening);
    Position centre = {.staggered = ranges->box.staggered};
    for (int axis = 0; axis < program->axis_count; axis++)
        centre.indices[axis] = has_axis(ranges->box.axes, axis)
                                   ? graph_leaf(graph, OP_INDEX, TYPE_INDEX, axis)
                                   : graph_integer(graph, 0);
    return specialise(ranges, flatten_at(&flattening, value, &centre));
}
