// Fused steps: several turns of a loop as one GPU kernel, in which each launch is a level. A block
// takes a tile of the inner axes with a halo that it recomputes, and marches along the outermost.
// At each turn of the march every level computes one plane, trailing the levels that it reads.
#ifndef SJ_PLAN_GPU_STEPS_H
#define SJ_PLAN_GPU_STEPS_H

#include "plan/gpu_form.h"

// Both ends are included.
typedef struct {
    int64_t low, high;
} Offsets;

typedef struct Level Level;

// The contents of an array between two launches. Each thread keeps its own column of it in a queue
// of registers, where a plane's age is the number of turns since it was made.
typedef struct {
    int number;
    const char *name;
    const Layout *layout;
    Level *level; // that makes it; NULL for an input that is only loaded from global memory
    Node *value;  // NULL for an input
    int slot;     // where an input is at the first launch, and a final state at the last
    int array;    // of the fused kernel, for an input or a final state; or else NO_ARRAY
    bool is_input, is_final, is_needed;
    int64_t oldest; // age in the queue

    // Other threads read these ages from a ring of planes in shared memory. At the start of a turn
    // the youngest goes there from the queue, to a plane that nobody read in the turn before.
    bool has_ring;
    Offsets ring_ages;
} State;

typedef LIST(State *) StateList;

// A launch, or the fetch of an input into its queue.
struct Level {
    Box box;                  // covers the arrays that it makes
    Box interior;             // as its kernel's
    StateList states;         // that it makes, and that are needed
    int64_t lag;              // in planes, behind the front of the march
    Offsets needed[MAX_AXES]; // how far beyond the block's own points; it includes 0
};

// A load of a state from its queue or ring. Its indices do not wrap round a periodic axis.
typedef struct {
    const Level *level;
    State *state;
    Offsets planes; // from the level's own
    bool is_own;    // it stays in the thread's column
} Reading;

typedef struct {
    int first, second;
} SlotSwap;

// `depth` turns of a loop. The kernel's parameters are those of all their launches, in order.
struct FusedSteps {
    int depth;
    Kernel *kernel;
    Steps steps;          // the launches and rotations that it stands for, up to the last launch
    LIST(SlotSwap) swaps; // made in order before it, so that it stores to no buffer that it loads

    StateList states;
    LIST(Level *) fetches, levels;
    LIST(Reading) readings;
    AxisSet periodic_axes;
    Offsets halo[MAX_AXES];  // what any level needs
    Offsets fronts;          // of a march, from its first and last plane
    int64_t owned[MAX_AXES]; // the points that a block stores
    int working_words;       // of the level that loads and makes the most
};

// A loop for which fused steps were asked.
struct GpuLoop {
    int asked_depth;
    const FusedSteps *fused; // NULL if not even two turns can be
    const char *refusal;     // why no more are, or NULL
};

// In a level's values, a load is either of one of the fused kernel's arrays or a reading.
static inline int reading_subject(int number) {
    return -1 - number;
}

static inline const Reading *reading_of(const FusedSteps *fused, const Node *load) {
    return load->subject < 0 ? &fused->readings.items[-1 - load->subject] : NULL;
}

static inline int64_t reading_age(const Reading *reading, int64_t plane) {
    return reading->level->lag - reading->state->level->lag - plane;
}

static inline int64_t ring_planes(const State *state) {
    return state->has_ring ? state->ring_ages.high - state->ring_ages.low + 2 : 0;
}

static inline bool state_has_queue(const State *state) {
    return state->level && state->is_needed;
}

// Those that a block's tile spans.
static inline AxisSet inner_axes(const Kernel *kernel) {
    return kernel->box.axes & ~axis_bit(kernel->gpu->outer_axis);
}

#endif
