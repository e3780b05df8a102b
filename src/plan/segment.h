// What the passes of the planner share. They work on one segment at a time: a run of statements
// with no control flow, in which every assignment makes a new version of its array.
#ifndef SJ_PLAN_SEGMENT_H
#define SJ_PLAN_SEGMENT_H

#include "plan/plan.h"

enum { NO_VERSION = -1, AT_ENTRY = -1 };

typedef struct {
    Program *program;
    Graph *graph;
    Arena *arena;
    const PlanInputs *inputs;
    Plan *plan;
    bool shares_buffers;          // between arrays, as the interpreter does not
    bool is_whole_of_many;        // a rank's kernels will be made of these, which never run
    LIST(const Layout *) layouts; // each distinct one, so that they compare as pointers
    LIST(int) spares;
    RoutinePlan *routine;
    bool is_hot, numbers_kernels;
    int *scalar_users, counted_scalars; // the statements that read each; NULL until needed
} Planner;

typedef struct {
    const char *name;
    const Layout *layout;
    int home;                               // the slot of the array that was assigned, or NO_SLOT
    int producer;                           // the group that computes it
    int last_reader, last_neighbour_reader; // groups
    bool is_needed, outlives;
    int slot;
} Version;

typedef struct {
    int version;
    bool is_centred;    // every load of it is at the task's own point
    bool misses_writes; // every other load is outside the task's box
} Use;

// One statement's work on the grid.
typedef struct {
    Statement statement; // with its reads of views, then with loads of versions
    int version;         // what it makes, or NO_VERSION for a reduction to a scalar
    int base;            // the version whose other points it keeps, or NO_VERSION
    int replaced;        // the version that its array had before, or NO_VERSION
    LIST(Use) uses;
    int size; // in nodes
} Task;

typedef LIST(Task *) TaskList;

static inline bool task_transforms(const Task *task) {
    return task->statement.kind == STATEMENT_TRANSFORM;
}

// Tasks that become one kernel, or one batch of transforms.
typedef struct {
    TaskList tasks;
    Box box;
    Map versions; // all that it loads or makes
    int size;
    Steps sets_after;
} Group;

typedef struct {
    Planner *planner;
    LIST(Version) versions;
    Map current;       // the version of each array, by its number
    Map views, viewed; // a view is an array that stands for one version with an array's rules
    Map scalars;       // where each named scalar is now
    LIST(int) touched; // arrays with slots of their own
    TaskList tasks;    // in order; those that set scalars too
    LIST(Group *) groups;
    Steps sets_before, sets_last;
} Segment;

static inline Version *version_at(const Segment *segment, int version) {
    return &segment->versions.items[version];
}

// plan.c
const Layout *library_layout(Planner *planner, const Array *array);
const Layout *layout_of_array(Planner *planner, int number);
int add_slot(Planner *planner, const Layout *layout);
Step *add_step(Planner *planner, Steps *steps, StepKind kind);
void add_set(Planner *planner, Steps *steps, int scalar, Node *value);

// versions.c
void make_versions(Segment *segment, Statement *const *statements, int count);
int version_of_view(const Segment *segment, int view);
// Adds a task that stores `value` over a box in a new temporary, and returns a read of that.
Node *store_in_temporary(Segment *segment, const Statement *cause, const Box *box, Node *value);

// samples.c
void inline_samples(Segment *segment);

// stored_lets.c
void store_costly_lets(Segment *segment);

// tasks.c
void flatten_tasks(Segment *segment);
void drop_dead_tasks(Segment *segment);
const Use *task_use(const Task *task, int version);

// fusion.c
void fuse_tasks(Segment *segment);

// buffers.c
void launch_groups(Segment *segment, Steps *steps);

// kernel.c
// Every version that the group loads or stores has its slot. A version it makes without one is
// only passed on inside the kernel.
Kernel *build_kernel(Segment *segment, const Group *group);
// The place of an array among a kernel's, to which it is added if `places` lacks its slot.
int place_of_array(Kernel *kernel, Map *places, KernelArray array);
// Has the host pass a value that is the same at every point, and gives what stands for it.
Node *add_parameter(Graph *graph, Kernel *kernel, Node *value);
void choose_form(Planner *planner, Kernel *kernel);
// Adds it to the routine's kernels, and its slots to the routine's.
void list_kernel(Planner *planner, Kernel *kernel);

// batches.c
void note_transform_uses(Segment *segment, Task *task);
// Of the group with that number, whose versions all have their slots.
TransformBatch *build_batch(Segment *segment, int number);

// stiff_kernel.c
void plan_stiff(Planner *planner, const Statement *statement, Steps *steps);
void choose_stiff_form(Planner *planner, Kernel *kernel);

// cpu_form.c
CpuForm choose_cpu_form(Planner *planner, const Kernel *kernel);
// The form for a kernel whose arrays a time tile keeps in the cache.
CpuForm choose_tiled_form(Planner *planner, const Kernel *kernel);

// time_tiles.c
void plan_time_tiles(Planner *planner, int routine);

// gpu_form.c
void choose_gpu_form(Planner *planner, Kernel *kernel);

// share.c. Turns the finished plan of the whole grid into this rank's.
void share_plan(Planner *planner, const PlanInputs *own_inputs);

// gpu_steps.c. Every routine has been planned.
void plan_fused_steps(Planner *planner);

#endif
