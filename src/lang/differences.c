// Expands shifts, central differences and interpolations into weighted sums of shifted values.
#include <math.h>

#include "lang/front.h"

enum { HIGHEST_ORDER = 32 };

static int64_t binomial(int n, int k) {
    int64_t result = 1;
    for (int i = 1; i <= k; i++)
        result = result * (n - k + i) / i;
    return result;
}

// The weight of the k-th pair of points out of `radius`, for unit spacing. Each is a ratio of
// integers that fit in 64 bits.
static double pair_weight(Difference kind, int radius, int k) {
    double sign = k % 2 ? 1 : -1;
    int64_t middle = binomial(2 * radius, radius);
    int64_t outer = binomial(2 * radius, radius + k);
    if (kind == DIFFERENCE_FIRST)
        return sign * (double)outer / (double)(k * middle);
    if (kind == DIFFERENCE_SECOND)
        return sign * 2 * (double)outer / (double)(middle * k * k);
    int64_t numerator = radius * middle * binomial(2 * radius - 1, radius - k) / (2 * k - 1);
    double mean = sign * ldexp((double)numerator, 2 - 4 * radius);
    return kind == DIFFERENCE_MEAN ? mean : mean / (k - 0.5);
}

// Of a second derivative: -2 (1 + 1/4 + 1/9 + ...).
static double centre_weight(int radius) {
    const int64_t denominator = (int64_t)720720 * 720720; // a multiple of each k^2 up to 16^2
    int64_t numerator = 0;
    for (int64_t k = 1; k <= radius; k++)
        numerator += denominator / (k * k);
    return -2 * (double)numerator / (double)denominator;
}

static int radius_argument(const Call *call, int index) {
    if (call->syntax->items.count <= index)
        return 1;
    const Expression *syntax = call->syntax->items.items[index];
    int64_t order = evaluate_whole(call->front, call->scope, syntax, "the order");
    if (order < 2 || order > HIGHEST_ORDER || order % 2)
        fail_at(call->front->arena, syntax->location,
                "the order must be even, from 2 to %d, but is %lld", HIGHEST_ORDER,
                (long long)order);
    return (int)order / 2;
}

static int axis_argument(const Call *call) {
    Node *axis = call_argument(call, 1);
    if (axis->op != OP_COORDINATE)
        fail_at(call->front->arena, call->syntax->items.items[1]->location,
                "the second argument of %s must be an axis", call->syntax->name);
    return axis->subject;
}

Node *call_shift(const Call *call) {
    Front *front = call->front;
    Node *value = call_argument(call, 0);
    int axis = axis_argument(call);
    const Expression *distance = call->syntax->items.items[2];
    double offset = evaluate_constant(front, call->scope, distance, "the distance of a shift");
    return shifted(front, value, axis, half_spacings(front, offset, distance->location),
                   call->syntax->location);
}

// The two points at a distance, added or subtracted.
static Node *pair(const Call *call, Op op, Node *value, int axis, int64_t halves) {
    Node *above = shifted(call->front, value, axis, halves, call->syntax->location);
    Node *below = shifted(call->front, value, axis, -halves, call->syntax->location);
    return graph_binary(call->front->graph, op, above, below);
}

// Over axes of one spacing, so that each weight is applied once.
static Node *second_differences(const Call *call, Node *value, AxisSet axes, int radius) {
    Graph *graph = call->front->graph;
    Node *terms[HIGHEST_ORDER / 2 + 1];
    for (int k = 1; k <= radius; k++) {
        Node *pairs[MAX_AXES];
        FOR_EACH_AXIS (axis, axes)
            pairs[axis_rank(axes, axis)] = pair(call, OP_ADD, value, axis, 2 * (int64_t)k);
        terms[radius - k] = weighted(graph, pair_weight(DIFFERENCE_SECOND, radius, k),
                                     combine_terms(graph, OP_ADD, pairs, axis_count(axes)));
    }
    terms[radius] = weighted(graph, axis_count(axes) * centre_weight(radius), value);
    double spacing = call->front->program->axes[next_axis(axes, 0)].spacing;
    return weighted(graph, 1 / (spacing * spacing),
                    combine_terms(graph, OP_ADD, terms, radius + 1));
}

Node *call_difference(const Call *call) {
    Graph *graph = call->front->graph;
    Difference kind = (Difference)call->detail;
    Node *value = call_argument(call, 0);
    int axis = axis_argument(call);
    int radius = radius_argument(call, 2);
    if (kind == DIFFERENCE_SECOND)
        return second_differences(call, value, axis_bit(axis), radius);
    double spacing = kind == DIFFERENCE_MEAN ? 1 : call->front->program->axes[axis].spacing;
    Op op = kind == DIFFERENCE_MEAN ? OP_ADD : OP_SUBTRACT;
    Node *terms[HIGHEST_ORDER / 2];
    for (int k = 1; k <= radius; k++) {
        int64_t halves = kind == DIFFERENCE_FIRST ? 2 * k : 2 * k - 1;
        terms[radius - k] = weighted(graph, pair_weight(kind, radius, k) / spacing,
                                     pair(call, op, value, axis, halves));
    }
    return combine_terms(graph, OP_ADD, terms, radius);
}

Node *call_laplace(const Call *call) {
    Front *front = call->front;
    const Axis *axes = front->program->axes;
    Node *value = call_argument(call, 0);
    int radius = radius_argument(call, 1);
    AxisSet remaining = value->axes | (value->flags & NODE_OPEN ? front->default_axes : 0);
    Node *terms[MAX_AXES] = {graph_number(front->graph, 0)};
    int count = 0;
    while (remaining) {
        AxisSet group = 0;
        FOR_EACH_AXIS (axis, remaining)
            if (axes[axis].spacing == axes[next_axis(remaining, 0)].spacing)
                group |= axis_bit(axis);
        terms[count++] = second_differences(call, value, group, radius);
        remaining &= ~group;
    }
    return combine_terms(front->graph, OP_ADD, terms, count ? count : 1);
}
