// What the files of the GPU emitter share. A scope is a pair of braces in a kernel, with the ranges
// that its index variables have there. Those variables hold the first point of the thread's cell.
#ifndef SJ_EMIT_GPU_SCOPE_H
#define SJ_EMIT_GPU_SCOPE_H

#include "emit/printer.h"
#include "plan/taps.h"

typedef struct Scope Scope;

struct Scope {
    Printer printer; // first, so that its callbacks can find the scope
    const GpuForm *form;
    Scope *parent;
    int width; // the index along the row is a multiple of this
};

// A kernel's outputs at each point of a thread's cell, or for a streaming one of a plane of it.
typedef struct {
    int64_t offsets[MAX_AXES];
    Node **values; // by output
} CellPoint;

typedef LIST(CellPoint) Cell; // the points of one row are consecutive

// gpu_scope.c
void print_line(Scope *scope, const char *format, ...) PRINTF_LIKE(2, 3);
// Prints `head {`. The scope sees its parent's names, and with a NULL box has its ranges too.
Scope *scope_open(Scope *parent, const Box *box, const char *head);
void scope_close(Scope *scope);
const char *scope_format(const Scope *scope, const char *format, ...) PRINTF_LIKE(2, 3);
// Prints a node after simplifying it for the scope's ranges.
const char *print_simplified(Scope *scope, Node *node);
// The type of a counter that stays below `limit`, even after a further step as large.
const char *counter_type(double limit);
// The type of the variable for an axis's index.
const char *index_type(const Scope *scope, int axis);
// Digit `i` of a number whose digits have these sizes, the first being the most significant.
const char *print_digit(Scope *scope, const char *number, const int64_t *sizes, int count, int i);

// gpu_access.c
const char *print_gpu_load(Printer *printer, const Node *load);
// An lvalue, for indices that are within the array.
const char *print_element(Scope *scope, int array, Node *const *indices);
Node *element_offset(Scope *scope, int array, Node *const *indices);

// gpu_cell.c
Cell expand_cell(Scope *scope);
// Computes and stores the cell, in one body or two.
void print_cell(Scope *scope, const Cell *cell);

// gpu_mapping.c
// The type that can number all the threads of all the blocks.
const char *item_type(const Scope *scope);
// Opens the scope of one block's work, in which `block` is its number.
Scope *open_block(Scope *parent, const char *blocks);
// Declares the index variables, and opens the scope of the threads that go on.
Scope *open_cell(Scope *block);
// The scope of the threads that have a cell of their own, which may be `scope` itself.
Scope *open_members(Scope *scope);

// gpu_stream.c
void print_stream(Scope *cell_scope);

// gpu_steps.c
void print_fused_steps(Scope *root);

// gpu_tile.c
void declare_tiles(Scope *root);
void declare_tile_places(Scope *cell_scope);
// Starts the loads of the halos that are needed `turns` from now.
void prefetch_halos(Scope *scope, int turns);
// Writes this turn's buffer: the thread's own vector, and its share of the halo.
void fill_tile(Scope *scope, const SharedTile *tile, const char *const *lanes);
const char *read_tile(Scope *scope, const SharedTile *tile, const Tap *tap);

// gpu_combine.c
void print_totals_start(Scope *root);
void print_totals_end(Scope *root);
void print_partial_reduction(Scope *root);
void print_scatter(Scope *root);

#endif
