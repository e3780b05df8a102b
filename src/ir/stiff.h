// What a stiff statement integrates, by which method, and what it reports. Each unknown's slope is
// a sum of terms with constant factors, so the Jacobian keeps every linear invariant of the slopes.
#ifndef SJ_IR_STIFF_H
#define SJ_IR_STIFF_H

#include "ir/program.h"

enum { MOST_STIFF_UNKNOWNS = 1024 };

// The places in the list that is the statement's value. The unknowns' present values follow these,
// and then the expressions of the terms.
typedef enum {
    STIFF_INTERVAL,
    STIFF_START_TIME,
    STIFF_RTOL,
    STIFF_ATOL,
    STIFF_LIMIT,
    STIFF_MAX_STEP,
    STIFF_SETTINGS
} StiffSetting;

typedef struct {
    int unknown;
    double factor;
} StiffEffect;

typedef struct {
    LIST(StiffEffect) effects;
    LIST(int) columns; // the unknowns that it depends on, where the number after the last is time
    int place;         // of its value in the list; a derivative for each column follows
} StiffTerm;

struct StiffSystem {
    int count;
    const int *arrays; // of the unknowns
    LIST(StiffTerm) terms;
    int reactions;
};

// Hairer and Wanner's RODAS, of order 4 and L-stable. With J the Jacobian, stage i solves
//
//     (1 / (h GAMMA) - J) k[i] = f(t + h time, y + sum of reach[j] k[j])
//                                + sum of carry[j] k[j] / h + h drift df/dt.
//
// The last k takes its stage's point to the result, and is also the estimate of the error.
enum { STIFF_STAGES = 6 };
#define STIFF_GAMMA 0.25

typedef struct {
    double time, drift;
    double reach[STIFF_STAGES - 1], carry[STIFF_STAGES - 1];
} StiffStage;

extern const StiffStage STIFF_METHOD[STIFF_STAGES];

// X(name, value), for the control of the step.
#define STIFF_CONTROLS(X)                                                                          \
    X(FIRST_CHANGE, 0.01)    /* of the state, by its first slope, in the first step */             \
    X(SAFETY, 0.9)           /* on the step that the error suggests */                             \
    X(LEAST_GROWTH, 0.1)     /* from one step to the next */                                       \
    X(MOST_GROWTH, 10.0)     /* unless the one before was rejected */                              \
    X(MOST_ROOM, 3.0)        /* for growth, that counts towards the trend of the steps */          \
    X(STRETCH, 1.01)         /* by which a step may grow to be the last */                         \
    X(SMALLEST_PIVOT, 1e-7)  /* as a share of 1 / (h GAMMA) */                                     \
    X(SMALLEST_STEP, 1e-30)  /* as a share of the time so far, which is kept in two numbers */     \
    X(SMALLEST_SIZE, 1e-290) /* of a step, or of a tolerance */

// X(name). A report is these numbers, and then the state of the failed cell. Cells are numbered in
// the C order of the statement's box, and the lowest stands for all that tie or fail.
#define STIFF_REPORT(X)                                                                            \
    X(REPORT_ACCEPTED)                                                                             \
    X(REPORT_REJECTED)                                                                             \
    X(REPORT_MOST_STEPS)                                                                           \
    X(REPORT_WORST_CELL)                                                                           \
    X(REPORT_FAILURE)                                                                              \
    X(REPORT_FAILED_CELL)                                                                          \
    X(REPORT_FAILED_TIME)                                                                          \
    X(REPORT_STATE)

#define STIFF_FAILURES(X)                                                                          \
    X(NO_FAILURE)                                                                                  \
    X(SLOPE_NOT_FINITE)                                                                            \
    X(STEPS_NOT_FINITE)                                                                            \
    X(STEP_TOO_SMALL)                                                                              \
    X(TOO_MANY_STEPS)

#define STIFF_ENUMERATE(name) name,
enum { STIFF_REPORT(STIFF_ENUMERATE) };
typedef enum { STIFF_FAILURES(STIFF_ENUMERATE) } StiffFailure;

// Of all the stiff statements that have run.
typedef struct {
    int64_t accepted, rejected;
    int64_t most_steps; // of both kinds, in one cell and one statement
    int64_t worst_cell[MAX_ARRAY_AXES];
    AxisSet worst_axes;
} StiffTally;

// Adds a report to the tally, or makes an error of its failure.
bool stiff_conclude(const Program *program, const Statement *statement, const double *report,
                    double step, StiffTally *tally, Error *error);

#endif
