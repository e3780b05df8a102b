// What a plan holds for one of several ranks: what it sends, and when.
#ifndef SJ_PLAN_SHARING_H
#define SJ_PLAN_SHARING_H

#include "base/numbers.h"
#include "plan/decomposition.h"

// Points that go to or come from one rank. The box is in this rank's indices, and is not empty.
typedef struct {
    int peer;
    Box box;
} Piece;

typedef LIST(Piece) Pieces;

// From an array of one layout on some ranks to an array of the other on some. Two ranks list the
// pieces that pass between them in the same order. So does a rank that is its own peer.
typedef struct {
    const Layout *from, *to;
    Pieces sent, received;
} Route;

// The shipments of one step travel together, in one message for each peer.
struct Shipment {
    const Route *route;
    int from, to; // slots
};

// Points beyond a rank's part, by dimension and side.
typedef struct {
    int64_t at[DIMENSIONS][2];
} Depths;

// A direction has a digit in base 3 for each dimension: below the part, within it, or above.
enum { DIRECTIONS = 27, WITHIN = 1 };

// The faces, edges and corners around each rank's part of an array that are needed.
typedef struct {
    Depths depths;
    uint32_t directions; // a bit for each; 0 if there is no halo
} Halo;

// Fills a halo. Of the routes of one layout, it has a bit, and fills all whose bits it covers.
typedef struct {
    Halo halo;
    Route route;
    uint64_t bit, covers;
} HaloRoute;

// One of the arrays of a launch that are cut.
typedef struct {
    int slot;
    unsigned dimensions;
    bool is_loaded, is_stored;
    bool keeps_rest; // only some points are stored
    Halo halo;
    const HaloRoute *route; // NULL if there is no halo
    Depths reach;           // from any one point, if the launch is regular
} SharedArray;

typedef LIST(SharedArray) SharedArrays;

// Halos deep enough for several launches, each of which computes less of them than the one before.
struct DeepHalos {
    Depths depths;
    SharedArrays arrays; // all that those load, with halos of these depths
};

// All ranks take the same decisions about a launch, whether or not they have any of its points.
struct SharedLaunch {
    const Kernel *whole;
    SharedArrays arrays;
    bool has_halos;
    bool is_regular;       // its arrays are placed as it is, and it loads only near each point
    Depths reach;          // then, the furthest of its arrays'
    const DeepHalos *deep; // NULL unless it also computes in the halos
    Depths overrun;        // then, how far at most

    // In this rank's indices.
    Box owned; // need not lie within the kernel's box
    bool has_core;
    Box core;    // the points that need no halo, which the step's kernel computes meanwhile
    Kernel *rim; // computes the others, or all if there is no core; on a CPU it is the same
};

// Loads that may lead anywhere. Each of the `slots` holds numbers of elements of the source, and
// gets their values instead. A number has the bits of each index in turn, counted from the whole
// box's.
struct Gather {
    const Kernel *cause;
    int source;
    LIST(int) slots;
};

static inline int index_bits(const Box *box, int axis) {
    return 64 - __builtin_clzll((uint64_t)(box_extent(box, axis) - 1) | 1);
}

// The most that any one exchange of this rank needs.
typedef struct {
    int shipments, pieces;
    int64_t sent_bytes, received_bytes;
} PostRoom;

struct Sharing {
    const Decomposition *decomposition;
    const Layout *const *wholes; // by slot, for those that hold parts of an array
    int whole_count;
    PostRoom room;
    int most_results;   // of any launch, whether or not this rank has points of it
    uint64_t signature; // of what ranks must have planned alike
};

// Each piece starts on a cache line of its message.
static inline int64_t piece_bytes(const Piece *piece, Storage storage) {
    return round_up((int64_t)box_points(&piece->box) * storage_bytes(storage), CACHE_LINE);
}

int64_t bytes_for_others(const Pieces *pieces, Storage storage, int own_rank);

bool depths_cover(const Depths *depths, const Depths *other);
void include_depths(Depths *depths, const Depths *other);
// A corner counts only if all the sides that meet there have a depth.
uint32_t directions_within(const Depths *depths);
// The others become 0.
Depths depths_along(Depths depths, unsigned dimensions);

// The axis of a box that a dimension cuts, or MAX_AXES.
int axis_cut_by(const Decomposition *decomposition, const Box *box, int dimension);
// Along the axes that are cut.
Box grown_box(const Decomposition *decomposition, Box box, const Depths *depths);
// This rank's part of a box and as much around it as the box has points or images for.
Box box_with_halo(const Decomposition *decomposition, const Box *whole, const Depths *depths);

// This rank's points of a slot's array, in its own indices.
Box own_part_of_slot(const Sharing *sharing, int slot);

// halo_routes.c. The route's layouts are `own`.
Route route_for_halo(Arena *arena, const Decomposition *decomposition, const Box *whole,
                     const Layout *own, const Halo *halo);

#endif
