// What the files of the front end share. Values are untyped nodes: a table or a set of components
// is a list node, and an axis is its coordinate.
#ifndef SJ_LANG_FRONT_H
#define SJ_LANG_FRONT_H

#include "lang/translate.h"

typedef struct Local Local;

struct Local {
    const char *name;
    Node *value;
    const Local *outer;
};

typedef struct {
    const Local *locals;
    int visible; // how many top-level names had been declared
} Scope;

typedef enum {
    SYMBOL_VALUE, // a const, or a name that an axis brings
    SYMBOL_SCALAR,
    SYMBOL_FIELD,
    SYMBOL_COMPONENT,
    SYMBOL_DEF, // also an output
    SYMBOL_PROC
} SymbolKind;

typedef struct {
    SymbolKind kind;
    Name name;
    int order;
    int subject; // the scalar, field or array
    Node *value;
    const Declaration *declaration;
    bool was_masked; // a proc that has been called under `where`
} Symbol;

// The `where`s around a statement, innermost first.
typedef struct Mask Mask;

struct Mask {
    Node *condition;
    bool is_else;
    const Location *location;
    const Mask *outer;
};

// An unrolled `for`, timed by Front.writes.
typedef struct Unrolling Unrolling;

struct Unrolling {
    int64_t start, turn_start;
    const Unrolling *outer;
};

// A scalar or an array that can be assigned.
typedef struct {
    bool is_scalar;
    int subject;
} Variable;

// What the front end knows of a variable.
typedef struct {
    int snapshot; // holds its value if `snapshot_block` is the current block number
    int64_t snapshot_block, last_write;
    bool is_loaded;
    bool is_expanding_rules;
    const RuleSyntax *rules[MAX_AXES][2];
    Scope rule_scopes[MAX_AXES][2];
    Node *reads[2]; // of a field, outside and inside `init`
} Record;

// Where statements are being put. It starts afresh with each routine.
typedef struct {
    Block *block;
    const Location *location;
    const Mask *mask;
    const Unrolling *unrolling;
    bool is_init;
    int depth;
} Cursor;

typedef struct {
    Arena *arena;
    Program *program;
    Graph *graph;
    const Settings *settings;
    Map symbols_by_name;
    LIST(Symbol *) symbols;
    AxisSet default_axes;
    bool has_declarations; // all are known, so fields can be read
    Cursor cursor;
    Map records;          // by variable
    Map expansions;       // of a def for its arguments, or of a field into its components
    Map tables;           // their numbers, by list
    Map hoisted;          // the scalar that holds a reduction, by `writes`
    Map warned;           // the statements that have been warned of
    Map transforms;       // their descriptions, and their results by `block_number`
    Map solvers;          // what solves with one operator share
    int64_t block_number; // changes wherever control flow can enter or leave
    int64_t writes;       // changes then too, and with each assignment
    int64_t work;
    int statement_count;
} Front;

// names.c
Symbol *declare_symbol(Front *front, SymbolKind kind, Name name);
const Local *find_local(Scope scope, const char *name);
Symbol *find_symbol(const Front *front, Scope scope, const char *name);
Scope current_scope(const Front *front); // of the next declaration
Scope scope_with(Front *front, Scope scope, const char *name, Node *value);
_Noreturn void refuse_name(Front *front, Scope scope, Name name);
int resolve_axis(Front *front, Scope scope, Name name);
AxisSet resolve_axes(Front *front, Scope scope, NameList names);
const char *axis_names(Front *front, AxisSet axes);
void check_names(Front *front, Scope scope, const Expression *expression);

// evaluate.c
Node *evaluate(Front *front, Scope scope, const Expression *expression);
Node *evaluate_value(Front *front, Scope scope, const Expression *expression); // not a list
double evaluate_constant(Front *front, Scope scope, const Expression *expression, const char *what);
int64_t evaluate_whole(Front *front, Scope scope, const Expression *expression, const char *what);
Node *built_in_value(Front *front, Name name); // NULL if there is none
Node *raise_to_power(Graph *graph, Node *base, Node *exponent);
Node *weighted(Graph *graph, double weight, Node *value);
Node *combine_terms(Graph *graph, Op op, Node *const *terms, int count);
void front_enter(Front *front, const Location *location);
void front_leave(Front *front);

typedef struct {
    int64_t first, limit;
} Turns;
Turns evaluate_range(Front *front, Scope scope, const Range *range);
Scope scope_of_turn(Front *front, Scope scope, const Range *range, int64_t turn);

// A call of something built in, with its arguments not yet evaluated.
typedef struct {
    Front *front;
    Scope scope;
    const Expression *syntax;
    int detail; // from the table of built-ins
} Call;

// built_ins.c
Node *call_built_in(Front *front, Scope scope, const Expression *syntax);
bool is_built_in_function(const char *name);
const char *built_in_name(int index); // NULL past the last
Node *call_argument(const Call *call, int index);
Node *call_unrolled(const Call *call, Op op);

// differences.c
typedef enum { DIFFERENCE_FIRST, DIFFERENCE_SECOND, DIFFERENCE_HALF, DIFFERENCE_MEAN } Difference;
Node *call_shift(const Call *call);
Node *call_difference(const Call *call);
Node *call_laplace(const Call *call);

// brackets.c
Node *evaluate_brackets(Front *front, Scope scope, const Expression *syntax);
int64_t half_spacings(Front *front, double offset, const Location *location);
Node *shifted(Front *front, Node *value, int axis, int64_t halves, const Location *location);
// The axes that `count` positions refer to. It may close `value` over them.
AxisSet positional_axes(Front *front, Node **value, int count);
Node *gathered(Front *front, Node *value, AxisSet axes, Node *const *indices,
               const Location *location);
Node *sampled(Front *front, Node *value);
// Stands in a list for an entry below the start of its range. It is NaN if picked at run time.
Node *absent_entry(Graph *graph);

// interpolation.c
Node *call_probe(const Call *call);
Node *call_deposit(const Call *call);
Node *expand_deposit(Front *front, const Node *deposit, AxisSet axes, AxisSet staggered);
// A condition that holds wherever a deposit from one source is not zero, or NULL.
Node *deposit_support(Front *front, const Node *deposit, const Box *box);

// reductions.c
enum { REDUCE_MEAN = REDUCE_LAST + 1 };
Node *call_reduction(const Call *call);
Node *hoist_numbers(Front *front, Node *value);
Node *hoist_partial_reductions(Front *front, Node *value, const Box *box);

// spectra.c
Node *call_fft(const Call *call);
Node *call_ifft(const Call *call);
Node *call_dealias(const Call *call);
Node *wavenumber(Front *front, int axis, const Location *location);
// The modes that a spectral value covers, where nothing around it says.
AxisSet spectral_axes(const Front *front, const Node *value);
Domain spectral_domain(const Node *value);
// These go from a spectral value to one by index, and back from one that has all the modes.
Node *on_modes(Front *front, Node *value, AxisSet axes, Domain domain);
// The same at the opposite of each mode, for a value with no complex value's spectrum in it. It
// holds for indices along the last axis whose opposites are not stored.
Node *on_opposite_modes(Front *front, Node *value, AxisSet axes);
Node *as_spectrum(Front *front, Node *indexed, bool is_of_complex);
// The same for what an array is to hold, and for a read of an array like it. They leave a grid
// value as it is.
Node *for_points_of(Front *front, const Array *target, Node *value);
Node *seen_as(Front *front, const Array *like, Node *read);
// These emit the transforms, once the operands have been hoisted.
Node *close_modes(Front *front, const Node *mark, Node *value);
Node *hoist_inverse(Front *front, const Node *ifft);
void check_spectral_axes(Front *front, AxisSet axes, const Location *location, const char *what);
void check_not_mixed(Front *front, const Node *value, const Location *location);
void refuse_spectral(Front *front, const Node *value, const Location *location, const char *what);

// points.c
// Resolves what depends on the target: random, deposit and inner.
Node *close_over(Front *front, Node *value, AxisSet axes, AxisSet staggered);
// The points on which the value's reads land.
Box natural_points(const Front *front, AxisSet axes, const Node *value);
// Makes a value ready to be evaluated over a box, emitting what it needs first, and checks it.
Node *settle(Front *front, Node *value, const Box *box);
Node *settle_number(Front *front, Node *value, const Location *location, const char *what);
Node *translate_number(Front *front, Scope scope, const Expression *syntax, const char *what);
// The same, or the usual number if `syntax` is NULL.
Node *translate_option(Front *front, Scope scope, const Expression *syntax, const char *name,
                       double usual);

// boundaries.c
void declare_boundary(Front *front, Scope scope, const Declaration *declaration);
void settle_rules(Front *front);
Node *read_array(Front *front, int subject, const Location *location);

// masks.c
// Where a condition holds: within the box and the limits, at points where `test` is true or NULL.
typedef struct {
    Box box;
    LimitList limits;
    Node *test;
} Selection;
void select_where(Front *front, Selection *selection, Node *condition);
Selection select_masked(Front *front, const Array *target);
// The value within a part of a box, and 0 in the rest, where it is not evaluated.
Node *zero_outside(Graph *graph, Node *value, const Box *part, const Box *whole);

// variables.c
Record *record_of(Front *front, Variable variable);
const char *variable_name(const Front *front, Variable variable);
void note_write(Front *front, Variable variable);
Node *read_variable(Front *front, Variable variable);
// A complex component is named by its real part's variable. These take it as a whole, and split it.
Node *read_whole(Front *front, Variable variable, const Location *location);
int count_parts(const Front *front, Variable variable);
// Refuses a complex value for a real variable.
Node *part_for(Front *front, Variable variable, Node *value, int part);

static inline Variable variable_part(Variable variable, int part) {
    return (Variable){variable.is_scalar, variable.subject + part};
}

// stores.c
Statement *emit_statement(Front *front, StatementKind kind);
void start_new_block(Front *front);
void emit_store(Front *front, int array, const Box *box, Node *value);
void emit_set(Front *front, int scalar, Node *value);
void assign(Front *front, Variable variable, Node *value);
// Keeps `value` wherever assigning it to `like` would evaluate it, and returns a read of that.
Node *keep_like(Front *front, Variable like, Node *value);

// held_points.c
void emit_held_points(Front *front, int array);
// The same, if what they are held at can have changed since they were last set.
void refresh_held_points(Front *front, Variable variable);
void exclude_held_points(Front *front, int array, Box *box);
// The value, except at the array's held points, where it is what they are held at.
Node *with_held_points(Front *front, int array, Node *value);
// The places of the variables, ordered so that each follows those that its boundary rules read.
int *order_by_rules(Front *front, const Variable *variables, int count);

// freeze.c
// The value with what it reads as it is now, whatever is assigned later.
Node *freeze(Front *front, Node *value);

// destinations.c
typedef LIST(Variable) VariableList;
typedef LIST(Scope) ScopeList;
// Appends each variable that a destination names, and if `scopes` is given, the scope of each.
void resolve_destination(Front *front, Scope scope, const Destination *destination,
                         VariableList *variables, ScopeList *scopes);
// The same for the arrays of a field, which may also be named as a whole. `cause` ends the message
// for anything else.
VariableList resolve_arrays(Front *front, Scope scope, const Destination *destination,
                            const char *cause);

// actions.c
Scope translate_actions(Front *front, Scope scope, const ActionList *actions);
// Visits what an `integrate` or a `solve` holds, apart from `for` and `let`. There, a let is not
// frozen.
typedef void ActionVisitor(void *context, Scope scope, const Action *action);
void visit_unrolled(Front *front, Scope scope, const ActionList *actions, ActionVisitor *visit,
                    void *context);

// integrate.c
void translate_integrate(Front *front, Scope scope, const Action *action);

// solve.c
void translate_solve(Front *front, Scope scope, const Action *action);

// declare_value.c
const Override *find_override(const Front *front, const char *name); // NULL if there is none
double overridden_number(Front *front, const Override *override, const Location *location);
void declare_constant(Front *front, Name name, Node *value);
void declare_const(Front *front, const Declaration *declaration);
void declare_scalar(Front *front, const Declaration *declaration);

// declare_axis.c
void declare_axis(Front *front, const Declaration *declaration);

// declare_field.c
void declare_field(Front *front, const Declaration *declaration);

// declarations.c
void declare(Front *front, const Declaration *declaration);

#endif
