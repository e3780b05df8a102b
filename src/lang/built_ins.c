// The table of built-in functions, and the simple ones among them.
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "ir/fold.h"
#include "lang/decimal_comma.h"
#include "lang/front.h"

typedef struct {
    const char *name;
    Node *(*expand)(const Call *call);
    int detail;
    int fewest, most; // arguments
    bool takes_for, takes_where;
} BuiltIn;

Node *call_argument(const Call *call, int index) {
    Node *value = evaluate_value(call->front, call->scope, call->syntax->items.items[index]);
    call->front->graph->location = call->syntax->location;
    return value;
}

Node *call_unrolled(const Call *call, Op op) {
    Front *front = call->front;
    const Expression *syntax = call->syntax;
    if (syntax->items.count != 1 || syntax->condition || syntax->over.count)
        fail_at(front->arena, syntax->location,
                "with for, %s takes one expression, and no where or over", syntax->name);
    Turns turns = evaluate_range(front, call->scope, syntax->range);
    NodeList terms = {0};
    for (int64_t turn = turns.first; turn < turns.limit; turn++) {
        Scope scope = scope_of_turn(front, call->scope, syntax->range, turn);
        LIST_APPEND(front->arena, terms, evaluate_value(front, scope, syntax->items.items[0]));
    }
    if (terms.count == 0)
        return graph_number(front->graph, op == OP_ADD ? 0 : op == OP_MIN ? INFINITY : -INFINITY);
    return combine_terms(front->graph, op, terms.items, terms.count);
}

static Node *call_extreme(const Call *call) {
    const Expression *syntax = call->syntax;
    if (syntax->range)
        return call_unrolled(call, (Op)call->detail);
    if (syntax->items.count < 2)
        fail_at(call->front->arena, syntax->location,
                "%s takes two or more arguments; over the grid, use %sval", syntax->name,
                syntax->name);
    Node **terms = ARENA_ARRAY(call->front->arena, Node *, syntax->items.count);
    for (int i = 0; i < syntax->items.count; i++)
        terms[i] = call_argument(call, i);
    return combine_terms(call->front->graph, (Op)call->detail, terms, syntax->items.count);
}

static Node *call_operator(const Call *call) {
    Graph *graph = call->front->graph;
    Op op = (Op)call->detail;
    Node *first = call_argument(call, 0);
    if (call->syntax->items.count == 1) {
        Node *value = graph_unary(graph, op, first);
        value->origin = call->syntax->location;
        return value;
    }
    Node *second = call_argument(call, 1);
    return op == OP_POW ? raise_to_power(graph, first, second)
                        : graph_binary(graph, op, first, second);
}

// The absent term keeps the points of the other part.
static Node *call_part(const Call *call) {
    Graph *graph = call->front->graph;
    Node *value = call_argument(call, 0);
    Node *part = complex_part(graph, value, (ComplexPart)call->detail);
    Node *other = complex_part(graph, value, (ComplexPart)!call->detail);
    if (part->axes == value->axes && part->flags == value->flags)
        return part;
    return graph_binary(graph, OP_ADD, part,
                        graph_binary(graph, OP_MULTIPLY, graph_absent_term(graph), other));
}

static Node *call_conjugate(const Call *call) {
    return complex_conjugate(call->front->graph, call_argument(call, 0));
}

static const BuiltIn BUILT_INS[] = {
    {"min", call_extreme, OP_MIN, 1, INT_MAX, .takes_for = true},
    {"max", call_extreme, OP_MAX, 1, INT_MAX, .takes_for = true},
    {"random", call_operator, OP_RANDOM, 1, .most = 1},
    {"inner", call_operator, OP_INNER, 1, .most = 1},
    {"shift", call_shift, 0, 3, .most = 3},
    {"diff", call_difference, DIFFERENCE_FIRST, 2, .most = 3},
    {"diff2", call_difference, DIFFERENCE_SECOND, 2, .most = 3},
    {"sdiff", call_difference, DIFFERENCE_HALF, 2, .most = 3},
    {"avg", call_difference, DIFFERENCE_MEAN, 2, .most = 3},
    {"laplace", call_laplace, 0, 1, .most = 2},
    {"probe", call_probe, 0, 2, .most = 1 + MAX_ARRAY_AXES},
    {"deposit", call_deposit, 0, 2, .most = 1 + MAX_ARRAY_AXES},
    {"fft", call_fft, 0, 1, .most = 1},
    {"ifft", call_ifft, 0, 1, .most = 1},
    {"dealias", call_dealias, 0, 1, .most = 1},
    {"re", call_part, PART_REAL, 1, .most = 1},
    {"im", call_part, PART_IMAGINARY, 1, .most = 1},
    {"conj", call_conjugate, 0, 1, .most = 1},
    {"sum", call_reduction, REDUCE_SUM, 1, 1, .takes_for = true, .takes_where = true},
    {"mean", call_reduction, REDUCE_MEAN, 1, 1, .takes_where = true},
    {"minval", call_reduction, REDUCE_MIN, 1, 1, .takes_where = true},
    {"maxval", call_reduction, REDUCE_MAX, 1, 1, .takes_where = true},
};

// Those of the table above, then the operators that have a name.
static BuiltIn built_in_at(int index) {
    if (index < COUNT_OF(BUILT_INS))
        return BUILT_INS[index];
    int op = FIRST_NAMED_OP + index - COUNT_OF(BUILT_INS);
    if (op >= OP_COUNT)
        return (BuiltIn){0};
    int operands = OPERATORS[op].operands;
    return (BuiltIn){OPERATORS[op].name, call_operator, op, operands, .most = operands};
}

const char *built_in_name(int index) {
    return built_in_at(index).name;
}

// Its name is NULL if there is none.
static BuiltIn find_built_in(const char *name) {
    int index = 0;
    while (built_in_name(index) && strcmp(built_in_name(index), name) != 0)
        index++;
    return built_in_at(index);
}

bool is_built_in_function(const char *name) {
    return find_built_in(name).name != NULL;
}

static void check_form(Front *front, const BuiltIn *built_in, const Expression *syntax) {
    int count = syntax->items.count;
    if (count < built_in->fewest || count > built_in->most) {
        bool is_fixed = built_in->fewest == built_in->most;
        int limit = count < built_in->fewest ? built_in->fewest : built_in->most;
        const char *bound = count < built_in->fewest ? "at least " : "at most ";
        fail_at(front->arena, syntax->location, "%s takes %s%d argument%s, but has %d here%s",
                syntax->name, is_fixed ? "" : bound, limit, limit == 1 ? "" : "s", count,
                decimal_comma_hint(syntax->items));
    }
    if (syntax->range && !built_in->takes_for)
        fail_at(front->arena, syntax->location, "%s takes no for; sum, min and max do",
                syntax->name);
    if ((syntax->condition || syntax->over.count) && !built_in->takes_where)
        fail_at(front->arena, syntax->location,
                "%s takes no where or over; sum, mean, minval and maxval do", syntax->name);
}

Node *call_built_in(Front *front, Scope scope, const Expression *syntax) {
    BuiltIn built_in = find_built_in(syntax->name);
    if (!built_in.name)
        refuse_name(front, scope, (Name){syntax->name, syntax->location});
    check_form(front, &built_in, syntax);
    return built_in.expand(&(Call){front, scope, syntax, built_in.detail});
}
