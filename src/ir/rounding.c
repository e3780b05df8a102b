#include "ir/rounding.h"

#include <math.h>

#include "ir/integers.h"
#include "ir/simplify.h"

// In an index, whatever reads no field is worked out in f64.
enum { AS_VALUE, AS_INDEX };

typedef struct {
    bool is_exact;   // a rounding to whole numbers depends on it
    bool is_shifted; // its value is also needed at other points
} Facts;

typedef struct {
    Program *program;
    Graph *graph;
    Type real;
    bool has_fma;
    Facts *facts;           // by node
    const bool *is_integer; // likewise
    Rewriter rewriter;
} Rounding;

// An expression in a statement or routine, and the type that it must get.
typedef struct {
    Node **place;
    Type type;
    const Array *stored; // where it is stored, or NULL
    const Location *location;
} Root;

typedef struct {
    Program *program;
    LIST(Root) list;
} Roots;

static bool is_integer(const Rounding *rounding, const Node *node) {
    return rounding->is_integer[node->id];
}

static bool makes_operand_exact(const Node *node, int operand) {
    return op_is_staircase(node->op) || (node->op == OP_GATHER && operand > 0);
}

static void find_facts(Rounding *rounding, const Roots *roots) {
    Arena *arena = rounding->graph->arena;
    Facts *facts = rounding->facts = ARENA_ARRAY(arena, Facts, rounding->graph->count);
    Node **tops = ARENA_ARRAY(arena, Node *, roots->list.count);
    for (int i = 0; i < roots->list.count; i++) {
        const Root *root = &roots->list.items[i];
        tops[i] = *root->place;
        bool truncates = root->stored && storage_is_integer(root->stored->storage);
        facts[tops[i]->id].is_exact |= truncates || root->type == TYPE_INDEX;
    }
    NodeList nodes = graph_reachable(rounding->graph, tops, roots->list.count);
    rounding->is_integer = find_integer_nodes(rounding->program, nodes);
    for (int i = nodes.count - 1; i >= 0; i--) {
        const Node *node = nodes.items[i];
        for (int j = 0; j < node->count; j++) {
            Facts *operand = &facts[node->operands[j]->id];
            operand->is_exact |= facts[node->id].is_exact || makes_operand_exact(node, j);
            operand->is_shifted |= node->op == OP_SHIFT;
        }
    }
}

// The type in which a node computes when it does not compute in integers.
static Type float_type(const Rounding *rounding, const Node *node, int64_t context) {
    bool is_wide = node_is_uniform(node) || (context == AS_INDEX && !(node->flags & NODE_READS));
    return is_wide ? TYPE_F64 : rounding->real;
}

static Node *typed_as(Rounding *rounding, Node *node, Type type, int64_t context) {
    return graph_convert(rounding->graph, type, rewrite(&rounding->rewriter, node, context));
}

static Node *with_types(Rounding *rounding, const Node *node, Type type, Node **operands) {
    Node wanted = *node;
    wanted.type = type;
    wanted.operands = operands;
    wanted.subject = op_is_pure(node->op) ? 0 : node->subject;
    return graph_node(rounding->graph, wanted);
}

static Node *type_operands_as(Rounding *rounding, const Node *node, Type type, Type operand_type,
                              int64_t context) {
    Node **operands = ARENA_ARRAY(rounding->graph->arena, Node *, node->count);
    for (int i = 0; i < node->count; i++)
        operands[i] = typed_as(rounding, node->operands[i], operand_type, context);
    return with_types(rounding, node, type, operands);
}

// An index against a number is compared exactly, whatever `real` is.
static Node *type_comparison(Rounding *rounding, Node *node, int64_t context) {
    Node *a = node->operands[0];
    Node *b = node->operands[1];
    Type type = float_type(rounding, node, context);
    if (is_integer(rounding, a) && is_integer(rounding, b))
        type = TYPE_INDEX;
    bool swapped = node_is_uniform(a);
    Node *index = swapped ? b : a;
    Node *number = swapped ? a : b;
    if (type != TYPE_F32 || !is_integer(rounding, index) || !node_is_uniform(number))
        return type_operands_as(rounding, node, TYPE_BOOL, type, context);

    // i < s is i < ceil(s), and so on. No order holds with NaN.
    Graph *graph = rounding->graph;
    Node *exact = typed_as(rounding, number, TYPE_F64, context);
    bool rounds_up = (node->op == OP_LESS) != swapped;
    Node *whole = graph_unary(graph, rounds_up ? OP_CEIL : OP_FLOOR, exact);
    bool tests_equality = node->op == OP_EQUAL || node->op == OP_NOT_EQUAL;
    Node *can_hold = graph_binary(graph, OP_EQUAL, exact, tests_equality ? whole : exact);
    Node *operands[2];
    operands[swapped] = typed_as(rounding, index, TYPE_INDEX, context);
    operands[!swapped] = graph_convert(graph, TYPE_INDEX, whole);
    Op op = tests_equality ? OP_EQUAL : node->op;
    Node *holds =
        graph_binary(graph, OP_AND, can_hold, graph_binary(graph, op, operands[0], operands[1]));
    return node->op == OP_NOT_EQUAL ? graph_unary(graph, OP_NOT, holds) : holds;
}

static Node *type_division(Rounding *rounding, Node *node, Type type, int64_t context) {
    Graph *graph = rounding->graph;
    Node *dividend = node->operands[0];
    Node *divisor = node->operands[1];
    bool must_divide = node->subject || rounding->facts[node->id].is_exact ||
                       node_is_uniform(node) || !node_is_uniform(divisor) ||
                       is_integer(rounding, dividend);
    if (must_divide)
        return type_operands_as(rounding, node, type, type, context);
    Node *one = graph_constant(graph, TYPE_F64, (Value){.real = 1});
    Node *reciprocal = graph_convert(
        graph, type,
        graph_binary(graph, OP_DIVIDE, one, typed_as(rounding, divisor, TYPE_F64, context)));
    if (node_is_constant(reciprocal) && !isnormal(node_number(reciprocal)))
        return type_operands_as(rounding, node, type, type, context);
    return graph_binary(graph, OP_MULTIPLY, typed_as(rounding, dividend, type, context),
                        reciprocal);
}

// A product that is also needed elsewhere on the grid is left alone, so that it has one value.
static bool can_fuse(const Rounding *rounding, const Node *term, const Node *typed) {
    return typed->op == OP_MULTIPLY && !node_is_uniform(term) &&
           !rounding->facts[term->id].is_shifted;
}

static Node *type_sum(Rounding *rounding, Node *node, Type type, int64_t context) {
    Graph *graph = rounding->graph;
    Node *a = typed_as(rounding, node->operands[0], type, context);
    Node *b = typed_as(rounding, node->operands[1], type, context);
    bool may_fuse = rounding->has_fma && !rounding->facts[node->id].is_exact && a != b;
    bool subtracts = node->op == OP_SUBTRACT;
    Node *operands[3];
    if (may_fuse && can_fuse(rounding, node->operands[1], b)) {
        operands[0] = subtracts ? graph_unary(graph, OP_NEGATE, b->operands[0]) : b->operands[0];
        operands[1] = b->operands[1];
        operands[2] = a;
    } else if (may_fuse && can_fuse(rounding, node->operands[0], a)) {
        operands[0] = a->operands[0];
        operands[1] = a->operands[1];
        operands[2] = subtracts ? graph_unary(graph, OP_NEGATE, b) : b;
    } else {
        return graph_binary(graph, node->op, a, b);
    }
    return graph_node(graph, (Node){OP_FMA, type, .count = 3, .operands = operands});
}

// Kernels have only the remainder by a positive constant, and no abs, for integers.
static Node *type_integer(Rounding *rounding, Node *node, int64_t context) {
    Graph *graph = rounding->graph;
    bool is_negative_modulo = node->op == OP_MODULO && node_number(node->operands[1]) < 0;
    if (node->op != OP_ABS && !is_negative_modulo)
        return type_operands_as(rounding, node, TYPE_INDEX, TYPE_INDEX, context);
    Node *a = typed_as(rounding, node->operands[0], TYPE_INDEX, context);
    Node *opposite = graph_unary(graph, OP_NEGATE, a);
    if (node->op == OP_ABS)
        return graph_binary(graph, OP_MAX, a, opposite);
    Node *divisor = graph_integer(graph, -(int64_t)node_number(node->operands[1]));
    return graph_unary(graph, OP_NEGATE, graph_binary(graph, OP_MODULO, opposite, divisor));
}

static Node *type_arithmetic(Rounding *rounding, Node *node, int64_t context) {
    Type type = float_type(rounding, node, context);
    if (is_integer(rounding, node))
        return type_integer(rounding, node, context);
    if (node->op == OP_DIVIDE)
        return type_division(rounding, node, type, context);
    if (node->op == OP_ADD || node->op == OP_SUBTRACT)
        return type_sum(rounding, node, type, context);

    // Whole numbers that only just miss being integer arithmetic must still be exact.
    bool is_whole = node->count == 2 && is_integer(rounding, node->operands[0]) &&
                    is_integer(rounding, node->operands[1]);
    if (is_whole && node->op == OP_MODULO)
        type = TYPE_F64;
    return type_operands_as(rounding, node, type, type, context);
}

static Node *type_gather(Rounding *rounding, Node *node, int64_t context) {
    Node *operands[1 + MAX_AXES];
    operands[0] = rewrite(&rounding->rewriter, node->operands[0], context);
    for (int i = 1; i < node->count; i++)
        operands[i] = typed_as(rounding, node->operands[i], TYPE_INDEX, AS_INDEX);
    return with_types(rounding, node, operands[0]->type, operands);
}

// Types a select or a guard whose two branches are given.
static Node *type_choice(Rounding *rounding, Node *node, Node *yes, Node *no, int64_t context) {
    if (node->op == OP_GUARD)
        return with_types(rounding, node, yes->type,
                          (Node *[]){yes, no, node->operands[2], node->operands[3]});
    Node *test = typed_as(rounding, node->operands[0], TYPE_BOOL, context);
    return graph_select(rounding->graph, test, yes, no);
}

static Node *const *branches(const Node *choice) {
    return choice->operands + (choice->op == OP_SELECT);
}

static Node *type_hash(Rounding *rounding, Node *node, int64_t context) {
    if (node->op == OP_BITS) {
        // Adding zero makes the seed -0 the same as 0.
        Graph *graph = rounding->graph;
        Node *seed =
            graph_binary(graph, OP_ADD, typed_as(rounding, node->operands[0], TYPE_F64, AS_VALUE),
                         graph_constant(graph, TYPE_F64, (Value){.real = 0}));
        return with_types(rounding, node, TYPE_INDEX, &seed);
    }
    Type type = node->op == OP_MIX ? TYPE_INDEX : float_type(rounding, node, AS_VALUE);
    return type_operands_as(rounding, node, type, TYPE_INDEX, context);
}

static Node *type_node(Rewriter *rewriter, Node *node, int64_t context) {
    Rounding *rounding = rewriter->data;
    Graph *graph = rounding->graph;
    Type type = is_integer(rounding, node) ? TYPE_INDEX : float_type(rounding, node, context);
    switch (node->op) {
    case OP_CONSTANT:
        return graph_constant(graph, TYPE_F64, node->value);
    case OP_SCALAR:
    case OP_INDEX:
        return graph_leaf(graph, node->op, type, node->subject);
    case OP_COORDINATE:
    case OP_UNKNOWN:
        return graph_leaf(graph, node->op, TYPE_F64, node->subject);
    case OP_LIST:
        return type_operands_as(rounding, node, TYPE_F64, TYPE_F64, AS_VALUE);
    case OP_READ:
        return type_operands_as(rounding, node, type, type, AS_VALUE);
    case OP_TABLE:
        return type_operands_as(rounding, node, type, TYPE_INDEX, AS_INDEX);
    case OP_SHIFT:
        return graph_shift(graph, rewrite(rewriter, node->operands[0], context), node->subject,
                           node->value.integer);
    case OP_GATHER:
        return type_gather(rounding, node, context);
    case OP_SELECT:
    case OP_GUARD:
        return type_choice(rounding, node, typed_as(rounding, branches(node)[0], type, context),
                           typed_as(rounding, branches(node)[1], type, context), context);
    case OP_AND:
    case OP_OR:
    case OP_NOT:
        return type_operands_as(rounding, node, TYPE_BOOL, TYPE_BOOL, context);
    case OP_CONVERT:
        return graph_convert(graph, type, rewrite(rewriter, node->operands[0], AS_INDEX));
    case OP_BITS:
    case OP_MIX:
    case OP_UNIT:
        return type_hash(rounding, node, context);
    default:
        return op_is_comparison(node->op) ? type_comparison(rounding, node, context)
                                          : type_arithmetic(rounding, node, context);
    }
}

// In storage that is wider than `real`, the points that a store leaves alone must keep all bits.
static Node *type_wide_store(Rewriter *rewriter, Node *node, int64_t context) {
    Rounding *rounding = rewriter->data;
    if (node->op == OP_READ && read_is_raw(node))
        return with_types(rounding, node, TYPE_F64, NULL);
    if (node->op == OP_SELECT || node->op == OP_GUARD)
        return type_choice(rounding, node, rewrite(rewriter, branches(node)[0], context),
                           rewrite(rewriter, branches(node)[1], context), AS_VALUE);
    return graph_convert(rounding->graph, TYPE_F64, typed_as(rounding, node, TYPE_F32, AS_VALUE));
}

static void add_root(Roots *roots, Root root) {
    if (*root.place)
        LIST_APPEND(roots->program->graph.arena, roots->list, root);
}

static void add_statement_roots(Statement *statement, void *context) {
    Roots *roots = context;
    Program *program = roots->program;
    NodePlaces places = statement_expressions(program->graph.arena, statement);
    for (int i = 0; i < places.count; i++) {
        Root root = {places.items[i], TYPE_INDEX, NULL, statement->location};
        if (root.place == &statement->value || root.place == &statement->test)
            root.type = statement->kind == STATEMENT_TRANSFORM ? program->real : TYPE_F64;
        if (root.place == &statement->value && statement->kind == STATEMENT_STORE) {
            root.stored = program->arrays.items[statement->target];
            root.type = program_value_type(program, root.stored);
        }
        add_root(roots, root);
    }
}

static Roots find_roots(Program *program) {
    Roots roots = {.program = program};
    for (int i = 0; i < program->routines.count; i++) {
        Routine *routine = program->routines.items[i];
        block_visit(&routine->body, add_statement_roots, &roots);
        add_root(&roots, (Root){&routine->result, TYPE_F64, NULL, routine->location});
    }
    return roots;
}

void fix_rounding(Program *program, bool has_fma) {
    Graph *graph = &program->graph;
    Roots roots = find_roots(program);
    Rewriter simplifier = rewriter_create(graph, simplify_rule, NULL);
    for (int i = 0; i < roots.list.count; i++)
        *roots.list.items[i].place = rewrite(&simplifier, *roots.list.items[i].place, 0);

    Rounding rounding = {
        .program = program, .graph = graph, .real = program->real, .has_fma = has_fma};
    rounding.rewriter = rewriter_create(graph, type_node, &rounding);
    Rewriter wide_stores = rewriter_create(graph, type_wide_store, &rounding);
    find_facts(&rounding, &roots);
    Rounding stiff = rounding;
    stiff.real = TYPE_F64;
    stiff.rewriter = rewriter_create(graph, type_node, &stiff);
    for (int i = 0; i < roots.list.count; i++) {
        const Root *root = &roots.list.items[i];
        graph->location = root->location;
        int64_t context = root->type == TYPE_INDEX ? AS_INDEX : AS_VALUE;
        if ((*root->place)->op == OP_LIST)
            *root->place = rewrite(&stiff.rewriter, *root->place, AS_VALUE);
        else if (root->stored && root->type != program->real)
            *root->place = rewrite(&wide_stores, *root->place, 0);
        else
            *root->place = typed_as(&rounding, *root->place, root->type, context);
    }
}
