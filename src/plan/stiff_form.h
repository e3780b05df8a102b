// How a stiff statement runs. A worker (a CPU thread, or a GPU thread) has a cell in each lane, and
// a work space of places, each of which holds one f64 for each lane.
#ifndef SJ_PLAN_STIFF_FORM_H
#define SJ_PLAN_STIFF_FORM_H

#include "base/numbers.h"
#include "ir/stiff.h"
#include "plan/plan.h"

// X(name), for the vectors at the start of the work space. Each has a place for each unknown, in
// the order of the pivots. The time follows POINT, and CHANGES has a vector for each stage.
#define STIFF_VECTORS(X) X(STATE) X(POINT) X(SLOPE) X(DRIFT) X(CHANGES)
enum { STIFF_VECTORS(STIFF_ENUMERATE) };

// X(name), for the three calls of the kernel that make a launch.
#define STIFF_PHASES(X) X(PHASE_START) X(PHASE_RUN) X(PHASE_FINISH)
typedef enum { STIFF_PHASES(STIFF_ENUMERATE) } StiffPhase;

// The pattern of L and U, by pivot. The last `dense` rows and columns are a full block, and
// otherwise row i has the entries from starts[i] to starts[i + 1].
typedef struct {
    int count, dense, tile;
    int *order, *rank;  // the unknown of each pivot, and the reverse
    int *starts, *ends; // the second is where a row's part of L ends
    LIST(int) columns;
    int non_zeros, fill; // of the Jacobian with its diagonal, and what factorising adds
    int64_t operations;  // multiply-adds in a factorisation
    bool is_unrolled;
} StiffMatrix;

typedef struct {
    int place;
    double factor;
} StiffTarget;

// A value is stored in its own place, or else added to others.
typedef struct {
    Node *value;
    LIST(StiffTarget) targets;
} StiffOutput;

// A small expression, whose leaves are constants and places. Pieces of one level do not depend on
// each other. A scalar one loads arrays or works with indices, so it runs a lane at a time.
typedef struct {
    LIST(StiffOutput) outputs;
    bool is_scalar;
    int level;
} StiffPiece;

typedef LIST(StiffPiece *) StiffPieces;

// A part may use what earlier ones have stored. The first two do not depend on the unknowns.
typedef enum { PART_LOAD, PART_PREPARE, PART_SLOPES, PART_JACOBIAN, STIFF_PARTS } StiffPartKind;

struct StiffForm {
    const Statement *statement;
    Node *expressions; // the statement's list, for the kernel
    Node *mask;
    const int *arrays; // the kernel's, by unknown
    StiffMatrix matrix;

    StiffPieces parts[STIFF_PARTS]; // each by level
    Map places;                     // by node: a StiffPlace
    int place_count;
    bool is_unrolled; // no loop runs over pieces

    int lanes;
    int workers;      // at most
    int group;        // workers whose places are interleaved
    bool is_private;  // a GPU thread keeps its places in registers and local memory
    int worker_words; // of the kernel's first array, after a header, for a report and the places
};

enum { STIFF_HEADER_WORDS = 16 };

typedef struct {
    int number;
    StiffPartKind part; // that stores it
} StiffPlace;

static inline int stiff_vector_start(const StiffForm *form, int vector) {
    return vector * form->matrix.count + (vector > POINT);
}

static inline int stiff_matrix_start(const StiffForm *form) {
    return stiff_vector_start(form, CHANGES + STIFF_STAGES - 1);
}

// An odd length spreads a column over the sets of a cache.
static inline int stiff_dense_row(const StiffMatrix *matrix) {
    return matrix->dense | 1;
}

static inline int stiff_matrix_size(const StiffMatrix *matrix) {
    return matrix->columns.count + matrix->dense * stiff_dense_row(matrix);
}

static inline int stiff_report_words(const StiffForm *form) {
    return (int)round_up(REPORT_STATE + form->matrix.count, STIFF_HEADER_WORDS);
}

// stiff_matrix.c
StiffMatrix order_stiff_matrix(Arena *arena, const StiffSystem *system, int tile);
// From the start of the matrix. The row and the column are pivots.
int stiff_matrix_place(const StiffMatrix *matrix, int row, int column);

// stiff_pieces.c
void cut_stiff_pieces(Graph *graph, StiffForm *form);

#endif
