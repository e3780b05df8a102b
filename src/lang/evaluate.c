// Turns an expression into nodes, expanding defs and working out whatever is constant.
#include <math.h>
#include <string.h>

#include "ir/fold.h"
#include "lang/decimal_comma.h"
#include "lang/front.h"

enum {
    DEPTH_LIMIT = 1500,
    WORK_LIMIT = 5000000,
    RANGE_LIMIT = 65536,
    LARGEST_WHOLE_POWER = 1024,
    LONGEST_CHAIN = 32
};

void front_enter(Front *front, const Location *location) {
    if (++front->cursor.depth > DEPTH_LIMIT)
        fail_at(front->arena, location,
                "operators, defs and procs are nested deeper than the limit of %d here",
                DEPTH_LIMIT);
    if (++front->work > WORK_LIMIT)
        fail_at(
            front->arena, location,
            "unrolling the spec takes more than the limit of %d steps; use repeat for long loops",
            WORK_LIMIT);
    front->graph->location = location;
}

void front_leave(Front *front) {
    front->cursor.depth--;
}

Node *built_in_value(Front *front, Name name) {
    Graph *graph = front->graph;
    const Program *program = front->program;
    if (!strcmp(name.text, "pi"))
        return graph_number(graph, M_PI);
    if (!strcmp(name.text, "I"))
        return graph_complex(graph, graph_absent_term(graph), graph_number(graph, 1));
    for (int scalar = SCALAR_TIME; scalar <= SCALAR_ITERATIONS; scalar++)
        if (!strcmp(name.text, program->scalars.items[scalar].name))
            return graph_leaf(graph, OP_SCALAR, TYPE_NUMBER, scalar);
    for (int axis = 0; axis < program->axis_count; axis++)
        if (name.text[0] == 'k' && !strcmp(name.text + 1, program->axes[axis].name))
            return wavenumber(front, axis, name.location);
    return NULL;
}

static Node *evaluate_list(Front *front, Scope scope, ExpressionList items) {
    Node **values = ARENA_ARRAY(front->arena, Node *, items.count);
    for (int i = 0; i < items.count; i++)
        values[i] = evaluate(front, scope, items.items[i]);
    return graph_list(front->graph, values, items.count);
}

// A def is expanded once for each list of arguments. `random` differs inside `init`.
static Node *expand_def(Front *front, Scope scope, const Symbol *def, const Expression *use) {
    NameList parameters = def->declaration->parameters;
    if (use->items.count != parameters.count)
        fail_at(front->arena, use->location, "'%s' takes %d argument%s, but has %d here%s",
                def->name.text, parameters.count, parameters.count == 1 ? "" : "s",
                use->items.count, decimal_comma_hint(use->items));
    Node *arguments = evaluate_list(front, scope, use->items);
    int64_t tag = 2 * (int64_t)arguments->id + front->cursor.is_init;
    Node *value = map_get(&front->expansions, def, tag);
    if (value)
        return value;
    Scope inner = {NULL, def->order};
    for (int i = 0; i < parameters.count; i++)
        inner = scope_with(front, inner, parameters.items[i].text, arguments->operands[i]);
    value = evaluate(front, inner, def->declaration->value);
    map_put(&front->expansions, def, tag, value);
    return value;
}

static Node *read_field(Front *front, const Field *field, const Location *location) {
    if (!field->has_components)
        return read_whole(front, (Variable){.subject = field->first_array}, location);
    Node *components = map_get(&front->expansions, field, front->cursor.is_init);
    if (components)
        return components;
    Node **reads = ARENA_ARRAY(front->arena, Node *, field->component_count);
    for (int i = 0; i < field->component_count; i++)
        reads[i] = read_whole(front, (Variable){.subject = field->first_array + i * field->parts},
                              location);
    components = graph_list(front->graph, reads, field->component_count);
    map_put(&front->expansions, field, front->cursor.is_init, components);
    return components;
}

static Node *evaluate_name(Front *front, Scope scope, const Expression *use) {
    const Local *local = find_local(scope, use->name);
    if (local)
        return local->value;
    const Symbol *symbol = find_symbol(front, scope, use->name);
    if (!symbol) {
        Node *value = built_in_value(front, (Name){use->name, use->location});
        if (!value && is_built_in_function(use->name))
            fail_at(front->arena, use->location, "'%s' is a function; call it as %s(...)",
                    use->name, use->name);
        if (!value)
            refuse_name(front, scope, (Name){use->name, use->location});
        return value;
    }
    switch (symbol->kind) {
    case SYMBOL_FIELD:
        return read_field(front, &front->program->fields.items[symbol->subject], use->location);
    case SYMBOL_COMPONENT:
        return read_whole(front, (Variable){.subject = symbol->subject}, use->location);
    case SYMBOL_DEF:
        return expand_def(front, scope, symbol, use);
    case SYMBOL_PROC:
        fail_at(front->arena, use->location, "'%s' is a proc, and has no value", use->name);
    default:
        return symbol->value;
    }
}

static Node *evaluate_call(Front *front, Scope scope, const Expression *call) {
    bool is_local = find_local(scope, call->name) != NULL;
    const Symbol *symbol = find_symbol(front, scope, call->name);
    if (!is_local && symbol && symbol->kind == SYMBOL_DEF) {
        if (call->range || call->condition || call->over.count)
            fail_at(front->arena, call->location, "the def '%s' takes no for, where or over",
                    call->name);
        return expand_def(front, scope, symbol, call);
    }
    if (is_local || symbol || built_in_value(front, (Name){call->name, call->location}))
        fail_at(front->arena, call->location,
                "'%s' is not a function here; neighbours take square brackets, and a product "
                "needs '*'",
                call->name);
    return call_built_in(front, scope, call);
}

Node *raise_to_power(Graph *graph, Node *base, Node *exponent) {
    double power = node_is_constant(exponent) ? node_number(exponent) : NAN;
    if (node_is_constant(base) || power != floor(power) || fabs(power) > LARGEST_WHOLE_POWER)
        return graph_binary(graph, OP_POW, base, exponent);
    if (square_under_modulus(base) && fmod(power, 2) == 0)
        return raise_to_power(graph, square_under_modulus(base), graph_number(graph, power / 2));
    Node *one = graph_number(graph, 1);
    if (power == 0) // the absent term keeps the base's points
        return graph_binary(graph, OP_ADD, one,
                            graph_binary(graph, OP_MULTIPLY, graph_absent_term(graph), base));
    Node *product = NULL;
    for (int remaining = (int)fabs(power); remaining; remaining /= 2) {
        if (remaining % 2)
            product = product ? graph_binary(graph, OP_MULTIPLY, product, base) : base;
        if (remaining > 1)
            base = graph_binary(graph, OP_MULTIPLY, base, base);
    }
    return power < 0 ? graph_binary(graph, OP_DIVIDE, one, product) : product;
}

Node *weighted(Graph *graph, double weight, Node *value) {
    return graph_binary(graph, OP_MULTIPLY, graph_number(graph, weight), value);
}

// From left to right, but many terms are halved first, which keeps the graph shallow.
Node *combine_terms(Graph *graph, Op op, Node *const *terms, int count) {
    if (count > LONGEST_CHAIN) {
        Node *first_half = combine_terms(graph, op, terms, count / 2);
        return graph_binary(graph, op, first_half,
                            combine_terms(graph, op, terms + count / 2, count - count / 2));
    }
    Node *total = terms[0];
    for (int i = 1; i < count; i++)
        total = graph_binary(graph, op, total, terms[i]);
    return total;
}

static Node *choose(Front *front, const Expression *syntax, Node *test, Node *yes, Node *no) {
    front->graph->location = syntax->location;
    if (yes->op != OP_LIST && no->op != OP_LIST)
        return graph_select(front->graph, test, yes, no);
    if (yes->op != no->op || yes->count != no->count)
        fail_at(front->arena, syntax->location,
                "the branches of this ?: must both be single values, or lists of one length");
    Node **items = ARENA_ARRAY(front->arena, Node *, yes->count);
    for (int i = 0; i < yes->count; i++) {
        front_enter(front, syntax->location);
        items[i] = choose(front, syntax, test, yes->operands[i], no->operands[i]);
        front_leave(front);
    }
    return graph_list(front->graph, items, yes->count);
}

// A branch that constants rule out is not evaluated.
static Node *evaluate_operation(Front *front, Scope scope, const Expression *syntax) {
    Expression *const *items = syntax->items.items;
    Node *first = evaluate_value(front, scope, items[0]);
    bool is_known = node_is_constant(first) && !isnan(node_number(first));
    bool is_true = is_known && node_number(first) != 0;
    if (syntax->op == OP_SELECT && is_known)
        return evaluate(front, scope, items[is_true ? 1 : 2]);
    if (syntax->op == OP_SELECT) {
        Node *yes = evaluate(front, scope, items[1]);
        return choose(front, syntax, first, yes, evaluate(front, scope, items[2]));
    }
    if (is_known && syntax->op == (is_true ? OP_OR : OP_AND))
        return graph_number(front->graph, is_true);
    Node *second = syntax->items.count == 1 ? NULL : evaluate_value(front, scope, items[1]);
    front->graph->location = syntax->location;
    if (!second)
        return graph_unary(front->graph, syntax->op, first);
    if (syntax->op == OP_POW)
        return raise_to_power(front->graph, first, second);
    return graph_binary(front->graph, syntax->op, first, second);
}

static Node *evaluate_kind(Front *front, Scope scope, const Expression *expression) {
    switch (expression->kind) {
    case EXPRESSION_NUMBER:
        return graph_number(front->graph, expression->number);
    case EXPRESSION_NAME:
        return evaluate_name(front, scope, expression);
    case EXPRESSION_LIST:
        return evaluate_list(front, scope, expression->items);
    case EXPRESSION_OPERATION:
        return evaluate_operation(front, scope, expression);
    case EXPRESSION_CALL:
        return evaluate_call(front, scope, expression);
    default:
        return evaluate_brackets(front, scope, expression);
    }
}

Node *evaluate(Front *front, Scope scope, const Expression *expression) {
    front_enter(front, expression->location);
    Node *value = evaluate_kind(front, scope, expression);
    front_leave(front);
    check_not_mixed(front, value, expression->location);
    if (value->op == OP_READ)
        value->origin = expression->location;
    return value;
}

Node *evaluate_value(Front *front, Scope scope, const Expression *expression) {
    Node *value = evaluate(front, scope, expression);
    if (value->op != OP_LIST)
        return value;
    if (expression->kind == EXPRESSION_NAME)
        fail_at(front->arena, expression->location,
                "'%s' has %d components or entries, where one value is needed; pick one, as in "
                "%s[0]",
                expression->name, value->count, expression->name);
    fail_at(front->arena, expression->location,
            "this is a list of %d values, where one is needed; pick one with [...]", value->count);
}

double evaluate_constant(Front *front, Scope scope, const Expression *expression,
                         const char *what) {
    Node *value = evaluate_value(front, scope, expression);
    if (!node_is_constant(value))
        fail_at(front->arena, expression->location,
                "%s must be known at compile time: build it from numbers and consts", what);
    if (!isfinite(node_number(value)))
        fail_at(front->arena, expression->location, "%s must be finite, but is %g", what,
                node_number(value));
    return node_number(value);
}

int64_t evaluate_whole(Front *front, Scope scope, const Expression *expression, const char *what) {
    double number = evaluate_constant(front, scope, expression, what);
    if (fabs(number - round(number)) > 1e-9)
        fail_at(front->arena, expression->location, "%s must be a whole number, but is %.15g", what,
                number);
    if (fabs(number) > (double)INDEX_LIMIT)
        fail_at(front->arena, expression->location, "%s is too large: %g is past the limit of 2^52",
                what, number);
    return (int64_t)round(number);
}

Turns evaluate_range(Front *front, Scope scope, const Range *range) {
    Turns turns = {0};
    if (range->first)
        turns.first = evaluate_whole(front, scope, range->first, "the start of a range");
    turns.limit = evaluate_whole(front, scope, range->limit, "the end of a range");
    turns.limit += range->includes_limit;
    if (turns.limit - turns.first > RANGE_LIMIT)
        fail_at(front->arena, range->name.location,
                "this range is unrolled, and has more than the limit of %d turns; use repeat or an "
                "axis",
                RANGE_LIMIT);
    return turns;
}

Scope scope_of_turn(Front *front, Scope scope, const Range *range, int64_t turn) {
    front_enter(front, range->name.location);
    front_leave(front);
    return scope_with(front, scope, range->name.text, graph_number(front->graph, (double)turn));
}
