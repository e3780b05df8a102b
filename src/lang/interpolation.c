// Expands `probe` and `deposit`, which share linear weights between neighbouring points.
#include <math.h>

#include "lang/front.h"

// A position along an axis lies `share` of the way from point `below` to point `above`.
typedef struct {
    Node *below, *above, *share;
} Place;

static Node *with_number(Graph *graph, Op op, Node *a, double b) {
    return graph_binary(graph, op, a, graph_number(graph, b));
}

// Moves a position that is within `tolerance` beyond an end point onto it.
static Node *snap_to_ends(Graph *graph, Node *position, double last, double tolerance) {
    Node *inside = with_number(graph, OP_MIN, with_number(graph, OP_MAX, position, 0), last);
    Node *miss = graph_unary(graph, OP_ABS, graph_binary(graph, OP_SUBTRACT, position, inside));
    return graph_select(graph, with_number(graph, OP_LESS, miss, tolerance), inside, position);
}

static Place locate(Front *front, Node *coordinate, int axis, bool staggered) {
    Graph *graph = front->graph;
    const Axis *line = &front->program->axes[axis];
    Node *distance = with_number(graph, OP_SUBTRACT, coordinate, line->start);
    Node *position =
        with_number(graph, OP_SUBTRACT, with_number(graph, OP_DIVIDE, distance, line->spacing),
                    axis_first_point(line, staggered));
    if (!line->is_periodic) {
        double epsilon = program_real_epsilon(front->program);
        double extent = fmax(fabs(line->start), fabs(line->end)) / line->spacing;
        position = snap_to_ends(graph, position, (double)axis_points(line, staggered) - 1,
                                fmin(4 * epsilon * (extent + 1), 0.25));
    }
    Place place = {.below = graph_unary(graph, OP_FLOOR, position)};
    place.above = with_number(graph, OP_ADD, place.below, 1);
    place.share =
        graph_convert(graph, TYPE_NUMBER, graph_binary(graph, OP_SUBTRACT, position, place.below));
    return place;
}

static Node *share_below(Graph *graph, const Place *place) {
    return graph_binary(graph, OP_SUBTRACT, graph_number(graph, 1), place->share);
}

typedef struct {
    Front *front;
    const Location *location;
    Node *value;
    AxisSet axes;
    Place places[MAX_ARRAY_AXES];
    Node *indices[MAX_ARRAY_AXES];
} Probe;

// A point with no share is not read, so a probe on the last point needs no boundary rule.
static Node *interpolate(Probe *probe, int rank) {
    Graph *graph = probe->front->graph;
    if (rank == axis_count(probe->axes))
        return gathered(probe->front, probe->value, probe->axes, probe->indices, probe->location);
    const Place *place = &probe->places[rank];
    probe->indices[rank] = place->below;
    Node *below = interpolate(probe, rank + 1);
    if (node_equals_number(place->share, 0))
        return below;
    probe->indices[rank] = place->above;
    Node *above = graph_binary(graph, OP_MULTIPLY, place->share, interpolate(probe, rank + 1));
    Node *blend = graph_binary(
        graph, OP_ADD, graph_binary(graph, OP_MULTIPLY, share_below(graph, place), below), above);
    return graph_select(graph, with_number(graph, OP_EQUAL, place->share, 0), below, blend);
}

Node *call_probe(const Call *call) {
    Front *front = call->front;
    int count = call->syntax->items.count - 1;
    Probe probe = {front, call->syntax->location, .value = call_argument(call, 0)};
    refuse_spectral(front, probe.value, probe.location, "probe");
    probe.axes = positional_axes(front, &probe.value, count);
    if (axis_count(probe.axes) != count)
        fail_at(front->arena, probe.location,
                "probe takes one coordinate for each axis of its value (%s), but has %d",
                axis_names(front, probe.axes), count);
    FOR_EACH_AXIS (axis, probe.axes) {
        int rank = axis_rank(probe.axes, axis);
        probe.places[rank] = locate(front, call_argument(call, 1 + rank), axis,
                                    has_axis(probe.value->staggered, axis));
    }
    return sampled(front, interpolate(&probe, 0));
}

Node *call_deposit(const Call *call) {
    Front *front = call->front;
    int count = call->syntax->items.count;
    Node *operands[1 + MAX_ARRAY_AXES];
    AxisSet sources = 0;
    for (int i = 0; i < count; i++) {
        operands[i] = call_argument(call, i);
        refuse_spectral(front, operands[i], call->syntax->location, "deposit");
        sources |= operands[i]->axes;
    }
    for (int i = 0; i < count; i++)
        operands[i] = close_over(front, operands[i], sources, operands[i]->staggered);
    Node *deposit =
        graph_node(front->graph, (Node){OP_DEPOSIT, .count = count, .operands = operands});
    deposit->origin = call->syntax->location;
    return deposit;
}

// A position that is not finite goes to point 0, where its NaN shares show.
static Place locate_source(Front *front, Node *coordinate, int axis, AxisSet staggered) {
    Graph *graph = front->graph;
    const Axis *line = &front->program->axes[axis];
    Place place = locate(front, coordinate, axis, has_axis(staggered, axis));
    Node *is_finite = graph_binary(graph, OP_EQUAL, place.share, place.share);
    place.below = graph_select(graph, is_finite, place.below, graph_number(graph, 0));
    place.above = with_number(graph, OP_ADD, place.below, 1);
    if (line->is_periodic) {
        place.below = with_number(graph, OP_MODULO, place.below, (double)line->size);
        place.above = with_number(graph, OP_MODULO, place.above, (double)line->size);
    }
    return place;
}

static Node *deposit_one(Front *front, const Node *deposit, const Box *points) {
    Graph *graph = front->graph;
    Node *zero = graph_number(graph, 0);
    Node *amount = deposit->operands[0];
    Node *is_near = NULL;
    FOR_EACH_AXIS (axis, points->axes) {
        Node *coordinate = deposit->operands[1 + axis_rank(points->axes, axis)];
        Place place = locate_source(front, coordinate, axis, points->staggered);
        Node *index = graph_leaf(graph, OP_INDEX, TYPE_NUMBER, axis);
        bool is_periodic = front->program->axes[axis].is_periodic;
        if (is_periodic)
            index = with_number(graph, OP_MODULO, index, (double)points->high[axis]);
        Node *is_below = graph_binary(graph, OP_EQUAL, index, place.below);
        Node *is_above = graph_binary(graph, OP_EQUAL, index, place.above);
        Node *share = graph_binary(graph, OP_ADD,
                                   graph_select(graph, is_below, share_below(graph, &place), zero),
                                   graph_select(graph, is_above, place.share, zero));
        Node *is_either = graph_binary(graph, OP_OR, is_below, is_above);
        if (!is_periodic)
            is_either = graph_guard(graph, axis, 0, points->high[axis], is_either, zero);
        is_near = is_near ? graph_binary(graph, OP_AND, is_near, is_either) : is_either;
        amount = graph_binary(graph, OP_MULTIPLY, amount, share);
    }
    return graph_select(graph, is_near, amount, zero);
}

// Bit k of `corner` picks the point above along the k-th axis.
static void scatter_corner(Front *front, const Node *deposit, int array, const Box *sources,
                           int corner) {
    Graph *graph = front->graph;
    const Box *points = &front->program->arrays.items[array]->box;
    Node *amount = deposit->operands[0];
    Node *indices[MAX_ARRAY_AXES] = {0};
    FOR_EACH_AXIS (axis, points->axes) {
        int rank = axis_rank(points->axes, axis);
        Place place = locate_source(front, deposit->operands[1 + rank], axis, points->staggered);
        bool is_above = corner >> rank & 1;
        Node *index = is_above ? place.above : place.below;
        Node *inside = with_number(graph, OP_MIN, with_number(graph, OP_MAX, index, 0),
                                   (double)points->high[axis] - 1);
        Node *is_inside =
            graph_convert(graph, TYPE_NUMBER, graph_binary(graph, OP_EQUAL, index, inside));
        amount = graph_binary(graph, OP_MULTIPLY, amount,
                              is_above ? place.share : share_below(graph, &place));
        amount = graph_select(graph, is_inside, amount, graph_number(graph, 0));
        indices[rank] = settle(front, inside, sources);
    }
    amount = settle(front, amount, sources);
    Statement *scatter = emit_statement(front, STATEMENT_ACCUMULATE);
    scatter->target = array;
    scatter->box = *sources;
    scatter->value = amount;
    for (int rank = 0; rank < MAX_ARRAY_AXES; rank++)
        scatter->indices[rank] = indices[rank];
}

// Adds the sources into a temporary one at a time, so that the cost is not points times sources.
static Node *deposit_many(Front *front, const Node *deposit, const Box *points,
                          const Box *sources) {
    Program *program = front->program;
    int total = program_add_temporary(program, "deposit", STORAGE_F64, points);
    Array *array = program->arrays.items[total];
    FOR_EACH_AXIS (axis, points->axes) {
        if (program->axes[axis].is_periodic)
            array->wraps |= axis_bit(axis);
        else
            array->rules[axis][SIDE_LOW] = array->rules[axis][SIDE_HIGH] = RULE_FILL;
    }
    Node *zero = graph_number(front->graph, 0);
    emit_store(front, total, points, zero);
    for (int corner = 0; corner < 1 << axis_count(points->axes); corner++)
        scatter_corner(front, deposit, total, sources, corner);
    Node *fills[MOST_RULE_OPERANDS];
    for (int i = 0; i < MOST_RULE_OPERANDS; i++)
        fills[i] = zero;
    return program_read(program, total, fills);
}

Node *expand_deposit(Front *front, const Node *deposit, AxisSet axes, AxisSet staggered) {
    if (axis_count(axes) != deposit->count - 1)
        fail_at(front->arena, deposit->origin,
                "deposit takes one coordinate for each axis of its target (%s), but has %d",
                axis_names(front, axes), deposit->count - 1);
    Node *all = graph_list(front->graph, deposit->operands, deposit->count);
    if (all->axes & axes)
        fail_at(front->arena, deposit->origin,
                "the amount and position of a deposit cannot vary along its target's axes (%s); "
                "multiply outside it instead",
                axis_names(front, all->axes & axes));
    Box points = box_of_all_points(front->program->axes, axes, staggered);
    Box sources = natural_points(front, all->axes, all);
    return all->axes ? deposit_many(front, deposit, &points, &sources)
                     : deposit_one(front, deposit, &points);
}

Node *deposit_support(Front *front, const Node *deposit, const Box *box) {
    Graph *graph = front->graph;
    if (axis_count(box->axes) != deposit->count - 1 || deposit->operands[0]->axes)
        return NULL;
    Node *support = graph_number(graph, 1);
    FOR_EACH_AXIS (axis, box->axes) {
        Node *coordinate = deposit->operands[1 + axis_rank(box->axes, axis)];
        if (coordinate->axes)
            return NULL;
        Place place = locate_source(front, coordinate, axis, box->staggered);
        Node *index = graph_leaf(graph, OP_INDEX, TYPE_NUMBER, axis);
        Node *first = graph_binary(graph, OP_MIN, place.below, place.above);
        Node *last = graph_binary(graph, OP_MAX, place.below, place.above);
        support =
            graph_binary(graph, OP_AND, support, graph_binary(graph, OP_LESS_EQUAL, first, index));
        support =
            graph_binary(graph, OP_AND, support, graph_binary(graph, OP_LESS_EQUAL, index, last));
    }
    return support;
}
