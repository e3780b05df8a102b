#include "lower/linear.h"

#include <string.h>

#include "ir/fold.h"
#include "lower/builder.h"

enum { NO_UNKNOWN = -1, MOST_TERMS = 1024 };

typedef struct {
    LinearSystem *system;
    Builder arithmetic;
    const Location *location;
    Map terms; // by node
} Analysis;

static const TermList NO_TERMS = {0};

static int unknown_read_by(const LinearSystem *system, const Node *node) {
    for (int i = 0; i < system->count && node->op == OP_READ; i++)
        if (system->equations[i].array == node->subject)
            return i;
    return NO_UNKNOWN;
}

static _Noreturn void refuse(const Analysis *analysis, const TermList *terms, const char *cause) {
    fail_at(
        analysis->arithmetic.graph->arena, analysis->location,
        "this equation is not linear in '%s' at constant offsets, since %s. To hold a factor at "
        "its present value, name it with a let before the solve",
        unknown_array(analysis->system, terms->items[0].unknown)->name, cause);
}

static void add_term(Analysis *analysis, TermList *terms, Term term) {
    Arena *arena = analysis->arithmetic.graph->arena;
    for (int i = 0; i < terms->count; i++) {
        Term *known = &terms->items[i];
        if (known->unknown == term.unknown &&
            !memcmp(known->halves, term.halves, sizeof term.halves)) {
            known->coefficient = plus(&analysis->arithmetic, known->coefficient, term.coefficient);
            return;
        }
    }
    if (terms->count == MOST_TERMS)
        fail_at(arena, analysis->location,
                "this equation reads its unknowns at more than the limit of %d offsets",
                MOST_TERMS);
    LIST_APPEND(arena, *terms, term);
}

// Whether the node is linear in that operand, if the others do not change.
static bool is_linear_in(const Node *node, int operand) {
    switch (node->op) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_NEGATE:
    case OP_SHIFT:
        return true;
    case OP_DIVIDE:
        return operand == 0;
    case OP_SELECT:
        return operand > 0;
    default:
        return false;
    }
}

// The node with `parts` for the operands in which it is linear. NULL is zero, except as a factor.
static Node *with_parts(Builder *builder, const Node *node, Node *const *parts) {
    Node *const *operands = node->operands;
    if (!parts[0] && !parts[1] && !parts[2])
        return NULL;
    switch (node->op) {
    case OP_ADD:
        return plus(builder, parts[0], parts[1]);
    case OP_SUBTRACT:
        return minus(builder, parts[0], parts[1]);
    case OP_SELECT:
        return choose(builder, operands[0], parts[1], parts[2]);
    default:
        return graph_with_operands(builder->graph, node,
                                   (Node *[]){parts[0] ? parts[0] : operands[0],
                                              parts[1] ? parts[1] : operands[node->count - 1]});
    }
}

static const char *describe_fault(const Node *node) {
    switch (node->op) {
    case OP_MULTIPLY:
        return "unknowns are multiplied together";
    case OP_DIVIDE:
        return "it divides by an unknown";
    case OP_READ:
        return "a boundary rule reads an unknown";
    case OP_GATHER:
        return "an unknown is read at a fixed or computed index, or gives one";
    case OP_REDUCE:
    case OP_FFT:
    case OP_DEPOSIT:
        return "an unknown is inside a reduction, transform or deposit";
    default:
        return node->op >= (Op)FIRST_NAMED_OP ? "an unknown is inside a function or power"
                                              : "an unknown is tested, or used as an index";
    }
}

static const TermList *terms_of(Analysis *analysis, Node *node);

static void add_operand_terms(Analysis *analysis, const Node *node, int operand, TermList *terms) {
    const TermList *inner = terms_of(analysis, node->operands[operand]);
    bool is_second_factor = node->op == OP_MULTIPLY && terms->count > 0;
    if (inner->count > 0 && (!is_linear_in(node, operand) || is_second_factor))
        refuse(analysis, inner, describe_fault(node));
    for (int i = 0; i < inner->count; i++) {
        Term term = inner->items[i];
        Node *parts[3] = {0};
        parts[operand] = term.coefficient;
        term.coefficient = with_parts(&analysis->arithmetic, node, parts);
        if (node->op == OP_SHIFT &&
            has_axis(unknown_array(analysis->system, term.unknown)->box.axes, node->subject))
            term.halves[node->subject] += node->value.integer;
        add_term(analysis, terms, term);
    }
}

static const TermList *terms_of(Analysis *analysis, Node *node) {
    if (!(node->flags & NODE_READS))
        return &NO_TERMS;
    TermList *terms = map_get(&analysis->terms, node, 0);
    if (terms)
        return terms;
    terms = ARENA_NEW(analysis->terms.arena, TermList);
    for (int i = 0; i < node->count; i++)
        add_operand_terms(analysis, node, i, terms);
    int unknown = unknown_read_by(analysis->system, node);
    if (unknown != NO_UNKNOWN) {
        analysis->system->equations[unknown].read = node;
        add_term(analysis, terms, (Term){unknown, .coefficient = number(&analysis->arithmetic, 1)});
    }
    map_put(&analysis->terms, node, 0, terms);
    return terms;
}

void linear_find_terms(LinearSystem *system) {
    Graph *graph = &system->program->graph;
    Analysis analysis = {
        system, {system->program, .graph = graph}, .terms = {.arena = graph->arena}};
    for (int i = 0; i < system->count; i++) {
        Equation *equation = &system->equations[i];
        analysis.location = equation->location;
        const TermList *terms = terms_of(&analysis, equation->residual);
        equation->terms = (TermList){0};
        for (int j = 0; j < terms->count; j++)
            if (!node_equals_number(terms->items[j].coefficient, 0))
                LIST_APPEND(graph->arena, equation->terms, terms->items[j]);
    }
}

typedef struct {
    const LinearSystem *system;
    Node *const *values;
    Builder arithmetic;
} Substitution;

// An absent term stands for NULL, which a rewriter cannot give.
static Node *applied(Rewriter *rewriter, Node *node, int64_t context) {
    Substitution *substitution = rewriter->data;
    int unknown = unknown_read_by(substitution->system, node);
    Node *parts[3] = {0};
    for (int i = 0; i < node->count && (node->flags & NODE_READS); i++) {
        Node *part = is_linear_in(node, i) ? rewrite(rewriter, node->operands[i], context) : NULL;
        if (part && !node_is_absent_term(part))
            parts[i] = part;
    }
    Node *result = unknown != NO_UNKNOWN ? substitution->values[unknown]
                                         : with_parts(&substitution->arithmetic, node, parts);
    return result ? result : graph_absent_term(rewriter->graph);
}

static Node *substituted(Rewriter *rewriter, Node *node, int64_t context) {
    const Substitution *substitution = rewriter->data;
    int unknown = unknown_read_by(substitution->system, node);
    if (unknown == NO_UNKNOWN)
        return rewrite_operands(rewriter, node, context);
    return substitution->values[unknown] ? substitution->values[unknown]
                                         : graph_absent_term(rewriter->graph);
}

static Node *rewrite_residual(const LinearSystem *system, int equation, Node *const *values,
                              RewriteRule *rule) {
    Graph *graph = &system->program->graph;
    Substitution substitution = {system, values, {system->program, .graph = graph}};
    Rewriter rewriter = rewriter_create(graph, rule, &substitution);
    Node *result = rewrite(&rewriter, system->equations[equation].residual, 0);
    return node_is_absent_term(result) ? NULL : result;
}

Node *linear_apply(const LinearSystem *system, int equation, Node *const *values) {
    return rewrite_residual(system, equation, values, applied);
}

Node *linear_residual(const LinearSystem *system, int equation, Node *const *values) {
    return rewrite_residual(system, equation, values, substituted);
}

Node *mirrored_coefficient(const TermList *terms, const Term *term, int axis) {
    Term image = *term;
    image.halves[axis] *= -1;
    for (int i = 0; i < terms->count; i++)
        if (terms->items[i].unknown == image.unknown &&
            !memcmp(terms->items[i].halves, image.halves, sizeof image.halves))
            return terms->items[i].coefficient;
    return NULL;
}

bool term_is_diagonal(const Term *term, int equation) {
    for (int axis = 0; axis < MAX_AXES; axis++)
        if (term->halves[axis] != 0)
            return false;
    return term->unknown == equation;
}

bool linear_may_have_lone_points(const LinearSystem *system) {
    const TermList *terms = &system->equations[0].terms;
    bool varies = false;
    for (int i = 0; i < terms->count; i++) {
        bool is_uniform = node_is_uniform(terms->items[i].coefficient);
        if (is_uniform && !term_is_diagonal(&terms->items[i], 0))
            return false;
        varies |= !is_uniform;
    }
    return varies && system->count == 1;
}

bool linear_halves_side(const LinearSystem *system, int unknown, int axis, Side side) {
    const Array *array = unknown_array(system, unknown);
    Rule rule = array->rules[axis][side];
    return rule_mirrors(rule) && rule != RULE_VALUE &&
           array_has_points_on_sides(system->program, array, axis);
}
