// Boundary rules: declaring them, and attaching their expressions to reads.
#include "lang/front.h"

typedef struct {
    const Axis *line;
    int axis;
    Side side;
} End;

static Record *array_record(Front *front, int array) {
    return record_of(front, (Variable){.subject = array});
}

static AxisSet ruled_axes(Front *front, Scope scope, const Array *array, const RuleSyntax *rule) {
    if (!rule->axis.text)
        return array->box.axes & ~array->wraps;
    int axis = resolve_axis(front, scope, rule->axis);
    if (!has_axis(array->box.axes, axis))
        fail_at(front->arena, rule->axis.location, "'%s' does not span the axis %s", array->name,
                rule->axis.text);
    if (has_axis(array->wraps, axis))
        fail_at(front->arena, rule->axis.location,
                "the axis %s is periodic, so it has no sides to give a rule", rule->axis.text);
    return axis_bit(axis);
}

static void add_rule(Front *front, Scope scope, int subject, const RuleSyntax *rule) {
    Array *array = front->program->arrays.items[subject];
    Record *record = array_record(front, subject);
    AxisSet axes = ruled_axes(front, scope, array, rule);
    FOR_EACH_AXIS (axis, axes) {
        for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
            if (!rule->sides[side])
                continue;
            array->rules[axis][side] = rule->rule;
            record->rules[axis][side] = rule;
            record->rule_scopes[axis][side] = scope;
        }
    }
}

void declare_boundary(Front *front, Scope scope, const Declaration *declaration) {
    for (int i = 0; i < declaration->rules.count; i++)
        for (int j = 0; j < 2; j++)
            check_names(front, scope, declaration->rules.items[i].values[j]);
    for (int i = 0; i < declaration->bounded.count; i++) {
        VariableList arrays =
            resolve_arrays(front, scope, &declaration->bounded.items[i], "it has no boundary");
        for (int j = 0; j < arrays.count; j++)
            for (int k = 0; k < declaration->rules.count; k++)
                add_rule(front, scope, arrays.items[j].subject, &declaration->rules.items[k]);
    }
}

// Replaces an axis's coordinate and index by their values at an end. The context is the half
// spacings by which shifts have moved from there.
static Node *move_to_end(Rewriter *rewriter, Node *node, int64_t halves) {
    const End *end = rewriter->data;
    const Axis *line = end->line;
    if (!has_axis(node->axes, end->axis))
        return node;
    if (node->op == OP_COORDINATE)
        return graph_number(rewriter->graph, (end->side == SIDE_LOW ? line->start : line->end) +
                                                 (double)halves / 2 * line->spacing);
    if (node->op == OP_INDEX) {
        int64_t index = end->side == SIDE_LOW ? 0 : axis_intervals(line);
        index += axis_index_step(line, line->has_cells, halves);
        return graph_number(rewriter->graph, (double)index);
    }
    if (node->op == OP_SHIFT && node->subject == end->axis)
        return rewrite(rewriter, node->operands[0], halves + node->value.integer);
    return rewrite_operands(rewriter, node, halves);
}

static const char *name_of_read_along(Front *front, Node *value, int axis) {
    NodeList parts = graph_reachable(front->graph, &value, 1);
    for (int i = 0; i < parts.count; i++)
        if (parts.items[i]->op == OP_READ && has_axis(parts.items[i]->axes, axis))
            return front->program->arrays.items[parts.items[i]->subject]->name;
    return "a reduction";
}

// Each part of a complex field takes that part of the value, but all of robin's factor.
static Node *rule_part(Front *front, const Array *array, Scope scope, const Expression *syntax,
                       bool is_factor) {
    Node *value = evaluate_value(front, scope, syntax);
    refuse_spectral(front, value, syntax->location, "a rule");
    if (node_is_complex(value) && (is_factor || !array->is_complex))
        fail_at(front->arena, syntax->location, "%s must be real, but this is complex",
                is_factor ? "the factor of robin" : "a real field's rule");
    return complex_part(front->graph, value, is_factor ? PART_REAL : array->part);
}

static Node *rule_expression(Front *front, const Array *array, End end, Scope scope,
                             const Expression *syntax, bool is_factor) {
    Node *value = rule_part(front, array, scope, syntax, is_factor);
    if (has_axis(value->plain | value->staggered, end.axis))
        fail_at(front->arena, syntax->location,
                "a rule of '%s' along %s cannot read '%s', which spans %s; keep the side's values "
                "in a field over its other axes",
                array->name, end.line->name, name_of_read_along(front, value, end.axis),
                end.line->name);
    if (value->axes & ~array->box.axes)
        fail_at(front->arena, syntax->location,
                "this rule varies along %s, which '%s' does not span",
                axis_names(front, value->axes & ~array->box.axes), array->name);
    Rewriter rewriter = rewriter_create(front->graph, move_to_end, &end);
    value = rewrite(&rewriter, value, 0);
    NodeList parts = graph_reachable(front->graph, &value, 1);
    for (int i = 0; i < parts.count; i++)
        if (parts.items[i]->op == OP_DEPOSIT)
            fail_at(front->arena, syntax->location,
                    "a rule cannot use deposit; store it in a field over the side's axes");
    return close_over(front, value, array->box.axes & ~axis_bit(end.axis), array->box.staggered);
}

// Returns whether the side has expressions.
static bool expand_side(Front *front, int subject, int axis, Side side, Node **operands) {
    Array *array = front->program->arrays.items[subject];
    const Record *record = array_record(front, subject);
    const RuleSyntax *rule = record->rules[axis][side];
    End end = {&front->program->axes[axis], axis, side};
    for (int i = 0; i < 2; i++)
        operands[i] = rule && rule->values[i]
                          ? rule_expression(front, array, end, record->rule_scopes[axis][side],
                                            rule->values[i], rule->rule == RULE_ROBIN && i == 0)
                          : graph_number(front->graph, 0);
    if (array->rules[axis][side] == RULE_GRADIENT && node_equals_number(operands[0], 0))
        array->rules[axis][side] = RULE_MIRROR;
    return rule && rule->values[0];
}

Node *read_array(Front *front, int subject, const Location *location) {
    const Array *array = front->program->arrays.items[subject];
    Record *record = array_record(front, subject);
    if (record->reads[front->cursor.is_init])
        return record->reads[front->cursor.is_init];
    if (!front->has_declarations)
        fail_at(front->arena, location, "'%s' is a field, which a declaration cannot depend on",
                array->name);
    if (record->is_expanding_rules)
        fail_at(
            front->arena, location,
            "the boundary rules of '%s' depend on '%s' itself; store what they need in a scalar "
            "or another field",
            array->name, array->name);
    record->is_expanding_rules = true;
    Node *operands[MOST_RULE_OPERANDS];
    bool has_expressions = false;
    FOR_EACH_AXIS (axis, array->box.axes)
        for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
            has_expressions |=
                expand_side(front, subject, axis, side, operands + rule_operand(array, axis, side));
    record->is_expanding_rules = false;
    Node *read = program_read(front->program, subject, has_expressions ? operands : NULL);
    record->reads[front->cursor.is_init] = read;
    return read;
}

void settle_rules(Front *front) {
    for (int i = 0; i < front->program->arrays.count; i++)
        read_array(front, i, NULL);
}
