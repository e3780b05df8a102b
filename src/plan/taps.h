// Taps: loads at constant offsets from a kernel's point. They are what neighbouring points share.
#ifndef SJ_PLAN_TAPS_H
#define SJ_PLAN_TAPS_H

#include "plan/gpu_form.h"

// A load from further away than this is not counted as a tap.
enum { FURTHEST_TAP = 16 };

typedef struct {
    int array;
    Type type;
    int64_t offsets[MAX_AXES];
} Tap;

typedef LIST(Tap) TapList;

bool load_is_tap(const Kernel *kernel, const Node *load, Tap *tap);
TapList kernel_taps(Graph *graph, const Kernel *kernel);
Node *tap_load(Graph *graph, const Kernel *kernel, const Tap *tap);

// The most places along an axis that the taps of one array cover; at least 1.
int64_t taps_span(Arena *arena, const TapList *taps, int axis);

// The values that a thread holds from one plane to the next while it streams along `axis`, for each
// of its points. Every column that it reads in several planes has a queue.
int64_t taps_queued(Graph *graph, const Kernel *kernel, const TapList *taps, int axis);

// Turns loads whose index wraps, mirrors or clamps into taps of ghost points, wherever one map for
// each side of the array gives the same elements. Returns those maps, by array.
Ghosts *introduce_ghosts(Graph *graph, Kernel *kernel, const Box *interior);

// Gives a streaming kernel a tile for each array with at least `fewest` taps beside the thread's
// own column, while they fit in shared memory.
void choose_shared_tiles(Arena *arena, const Kernel *kernel, GpuForm *form, const TapList *taps,
                         int fewest);

// Whether the tile can serve a tap of its array, at its own plane or through a queue.
bool tile_covers(const GpuForm *form, const SharedTile *tile, const Tap *tap);

#endif
