// The expression graph. Nodes are hash-consed and never change, so equal means identical.
#ifndef SJ_IR_GRAPH_H
#define SJ_IR_GRAPH_H

#include "base/arena.h"
#include "base/map.h"
#include "base/source.h"
#include "ir/grid.h"
#include "ir/operators.h"

// Each is true of a node if it is true of an operand.
enum {
    NODE_ON_GRID = 1,    // the host cannot work it out from scalars
    NODE_READS = 2,      // it reads an array
    NODE_OPEN = 4,       // it depends on the axes of a target that is not known yet
    NODE_NEEDS_PASS = 8, // it holds a reduction, sample or transform, which takes its own kernel
    NODE_RUNNING = 128,  // it changes during a stiff statement
};

// In the front end, these are passed on too, as far as a reduction, a fixed index or a transform.
enum {
    NODE_SPATIAL = 16,   // it varies from point to point
    NODE_SPECTRAL = 32,  // it varies from mode to mode
    NODE_ALL_MODES = 64, // it involves a complex value's spectrum
    NODE_DOMAIN = NODE_SPATIAL | NODE_SPECTRAL | NODE_ALL_MODES
};

// The bits of the `value` of a spectrum or a transform.
enum { IS_IMAGINARY = 1, IS_OF_COMPLEX = 2 };

typedef struct Node Node;

struct Node {
    Op op;
    Type type;
    int subject;
    Value value;
    int count;
    Node **operands;

    int id; // operands have smaller ones
    int depth;
    unsigned flags;
    AxisSet axes;             // it varies along these
    AxisSet plain, staggered; // its reads land only if it is evaluated at such points

    const Location *origin; // where it was last written, for messages; may be NULL
    unsigned visit;
};

typedef LIST(Node *) NodeList;

typedef struct {
    Arena *arena;
    Node **slots;
    int count, capacity;
    int depth_limit;
    unsigned visit;
    const Location *location; // what a limit is blamed on
} Graph;

typedef enum { REDUCE_SUM, REDUCE_MIN, REDUCE_MAX, REDUCE_LAST } Reduction;

typedef struct {
    Reduction reduction;
    AxisSet staggered;
} ReduceDetail;

Value reduce_detail_pack(ReduceDetail detail);
ReduceDetail reduce_detail(const Node *node);
double reduction_identity(Reduction reduction);

static inline Op reduction_operator(Reduction reduction) {
    return reduction == REDUCE_MIN ? OP_MIN : reduction == REDUCE_MAX ? OP_MAX : OP_ADD;
}

double reduction_combine(Reduction reduction, double total, double value);

// The node with the first six members of `wanted`, or a simpler one with exactly its value.
// For a read, `wanted` also gives the array's axes and staggering.
Node *graph_node(Graph *graph, Node wanted);
Node *graph_with_operands(Graph *graph, const Node *node, Node **operands);

Node *graph_constant(Graph *graph, Type type, Value value);
Node *graph_number(Graph *graph, double value);
Node *graph_integer(Graph *graph, int64_t value);
Node *graph_truth(Graph *graph, bool value);
Node *graph_leaf(Graph *graph, Op op, Type type, int subject);
Node *graph_list(Graph *graph, Node **items, int count);

// These take their type from the last operand; a test of typed operands gives a bool.
Node *graph_unary(Graph *graph, Op op, Node *a);
Node *graph_binary(Graph *graph, Op op, Node *a, Node *b);
Node *graph_select(Graph *graph, Node *test, Node *yes, Node *no);
Node *graph_convert(Graph *graph, Type type, Node *a);
Node *graph_shift(Graph *graph, Node *a, int axis, int64_t halves);
Node *graph_guard(Graph *graph, int axis, int64_t low, int64_t high, Node *inside, Node *outside);

static inline bool node_is_constant(const Node *node) {
    return node->op == OP_CONSTANT;
}

static inline bool node_is_uniform(const Node *node) {
    return !(node->flags & NODE_ON_GRID);
}

static inline bool node_is_running(const Node *node) {
    return (node->flags & NODE_RUNNING) != 0;
}

static inline bool node_is_spectral(const Node *node) {
    return (node->flags & NODE_SPECTRAL) != 0;
}

// The value of a constant of any type.
static inline double node_number(const Node *node) {
    return type_is_integer(node->type) ? (double)node->value.integer : node->value.real;
}

static inline bool node_equals_number(const Node *node, double number) {
    return node_is_constant(node) && node_number(node) == number;
}

// Everything under the roots, once each, operands first. NULL roots are skipped.
NodeList graph_reachable(Graph *graph, Node *const *roots, int count);

// Whether it reads an array or a scalar. NULL does not.
bool graph_can_change(Graph *graph, Node *node);

// A pass over the graph. `rule` gives a node's replacement, and is asked once for each context.
typedef struct Rewriter Rewriter;
typedef Node *RewriteRule(Rewriter *rewriter, Node *node, int64_t context);

struct Rewriter {
    Graph *graph;
    RewriteRule *rule;
    void *data;
    Map done;
};

Rewriter rewriter_create(Graph *graph, RewriteRule *rule, void *data);
Node *rewrite(Rewriter *rewriter, Node *node, int64_t context);
Node *rewrite_operands(Rewriter *rewriter, Node *node, int64_t context);

#endif
