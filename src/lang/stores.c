// Emits assignments, with their masks and held points, and the snapshots that freeze a value.
#include <stdlib.h>

#include "base/numbers.h"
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

void note_write(Front *front, Variable variable) {
    Record *record = record_of(front, variable);
    record->snapshot_block = 0;
    record->last_write = ++front->writes;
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

static Node *read_part(Front *front, Variable variable, const Location *location) {
    if (variable.is_scalar)
        return graph_leaf(front->graph, OP_SCALAR, TYPE_NUMBER, variable.subject);
    return seen_as(front, front->program->arrays.items[variable.subject],
                   read_array(front, variable.subject, location));
}

const char *variable_name(const Front *front, Variable variable) {
    return variable.is_scalar ? front->program->scalars.items[variable.subject].name
                              : front->program->arrays.items[variable.subject]->name;
}

Node *read_variable(Front *front, Variable variable) {
    return read_part(front, variable, NULL);
}

int count_parts(const Front *front, Variable variable) {
    bool is_complex =
        !variable.is_scalar && front->program->arrays.items[variable.subject]->is_complex;
    return is_complex ? PART_COUNT : 1;
}

Node *read_whole(Front *front, Variable variable, const Location *location) {
    Node *real = read_part(front, variable, location);
    if (count_parts(front, variable) == 1)
        return real;
    return graph_complex(front->graph, real,
                         read_part(front, variable_part(variable, PART_IMAGINARY), location));
}

Node *part_for(Front *front, Variable variable, Node *value, int part) {
    if (node_is_complex(value) && count_parts(front, variable) == 1 && !node_is_spectral(value))
        fail_at(front->arena, front->cursor.location,
                "'%s' is real, but this value is complex; take re, im or abs of it%s",
                variable_name(front, variable),
                variable.is_scalar ? "" : ", or declare the field with ': complex'");
    return complex_part(front->graph, value, (ComplexPart)part);
}

typedef struct {
    int depth, place;
} Ranked;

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

static int take_snapshot(Front *front, Variable variable) {
    Program *program = front->program;
    if (variable.is_scalar) {
        int scalar = program_add_scalar(program, NULL);
        program->scalars.items[scalar].source = variable.subject;
        emit_set(front, scalar, read_variable(front, variable));
        return scalar;
    }
    Array copy = *program->arrays.items[variable.subject];
    copy.field = NO_FIELD;
    copy.source = variable.subject;
    int array = program_add_array(program, copy);
    emit_store(front, array, &copy.box, program_raw_read(program, variable.subject));
    return array;
}

static int snapshot_of(Front *front, Variable variable) {
    Record *record = record_of(front, variable);
    if (record->snapshot_block != front->block_number) {
        record->snapshot = take_snapshot(front, variable);
        record->snapshot_block = front->block_number;
    }
    return record->snapshot;
}

// Temporaries are assigned once, so only fields and named scalars need snapshots.
static Node *read_snapshots(Rewriter *rewriter, Node *node, int64_t context) {
    Front *front = rewriter->data;
    const Program *program = front->program;
    if (node->op == OP_READ && program->arrays.items[node->subject]->field != NO_FIELD)
        return program_redirect_read(rewriter, node,
                                     snapshot_of(front, (Variable){false, node->subject}));
    if (node->op == OP_SCALAR && node->subject != SCALAR_STEP &&
        program->scalars.items[node->subject].name)
        return read_variable(front,
                             (Variable){true, snapshot_of(front, (Variable){true, node->subject})});
    return rewrite_operands(rewriter, node, context);
}

Node *freeze(Front *front, Node *value) {
    Rewriter rewriter = rewriter_create(front->graph, read_snapshots, front);
    return rewrite(&rewriter, hoist_numbers(front, value), 0);
}
