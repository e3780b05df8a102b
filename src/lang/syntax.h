// A spec as it was written: declarations, actions (its statements) and expressions.
#ifndef SJ_LANG_SYNTAX_H
#define SJ_LANG_SYNTAX_H

#include "base/source.h"
#include "ir/program.h"
#include "lang/lexer.h"

typedef struct {
    const char *text;
    const Location *location;
} Name;

typedef LIST(Name) NameList;

typedef struct Expression Expression;
typedef LIST(Expression *) ExpressionList;

// first <= name < limit. `first` is NULL for 0.
typedef struct {
    Name name;
    Expression *first, *limit;
    bool includes_limit;
} Range;

typedef enum {
    EXPRESSION_NUMBER,
    EXPRESSION_NAME,
    EXPRESSION_LIST,      // items
    EXPRESSION_OPERATION, // op, items
    EXPRESSION_CALL,      // name, items, and any of range, condition and over
    EXPRESSION_BRACKETS   // base, items
} ExpressionKind;

struct Expression {
    ExpressionKind kind;
    const Location *location;
    const Token *comma; // before it, if it is an item of a list but not the first
    double number;
    const char *name;
    Op op;
    ExpressionList items;
    Expression *base, *condition;
    const Range *range;
    NameList over;
};

// A name, with one component or a range of them.
typedef struct {
    Name name;
    Expression *component;
    const Range *range;
} Destination;

typedef LIST(Destination) DestinationList;

typedef struct {
    double count;
    Destination species;
} ReactionTerm;

typedef LIST(ReactionTerm) ReactionSide;

typedef enum {
    ACTION_ASSIGN,    // destinations, op (OP_COUNT for a plain `=`), values
    ACTION_LET,       // one destination, value
    ACTION_FOR,       // range, body
    ACTION_WHERE,     // condition, body, otherwise
    ACTION_IF,        // condition, body, otherwise
    ACTION_REPEAT,    // value, body, condition or NULL
    ACTION_ASSERT,    // condition, message or NULL
    ACTION_CALL,      // name
    ACTION_INTEGRATE, // value, name (the method, or none), options, body, otherwise (after `then`)
    ACTION_DDT,       // one destination, value
    ACTION_REACTION,  // reactants, products, value
    ACTION_SOLVE,     // destinations, name (the method, or none), tolerance, limit, body
    ACTION_EQUATION   // values, which are its two sides
} ActionKind;

typedef struct Action Action;
typedef LIST(Action *) ActionList;

struct Action {
    ActionKind kind;
    const Location *location;
    Name name;
    DestinationList destinations;
    Op op;
    ExpressionList values;
    Expression *value, *condition, *tolerance, *absolute_tolerance, *limit, *max_step;
    bool is_stiff;
    const Range *range;
    ActionList body, otherwise;
    ReactionSide reactants, products;
    const char *message;
};

typedef struct {
    Expression *size, *start, *end; // the last two may be NULL
    bool has_cells, is_periodic;
} AxisSyntax;

typedef struct {
    Expression *count;   // of numbered components, or NULL
    NameList components; // named ones
    NameList over, staggered;
    Name type; // or none
    bool is_spectrum;
} FieldSyntax;

typedef struct {
    Name axis; // none for every side
    bool sides[2];
    Rule rule;
    Expression *values[2];
} RuleSyntax;

typedef struct {
    Expression *steps, *end_time, *until; // each may be NULL
} RunSyntax;

typedef enum {
    DECLARE_REAL,
    DECLARE_CONST,
    DECLARE_SCALAR,
    DECLARE_AXIS,
    DECLARE_FIELD,
    DECLARE_BOUNDARY,
    DECLARE_DEF,
    DECLARE_PROC, // also init and step
    DECLARE_OUTPUT,
    DECLARE_RUN,
    DECLARE_INCLUDE
} DeclarationKind;

// A declaration of several names becomes one of these for each.
typedef struct {
    DeclarationKind kind;
    Name name; // also the type after `real` and the path after `include`
    Expression *value;
    NameList parameters;
    ActionList body;
    RoutineKind routine;
    AxisSyntax axis;
    FieldSyntax field;
    DestinationList bounded;
    LIST(RuleSyntax) rules;
    RunSyntax run;
} Declaration;

typedef LIST(Declaration *) Spec;

#endif
