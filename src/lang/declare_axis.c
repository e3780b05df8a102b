// Declares an axis, and the names of its index, size and spacing.
#include <math.h>

#include "lang/front.h"

#define AXIS_SIZE_LIMIT ((int64_t)1 << 40)

static Name prefixed(Front *front, char prefix, Name name) {
    return (Name){arena_format(front->arena, "%c%s", prefix, name.text), name.location};
}

static int64_t axis_size(Front *front, const Declaration *declaration, Name size_name) {
    const AxisSyntax *syntax = &declaration->axis;
    const char *what =
        arena_format(front->arena, "the size of the axis %s", declaration->name.text);
    const Override *override = find_override(front, size_name.text);
    Expression given = {EXPRESSION_NUMBER, .location = syntax->size->location};
    check_names(front, current_scope(front), syntax->size);
    if (override)
        given.number = overridden_number(front, override, size_name.location);
    int64_t size =
        evaluate_whole(front, current_scope(front), override ? &given : syntax->size, what);
    int fewest = syntax->has_cells || syntax->is_periodic ? 1 : 2;
    if (size < fewest || size > AXIS_SIZE_LIMIT)
        fail_at(front->arena, given.location,
                "%s must be at least %d and within the limit of 2^40, but is %lld", what, fewest,
                (long long)size);
    return size;
}

static void find_extent(Front *front, const AxisSyntax *syntax, Axis *axis) {
    double intervals = (double)axis_intervals(axis);
    axis->end = intervals;
    if (syntax->start) {
        Scope scope = current_scope(front);
        axis->start = evaluate_constant(front, scope, syntax->start, "the start of an axis");
        axis->end = evaluate_constant(front, scope, syntax->end, "the end of an axis");
    }
    axis->spacing = (axis->end - axis->start) / intervals;
    if (syntax->start && !(axis->spacing > 0 && isfinite(axis->spacing)))
        fail_at(front->arena, syntax->end->location,
                "the axis %s must end above its start, but goes from %g to %g", axis->name,
                axis->start, axis->end);
}

static void declare_size(Front *front, Name name, const Axis *axis) {
    const Symbol *earlier = find_symbol(front, current_scope(front), name.text);
    if (!earlier || earlier->kind != SYMBOL_VALUE || !node_is_constant(earlier->value))
        declare_constant(front, name, graph_number(front->graph, (double)axis->size));
    else if (fabs(node_number(earlier->value) - (double)axis->size) > 1e-9)
        fail_at(front->arena, name.location,
                "the axis %s has size %lld, but the const '%s', which names its size, is %.15g",
                axis->name, (long long)axis->size, name.text, node_number(earlier->value));
}

void declare_axis(Front *front, const Declaration *declaration) {
    Program *program = front->program;
    Name name = declaration->name;
    if (program->axis_count == MAX_AXES)
        fail_at(front->arena, name.location, "a spec has a limit of %d axes", MAX_AXES);
    Name size_name = prefixed(front, 'n', name);
    Axis axis = {name.text, axis_size(front, declaration, size_name), declaration->axis.has_cells,
                 .is_periodic = declaration->axis.is_periodic};
    find_extent(front, &declaration->axis, &axis);
    int number = program->axis_count++;
    program->axes[number] = axis;
    declare_symbol(front, SYMBOL_VALUE, name)->value =
        graph_leaf(front->graph, OP_COORDINATE, TYPE_NUMBER, number);
    declare_symbol(front, SYMBOL_VALUE, prefixed(front, 'i', name))->value =
        graph_leaf(front->graph, OP_INDEX, TYPE_NUMBER, number);
    declare_size(front, size_name, &axis);
    declare_constant(front, prefixed(front, 'd', name), graph_number(front->graph, axis.spacing));
    if (program->fields.count == 0)
        front->default_axes |= axis_bit(number);
}
