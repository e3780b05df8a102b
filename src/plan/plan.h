// The plan: a program as kernel launches on numbered buffers, with the host's work between them.
#ifndef SJ_PLAN_PLAN_H
#define SJ_PLAN_PLAN_H

#include "base/target.h"
#include "base/text.h"
#include "ir/layout.h"
#include "plan/schedule.h"

// An array that a kernel loads or stores. The subject of a load is its place among these.
typedef struct {
    const char *name;
    const Layout *layout;
    int slot;
    bool is_loaded, is_stored;
} KernelArray;

enum { NO_ARRAY = -1, NO_SLOT = -1 };

// What a kernel produces at each point. It either stores the value, or combines the values of a
// whole row (on a GPU, of any points): into elements of an array, or, with NO_ARRAY, into a result.
typedef struct {
    int array;
    Node *indices[MAX_ARRAY_AXES];
    Node *value;
    Box box; // a store happens only here
    bool combines;
    Reduction reduction;
    int result; // its place among the kernel's results
    int scalar; // where the host puts that
} KernelOutput;

// How a CPU runs a kernel.
typedef struct {
    int lanes;            // 1 for scalar code
    int total_lanes;      // if more than 1, scalar code adds in the order that so many lanes would
    int unroll;           // rows along the outermost axis that are computed together
    Box interior;         // no boundary rule applies here; along the row it is whole vectors
    bool has_own_edges;   // each vector outside the interior of a row has code of its own
    bool streams;         // stores that it does not also load go past the cache
    bool is_crowded;      // it has more arrays than there are registers or prefetchers for
    bool spares_shuffles; // neighbours below the point along the row are unaligned loads
    int64_t tile, strip, prefetch; // in rows, points and bytes; 0 for none
    int64_t grain;                 // fewest points for each thread
} CpuForm;

typedef struct GpuForm GpuForm;
typedef struct Decomposition Decomposition;
typedef struct Sharing Sharing;
typedef struct StiffForm StiffForm;
typedef struct Tiling Tiling;
typedef struct TilePart TilePart;

typedef struct {
    const Location *location;
    Box box;
    LimitList limits;
    AxisOrder order;
    AxisSet parallel_axes;
    LIST(KernelArray) arrays;
    NodeList parameters;
    LIST(KernelOutput) outputs;
    int result_count;
    bool accumulates;      // into the array of its one output
    bool is_hot;           // it belongs to a step, a proc or a `repeat`
    const char *solve;     // the method of the solve that it belongs to, or NULL
    ScheduleView schedule; // with its number, from 1, if it belongs to a step or a proc
    CpuForm form;          // on a GPU, only the interior counts
    GpuForm *gpu;          // NULL on a CPU
    StiffForm *stiff;      // for a stiff statement, which has no outputs; otherwise NULL
    TilePart *part;        // in its routine's time tiles; NULL if that has none
    void (*code)(void);    // set once it has been compiled; on a GPU, the driver's handle
} Kernel;

// The contiguous one. The kernel has axes.
static inline int kernel_row_axis(const Kernel *kernel) {
    return kernel->order.axes[kernel->order.count - 1];
}

// The slots of a transform's parts. A real has NO_SLOT for the second.
typedef struct {
    int from[PART_COUNT], to[PART_COUNT];
    bool may_spoil_input; // nothing reads that afterwards
} TransformMember;

// Transforms of one kind and shape, none of which needs another's result. Both layouts are the
// library's own, of `real`, with the axes in any order. For a lone process they have just the boxes
// that the transform reads and writes, and no output shares a buffer with an input. A rank's may
// have halos, and its complex or waves member may work in place.
typedef struct {
    const Location *location;
    const char *solve;
    const Transform *transform;
    const Layout *from, *to;
    LIST(TransformMember) members;
    void *plan; // the device's, once it has made one
} TransformBatch;

// The buffer in slot `from` goes to slot `to`. All the moves of a rotation happen at once.
typedef struct {
    int from, to;
} Move;

typedef enum {
    STEP_SET,
    STEP_LAUNCH,
    STEP_TRANSFORM,
    STEP_STIFF,
    STEP_ROTATE,
    STEP_SHIP,
    STEP_GATHER,
    STEP_IF,
    STEP_REPEAT,
    STEP_ASSERT
} StepKind;

typedef struct DeepHalos DeepHalos;
typedef struct Gather Gather;
typedef struct SharedLaunch SharedLaunch;
typedef struct Shipment Shipment;
typedef struct Step Step;
typedef LIST(Step *) Steps;

struct Step {
    StepKind kind;
    int scalar;
    Node *value;
    LIST(int) inputs;     // the scalars that the value depends on
    Kernel *kernel;       // NULL if this rank has none of its points
    SharedLaunch *shared; // among ranks, for a launch or a stiff step
    Gather *gather;
    TransformBatch *batch;
    LIST(Move) moves;
    LIST(Shipment) shipments;
    LIST(int) spoiled;        // slots whose halos are out of date after those
    const Statement *control; // the if, repeat or assert
    Steps body, otherwise;
};

typedef LIST(Kernel *) KernelList;

typedef struct {
    Steps steps;
    KernelList kernels; // with the variants that time tiles run
    LIST(TransformBatch *) batches;
    bool needs_whole_grid; // for a transform, a solve or stiff, so its steps are not joined
    LIST(int) slots;       // all that it uses; there may be repeats
    Tiling *tiling;        // NULL unless time tiles were considered
    bool exchanges;        // values with other ranks
    DeepHalos *deep;       // NULL unless its launches compute in the halos
    int halo_levels;       // how often a kernel can then run between exchanges, or 0
} RoutinePlan;

// A slot holds a buffer of one layout. Between steps of the plan, each array that outlives them is
// in its own slot, and field arrays have the slots of their own numbers. The rest are spares.
typedef struct {
    Program *program;
    LIST(const Layout *) slots;
    int array_count;       // before planning added its own
    int *slot_of_array;    // NO_SLOT for an array that lives only in spares
    RoutinePlan *routines; // as in the program
    int numbered_kernels;
    AxisOrder order;  // as in the inputs
    Sharing *sharing; // NULL unless it is for one of several ranks
} Plan;

typedef struct {
    const Layout *const *field_layouts; // by array, for all that belong to fields
    AxisOrder order;                    // for the library's other arrays
    const Schedule *schedule;
    const Target *target;
    bool has_vectors; // the compiler has them
    int threads;

    // Among ranks, fields have the library's layout. What all must plan alike follows the first's
    // processor and threads.
    const Decomposition *decomposition; // NULL for a lone process
    const Target *first_target;
    int first_threads, ranks_on_node;
} PlanInputs;

Plan *plan_program(Program *program, const PlanInputs *inputs);

// A slot for each array that is used, and no steps: what the interpreter needs.
Plan *plan_storage_only(Program *program, const PlanInputs *inputs);

// Sets the flag of each slot that a routine uses.
void plan_mark_slots(const Plan *plan, int routine, bool *is_used);

// Everything under a kernel's expressions, operands first.
NodeList kernel_nodes(Graph *graph, const Kernel *kernel);
void rewrite_kernel(Kernel *kernel, Rewriter *rewriter);

#endif
