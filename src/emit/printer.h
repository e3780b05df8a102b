// Prints a kernel's expressions as C, one named value a line. A value that changes along the row
// goes into the body that is being printed, and any other goes in front of all the bodies.
#ifndef SJ_EMIT_PRINTER_H
#define SJ_EMIT_PRINTER_H

#include "plan/plan.h"
#include "plan/ranges.h"

typedef enum {
    BODY_MIDDLE, // every lane is an interior point of the row
    BODY_EDGE,   // one vector, at a place that is known now
    BODY_GENERAL // anywhere in the row
} BodyKind;

enum { MOST_LANES = 16 };

// A row that a body may prefetch in.
typedef struct {
    int array;
    const char *pointer;
    int64_t displacement;
} UsedRow;

// The code for one vector of a row, or in scalar code for one point. Lanes beyond the kernel's box
// repeat the nearest point in it.
typedef struct {
    BodyKind kind;
    int64_t start; // of an edge
    Ranges *ranges;
    Text text;
    Map names, addresses;
    LIST(UsedRow) used_rows;
} Body;

typedef struct Printer Printer;

// Gives a declared name.
typedef const char *LoadPrinter(Printer *printer, const Node *load);

// What a printer's `names` may hold for a node, beside its own name with the tag 0.
enum { TAG_SPLAT = 1, TAG_VECTOR, TAG_VISITED };

struct Printer {
    Program *program;
    Graph *graph;
    Arena *arena;
    const Kernel *kernel;
    int lanes;
    int row_axis;
    AxisSet row;     // that axis, or none
    Text head, tail; // before and after the bodies
    Map names, row_pointers;
    int name_count;
    Body *body;
    bool *used_tables; // for each table, in f64 and in f32
    LoadPrinter *load;

    // A GPU's code is scalar and has no bodies, but nests.
    const Printer *outer; // its names are visible here; may be NULL
    int depth;            // of nesting within the function
    Ranges *narrowing;    // if set, an index that these ranges keep small has 32 bits
};

static inline bool changes_along_row(const Printer *printer, const Node *node) {
    return (node->axes & printer->row) != 0;
}

static inline bool is_vector(const Printer *printer, const Node *node) {
    return printer->lanes > 1 && changes_along_row(printer, node);
}

// For scalar code with no row. It notes the tables that it uses.
Printer printer_create(Program *program, const Kernel *kernel, bool *used_tables,
                       LoadPrinter *load);

const char *type_name(Type type);
const char *literal(Arena *arena, Type type, Value value);
const char *identity_literal(const Printer *printer, Type type, Reduction reduction);
// What the names of the preludes' functions for it start with.
const char *reduction_name(Reduction reduction);
const char *index_name(const Printer *printer, int axis);
const char *array_name(const Printer *printer, int array);

// The name that this printer or an outer one has for a node with this tag, or NULL.
const char *known_name(const Printer *printer, const Node *node, int64_t tag);
// A name or a literal for the value, after printing what it needs.
const char *print_value(Printer *printer, const Node *node);
// The same, as a vector if the kernel has vectors.
const char *print_for_lanes(Printer *printer, const Node *node);
// Prints `const type name = expression;`, and returns the name.
const char *declare_value(Printer *printer, bool in_body, const char *type, const char *expression);
const char *declare_like(Printer *printer, const Node *node, const char *expression);

// The value rounded for storage, in the storage's own type.
const char *print_for_storage(Printer *printer, const Node *node, Storage storage);
// From the storage's own type to that of `node`.
const char *widened(Printer *printer, const Node *node, Storage storage, const char *stored);

// In an edge, the value in each lane of what depends only on the index along the row.
bool lane_values(Printer *printer, const Node *node, Value *values);

#endif
