// What the passes share that turn the plan of the whole grid into one rank's.
#ifndef SJ_PLAN_SHARER_H
#define SJ_PLAN_SHARER_H

#include "plan/segment.h"
#include "plan/sharing.h"

typedef struct {
    Planner *planner; // its routine is the one that is being shared
    const Decomposition *decomposition;
    // By slot of the whole plan. The plan's own slots now hold this rank's part and its halos.
    const Layout *const *wholes;
    LIST(int) scratch;
    int lent;     // of those, which come first
    Map stores;   // by whole layout: share.c's Store
    Map staging;  // by layout, and a count from 0: a slot for gathered values
    Map passages; // by transform: a list of the ways in which it is made
    PostRoom room;
    int most_results;
    uint64_t signature;
} Sharer;

// Finds how far beyond the parts of their arrays a kernel's loads lead.
typedef struct {
    const Decomposition *decomposition;
    Graph *graph;
    const Kernel *kernel;
    Map ranges;    // by stretch and axis
    Map overhangs; // by index, array and axis
} HaloSurvey;

// halos.c
HaloSurvey survey_halos(const Sharer *sharer, const Kernel *kernel);
// Adds what a load needs to a halo, or returns false if no halo can serve it.
bool add_to_halo(HaloSurvey *survey, const Node *load, Halo *halo);
// Of a kernel whose other loads have become gathers.
SharedLaunch *describe_launch_halos(const Sharer *sharer, const Kernel *kernel);

// gathers.c. Appends the steps that bring the values that no halo can, and has the kernel load
// those.
void gather_far_loads(Sharer *sharer, Kernel *kernel, Steps *steps);

// deep_halos.c. The routine's launches have their halos, and it has the whole grid's time tiles.
// Returns NULL if it leaves them as they are.
DeepHalos *deepen_halos(Sharer *sharer);

// own_kernel.c. Gives a launch or a stiff step this rank's boxes and kernels, and lists those.
void make_own_kernels(Sharer *sharer, Step *step);

// callers_ranges.c. It fails through the arena.
void take_callers_ranges(Decomposition *decomposition, const DecompositionRequest *request);

// turning.c. Before planning, gives the arrays that hold modes their placement, and the reductions
// over them too.
void turn_spectra(Program *program, const Decomposition *decomposition);

// scratch.c. A slot in the library's layout, for a box in this rank's indices, which may be empty.
// It holds anything at first, and is lent until it is returned or the step has been shared.
int borrow_slot(Sharer *sharer, Storage storage, const Box *box);
void return_slot(Sharer *sharer, int slot);
// The layout of such a slot.
const Layout *own_layout(Planner *planner, Storage storage, Box box);

// transposes.c. Appends the shipments and this rank's transforms that make a batch of the whole
// plan, and the latter to the routine's batches too.
void share_transforms(Sharer *sharer, const TransformBatch *batch, Steps *steps);

#endif
