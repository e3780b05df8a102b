#include "lang/slopes.h"

static void add_real_term(Slopes *slopes, Variable variable, SlopeTerm term) {
    Front *front = slopes->front;
    const Record *record = record_of(front, variable);
    Slope *slope = map_get(&slopes->by_record, record, 0);
    if (!slope) {
        slope = ARENA_NEW(front->arena, Slope);
        slope->variable = variable;
        map_put(&slopes->by_record, record, 0, slope);
        LIST_APPEND(front->arena, slopes->list, slope);
    }
    LIST_APPEND(front->arena, slope->terms, term);
}

static void add_term(Slopes *slopes, Variable variable, SlopeTerm term) {
    Front *front = slopes->front;
    Node *whole = term.value;
    if (variable.is_scalar && variable.subject == SCALAR_TIME)
        fail_at(front->arena, term.location,
                "t cannot be an unknown; advance it after the integrate");
    check_not_mixed(front,
                    graph_binary(front->graph, OP_ADD, read_variable(front, variable), whole),
                    term.location);
    for (int part = 0; part < count_parts(front, variable); part++) {
        term.value = part_for(front, variable, whole, part);
        add_real_term(slopes, variable_part(variable, part), term);
    }
}

static void add_derivative(Slopes *slopes, Scope scope, const Action *action) {
    VariableList variables = {0};
    ScopeList scopes = {0};
    resolve_destination(slopes->front, scope, &action->destinations.items[0], &variables, &scopes);
    for (int i = 0; i < variables.count; i++)
        add_term(slopes, variables.items[i],
                 (SlopeTerm){evaluate_value(slopes->front, scopes.items[i], action->value), false,
                             1, action->location});
}

static Variable resolve_species(Front *front, Scope scope, const ReactionTerm *term) {
    VariableList variables = {0};
    if (term->species.range)
        fail_at(front->arena, term->species.name.location,
                "a reaction names single species; put it inside a for");
    resolve_destination(front, scope, &term->species, &variables, NULL);
    return variables.items[0];
}

static void add_side(Slopes *slopes, Scope scope, const ReactionSide *side, double sign,
                     Node *rate) {
    Front *front = slopes->front;
    for (int i = 0; i < side->count; i++) {
        const ReactionTerm *term = &side->items[i];
        add_term(slopes, resolve_species(front, scope, term),
                 (SlopeTerm){rate, true, sign * term->count, term->species.name.location});
    }
}

static void add_reaction(Slopes *slopes, Scope scope, const Action *action) {
    Front *front = slopes->front;
    Graph *graph = front->graph;
    Node *rate = evaluate_value(front, scope, action->value);
    for (int i = 0; i < action->reactants.count; i++) {
        const ReactionTerm *term = &action->reactants.items[i];
        Node *amount = read_whole(front, resolve_species(front, scope, term), NULL);
        rate = graph_binary(graph, OP_MULTIPLY, rate,
                            raise_to_power(graph, amount, graph_number(graph, term->count)));
    }
    slopes->reactions++;
    add_side(slopes, scope, &action->reactants, -1, rate);
    add_side(slopes, scope, &action->products, 1, rate);
}

static void add_action(void *slopes, Scope scope, const Action *action) {
    if (action->kind == ACTION_DDT)
        add_derivative(slopes, scope, action);
    else
        add_reaction(slopes, scope, action);
}

Slopes gather_slopes(Front *front, Scope scope, const ActionList *actions) {
    Slopes slopes = {front, .by_record = {.arena = front->arena}};
    visit_unrolled(front, scope, actions, add_action, &slopes);
    return slopes;
}
