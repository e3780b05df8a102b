// Expands an explicit `integrate` into one assignment for each unknown and stage.
#include <string.h>

#include "base/numbers.h"
#include "base/suggest.h"
#include "lang/slopes.h"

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
} System;

static const Variable TIME = {true, SCALAR_TIME};

static const Method *find_method(Front *front, Name name) {
    Suggestion suggestion = {.typed = name.text};
    if (name.text)
        suggestion_consider(&suggestion, "stiff");
    for (int i = 0; i < COUNT_OF(METHODS); i++) {
        if (!name.text || !strcmp(name.text, METHODS[i].name))
            return &METHODS[i];
        suggestion_consider(&suggestion, METHODS[i].name);
    }
    fail_at(front->arena, name.location,
            "unknown method '%s': there are euler, rk2, rk3, rk4 and stiff%s", name.text,
            suggestion_text(&suggestion));
}

// Held points follow the stage's values of any unknowns that their rules read, so those go first.
static System order_unknowns(Front *front, const Slopes *slopes) {
    int count = slopes->list.count;
    Variable *variables = ARENA_ARRAY(front->arena, Variable, count);
    for (int i = 0; i < count; i++)
        variables[i] = slopes->list.items[i]->variable;
    const int *order = order_by_rules(front, variables, count);
    System system = {.front = front};
    for (int i = 0; i < count; i++) {
        const Slope *slope = slopes->list.items[order[i]];
        Unknown *unknown = ARENA_NEW(front->arena, Unknown);
        unknown->variable = slope->variable;
        for (int j = 0; j < slope->terms.count; j++) {
            const SlopeTerm *term = &slope->terms.items[j];
            LIST_APPEND(front->arena, unknown->terms,
                        term->is_rate ? weighted(front->graph, term->factor, term->value)
                                      : term->value);
        }
        LIST_APPEND(front->arena, system.unknowns, unknown);
    }
    return system;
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

// `slope` and `value` are the unknown's at the start of the stage.
static void advance(Front *front, Unknown *unknown, const Stage *stage, bool is_last, Node *dt,
                    Node *slope, Node *value) {
    Graph *graph = front->graph;
    if (stage->weight != 0) {
        Node *sum = weighted(graph, stage->weight, slope);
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
            weighted(graph, stage->first, graph_binary(graph, OP_SUBTRACT, start, value)));
    Node *change = graph_binary(graph, OP_MULTIPLY, weighted(graph, stage->step, dt), slope);
    assign(front, unknown->variable, graph_binary(graph, OP_ADD, start, change));
}

void translate_integrate(Front *front, Scope scope, const Action *action) {
    Graph *graph = front->graph;
    const Method *method = action->is_stiff ? NULL : find_method(front, action->name);
    Node *dt = freeze(front, translate_number(front, scope, action->value, "the time step"));
    Node *start_time = freeze(front, read_variable(front, TIME));
    if (!method) {
        translate_stiff(front, scope, action, dt, start_time);
        return;
    }
    Slopes slopes = gather_slopes(front, scope, &action->body);
    System system = order_unknowns(front, &slopes);
    int count = system.unknowns.count;
    for (int i = 0; i < count; i++)
        refresh_held_points(front, system.unknowns.items[i]->variable);

    for (int number = 0; number < method->stage_count; number++) {
        const Stage *stage = &method->stages[number];
        Node *const *state = freeze_state(&system)->operands;
        emit_set(front, SCALAR_TIME,
                 graph_binary(graph, OP_ADD, start_time, weighted(graph, stage->time, dt)));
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
