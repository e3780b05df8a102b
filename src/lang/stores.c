// Emits statements, and assignments with their masks and held points.
#include "lang/front.h"

enum { STATEMENT_LIMIT = 50000 };

Statement *emit_statement(Front *front, StatementKind kind) {
    Cursor *cursor = &front->cursor;
    if (++front->statement_count > STATEMENT_LIMIT)
        fail_at(
            front->arena, cursor->location,
            "the spec unrolls to more than the limit of %d statements; use repeat for long loops",
            STATEMENT_LIMIT);
    Statement *statement = ARENA_NEW(front->arena, Statement);
    statement->kind = kind;
    statement->location = cursor->location;
    LIST_APPEND(front->arena, *cursor->block, statement);
    return statement;
}

void start_new_block(Front *front) {
    front->block_number++;
    front->writes++;
}

static void store_selection(Front *front, int array, const Selection *selection, Node *value) {
    if (box_is_empty(&selection->box))
        return;
    value = settle(front, value, &selection->box);
    Statement *store = emit_statement(front, STATEMENT_STORE);
    store->target = array;
    store->box = selection->box;
    store->limits = selection->limits;
    store->value = value;
    if (front->program->arrays.items[array]->field != NO_FIELD)
        note_write(front, (Variable){.subject = array});
}

void emit_store(Front *front, int array, const Box *box, Node *value) {
    store_selection(front, array, &(Selection){.box = *box}, value);
}

void emit_set(Front *front, int scalar, Node *value) {
    const char *name = front->program->scalars.items[scalar].name;
    const char *what = name ? arena_format(front->arena, "the scalar '%s'", name) : "this";
    value = settle_number(front, value, front->cursor.location, what);
    Statement *set = emit_statement(front, STATEMENT_SET);
    set->target = scalar;
    set->value = value;
    if (name)
        note_write(front, (Variable){true, scalar});
}

static const Node *find_deposit_factor(const Node *node, int depth) {
    enum { DEEPEST_PRODUCT = 8 };
    if (node->op == OP_DEPOSIT)
        return node;
    bool is_product = node->op == OP_MULTIPLY || node->op == OP_DIVIDE || node->op == OP_NEGATE;
    if (!is_product || depth == DEEPEST_PRODUCT)
        return NULL;
    const Node *found = find_deposit_factor(node->operands[0], depth + 1);
    return found || node->op != OP_MULTIPLY ? found
                                            : find_deposit_factor(node->operands[1], depth + 1);
}

// Adding a multiple of a deposit changes only the points around its source.
static void select_deposit_support(Front *front, int array, Node *value, Selection *selection) {
    if ((value->op != OP_ADD && value->op != OP_SUBTRACT) ||
        value->operands[0] != read_array(front, array, NULL))
        return;
    const Node *deposit = find_deposit_factor(value->operands[1], 0);
    Node *support = deposit ? deposit_support(front, deposit, &selection->box) : NULL;
    if (support)
        select_where(front, selection, hoist_numbers(front, support));
}

static Node *checked_for(Front *front, const Array *array, Node *value) {
    if (value->axes & ~array->box.axes)
        fail_at(front->arena, front->cursor.location,
                "the value varies along %s, which '%s' does not span; reduce it with over, or fix "
                "the index",
                axis_names(front, value->axes & ~array->box.axes), array->name);
    return for_points_of(front, array, value);
}

static void assign_array(Front *front, int subject, Node *value) {
    Program *program = front->program;
    const Array *array = program->arrays.items[subject];
    value = checked_for(front, array, value);
    Selection selection = select_masked(front, array);
    select_deposit_support(front, subject, value, &selection);
    if (selection.test)
        value =
            graph_select(front->graph, selection.test, value, program_raw_read(program, subject));
    if (box_equals(&selection.box, &array->box) && selection.limits.count == 0) {
        store_selection(front, subject, &selection, with_held_points(front, subject, value));
        return;
    }
    exclude_held_points(front, subject, &selection.box);
    store_selection(front, subject, &selection, value);
    emit_held_points(front, subject);
}

void assign(Front *front, Variable variable, Node *value) {
    if (variable.is_scalar && front->cursor.mask)
        fail_at(front->arena, front->cursor.location,
                "the scalar '%s' cannot be assigned inside where; use if, or a reduction",
                variable_name(front, variable));
    if (variable.is_scalar)
        emit_set(front, variable.subject, value);
    else if (!front->cursor.is_init || !record_of(front, variable)->is_loaded)
        assign_array(front, variable.subject, value);
}

Node *keep_like(Front *front, Variable like, Node *value) {
    Program *program = front->program;
    if (like.is_scalar) {
        int scalar = program_add_scalar(program, NULL);
        emit_set(front, scalar, value);
        return read_variable(front, (Variable){true, scalar});
    }
    const Array *array = program->arrays.items[like.subject];
    value = checked_for(front, array, value);
    Box box = select_masked(front, array).box;
    exclude_held_points(front, like.subject, &box);
    value = zero_outside(front->graph, value, &box, &array->box);
    int kept = program_add_temporary(program, arena_format(front->arena, "ddt(%s)", array->name),
                                     program_real_storage(program), &array->box);
    emit_store(front, kept, &array->box, value);
    return seen_as(front, array, program_raw_read(program, kept));
}
