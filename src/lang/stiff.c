// Checks a stiff `integrate`, and puts its slopes in terms of the running unknowns and time.
#include "lower/stiff.h"

#include <float.h>

#include "lang/slopes.h"

#define USUAL_RTOL 1e-6
#define USUAL_ATOL 1e-12
#define USUAL_LIMIT 100000

// Where a part of a slope is evaluated.
typedef enum { AT_OWN_POINT, AT_OTHER_POINTS, OVER_THE_GRID } Reach;

typedef struct {
    Front *front;
    const Slopes *slopes;
    StiffRequest request;
    Map numbers;              // of the unknowns, by their records
    const Location *location; // of the term at hand
    Rewriter rewriter;
} Stiff;

static Node *running(Front *front, int number) {
    return graph_leaf(front->graph, OP_UNKNOWN, TYPE_NUMBER, number);
}

static Node *use_unknown(Stiff *stiff, Node *node, int number, Reach reach) {
    Front *front = stiff->front;
    Variable variable = stiff->slopes->list.items[number]->variable;
    if (reach == OVER_THE_GRID || (reach == AT_OTHER_POINTS && !variable.is_scalar))
        fail_at(front->arena, stiff->location,
                "this reads the unknown '%s' at other points, but stiff integrates each point on "
                "its own; name that value with a let before the integrate, or move the term to a "
                "step of its own",
                variable_name(front, variable));
    if (variable.is_scalar)
        return running(front, number);
    Node *value = with_held_points(front, node->subject, running(front, number));
    return rewrite(&stiff->rewriter, value, AT_OWN_POINT);
}

static Node *use_time(Stiff *stiff, Reach reach) {
    if (reach == OVER_THE_GRID)
        fail_at(stiff->front->arena, stiff->location,
                "inside stiff, t differs from point to point, so a reduction or a transform cannot "
                "use it; name that value with a let before the integrate");
    return running(stiff->front, stiff->slopes->list.count);
}

static bool is_many_sources(const Node *node) {
    for (int i = 0; i < node->count && node->op == OP_DEPOSIT; i++)
        if (node->operands[i]->axes)
            return true;
    return false;
}

static Reach reach_of_operand(const Node *node, int operand) {
    if (node->op == OP_REDUCE || node->op == OP_FFT || node->op == OP_IFFT ||
        node->op == OP_ON_MODES || is_many_sources(node))
        return OVER_THE_GRID;
    bool moves = node->op == OP_SHIFT || node->op == OP_READ || node->op == OP_GATHER;
    return moves && (node->op != OP_GATHER || operand == 0) ? AT_OTHER_POINTS : AT_OWN_POINT;
}

static Node *use_running_values(Rewriter *rewriter, Node *node, int64_t reach) {
    Stiff *stiff = rewriter->data;
    if (node->op == OP_SCALAR && node->subject == SCALAR_TIME)
        return use_time(stiff, (Reach)reach);
    if (node->op == OP_SCALAR || node->op == OP_READ) {
        Variable variable = {node->op == OP_SCALAR, node->subject};
        const int *number = map_get(&stiff->numbers, record_of(stiff->front, variable), 0);
        if (number)
            return use_unknown(stiff, node, *number, (Reach)reach);
    }
    Node **operands = ARENA_ARRAY(stiff->front->arena, Node *, node->count);
    for (int i = 0; i < node->count; i++) {
        Reach own = reach_of_operand(node, i);
        operands[i] = rewrite(rewriter, node->operands[i], own > reach ? own : reach);
    }
    return graph_with_operands(rewriter->graph, node, operands);
}

static void check_unknown(Front *front, const Slope *slope, const Slope *first) {
    const Location *location = slope->terms.items[0].location;
    const char *name = variable_name(front, slope->variable);
    Array *const *arrays = front->program->arrays.items;
    const Array *array = slope->variable.is_scalar ? NULL : arrays[slope->variable.subject];
    if (array && (array->domain != DOMAIN_GRID || storage_is_integer(array->storage)))
        fail_at(front->arena, location, "'%s' %s, so stiff cannot integrate it", name,
                array->domain != DOMAIN_GRID ? "is a spectrum" : "holds integers");
    if (slope->variable.is_scalar != first->variable.is_scalar ||
        (array && !box_equals(&array->box, &arrays[first->variable.subject]->box)))
        fail_at(
            front->arena, location,
            "'%s' and '%s' are not on the same points, but stiff integrates each point on its "
            "own; its unknowns are all scalars, or all fields with the same axes and staggering",
            variable_name(front, first->variable), name);
}

// A scalar is integrated in an array of one point.
static int array_for(Front *front, Variable variable) {
    if (!variable.is_scalar)
        return variable.subject;
    int array = program_add_temporary(front->program, variable_name(front, variable), STORAGE_F64,
                                      &(Box){0});
    emit_store(front, array, &(Box){0}, read_variable(front, variable));
    return array;
}

static void list_unknowns(Stiff *stiff) {
    Front *front = stiff->front;
    const Slopes *slopes = stiff->slopes;
    if (slopes->list.count > MOST_STIFF_UNKNOWNS)
        fail_at(front->arena, stiff->request.location,
                "this has %d unknowns, past the limit of %d for stiff", slopes->list.count,
                MOST_STIFF_UNKNOWNS);
    int *arrays = ARENA_ARRAY(front->arena, int, slopes->list.count);
    for (int i = 0; i < slopes->list.count; i++) {
        Variable variable = slopes->list.items[i]->variable;
        check_unknown(front, slopes->list.items[i], slopes->list.items[0]);
        map_put(&stiff->numbers, record_of(front, variable), 0,
                arena_copy(front->arena, &i, sizeof i));
        arrays[i] = array_for(front, variable);
    }
    stiff->request.system =
        (StiffSystem){slopes->list.count, arrays, .reactions = slopes->reactions};
}

// The points at which an unknown moves.
static Box moving_points(const Stiff *stiff, Variable variable, Box selected) {
    Front *front = stiff->front;
    if (!variable.is_scalar)
        exclude_held_points(front, variable.subject, &selected);
    return selected;
}

static void select_points(Stiff *stiff) {
    Front *front = stiff->front;
    StiffRequest *request = &stiff->request;
    Variable first = stiff->slopes->list.items[0]->variable;
    if (first.is_scalar)
        return;
    Selection selection = select_masked(front, front->program->arrays.items[first.subject]);
    request->box = moving_points(stiff, first, selection.box);
    for (int i = 1; i < stiff->slopes->list.count; i++) {
        Box moving = moving_points(stiff, stiff->slopes->list.items[i]->variable, selection.box);
        box_include(&request->box, &moving);
    }
    request->mask = selection.test ? settle(front, selection.test, &request->box) : NULL;
}

static void add_part(Stiff *stiff, int unknown, const SlopeTerm *term) {
    Front *front = stiff->front;
    const Box *box = &stiff->request.box;
    Variable variable = stiff->slopes->list.items[unknown]->variable;
    if (front->cursor.is_init && record_of(front, variable)->is_loaded)
        return;
    stiff->location = term->location;
    refuse_spectral(front, term->value, term->location, "stiff");
    if (term->value->axes & ~box->axes)
        fail_at(front->arena, term->location,
                "this varies along %s, which '%s' does not span; reduce it with over, or fix the "
                "index",
                axis_names(front, term->value->axes & ~box->axes), variable_name(front, variable));
    if (term->value->plain & box->staggered || term->value->staggered & ~box->staggered)
        settle(front, term->value, box); // which names the read that falls between points
    Node *value = rewrite(&stiff->rewriter, term->value, AT_OWN_POINT);
    Box moving = moving_points(stiff, variable, *box);
    value = zero_outside(front->graph, value, &moving, box);
    LIST_APPEND(front->arena, stiff->request.parts,
                (StiffPart){{unknown, term->factor}, value, term->is_rate});
}

// They are settled together, so that what they share is visited once.
static void settle_parts(Stiff *stiff) {
    Front *front = stiff->front;
    int count = stiff->request.parts.count;
    Node **values = ARENA_ARRAY(front->arena, Node *, count);
    for (int i = 0; i < count; i++)
        values[i] = stiff->request.parts.items[i].value;
    Node *list = settle(front, graph_list(front->graph, values, count), &stiff->request.box);
    for (int i = 0; i < count; i++)
        stiff->request.parts.items[i].value = list->operands[i];
}

// Held points are set for the end of the step.
static void assign_results(Stiff *stiff, Node *dt, Node *start_time) {
    Front *front = stiff->front;
    emit_set(front, SCALAR_TIME, graph_binary(front->graph, OP_ADD, start_time, dt));
    for (int i = 0; i < stiff->slopes->list.count; i++)
        note_write(front, stiff->slopes->list.items[i]->variable);
    for (int i = 0; i < stiff->slopes->list.count; i++) {
        Variable variable = stiff->slopes->list.items[i]->variable;
        if (variable.is_scalar)
            assign(front, variable,
                   program_raw_read(front->program, stiff->request.system.arrays[i]));
        else
            emit_held_points(front, variable.subject);
    }
    emit_set(front, SCALAR_TIME, start_time);
}

void translate_stiff(Front *front, Scope scope, const Action *action, Node *dt, Node *start_time) {
    Slopes slopes = gather_slopes(front, scope, &action->body);
    if (slopes.list.count == 0)
        return;
    Stiff stiff = {
        front,
        &slopes,
        {front->program, action->location,
         .settings = {dt, start_time,
                      translate_option(front, scope, action->tolerance, "rtol", USUAL_RTOL),
                      translate_option(front, scope, action->absolute_tolerance, "atol",
                                       USUAL_ATOL),
                      translate_option(front, scope, action->limit, "limit", USUAL_LIMIT),
                      translate_option(front, scope, action->max_step, "max_step", DBL_MAX)}},
        .numbers = {.arena = front->arena}};
    stiff.rewriter = rewriter_create(front->graph, use_running_values, &stiff);
    list_unknowns(&stiff);
    select_points(&stiff);
    for (int i = 0; i < slopes.list.count; i++)
        for (int j = 0; j < slopes.list.items[i]->terms.count; j++)
            add_part(&stiff, i, &slopes.list.items[i]->terms.items[j]);
    settle_parts(&stiff);
    lower_stiff(&stiff.request, front->cursor.block);
    assign_results(&stiff, dt, start_time);
}
