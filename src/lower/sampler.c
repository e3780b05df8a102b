#include "lower/sampler.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "ir/uniform.h"

static uint64_t hash_place(const Sampler *sampler, AxisSet axes, const Place *place) {
    uint64_t hash = hash_mix(sampler->seed, place->staggered & axes);
    FOR_EACH_AXIS (axis, axes)
        hash = hash_mix(hash, (uint64_t)place->indices[axis]);
    return hash;
}

static double fraction(uint64_t hash) {
    return ldexp((double)(hash >> 11), -53);
}

// Mostly between 0.5 and 2, and now and then the negative of that.
static double made_up(const Sampler *sampler, uint64_t hash) {
    if (fraction(hash_mix(hash, 0)) < sampler->zero_share)
        return 0;
    bool is_negative = !sampler->has_true_scalars && hash_mix(hash, 1) % 4 == 0;
    return (is_negative ? -1 : 1) * (0.5 + 1.5 * fraction(hash_mix(hash, 2)));
}

// A snapshot counts as its source.
static double scalar_value(const Sampler *sampler, int number) {
    const Scalar *scalar = &sampler->program->scalars.items[number];
    if (!sampler->has_true_scalars)
        return made_up(sampler, hash_mix(~sampler->seed, (uint64_t)number));
    if (scalar->source != NO_SOURCE)
        return scalar_value(sampler, scalar->source);
    return scalar->name ? scalar->initial : 1;
}

Place place_shifted(const Program *program, Place place, int axis, int64_t halves) {
    place.indices[axis] +=
        axis_index_step(&program->axes[axis], has_axis(place.staggered, axis), halves);
    if (halves % 2 != 0)
        place.staggered ^= axis_bit(axis);
    return place;
}

static double reflect(Sampler *sampler, const Node *read, int axis, Side side, Place *place) {
    const Array *array = sampler->program->arrays.items[read->subject];
    const Axis *line = &sampler->program->axes[axis];
    Rule rule = array->rules[axis][side];
    int64_t index = place->indices[axis];
    place->indices[axis] =
        rule_mirrors(rule)
            ? axis_mirror_sum(line, has_axis(array->box.staggered, axis), side) - index
            : clamp(index, array->box.low[axis], array->box.high[axis] - 1);
    if (rule != RULE_ROBIN)
        return rule == RULE_VALUE ? -1 : rule >= RULE_CLAMP;
    double half = sample(sampler, read->operands[rule_operand(array, axis, side)], place) *
                  (double)(index - place->indices[axis]) * line->spacing / 2;
    return (1 + half) / (1 - half);
}

double follow_rules(Sampler *sampler, const Node *read, Place *place) {
    const Array *array = sampler->program->arrays.items[read->subject];
    const Box *own = &array->box;
    double factor = 1;
    FOR_EACH_AXIS (axis, own->axes) {
        int64_t *index = &place->indices[axis];
        if (has_axis(array->wraps, axis))
            *index = modulo(*index, own->high[axis]);
        for (int turn = 0; *index < own->low[axis] || *index >= own->high[axis]; turn++) {
            if (turn == axis_reflection_limit(&sampler->program->axes[axis]))
                return 0;
            factor *=
                reflect(sampler, read, axis, *index < own->low[axis] ? SIDE_LOW : SIDE_HIGH, place);
        }
    }
    return factor;
}

static double sample_read(Sampler *sampler, const Node *read, Place place) {
    double factor = follow_rules(sampler, read, &place);
    return factor * made_up(sampler, hash_mix(hash_place(sampler, read->axes, &place),
                                              (uint64_t)read->subject));
}

static double sample_gather(Sampler *sampler, const Node *node, const Place *place) {
    AxisSet axes = (AxisSet)node->subject;
    Place there = *place;
    there.staggered = (place->staggered & ~axes) | (AxisSet)node->value.integer;
    FOR_EACH_AXIS (axis, axes) {
        Value index = {.real = sample(sampler, node->operands[1 + axis_rank(axes, axis)], place)};
        there.indices[axis] = operator_apply(OP_CONVERT, TYPE_INDEX, TYPE_F64, &index).integer;
    }
    return sample(sampler, node->operands[0], &there);
}

// Made-up values never pass a threshold such as `k > 273`. So this gives them another order, which
// depends only on the pair of values, and therefore keeps a symmetric expression symmetric.
static double apply_in_other_order(const Sampler *sampler, Op op, const Value *values) {
    double a = values[0].real;
    double b = values[1].real;
    uint64_t hash = sampler->seed;
    for (int i = 0; i < 2; i++) {
        float rounded = (float)(i ? fmax(a, b) : fmin(a, b)) + 0.0F;
        uint32_t bits;
        memcpy(&bits, &rounded, sizeof bits);
        hash = hash_mix(hash, bits);
    }
    if (fraction(hash) < 0.5)
        return operator_apply(op, TYPE_NUMBER, TYPE_NUMBER, values).real;
    if (op == OP_MIN || op == OP_MAX)
        return op == OP_MIN ? fmax(a, b) : fmin(a, b);
    return op == OP_LESS ? b < a : op == OP_LESS_EQUAL ? b <= a : op == OP_EQUAL;
}

static bool is_reordered(const Sampler *sampler, const Node *node) {
    return sampler->reorders && (node_is_uniform(node) || node->flags & NODE_READS) &&
           (op_is_comparison(node->op) || node->op == OP_MIN || node->op == OP_MAX);
}

static double compute(Sampler *sampler, const Node *node, const Place *place) {
    const Program *program = sampler->program;
    Node *const *operands = node->operands;
    Value values[3] = {0};
    Place there;
    switch (node->op) {
    case OP_SCALAR:
        return scalar_value(sampler, node->subject);
    case OP_INDEX:
        return (double)place->indices[node->subject];
    case OP_COORDINATE:
        return axis_coordinate(&program->axes[node->subject],
                               has_axis(place->staggered, node->subject),
                               place->indices[node->subject]);
    case OP_TABLE:
        values[0].real = sample(sampler, operands[0], place);
        return table_lookup(&program->tables.items[node->subject], TYPE_F64, TYPE_F64, values[0])
            .real;
    case OP_READ:
        return sample_read(sampler, node, *place);
    case OP_SHIFT:
        there = place_shifted(program, *place, node->subject, node->value.integer);
        return sample(sampler, operands[0], &there);
    case OP_GATHER:
        return sample_gather(sampler, node, place);
    case OP_GUARD: {
        int64_t index = place->indices[node->subject];
        bool is_inside = index >= operands[2]->value.integer && index < operands[3]->value.integer;
        return sample(sampler, operands[is_inside ? 0 : 1], place);
    }
    case OP_UNIT:
        return fraction(hash_mix(hash_place(sampler, node->axes, place), (uint64_t)node->id));
    default:
        for (int i = 0; i < node->count; i++)
            values[i].real = sample(sampler, operands[i], place);
        return is_reordered(sampler, node)
                   ? apply_in_other_order(sampler, node->op, values)
                   : operator_apply(node->op, TYPE_NUMBER, TYPE_NUMBER, values).real;
    }
}

double sample(Sampler *sampler, const Node *node, const Place *place) {
    if (node_is_constant(node))
        return node_number(node);
    if (node->count == 0 || node->op == OP_READ || node->op == OP_SHIFT)
        return compute(sampler, node, place);
    int64_t tag = (int64_t)hash_place(sampler, node->axes, place);
    const double *known = map_get(&sampler->known, node, tag);
    if (known)
        return *known;
    double value = compute(sampler, node, place);
    map_put(&sampler->known, node, tag, arena_copy(sampler->known.arena, &value, sizeof value));
    return value;
}
