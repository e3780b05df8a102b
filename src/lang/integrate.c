// Expands an explicit `integrate` into one assignment for each unknown and stage.
#include <string.h>

#include "base/numbers.h"
#include "base/suggest.h"
#include "lang/front.h"

// A stage sets y = first * y0 + (1 - first) * y + step * dt * slope, for time t + time * dt.
typedef struct {
    double first, step, time;
    double weight; // of this slope in the last stage's, if that is a weighted sum
} Stage;

typedef struct {
    const char *name;
    int stage_count;
    Stage stages[4];
} Method;

static const Method METHODS[] = {
    {"rk4", 4, {{1, 0.5, 0.5, 1}, {1, 0.5, 0.5, 2}, {1, 1, 1, 2}, {1, 1.0 / 6, 1, 1}}},
    {"euler", 1, {{1, 1, 1, 0}}},
    {"rk2", 2, {{1, 1, 1, 0}, {0.5, 0.5, 1, 0}}},
    {"rk3", 3, {{1, 1, 1, 0}, {0.75, 0.25, 0.5, 0}, {1.0 / 3, 2.0 / 3, 1, 0}}},
};

typedef struct {
    Variable variable;
    NodeList terms;
    Node *first;  // its value before the step
    Node *slopes; // the weighted sum of its slopes so far, or NULL
} Unknown;

typedef struct {
    Front *front;
    LIST(Unknown *) unknowns;
    Map by_record;
} System;

static const Variable TIME = {true, SCALAR_TIME};

static const Method *find_method(Front *front, Name name) {
    Suggestion suggestion = {.typed = name.text};
    for (int i = 0; i < COUNT_OF(METHODS); i++) {
        if (!name.text || !strcmp(name.text, METHODS[i].name))
            return &METHODS[i];
        suggestion_consider(&suggestion, METHODS[i].name);
    }
    fail_at(front->arena, name.location, "unknown method '%s': there are euler, rk2, rk3 and rk4%s",
            name.text, suggestion_text(&suggestion));
}

static Node *times(Graph *graph, double weight, Node *value) {
    return graph_binary(graph, OP_MULTIPLY, graph_number(graph, weight), value);
}

static void add_term(System *system, Variable variable, Node *term, const Location *location) {
    Front *front = system->front;
    if (variable.is_scalar && variable.subject == SCALAR_TIME)
        fail_at(front->arena, location, "t cannot be an unknown; advance it after the integrate");
    const Record *record = record_of(front, variable);
    Unknown *unknown = map_get(&system->by_record, record, 0);
    if (!unknown) {
        unknown = ARENA_NEW(front->arena, Unknown);
        unknown->variable = variable;
        map_put(&system->by_record, record, 0, unknown);
        LIST_APPEND(front->arena, system->unknowns, unknown);
    }
    LIST_APPEND(front->arena, unknown->terms, term);
}

static void add_derivative(System *system, Scope scope, const Action *action) {
    VariableList variables = {0};
    ScopeList scopes = {0};
    resolve_destination(system->front, scope, &action->destinations.items[0], &variables, &scopes);
    for (int i = 0; i < variables.count; i++)
        add_term(system, variables.items[i],
                 evaluate_value(system->front, scopes.items[i], action->value), action->location);
}

static Variable resolve_species(Front *front, Scope scope, const ReactionTerm *term) {
    VariableList variables = {0};
    if (term->species.range)
        fail_at(front->arena, term->species.name.location,
                "a reaction names single species; put it inside a for");
    resolve_destination(front, scope, &term->species, &variables, NULL);
    return variables.items[0];
}

static void add_side(System *system, Scope scope, const ReactionSide *side, double sign,
                     Node *rate) {
    Front *front = system->front;
    for (int i = 0; i < side->count; i++) {
        const ReactionTerm *term = &side->items[i];
        add_term(system, resolve_species(front, scope, term),
                 times(front->graph, sign * term->count, rate), term->species.name.location);
    }
}

static void add_reaction(System *system, Scope scope, const Action *action) {
    Front *front = system->front;
    Graph *graph = front->graph;
    Node *rate = evaluate_value(front, scope, action->value);
    for (int i = 0; i < action->reactants.count; i++) {
        const ReactionTerm *term = &action->reactants.items[i];
        Node *amount = read_variable(front, resolve_species(front, scope, term));
        rate = graph_binary(graph, OP_MULTIPLY, rate,
                            raise_to_power(graph, amount, graph_number(graph, term->count)));
    }
    add_side(system, scope, &action->reactants, -1, rate);
    add_side(system, scope, &action->products, 1, rate);
}

static void add_actions(System *system, Scope scope, const ActionList *actions) {
    Front *front = system->front;
    Scope block = scope;
    for (int i = 0; i < actions->count; i++) {
        const Action *action = actions->items[i];
        if (action->kind == ACTION_LET) {
            scope = translate_let(front, scope, block, action, false);
        } else if (action->kind == ACTION_DDT) {
            add_derivative(system, scope, action);
        } else if (action->kind == ACTION_REACTION) {
            add_reaction(system, scope, action);
        } else {
            Turns turns = evaluate_range(front, scope, action->range);
            for (int64_t turn = turns.first; turn < turns.limit; turn++)
                add_actions(system, scope_of_turn(front, scope, action->range, turn),
                            &action->body);
        }
    }
}

// Held points follow the stage's values of any unknowns that their rules read, so those go first.
static void order_unknowns(System *system) {
    Front *front = system->front;
    int count = system->unknowns.count;
    Variable *variables = ARENA_ARRAY(front->arena, Variable, count);
    for (int i = 0; i < count; i++)
        variables[i] = system->unknowns.items[i]->variable;
    const int *order = order_by_rules(front, variables, count);
    for (int i = 0; i < count; i++)
        system->unknowns.items[i] =
            map_get(&system->by_record, record_of(front, variables[order[i]]), 0);
}

// A list of each unknown's slope, then each one's value, as they are now.
static Node *freeze_state(System *system) {
    Front *front = system->front;
    int count = system->unknowns.count;
    Node **items = ARENA_ARRAY(front->arena, Node *, 2 * count);
    for (int i = 0; i < count; i++) {
        const Unknown *unknown = system->unknowns.items[i];
        items[i] = combine_terms(front->graph, OP_ADD, unknown->terms.items, unknown->terms.count);
        items[count + i] = read_variable(front, unknown->variable);
    }
    return freeze(front, graph_list(front->graph, items, 2 * count));
}

// Rule values that can change must be those of the first stage's time before it reads them.
static void refresh_held_points(Front *front, Variable variable) {
    if (variable.is_scalar)
        return;
    bool can_change = false;
    FOR_EACH_AXIS (axis, front->program->arrays.items[variable.subject]->box.axes) {
        for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
            Node *value = held_value(front, variable.subject, axis, side);
            NodeList parts = graph_reachable(front->graph, &value, 1);
            for (int i = 0; i < parts.count; i++)
                can_change |= parts.items[i]->op == OP_SCALAR || parts.items[i]->op == OP_READ;
        }
    }
    if (can_change)
        emit_held_points(front, variable.subject);
}

// `slope` and `value` are the unknown's at the start of the stage.
static void advance(Front *front, Unknown *unknown, const Stage *stage, bool is_last, Node *dt,
                    Node *slope, Node *value) {
    Graph *graph = front->graph;
    if (stage->weight != 0) {
        Node *sum = times(graph, stage->weight, slope);
        if (unknown->slopes)
            sum = graph_binary(graph, OP_ADD, unknown->slopes, sum);
        if (is_last)
            slope = sum;
        else
            unknown->slopes = keep_like(front, unknown->variable, sum);
    }
    Node *start = unknown->first;
    if (stage->first != 1) // as a correction to the value, so that a constant stays one
        start = graph_binary(
            graph, OP_ADD, value,
            times(graph, stage->first, graph_binary(graph, OP_SUBTRACT, start, value)));
    Node *change = graph_binary(graph, OP_MULTIPLY, times(graph, stage->step, dt), slope);
    assign(front, unknown->variable, graph_binary(graph, OP_ADD, start, change));
}

void translate_integrate(Front *front, Scope scope, const Action *action) {
    Graph *graph = front->graph;
    const Method *method = find_method(front, action->name);
    Node *dt = evaluate_value(front, scope, action->value);
    dt = freeze(front, settle_number(front, dt, action->value->location, "the time step"));
    Node *start_time = freeze(front, read_variable(front, TIME));
    System system = {front, .by_record = {.arena = front->arena}};
    add_actions(&system, scope, &action->body);
    order_unknowns(&system);
    int count = system.unknowns.count;
    for (int i = 0; i < count; i++)
        refresh_held_points(front, system.unknowns.items[i]->variable);

    for (int number = 0; number < method->stage_count; number++) {
        const Stage *stage = &method->stages[number];
        Node *const *state = freeze_state(&system)->operands;
        emit_set(front, SCALAR_TIME,
                 graph_binary(graph, OP_ADD, start_time, times(graph, stage->time, dt)));
        for (int i = 0; i < count; i++) {
            Unknown *unknown = system.unknowns.items[i];
            if (number == 0)
                unknown->first = state[count + i];
            advance(front, unknown, stage, number + 1 == method->stage_count, dt, state[i],
                    state[count + i]);
        }
        translate_actions(front, scope, &action->otherwise);
    }
    emit_set(front, SCALAR_TIME, start_time);
}
