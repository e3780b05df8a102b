#include "lower/builder.h"

static Statement *add_statement(Builder *builder, StatementKind kind) {
    Statement *statement = ARENA_NEW(builder->graph->arena, Statement);
    *statement = (Statement){kind, builder->location, .solve = builder->method};
    LIST_APPEND(builder->graph->arena, *builder->block, statement);
    return statement;
}

Model plain_model(Builder *builder, const char *name, const Box *box, AxisSet wraps, Rule rule) {
    Model model = {{name, NO_FIELD, NO_SOURCE, .storage = program_real_storage(builder->program),
                    .box = *box, .wraps = wraps},
                   NULL};
    FOR_EACH_AXIS (axis, box->axes & ~wraps)
        model.array.rules[axis][SIDE_LOW] = model.array.rules[axis][SIDE_HIGH] = rule;
    return model;
}

static Node *read_of(Builder *builder, const Model *model, int array) {
    Node *operands[MOST_RULE_OPERANDS];
    for (int i = 0; i < OPERANDS_PER_AXIS * axis_count(model->array.box.axes); i++)
        operands[i] =
            model->read && model->read->count ? model->read->operands[i] : number(builder, 0);
    return program_read(builder->program, array, operands);
}

static bool must_make_lasting(const Builder *builder) {
    return builder->next_lasting == builder->lasting->count;
}

Node *lasting_array(Builder *builder, const Model *model) {
    if (must_make_lasting(builder))
        LIST_APPEND(builder->graph->arena, *builder->lasting,
                    program_add_array(builder->program, model->array));
    return read_of(builder, model, builder->lasting->items[builder->next_lasting++]);
}

Node *keep(Builder *builder, const Model *model, Node *value) {
    Node *read = read_of(builder, model, program_add_array(builder->program, model->array));
    store_in(builder, read, value);
    return read;
}

void store_in(Builder *builder, const Node *read, Node *value) {
    Statement *statement = add_statement(builder, STATEMENT_STORE);
    statement->target = read->subject;
    statement->box = builder->program->arrays.items[read->subject]->box;
    statement->value = or_zero(builder, value);
}

static Node *scalar_node(Builder *builder, int scalar) {
    return graph_leaf(builder->graph, OP_SCALAR, TYPE_NUMBER, scalar);
}

Node *lasting_scalar(Builder *builder) {
    if (must_make_lasting(builder)) {
        int scalar = program_add_scalar(builder->program, NULL);
        builder->program->scalars.items[scalar].is_reassigned = true;
        LIST_APPEND(builder->graph->arena, *builder->lasting, scalar);
    }
    return scalar_node(builder, builder->lasting->items[builder->next_lasting++]);
}

Node *keep_number(Builder *builder, Node *value) {
    Node *scalar = scalar_node(builder, program_add_scalar(builder->program, NULL));
    set(builder, scalar, value);
    return scalar;
}

Node *reduce(Builder *builder, Reduction reduction, const Box *box, Node *value) {
    Statement *statement = add_statement(builder, STATEMENT_REDUCE);
    statement->target = program_add_scalar(builder->program, NULL);
    statement->box = *box;
    statement->reduction = reduction;
    statement->value = or_zero(builder, value);
    return scalar_node(builder, statement->target);
}

void set(Builder *builder, const Node *scalar, Node *value) {
    Statement *statement = add_statement(builder, STATEMENT_SET);
    statement->target = scalar->subject;
    statement->value = or_zero(builder, value);
}

static Block *enter(Builder *builder, Statement *control) {
    Block *outer = builder->block;
    builder->block = &control->body;
    return outer;
}

// A test is worked out beforehand, so that a NaN in it gets the solve's own message.
Block *begin_if(Builder *builder, Node *test) {
    Node *holds = keep_number(builder, test);
    Statement *statement = add_statement(builder, STATEMENT_IF);
    statement->test = holds;
    return enter(builder, statement);
}

Block *begin_repeat(Builder *builder, Node *count, Node *until) {
    Statement *statement = add_statement(builder, STATEMENT_REPEAT);
    statement->value = count;
    statement->test = until;
    return enter(builder, statement);
}

void require(Builder *builder, Node *test, Notice notice) {
    Node *holds = keep_number(builder, test);
    Statement *statement = add_statement(builder, STATEMENT_ASSERT);
    statement->test = holds;
    statement->notice = arena_copy(builder->graph->arena, &notice, sizeof notice);
}

double real_epsilon(const Builder *builder) {
    return program_real_epsilon(builder->program);
}

Node *number(Builder *builder, double value) {
    return graph_number(builder->graph, value);
}

Node *or_zero(Builder *builder, Node *value) {
    return value ? value : number(builder, 0);
}

Node *operate(Builder *builder, Op op, Node *a, Node *b) {
    return graph_binary(builder->graph, op, or_zero(builder, a), or_zero(builder, b));
}

Node *plus(Builder *builder, Node *a, Node *b) {
    return a && b ? operate(builder, OP_ADD, a, b) : a ? a : b;
}

Node *minus(Builder *builder, Node *a, Node *b) {
    if (!b)
        return a;
    return a ? operate(builder, OP_SUBTRACT, a, b) : graph_unary(builder->graph, OP_NEGATE, b);
}

Node *times(Builder *builder, Node *a, Node *b) {
    return a && b ? operate(builder, OP_MULTIPLY, a, b) : NULL;
}

Node *scaled(Builder *builder, double factor, Node *value) {
    return times(builder, number(builder, factor), value);
}

Node *absolute(Builder *builder, Node *value) {
    return value ? graph_unary(builder->graph, OP_ABS, value) : NULL;
}

Node *ratio(Builder *builder, Node *a, Node *b) {
    if (!a || !b)
        return NULL;
    return choose(builder, operate(builder, OP_EQUAL, b, NULL), NULL,
                  operate(builder, OP_DIVIDE, a, b));
}

Node *choose(Builder *builder, Node *test, Node *yes, Node *no) {
    if (!test || (!yes && !no))
        return yes;
    return graph_select(builder->graph, test, or_zero(builder, yes), or_zero(builder, no));
}

Node *both(Builder *builder, Node *test, Node *other) {
    return test && other ? operate(builder, OP_AND, test, other) : test ? test : other;
}

Node *index_along(Builder *builder, int axis) {
    return graph_leaf(builder->graph, OP_INDEX, TYPE_NUMBER, axis);
}

Node *moved(Builder *builder, Node *value, int axis, int64_t points) {
    return value ? graph_shift(builder->graph, value, axis, 2 * points) : NULL;
}

Node *at_index(Builder *builder, Node *value, const Box *box, int axis, Node *index) {
    if (!value || !has_axis(value->axes, axis))
        return value;
    Value staggered = {.integer = box->staggered & axis_bit(axis)};
    return graph_node(builder->graph, (Node){OP_GATHER, TYPE_NUMBER, (int)axis_bit(axis), staggered,
                                             2, .operands = (Node *[]){value, index}});
}
