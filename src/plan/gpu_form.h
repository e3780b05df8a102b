// How a GPU runs a kernel: which thread computes which points, and how values reach it.
#ifndef SJ_PLAN_GPU_FORM_H
#define SJ_PLAN_GPU_FORM_H

#include "plan/plan.h"

typedef enum {
    GPU_DIRECT,  // a thread loads what its points need, and stores them
    GPU_STREAM,  // a thread marches along an axis, and keeps the planes it needs in registers
    GPU_PARTIAL, // a reduction over some of the axes
    GPU_SCATTER, // sources that add to computed elements, in order
    GPU_FUSED,   // several turns of a loop, in place of their launches
    GPU_STIFF    // threads claim cells one by one; all the arrays are in the row
} GpuKind;

enum {
    NO_AXIS = -1,
    GPU_WIDEST = 4,                // points in a vector
    GPU_PARTIALS = 1 << 18,        // numbers in the scratch memory of reductions
    GPU_MOST_ARRAY_ARGUMENTS = 480 // older cards take 4096 bytes of arguments
};

// Index i beyond a side of an array stands for its point slope * i + shift.
typedef struct {
    bool exists;
    int64_t slope, shift;
} GhostMap;

typedef struct {
    GhostMap sides[MAX_AXES][2];
} Ghosts;

// A block's part of one plane of an array, with a halo, in shared memory.
typedef struct {
    int array;
    Type type;
    int64_t plane;   // its offset along the march
    int halo[2][2];  // by side: along the row, in whole vectors, and along the middle axis
    int width, rows; // with the halo
} SharedTile;

// The kernel's row holds its parameters, and from these places on the rest of what a launch needs.
typedef struct {
    int box;     // if it has limits: low and high, for each axis in its order
    int results; // if it has results: their address
    int arrays;  // the addresses of those that do not fit among the arguments
    int size;
} RowLayout;

// What the compiler reported of a kernel. Local memory includes the spills.
typedef struct {
    bool are_known;
    int registers, spilled_bytes, local_bytes, shared_bytes;
} GpuResources;

typedef struct GpuLoop GpuLoop;
typedef struct FusedSteps FusedSteps;

struct GpuForm {
    GpuKind kind;
    int wave;
    int threads;         // of a block: whole waves
    int64_t blocks;      // that cover the kernel's box
    int64_t grid;        // blocks launched; if there are fewer, each works through several
    int resident_blocks; // that the compiler must leave registers for, or 0
    RowLayout row;

    // The contiguous axis; the outermost with more than one point; the one next to the row, if that
    // is a third. Each may be NO_AXIS.
    int row_axis, outer_axis, middle_axis;

    // By axis: cell c has the points from first + c * points on, and belongs to one thread. A flat
    // map numbers all cells in the kernel's order; a tiled one gives each block a box of them.
    int64_t first[MAX_AXES], points[MAX_AXES], cells[MAX_AXES], block[MAX_AXES];
    bool is_flat;

    AxisSet split_axes;     // cells within the interior along all these have code of their own
    Ghosts *ghosts;         // by array
    Node **unmapped_values; // by output: as they were before loads went through the ghost maps
    LIST(SharedTile) tiles;

    // For GPU_PARTIAL: `lanes` neighbouring threads, in each of `splits` groups, share an element.
    int64_t lanes, splits;

    GpuLoop *loop;           // of which it is the first launch, if fused steps were asked for
    const FusedSteps *fused; // for GPU_FUSED, whose cells are whole blocks

    GpuResources resources; // once it has been compiled
};

// The points of a thread along the row.
static inline int gpu_width(const GpuForm *form) {
    return form->row_axis == NO_AXIS ? 1 : (int)form->points[form->row_axis];
}

static inline bool gpu_streams_along(const GpuForm *form, int axis) {
    return form->kind == GPU_STREAM && axis == form->outer_axis;
}

static inline bool gpu_reduces(const Kernel *kernel) {
    return kernel->result_count > 0 || kernel->gpu->kind == GPU_PARTIAL;
}

RowLayout gpu_row_layout(const Kernel *kernel);

// The blocks to launch for a box within the kernel's.
int64_t gpu_grid(const Kernel *kernel, const Box *box);

// The blocks of a second launch of the kernel, which combines what the first left in the scratch
// memory, or 0 if none is needed.
int64_t gpu_finishing_grid(const Kernel *kernel, int64_t grid);

// The share of the launched threads that have a point to compute.
double gpu_active_share(const Kernel *kernel);

// The elements that a GPU_PARTIAL kernel produces.
int64_t gpu_partial_elements(const Kernel *kernel);

#endif
