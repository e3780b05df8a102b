// Points that lie on a side with the rule `value`, and so are held at that value.
#include <stdlib.h>

#include "base/numbers.h"
#include "lang/front.h"

typedef struct {
    int depth, place;
} Ranked;

// NULL if the side is not held.
static Node *held_value(Front *front, int subject, int axis, Side side) {
    const Array *array = front->program->arrays.items[subject];
    if (!array_holds_side(front->program, array, axis, side))
        return NULL;
    return read_array(front, subject, NULL)->operands[rule_operand(array, axis, side)];
}

void emit_held_points(Front *front, int array) {
    const Box *whole = &front->program->arrays.items[array]->box;
    FOR_EACH_AXIS (axis, whole->axes) {
        for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
            Node *value = held_value(front, array, axis, side);
            Box face = *whole;
            face.low[axis] = side == SIDE_LOW ? 0 : whole->high[axis] - 1;
            face.high[axis] = face.low[axis] + 1;
            if (value)
                emit_store(front, array, &face, value);
        }
    }
}

void refresh_held_points(Front *front, Variable variable) {
    if (variable.is_scalar)
        return;
    bool can_change = false;
    FOR_EACH_AXIS (axis, front->program->arrays.items[variable.subject]->box.axes)
        for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
            can_change |=
                graph_can_change(front->graph, held_value(front, variable.subject, axis, side));
    if (can_change)
        emit_held_points(front, variable.subject);
}

void exclude_held_points(Front *front, int array, Box *box) {
    const Box *whole = &front->program->arrays.items[array]->box;
    FOR_EACH_AXIS (axis, whole->axes) {
        if (held_value(front, array, axis, SIDE_LOW))
            box->low[axis] = larger(box->low[axis], 1);
        if (held_value(front, array, axis, SIDE_HIGH))
            box->high[axis] = smaller(box->high[axis], whole->high[axis] - 1);
    }
}

Node *with_held_points(Front *front, int array, Node *value) {
    const Box *whole = &front->program->arrays.items[array]->box;
    FOR_EACH_AXIS (axis, whole->axes) {
        Node *low = held_value(front, array, axis, SIDE_LOW);
        Node *high = held_value(front, array, axis, SIDE_HIGH);
        if (!low && !high)
            continue;
        Node *held = low ? low : high;
        if (low && high && low != high)
            held = graph_guard(front->graph, axis, 0, 1, low, high);
        value = graph_guard(front->graph, axis, low != NULL, whole->high[axis] - (high != NULL),
                            value, held);
    }
    return value;
}

static int compare_ranks(const void *first, const void *second) {
    const Ranked *a = first;
    const Ranked *b = second;
    return a->depth != b->depth ? a->depth - b->depth : a->place - b->place;
}

// A read has its rules as operands, so it is deeper than whatever they read.
int *order_by_rules(Front *front, const Variable *variables, int count) {
    Ranked *ranked = ARENA_ARRAY(front->arena, Ranked, count);
    for (int i = 0; i < count; i++)
        ranked[i] = (Ranked){read_variable(front, variables[i])->depth, i};
    qsort(ranked, (size_t)count, sizeof *ranked, compare_ranks);
    int *order = ARENA_ARRAY(front->arena, int, count);
    for (int i = 0; i < count; i++)
        order[i] = ranked[i].place;
    return order;
}
