#include "ir/reach.h"

#include "base/numbers.h"

enum { MOST_NEEDS = 64 };

typedef struct {
    Program *program;
    Arena *arena;
    Map needs;
} Reach;

static bool is_same_kind(const Box *a, const Box *b, AxisSet axes) {
    return !((a->staggered ^ b->staggered) & axes) && !((a->gathered ^ b->gathered) & axes);
}

static void add_need(Reach *reach, const Node *node, Need need) {
    if (node_is_uniform(node))
        return;
    Needs *needs = map_get(&reach->needs, node, 0);
    if (!needs) {
        needs = ARENA_NEW(reach->arena, Needs);
        map_put(&reach->needs, node, 0, needs);
    }
    Need *similar = NULL;
    for (int i = 0; i < needs->list.count; i++) {
        Need *known = &needs->list.items[i];
        if (!is_same_kind(known->box, need.box, node->axes))
            continue;
        if (box_same_range(known->box, need.box, node->axes))
            return;
        similar = known;
    }
    if (needs->list.count < MOST_NEEDS || !similar) {
        LIST_APPEND(reach->arena, needs->list, need);
        return;
    }
    Box *merged = arena_copy(reach->arena, similar->box, sizeof(Box));
    merged->axes = node->axes;
    box_include(merged, need.box);
    similar->box = merged;
    needs->is_merged = true;
}

static void add_moved_need(Reach *reach, const Node *node, const Box *box, const Location *blame) {
    add_need(reach, node, (Need){arena_copy(reach->arena, box, sizeof *box), blame});
}

static void pass_through_shift(Reach *reach, const Node *node, Need need) {
    int axis = node->subject;
    Box box = *need.box;
    int64_t step = axis_index_step(&reach->program->axes[axis], has_axis(box.staggered, axis),
                                   node->value.integer);
    box.low[axis] += step;
    box.high[axis] += step;
    if (node->value.integer % 2 != 0)
        box.staggered ^= axis_bit(axis);
    add_moved_need(reach, node->operands[0], &box, node->origin ? node->origin : need.blame);
}

static void pass_through_guard(Reach *reach, const Node *node, Need need) {
    int axis = node->subject;
    Box box = *need.box;
    box.low[axis] = larger(box.low[axis], node->operands[2]->value.integer);
    box.high[axis] = smaller(box.high[axis], node->operands[3]->value.integer);
    if (box.low[axis] < box.high[axis])
        add_moved_need(reach, node->operands[0], &box, need.blame);
    add_need(reach, node->operands[1], need);
}

static void pass_through_gather(Reach *reach, const Node *node, Need need) {
    AxisSet axes = (AxisSet)node->subject;
    Box box = *need.box;
    box.axes |= axes;
    box.staggered = (box.staggered & ~axes) | (AxisSet)node->value.integer;
    box.gathered &= ~axes;
    FOR_EACH_AXIS (axis, axes) {
        const Node *index = node->operands[1 + axis_rank(axes, axis)];
        add_need(reach, index, need);
        if (node_is_constant(index)) {
            box.low[axis] = (int64_t)node_number(index);
            box.high[axis] = box.low[axis] + 1;
        } else {
            box.gathered |= axis_bit(axis);
            box.low[axis] = 0;
            box.high[axis] =
                axis_points(&reach->program->axes[axis], has_axis(box.staggered, axis));
        }
    }
    add_moved_need(reach, node->operands[0], &box, node->origin ? node->origin : need.blame);
}

bool box_add_mirror_points(const Program *program, const Array *array, int axis, Box *box) {
    const Axis *line = &program->axes[axis];
    bool staggered = has_axis(array->box.staggered, axis);
    bool is_within_limit = true;
    Box original = *box;
    for (Side first = SIDE_LOW; first <= SIDE_HIGH; first++) {
        int64_t index = first == SIDE_LOW ? original.low[axis] : original.high[axis] - 1;
        for (int turn = 0; index < 0 || index >= array->box.high[axis]; turn++) {
            Side side = index < 0 ? SIDE_LOW : SIDE_HIGH;
            if (!rule_mirrors(array->rules[axis][side]))
                break;
            if (turn == axis_reflection_limit(line)) {
                is_within_limit = false;
                break;
            }
            index = axis_mirror_sum(line, staggered, side) - index;
            box->low[axis] = smaller(box->low[axis], index);
            box->high[axis] = larger(box->high[axis], index + 1);
        }
    }
    return is_within_limit;
}

// A rule sees the outside points of earlier axes, and only the array's own on the others.
static Box points_of_rule(const Array *array, int axis, Box box) {
    FOR_EACH_AXIS (other, array->box.axes) {
        if (other < axis && !has_axis(array->wraps, other))
            continue;
        box.low[other] = array->box.low[other];
        box.high[other] = array->box.high[other];
    }
    return box;
}

static void pass_to_rules(Reach *reach, const Node *read, Need need) {
    const Array *array = reach->program->arrays.items[read->subject];
    FOR_EACH_AXIS (axis, read->count ? array->box.axes & ~array->wraps : 0) {
        Box box = *need.box;
        box_add_mirror_points(reach->program, array, axis, &box);
        for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
            if (!box_passes_side(&box, array, axis, side) && !has_axis(box.gathered, axis))
                continue;
            Box points = points_of_rule(array, axis, box);
            Node *const *expressions = read->operands + rule_operand(array, axis, side);
            for (int i = 0; i < 2; i++)
                if (!node_is_uniform(expressions[i]))
                    add_moved_need(reach, expressions[i], &points, need.blame);
        }
    }
}

static void pass_on(Reach *reach, const Node *node, Need need) {
    switch (node->op) {
    case OP_SHIFT:
        pass_through_shift(reach, node, need);
        break;
    case OP_GUARD:
        pass_through_guard(reach, node, need);
        break;
    case OP_GATHER:
        pass_through_gather(reach, node, need);
        break;
    case OP_READ:
        pass_to_rules(reach, node, need);
        break;
    case OP_REDUCE:
        break;
    default:
        for (int i = 0; i < node->count; i++)
            add_need(reach, node->operands[i], need);
    }
}

void reach_visit(Program *program, const ReachRoot *roots, int root_count, ReachVisitor *visit,
                 void *context) {
    Arena *arena = program->graph.arena;
    Reach reach = {program, arena, {.arena = arena}};
    Node **root_nodes = ARENA_ARRAY(arena, Node *, root_count);
    for (int i = 0; i < root_count; i++) {
        root_nodes[i] = roots[i].node;
        if (!box_is_empty(roots[i].box))
            add_need(&reach, roots[i].node, (Need){roots[i].box, NULL});
    }
    NodeList nodes = graph_reachable(&program->graph, root_nodes, root_count);
    for (int i = nodes.count - 1; i >= 0; i--) {
        Needs *needs = map_get(&reach.needs, nodes.items[i], 0);
        if (!needs)
            continue;
        visit(nodes.items[i], needs, context);
        for (int j = 0; j < needs->list.count; j++)
            pass_on(&reach, nodes.items[i], needs->list.items[j]);
    }
}

Box needs_cover(const Needs *needs, AxisSet axes) {
    Box cover = *needs->list.items[0].box;
    cover.axes = axes;
    cover.staggered &= axes;
    cover.gathered &= axes;
    for (int i = 1; i < needs->list.count; i++)
        box_include(&cover, needs->list.items[i].box);
    return cover;
}
