// Translates the statements of a spec. Procs are inlined and `for` is unrolled.
#include <math.h>

#include "lang/decimal_comma.h"
#include "lang/front.h"

static bool was_stored_in_earlier_turn(Front *front, const Node *read) {
    const Array *array = front->program->arrays.items[read->subject];
    if (array->field == NO_FIELD || !front->program->fields.items[array->field].has_components)
        return false;
    int64_t stored = record_of(front, (Variable){.subject = read->subject})->last_write;
    for (const Unrolling *loop = front->cursor.unrolling; loop; loop = loop->outer)
        if (stored > loop->start && stored <= loop->turn_start)
            return true;
    return false;
}

static void warn_of_earlier_turns(Front *front, Node *value) {
    const Location *location = front->cursor.location;
    if (!front->cursor.unrolling || map_get(&front->warned, location, 0))
        return;
    NodeList nodes = graph_reachable(front->graph, &value, 1);
    for (int i = 0; i < nodes.count; i++) {
        if (nodes.items[i]->op != OP_READ || !was_stored_in_earlier_turn(front, nodes.items[i]))
            continue;
        map_put(&front->warned, location, 0, location);
        warn_at(front->settings->reporter, location,
                "this reads '%s', which an earlier turn of the for has stored; to read only old "
                "values, assign all components at once, as in f[q < 9] = ...",
                front->program->arrays.items[nodes.items[i]->subject]->name);
        return;
    }
}

static void refuse_repeats(Front *front, const VariableList *variables) {
    Map seen = {.arena = front->arena};
    for (int i = 0; i < variables->count; i++) {
        Variable variable = variables->items[i];
        const Record *record = record_of(front, variable);
        if (map_get(&seen, record, 0))
            fail_at(front->arena, front->cursor.location, "'%s' is assigned twice in one statement",
                    variable_name(front, variable));
        map_put(&seen, record, 0, record);
    }
}

// Appends the real variables that one destination names, and a value for each.
static void add_assigned(Front *front, Scope scope, const Action *action, int number,
                         VariableList *variables, NodeList *values) {
    VariableList named = {0};
    ScopeList scopes = {0};
    resolve_destination(front, scope, &action->destinations.items[number], &named, &scopes);
    for (int i = 0; i < named.count; i++) {
        Variable variable = named.items[i];
        Node *value = evaluate_value(front, scopes.items[i], action->values.items[number]);
        if (action->op != OP_COUNT)
            value =
                graph_binary(front->graph, action->op, read_whole(front, variable, NULL), value);
        check_not_mixed(front, value, action->location);
        for (int part = 0; part < count_parts(front, variable); part++) {
            LIST_APPEND(front->arena, *variables, variable_part(variable, part));
            LIST_APPEND(front->arena, *values, part_for(front, variable, value, part));
        }
    }
}

static void translate_assignment(Front *front, Scope scope, const Action *action) {
    if (action->destinations.count != action->values.count)
        fail_at(front->arena, action->location, "this assigns %d value%s to %d target%s%s",
                action->values.count, action->values.count == 1 ? "" : "s",
                action->destinations.count, action->destinations.count == 1 ? "" : "s",
                decimal_comma_hint(action->values));
    VariableList variables = {0};
    NodeList values = {0};
    for (int i = 0; i < action->destinations.count; i++)
        add_assigned(front, scope, action, i, &variables, &values);
    refuse_repeats(front, &variables);
    Node *all = graph_list(front->graph, values.items, values.count);
    warn_of_earlier_turns(front, all);
    if (values.count > 1)
        all = freeze(front, all);
    // Held points take their rules' values from before the statement, as everything else does.
    const int *order = order_by_rules(front, variables.items, variables.count);
    for (int i = values.count - 1; i >= 0; i--)
        assign(front, variables.items[order[i]], all->operands[order[i]]);
}

static Node *evaluate_each(Front *front, Scope scope, const Range *range, const Expression *value) {
    enum { HIGHEST_START = 65536 };
    Turns turns = evaluate_range(front, scope, range);
    if (turns.first < 0 || turns.first > HIGHEST_START)
        fail_at(front->arena, range->name.location,
                "the range of a let must start between 0 and %d", HIGHEST_START);
    NodeList items = {0};
    for (int64_t turn = 0; turn < turns.limit; turn++) {
        Scope inner = scope_of_turn(front, scope, range, turn);
        LIST_APPEND(front->arena, items,
                    turn < turns.first ? absent_entry(front->graph)
                                       : evaluate(front, inner, value));
    }
    return graph_list(front->graph, items.items, items.count);
}

static Scope translate_let(Front *front, Scope scope, Scope block, const Action *let,
                           bool freezes) {
    const Destination *destination = &let->destinations.items[0];
    Name name = destination->name;
    if (find_local(scope, name.text) != find_local(block, name.text))
        fail_at(front->arena, name.location, "'%s' is declared twice in this block", name.text);
    Node *value = destination->range ? evaluate_each(front, scope, destination->range, let->value)
                                     : evaluate(front, scope, let->value);
    warn_of_earlier_turns(front, value);
    return scope_with(front, scope, name.text, freezes ? freeze(front, value) : value);
}

void visit_unrolled(Front *front, Scope scope, const ActionList *actions, ActionVisitor *visit,
                    void *context) {
    Scope block = scope;
    for (int i = 0; i < actions->count; i++) {
        const Action *action = actions->items[i];
        if (action->kind == ACTION_LET) {
            scope = translate_let(front, scope, block, action, false);
        } else if (action->kind == ACTION_FOR) {
            Turns turns = evaluate_range(front, scope, action->range);
            for (int64_t turn = turns.first; turn < turns.limit; turn++)
                visit_unrolled(front, scope_of_turn(front, scope, action->range, turn),
                               &action->body, visit, context);
        } else {
            visit(context, scope, action);
        }
    }
}

static void translate_for(Front *front, Scope scope, const Action *action) {
    Turns turns = evaluate_range(front, scope, action->range);
    Unrolling loop = {front->writes, front->writes, front->cursor.unrolling};
    front->cursor.unrolling = &loop;
    for (int64_t turn = turns.first; turn < turns.limit; turn++) {
        loop.turn_start = front->writes;
        translate_actions(front, scope_of_turn(front, scope, action->range, turn), &action->body);
    }
    front->cursor.unrolling = loop.outer;
}

static void translate_where(Front *front, Scope scope, const Action *action) {
    Node *condition = freeze(front, evaluate_value(front, scope, action->condition));
    if (node_is_complex(condition))
        fail_at(front->arena, action->condition->location,
                "the condition of where must be real, but is complex");
    Mask mask = {condition, false, action->location, front->cursor.mask};
    front->cursor.mask = &mask;
    translate_actions(front, scope, &action->body);
    mask.is_else = true;
    translate_actions(front, scope, &action->otherwise);
    front->cursor.mask = mask.outer;
}

// Returns the test, if there is one; what it needs goes at the end of the block.
static Node *translate_nested(Front *front, Scope scope, const ActionList *actions, Block *block,
                              const Expression *until) {
    Block *outer = front->cursor.block;
    front->cursor.block = block;
    start_new_block(front);
    scope = translate_actions(front, scope, actions);
    Node *test = until ? translate_number(front, scope, until, "the test of until") : NULL;
    start_new_block(front);
    front->cursor.block = outer;
    return test;
}

static void translate_if(Front *front, Scope scope, const Action *action) {
    Node *test = translate_number(front, scope, action->condition, "the test of if");
    if (node_is_constant(test) && !isnan(node_number(test))) {
        translate_actions(front, scope,
                          node_number(test) != 0 ? &action->body : &action->otherwise);
        return;
    }
    Statement *statement = emit_statement(front, STATEMENT_IF);
    statement->test = test;
    translate_nested(front, scope, &action->body, &statement->body, NULL);
    translate_nested(front, scope, &action->otherwise, &statement->otherwise, NULL);
}

static void translate_repeat(Front *front, Scope scope, const Action *action) {
    Node *count = translate_number(front, scope, action->value, "the count of repeat");
    Statement *statement = emit_statement(front, STATEMENT_REPEAT);
    statement->value = count;
    statement->test =
        translate_nested(front, scope, &action->body, &statement->body, action->condition);
}

static void translate_assert(Front *front, Scope scope, const Action *action) {
    Node *test = translate_number(front, scope, action->condition, "the test of assert");
    Statement *statement = emit_statement(front, STATEMENT_ASSERT);
    statement->test = test;
    statement->message = action->message;
}

static void translate_call(Front *front, Scope scope, Name name) {
    Symbol *proc = find_symbol(front, scope, name.text);
    bool is_local = find_local(scope, name.text) != NULL;
    if (!proc && !is_local)
        refuse_name(front, scope, name);
    if (is_local || proc->kind != SYMBOL_PROC)
        fail_at(front->arena, name.location, "'%s' is not a proc", name.text);
    proc->was_masked |= front->cursor.mask != NULL;
    translate_actions(front, (Scope){NULL, proc->order}, &proc->declaration->body);
}

static void translate_action(Front *front, Scope scope, const Action *action) {
    switch (action->kind) {
    case ACTION_FOR:
        translate_for(front, scope, action);
        break;
    case ACTION_WHERE:
        translate_where(front, scope, action);
        break;
    case ACTION_IF:
        translate_if(front, scope, action);
        break;
    case ACTION_REPEAT:
        translate_repeat(front, scope, action);
        break;
    case ACTION_ASSERT:
        translate_assert(front, scope, action);
        break;
    case ACTION_CALL:
        translate_call(front, scope, action->name);
        break;
    case ACTION_INTEGRATE:
        translate_integrate(front, scope, action);
        break;
    case ACTION_SOLVE:
        translate_solve(front, scope, action);
        break;
    default:
        translate_assignment(front, scope, action);
    }
}

Scope translate_actions(Front *front, Scope scope, const ActionList *actions) {
    const Location *outer = front->cursor.location;
    Scope block = scope;
    for (int i = 0; i < actions->count; i++) {
        const Action *action = actions->items[i];
        front->cursor.location = action->location;
        front_enter(front, action->location);
        if (action->kind == ACTION_LET)
            scope = translate_let(front, scope, block, action, true);
        else
            translate_action(front, scope, action);
        front_leave(front);
    }
    front->cursor.location = outer;
    return scope;
}
