#include "reference/point.h"

#include <math.h>

#include "base/hash.h"
#include "base/numbers.h"

typedef struct {
    uint64_t serial;
    Value value;
} Latest;

static Value evaluate(Evaluator *evaluator, const Node *node, const Point *point);

Evaluator evaluator_create(const ReferenceState *state, Arena *arena) {
    return (Evaluator){state, arena, {.arena = arena}, .shifted = {.arena = arena}};
}

Value value_at(Evaluator *evaluator, const Node *node, Point point) {
    point.serial = ++evaluator->serial;
    return evaluate(evaluator, node, &point);
}

Value value_again(Evaluator *evaluator, const Node *node, const Point *point) {
    return evaluate(evaluator, node, point);
}

static Value remembered_value_at(Evaluator *evaluator, const Node *node, const Point *point) {
    if (node->op == OP_READ || node->op == OP_SHIFT || node_is_running(node))
        return value_at(evaluator, node, *point);
    uint64_t hash = point->staggered & node->axes;
    FOR_EACH_AXIS (axis, node->axes)
        hash = hash_mix(hash, (uint64_t)point->indices[axis]);
    const Value *known = map_get(&evaluator->shifted, node, (int64_t)hash);
    if (known)
        return *known;
    Value value = value_at(evaluator, node, *point);
    map_put(&evaluator->shifted, node, (int64_t)hash,
            arena_copy(evaluator->arena, &value, sizeof value));
    return value;
}

static double rounded(Type type, double value) {
    return type == TYPE_F32 ? (float)value : value;
}

// `inside` is the field at the mirror point, and `steps` the spacings from there.
static double apply_rule(Rule rule, Type type, const double values[2], double inside, int64_t steps,
                         double spacing) {
    if (rule == RULE_VALUE)
        return rounded(type, rounded(type, values[0] + values[0]) - inside);
    double distance = rounded(type, rounded(type, (double)steps) * rounded(type, spacing));
    if (rule == RULE_GRADIENT)
        return rounded(type, inside + rounded(type, values[0] * distance));
    double half = rounded(type, rounded(type, values[0] * distance) * 0.5);
    double scaled = rounded(type, inside * rounded(type, 1 + half));
    double sum = rounded(type, scaled + rounded(type, values[1] * distance));
    return rounded(type, sum / rounded(type, 1 - half));
}

// The array as if padded along each axis up to `axis`, in order.
static double read_padded(Evaluator *evaluator, const Node *read, Point point, int axis,
                          int reflections) {
    const ReferenceState *state = evaluator->state;
    const Array *array = state->program->arrays.items[read->subject];
    const Box *own = &array->box;
    for (; axis >= 0; axis--, reflections = 0)
        if (has_axis(own->axes, axis) &&
            (point.indices[axis] < own->low[axis] || point.indices[axis] >= own->high[axis]))
            break;
    if (axis < 0)
        return rounded(read->type,
                       storage_load(array->storage, state->origins[read->subject],
                                    layout_offset(state->layouts[read->subject], point.indices)));

    const Axis *line = &state->program->axes[axis];
    int64_t index = point.indices[axis];
    Side side = index < own->low[axis] ? SIDE_LOW : SIDE_HIGH;
    Rule rule = array->rules[axis][side];
    if (rule == RULE_NONE || (rule_mirrors(rule) && reflections == axis_reflection_limit(line)))
        return NAN;
    double values[2] = {0};
    for (int i = 0; i < 2 && rule != RULE_CLAMP && rule != RULE_MIRROR; i++)
        values[i] =
            value_at(evaluator, read->operands[rule_operand(array, axis, side) + i], point).real;
    if (rule == RULE_FILL)
        return values[0];
    int64_t image = rule == RULE_CLAMP
                        ? clamp(index, 0, own->high[axis] - 1)
                        : axis_mirror_sum(line, has_axis(own->staggered, axis), side) - index;
    point.indices[axis] = image;
    double inside = read_padded(evaluator, read, point, axis, reflections + 1);
    if (rule == RULE_CLAMP || rule == RULE_MIRROR)
        return inside;
    return apply_rule(rule, read->type, values, inside, index - image, line->spacing);
}

static Value read_array(Evaluator *evaluator, const Node *read, Point point) {
    const Program *program = evaluator->state->program;
    const Array *array = program->arrays.items[read->subject];
    FOR_EACH_AXIS (axis, array->wraps)
        point.indices[axis] = modulo(point.indices[axis], array->box.high[axis]);
    return (Value){.real = read_padded(evaluator, read, point, program->axis_count - 1, 0)};
}

static Value shift(Evaluator *evaluator, const Node *node, Point point) {
    int axis = node->subject;
    point.indices[axis] += axis_index_step(&evaluator->state->program->axes[axis],
                                           has_axis(point.staggered, axis), node->value.integer);
    if (node->value.integer % 2 != 0)
        point.staggered ^= axis_bit(axis);
    return remembered_value_at(evaluator, node->operands[0], &point);
}

static Value gather(Evaluator *evaluator, const Node *node, const Point *point) {
    AxisSet axes = (AxisSet)node->subject;
    Point there = *point;
    there.staggered = (point->staggered & ~axes) | (AxisSet)node->value.integer;
    FOR_EACH_AXIS (axis, axes)
        there.indices[axis] =
            evaluate(evaluator, node->operands[1 + axis_rank(axes, axis)], point).integer;
    return remembered_value_at(evaluator, node->operands[0], &there);
}

static Value compute(Evaluator *evaluator, const Node *node, const Point *point) {
    const Program *program = evaluator->state->program;
    Node *const *operands = node->operands;
    Value values[3] = {0};
    switch (node->op) {
    case OP_INDEX:
        return (Value){.integer = point->indices[node->subject]};
    case OP_UNKNOWN:
        return (Value){.real = evaluator->running[node->subject]};
    case OP_COORDINATE:
        return (Value){.real = axis_coordinate(&program->axes[node->subject],
                                               has_axis(point->staggered, node->subject),
                                               point->indices[node->subject])};
    case OP_TABLE:
        return table_lookup(&program->tables.items[node->subject], node->type, TYPE_INDEX,
                            evaluate(evaluator, operands[0], point));
    case OP_READ:
        return read_array(evaluator, node, *point);
    case OP_SHIFT:
        return shift(evaluator, node, *point);
    case OP_GATHER:
        return gather(evaluator, node, point);
    case OP_GUARD: {
        int64_t index = point->indices[node->subject];
        bool is_inside = index >= operands[2]->value.integer && index < operands[3]->value.integer;
        return evaluate(evaluator, operands[is_inside ? 0 : 1], point);
    }
    case OP_SELECT:
        return evaluate(evaluator,
                        operands[evaluate(evaluator, operands[0], point).integer ? 1 : 2], point);
    default:
        for (int i = 0; i < node->count; i++)
            values[i] = evaluate(evaluator, operands[i], point);
        return operator_apply(node->op, node->type, operands[0]->type, values);
    }
}

static Value evaluate(Evaluator *evaluator, const Node *node, const Point *point) {
    if (node_is_uniform(node))
        return uniform_value(evaluator->state->uniforms, node);
    Latest *latest = map_get(&evaluator->latest, node, 0);
    if (!latest) {
        latest = ARENA_NEW(evaluator->arena, Latest);
        map_put(&evaluator->latest, node, 0, latest);
    }
    if (latest->serial != point->serial)
        *latest = (Latest){point->serial, compute(evaluator, node, point)};
    return latest->value;
}
