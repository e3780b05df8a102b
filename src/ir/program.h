// The core program: arrays, scalars, and a few kinds of statement over one expression graph.
// A statement reads only values from before it. Everything lives in the graph's arena.
#ifndef SJ_IR_PROGRAM_H
#define SJ_IR_PROGRAM_H

#include "ir/complex.h"
#include "ir/transform.h"

typedef enum {
    RULE_NONE, // a read beyond gives NaN
    RULE_FILL,
    RULE_CLAMP,
    RULE_MIRROR, // `gradient 0`; this and the rest start from the mirror point
    RULE_VALUE,
    RULE_GRADIENT,
    RULE_ROBIN
} Rule;

static inline bool rule_mirrors(Rule rule) {
    return rule >= RULE_MIRROR;
}

enum { NO_FIELD = -1, NO_SOURCE = -1 };

// What an array's indices count: points, or the modes of rfftn or of fftn.
typedef enum { DOMAIN_GRID, DOMAIN_HALF_SPECTRUM, DOMAIN_SPECTRUM } Domain;

// One component of a field, or a temporary. A temporary may start below index 0.
typedef struct {
    const char *name;
    int field;      // whose component it is
    int source;     // the array of which it is a snapshot
    bool is_result; // it holds an output
    Storage storage;
    Box box;
    AxisSet wraps;
    Rule rules[MAX_AXES][2];
    Domain domain;
    bool is_complex; // it has one part, and the real part's array is followed by the imaginary's
    ComplexPart part;
} Array;

enum { OPERANDS_PER_AXIS = 4, MOST_RULE_OPERANDS = OPERANDS_PER_AXIS * MAX_ARRAY_AXES };

// Where a read's operands have the expressions of a side's rule; robin has a second after it.
static inline int rule_operand(const Array *array, int axis, Side side) {
    return OPERANDS_PER_AXIS * axis_rank(array->box.axes, axis) + 2 * (int)side;
}

typedef struct {
    const char *name;
    int first_array, component_count;
    bool has_components;
    int parts; // arrays for each component
} Field;

static inline int field_array_count(const Field *field) {
    return field->component_count * field->parts;
}

enum { SCALAR_TIME, SCALAR_STEP, SCALAR_ITERATIONS, BUILT_IN_SCALARS };

typedef struct {
    const char *name; // NULL for a temporary
    double initial;
    int source;         // the scalar of which it is a snapshot
    bool is_reassigned; // other temporaries are assigned by one statement only
} Scalar;

typedef struct {
    const double *values;
    int count;
} Table;

// The statement changes nothing at indices outside low <= i < high, which are worked out from
// scalars. Either may be NULL.
typedef struct {
    int axis;
    Node *low, *high;
} Limit;

typedef LIST(Limit) LimitList;

typedef enum {
    STATEMENT_STORE,      // array = value, over the box
    STATEMENT_ACCUMULATE, // array[indices] combines with value, for each point of the box
    STATEMENT_TRANSFORM,  // array = a part of the transform of `value` + I `test`, both raw reads
    STATEMENT_REDUCE,     // scalar = the combination of value over the box
    STATEMENT_SET,        // scalar = value
    STATEMENT_IF,         // test, body, otherwise
    STATEMENT_REPEAT,     // at most `value` times; the test, if any, follows the body
    STATEMENT_ASSERT,     // test, and a message or a notice
    STATEMENT_STIFF       // integrates a system in place, at points of the box where any test holds
} StatementKind;

// What an assertion of the compiler's own says: each text, with the next scalar after it.
enum { NOTICE_SCALARS = 2 };

typedef struct {
    const char *texts[NOTICE_SCALARS + 1]; // the last ones may be NULL
    int scalars[NOTICE_SCALARS];
    bool is_warning;
} Notice;

typedef struct StiffSystem StiffSystem;
typedef struct Statement Statement;
typedef LIST(Statement *) Block;

struct Statement {
    StatementKind kind;
    const Location *location; // shared by all that came from one statement of the spec
    int target;
    Box box;
    LimitList limits;
    Reduction reduction;
    Node *indices[MAX_ARRAY_AXES];
    Node *value, *test;
    Block body, otherwise;
    const char *message;
    const Notice *notice;
    const StiffSystem *stiff;
    const Transform *transform;
    ComplexPart part;  // the two parts of a transform are consecutive statements
    const char *solve; // the method of the solve that it belongs to, or NULL
};

static inline bool statement_writes_array(const Statement *statement) {
    return statement->kind <= STATEMENT_TRANSFORM;
}

// All the arrays that it assigns, of which a stiff statement has many.
typedef struct {
    const int *items;
    int count;
} Targets;

Targets statement_targets(const Statement *statement);

static inline bool statement_writes_scalar(const Statement *statement) {
    return statement->kind == STATEMENT_REDUCE || statement->kind == STATEMENT_SET;
}

typedef enum {
    ROUTINE_INIT,
    ROUTINE_STEP,
    ROUTINE_STEP_LIMIT, // these three are the parts of the `run` line
    ROUTINE_END_TIME,
    ROUTINE_UNTIL,
    ROUTINE_PROC,
    ROUTINE_NUMBER, // outputs
    ROUTINE_GRID
} RoutineKind;

typedef struct {
    RoutineKind kind;
    const char *name;
    const Location *location;
    Block body;
    Node *result;        // a number, worked out after the body; may be NULL
    int result_array;    // for ROUTINE_GRID
    const char *failure; // why the host cannot call this proc, or NULL
} Routine;

// A run may come to it again and again, so its speed matters.
static inline bool routine_is_hot(const Routine *routine) {
    return routine->kind == ROUTINE_STEP || routine->kind == ROUTINE_PROC ||
           routine->kind == ROUTINE_UNTIL;
}

// A const, an axis size or a spacing: a constant, or a list of them.
typedef struct {
    const char *name;
    const Node *value;
} Constant;

typedef struct {
    Graph graph;
    Type real;
    Axis axes[MAX_AXES];
    int axis_count;
    LIST(Constant) constants;
    LIST(Field) fields;
    LIST(Array *) arrays;
    LIST(Scalar) scalars;
    LIST(Table) tables;
    LIST(Routine *) routines;
    double loosest_tolerance; // of its iterative solves and stiff statements, if known; or 0
} Program;

int program_add_array(Program *program, Array array);
int program_add_temporary(Program *program, const char *name, Storage storage, const Box *box);
int program_add_scalar(Program *program, const char *name);

// Appends a transform of one or two arrays, each with just its input's box. Gives raw reads of the
// parts of the result, and returns how many there are.
int program_add_transform(Program *program, Block *block, const Location *location,
                          const Transform *transform, Node *const inputs[PART_COUNT],
                          Node *outputs[PART_COUNT]);

// How many arrays belong to fields. They come first.
int program_field_arrays(const Program *program);

// How many scalars have names. They come first, in the same order in every translation of a spec.
int program_named_scalars(const Program *program);

// The first routine of a kind, or NULL.
Routine *program_routine(const Program *program, RoutineKind kind);

Storage program_real_storage(const Program *program);
double program_real_epsilon(const Program *program);

// The narrowest type, no narrower than `real`, that holds all of an array's values.
Type program_value_type(const Program *program, const Array *array);

bool array_has_points_on_sides(const Program *program, const Array *array, int axis);

// Whether its points on that side are held at the value of its rule.
bool array_holds_side(const Program *program, const Array *array, int axis, Side side);

// `rules` has the expressions that rule_operand places, or is NULL if no rule needs any.
Node *program_read(Program *program, int array, Node **rules);

// A read of an array with no rule expressions, so only of its own points. It is not rounded to
// `real`, so storing it back changes nothing.
Node *program_raw_read(Program *program, int array);

static inline bool read_is_raw(const Node *read) {
    return read->value.integer == 1;
}

// The same read, of another array with the same axes.
Node *program_redirect_read(Rewriter *rewriter, Node *read, int array);

// Where a statement keeps its expressions, some of which are NULL. Nested blocks do not count.
typedef LIST(Node **) NodePlaces;
NodePlaces statement_expressions(Arena *arena, Statement *statement);
NodeList statement_nodes(Graph *graph, Statement *statement);
void statement_rewrite(Statement *statement, Rewriter *rewriter);

// Calls `visit` on each statement of the block and of those nested in it, in order.
void block_visit(const Block *block, void (*visit)(Statement *statement, void *context),
                 void *context);

#endif
