// Declares consts and scalars, with the values that the spec gives them or that the host sets.
#include <string.h>

#include "base/numbers.h"
#include "ir/uniform.h"
#include "lang/front.h"

enum { TABLE_LIMIT = 1 << 20 };

const Override *find_override(const Front *front, const char *name) {
    const Settings *settings = front->settings;
    for (int i = settings->overrides.count - 1; i >= 0; i--)
        if (!strcmp(settings->overrides.items[i].name, name))
            return &settings->overrides.items[i];
    return NULL;
}

double overridden_number(Front *front, const Override *override, const Location *location) {
    if (override->is_table)
        fail_at(front->arena, location, "'%s' is a single number, but was set to a table",
                override->name);
    return override->values[0];
}

// Rows may be shared, so a short text can describe a huge table. Counting stops past the limit.
int64_t constant_count(const Node *constant) {
    int64_t count = constant->op != OP_LIST;
    for (int i = 0; i < constant->count && count <= TABLE_LIMIT; i++)
        count += constant_count(constant->operands[i]);
    return count;
}

void constant_numbers(Arena *arena, const Node *constant, NumberList *numbers) {
    if (node_is_constant(constant))
        LIST_APPEND(arena, *numbers, node_number(constant));
    for (int i = 0; i < constant->count; i++)
        constant_numbers(arena, constant->operands[i], numbers);
}

// Takes numbers from `values` to build something of the shape of `model`.
static Node *refill(Front *front, const Node *model, const double **values) {
    if (model->op != OP_LIST)
        return graph_number(front->graph, *(*values)++);
    Node **items = ARENA_ARRAY(front->arena, Node *, model->count);
    for (int i = 0; i < model->count; i++)
        items[i] = refill(front, model->operands[i], values);
    return graph_list(front->graph, items, model->count);
}

static Node *overridden_table(Front *front, const Node *table, const Override *override,
                              const Location *location) {
    int row_length = (int)larger(1, constant_count(table->operands[0]));
    const double *values = override->values;
    if (!override->is_table)
        fail_at(front->arena, location, "'%s' is a table, but was set to a single number",
                override->name);
    if (override->count == constant_count(table))
        return refill(front, table, &values);
    if (override->count % row_length != 0)
        fail_at(front->arena, location, "'%s' has rows of %d numbers, but was set to %d numbers",
                override->name, row_length, override->count);
    NodeList rows = {0};
    while (values < override->values + override->count)
        LIST_APPEND(front->arena, rows, refill(front, table->operands[0], &values));
    return graph_list(front->graph, rows.items, rows.count);
}

void declare_constant(Front *front, Name name, Node *value) {
    declare_symbol(front, SYMBOL_VALUE, name)->value = value;
    LIST_APPEND(front->arena, front->program->constants, (Constant){name.text, value});
}

// Works out what is left of a value when each scalar has its initial value.
static Node *at_start(Rewriter *rewriter, Node *node, int64_t context) {
    const Program *program = rewriter->data;
    if (node->op == OP_SCALAR)
        return graph_number(rewriter->graph, program->scalars.items[node->subject].initial);
    node = rewrite_operands(rewriter, node, context);
    if (node->op == OP_LIST || node_is_constant(node))
        return node;
    Value values[3] = {0};
    for (int i = 0; i < node->count; i++)
        values[i] = rewrite(rewriter, node->operands[i], context)->value;
    Value result =
        node->op == OP_TABLE
            ? table_lookup(&program->tables.items[node->subject], TYPE_F64, TYPE_F64, values[0])
            : operator_apply(node->op, TYPE_NUMBER, TYPE_NUMBER, values);
    return graph_number(rewriter->graph, result.real);
}

static Node *initial_value(Front *front, const Declaration *declaration) {
    bool is_const = declaration->kind == DECLARE_CONST;
    Scope scope = current_scope(front);
    Node *value = is_const ? evaluate(front, scope, declaration->value)
                           : evaluate_value(front, scope, declaration->value);
    const Location *location = declaration->value->location;
    if (!node_is_uniform(value))
        fail_at(front->arena, location,
                "'%s' cannot depend on the grid or on random here; use a def, or assign in init",
                declaration->name.text);
    NodeList parts = graph_reachable(front->graph, &value, 1);
    for (int i = 0; i < parts.count; i++)
        if (node_is_complex(parts.items[i]))
            fail_at(front->arena, location, "'%s' must be real, but this is complex; use a def",
                    declaration->name.text);
    for (int i = 0; is_const && i < parts.count; i++)
        if (parts.items[i]->op == OP_SCALAR)
            fail_at(front->arena, location,
                    "the const '%s' cannot depend on the scalar '%s', which can change; use a def",
                    declaration->name.text,
                    front->program->scalars.items[parts.items[i]->subject].name);
    Rewriter rewriter = rewriter_create(front->graph, at_start, front->program);
    return rewrite(&rewriter, value, 0);
}

void declare_const(Front *front, const Declaration *declaration) {
    Name name = declaration->name;
    Node *value = initial_value(front, declaration);
    if (constant_count(value) > TABLE_LIMIT)
        fail_at(front->arena, name.location, "'%s' has more than the limit of %d numbers",
                name.text, TABLE_LIMIT);
    const Override *override = find_override(front, name.text);
    if (override && value->op == OP_LIST)
        value = overridden_table(front, value, override, name.location);
    else if (override)
        value = graph_number(front->graph, overridden_number(front, override, name.location));
    declare_constant(front, name, value);
}

void declare_scalar(Front *front, const Declaration *declaration) {
    Name name = declaration->name;
    double initial = node_number(initial_value(front, declaration));
    const Override *override = find_override(front, name.text);
    Symbol *symbol = declare_symbol(front, SYMBOL_SCALAR, name);
    symbol->subject =
        strcmp(name.text, "t") ? program_add_scalar(front->program, name.text) : SCALAR_TIME;
    symbol->value = graph_leaf(front->graph, OP_SCALAR, TYPE_NUMBER, symbol->subject);
    front->program->scalars.items[symbol->subject].initial =
        override ? overridden_number(front, override, name.location) : initial;
}
