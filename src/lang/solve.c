// Gathers the equations of a `solve`, checks them, and assigns what lower/ makes of them.
#include "lower/solve.h"

#include <string.h>

#include "base/suggest.h"
#include "lang/front.h"

#define USUAL_TOLERANCE 1e-8
#define USUAL_F32_TOLERANCE 1e-5
#define USUAL_LIMIT 10000

typedef struct {
    Front *front;
    const Action *action;
    VariableList unknowns; // real ones
    LIST(Equation) equations;
    int written; // equations, a complex one counting once
} Gathering;

static Method find_method(Front *front, Name name) {
    Suggestion suggestion = {.typed = name.text};
    if (!name.text)
        return METHOD_ANY;
    for (Method method = 0; method < METHOD_ANY; method++) {
        if (!strcmp(name.text, METHOD_NAMES[method]))
            return method;
        suggestion_consider(&suggestion, METHOD_NAMES[method]);
    }
    fail_at(front->arena, name.location,
            "unknown method '%s': there are fft, multigrid, cg and bicgstab%s", name.text,
            suggestion_text(&suggestion));
}

static Node *bounded_option(Front *front, Scope scope, const Expression *syntax, const char *name,
                            double usual, double least) {
    Node *value = translate_option(front, scope, syntax, name, usual);
    if (syntax && node_is_constant(value) && !(node_number(value) >= least))
        fail_at(front->arena, syntax->location, "%s must be at least %g, but is %g", name, least,
                node_number(value));
    return freeze(front, value);
}

static const Array *array_of(const Front *front, Variable variable) {
    return front->program->arrays.items[variable.subject];
}

static void gather_unknowns(Gathering *gathering, Scope scope) {
    Front *front = gathering->front;
    const DestinationList *named = &gathering->action->destinations;
    Map seen = {.arena = front->arena};
    for (int i = 0; i < named->count; i++) {
        VariableList arrays =
            resolve_arrays(front, scope, &named->items[i], "it cannot be solved for");
        for (int j = 0; j < arrays.count; j++) {
            const Array *array = array_of(front, arrays.items[j]);
            if (map_get(&seen, array, 0))
                fail_at(front->arena, named->items[i].name.location, "'%s' is named twice",
                        array->name);
            if (storage_is_integer(array->storage))
                fail_at(front->arena, named->items[i].name.location,
                        "'%s' holds integers, so it cannot be solved for", array->name);
            map_put(&seen, array, 0, array);
            LIST_APPEND(front->arena, gathering->unknowns, arrays.items[j]);
        }
    }
}

static void add_equation(void *context, Scope scope, const Action *action) {
    Gathering *gathering = context;
    Front *front = gathering->front;
    gathering->written++;
    if (gathering->equations.count == gathering->unknowns.count)
        fail_at(front->arena, action->location,
                "solve needs one equation for each unknown, and this is one too many");
    Variable unknown = gathering->unknowns.items[gathering->equations.count];
    const Array *array = array_of(front, unknown);
    Node *left = evaluate_value(front, scope, action->values.items[0]);
    Node *residual = graph_binary(front->graph, OP_SUBTRACT, left,
                                  evaluate_value(front, scope, action->values.items[1]));
    refuse_spectral(front, residual, action->location, "an equation");
    if (node_is_complex(residual) && !array->is_complex)
        fail_at(front->arena, action->location,
                "this equation is complex, but its unknown '%s' is real", array->name);
    if (residual->axes & ~array->box.axes)
        fail_at(front->arena, action->location,
                "this equation varies along %s, which its unknown '%s' does not span",
                axis_names(front, residual->axes & ~array->box.axes), array->name);
    for (int part = 0; part < count_parts(front, unknown); part++)
        LIST_APPEND(
            front->arena, gathering->equations,
            (Equation){unknown.subject + part, NULL, action->location,
                       .residual = complex_part(front->graph, residual, (ComplexPart)part)});
}

static void check_terms(Front *front, const LinearSystem *system) {
    for (int i = 0; i < system->count; i++) {
        const Equation *equation = &system->equations[i];
        if (equation->terms.count == 0)
            fail_at(front->arena, equation->location,
                    "no unknown appears in this equation; a let from before the solve keeps its "
                    "old value");
        if (!equation->read)
            fail_at(front->arena, front->cursor.location, "the unknown '%s' appears in no equation",
                    unknown_array(system, i)->name);
    }
}

// Returns whether any point is solved for.
static bool settle_equations(Front *front, LinearSystem *system) {
    bool has_points = false;
    for (int i = 0; i < system->count; i++)
        refresh_held_points(front, (Variable){.subject = system->equations[i].array});
    for (int i = 0; i < system->count; i++) {
        Equation *equation = &system->equations[i];
        Selection selection = select_masked(front, unknown_array(system, i));
        exclude_held_points(front, equation->array, &selection.box);
        equation->box = selection.box;
        equation->mask = selection.test ? settle(front, selection.test, &equation->box) : NULL;
        equation->residual = settle(front, equation->residual, &equation->box);
        has_points |= !box_is_empty(&equation->box);
    }
    return has_points;
}

// It is checked before it is settled too, which would take a reduction of an unknown for a number.
static LinearSystem gather_system(Front *front, Scope scope, const Action *action) {
    Gathering gathering = {front, .action = action};
    gather_unknowns(&gathering, scope);
    visit_unrolled(front, scope, &action->body, add_equation, &gathering);
    if (gathering.equations.count < gathering.unknowns.count)
        fail_at(front->arena, action->location,
                "solve needs one equation for each unknown, and '%s' has none; put ; before an "
                "equation that starts with - or (",
                array_of(front, gathering.unknowns.items[gathering.equations.count])->name);
    LinearSystem system = {front->program, gathering.equations.items, gathering.equations.count,
                           gathering.written == 1 && gathering.equations.count == PART_COUNT};
    linear_find_terms(&system);
    check_terms(front, &system);
    return system;
}

void translate_solve(Front *front, Scope scope, const Action *action) {
    double usual = front->program->real == TYPE_F32 ? USUAL_F32_TOLERANCE : USUAL_TOLERANCE;
    SolveRequest request = {.location = action->location,
                            .method = find_method(front, action->name),
                            .shared = &front->solvers};
    request.tolerance = bounded_option(front, scope, action->tolerance, "tol", usual, 0);
    request.limit = bounded_option(front, scope, action->limit, "limit", USUAL_LIMIT, 1);
    request.system = gather_system(front, scope, action);
    if (!settle_equations(front, &request.system)) {
        emit_set(front, SCALAR_ITERATIONS, graph_number(front->graph, 0));
        return;
    }
    linear_find_terms(&request.system);
    int before = front->cursor.block->count;
    Node **solution = lower_solve(&request, front->cursor.block);
    front->statement_count += front->cursor.block->count - before;
    note_write(front, (Variable){true, SCALAR_ITERATIONS});
    for (int i = 0; i < request.system.count; i++)
        assign(front, (Variable){.subject = request.system.equations[i].array}, solution[i]);
}
