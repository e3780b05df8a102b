// Axes, the points on them, and boxes of points.
#ifndef SJ_IR_GRID_H
#define SJ_IR_GRID_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_AXES = 12, MAX_ARRAY_AXES = 3 };

typedef uint32_t AxisSet;

static inline AxisSet axis_bit(int axis) {
    return (AxisSet)1 << axis;
}

static inline bool has_axis(AxisSet set, int axis) {
    return (set & axis_bit(axis)) != 0;
}

static inline int axis_count(AxisSet set) {
    return __builtin_popcount(set);
}

// The first member from `axis` on, or MAX_AXES.
static inline int next_axis(AxisSet set, int axis) {
    return axis + __builtin_ctz((set | axis_bit(MAX_AXES)) >> axis);
}

// The set is not empty.
static inline int last_axis(AxisSet set) {
    return 31 - __builtin_clz(set);
}

// How many members come before `axis`.
static inline int axis_rank(AxisSet set, int axis) {
    return axis_count(set & (axis_bit(axis) - 1));
}

#define FOR_EACH_AXIS(axis, set)                                                                   \
    for (int axis = next_axis(set, 0); (axis) < MAX_AXES; (axis) = next_axis(set, (axis) + 1))

typedef enum { SIDE_LOW, SIDE_HIGH } Side;

// An axis has two sets of points: the plain ones, and the staggered ones halfway between them.
typedef struct {
    const char *name;
    int64_t size;
    bool has_cells, is_periodic;
    double start, end, spacing;
} Axis;

int64_t axis_points(const Axis *axis, bool staggered);

// The spacings from one end to the other.
int64_t axis_intervals(const Axis *axis);

// Whether the first point is at the start, rather than half a spacing in.
static inline bool axis_has_points_on_sides(const Axis *axis, bool staggered) {
    return axis->has_cells == staggered;
}

// Point i is at start + (i + this) * spacing.
static inline double axis_first_point(const Axis *axis, bool staggered) {
    return axis_has_points_on_sides(axis, staggered) ? 0 : 0.5;
}

static inline double axis_coordinate(const Axis *axis, bool staggered, int64_t index) {
    return axis->start + ((double)index + axis_first_point(axis, staggered)) * axis->spacing;
}

// What a move of `halves` half spacings adds to an index. An odd move changes the set of points.
int64_t axis_index_step(const Axis *axis, bool staggered, int64_t halves);

// Index i beyond a side has its mirror point at this minus i.
int64_t axis_mirror_sum(const Axis *axis, bool staggered, Side side);

// How often a read may be mirrored before it gives NaN.
int axis_reflection_limit(const Axis *axis);

// How ranks share the points of a box. It changes no value, only which rank holds it.
typedef struct {
    uint8_t halvings[MAX_AXES]; // point i lies with the axis's point i * 2^halvings
    uint16_t kept_whole;        // the axes along which every rank holds all of it
    bool is_turned;             // it is cut along the axes that suit a spectrum
} Placement;

// The indices low <= i < high on each axis. The other entries mean nothing.
typedef struct {
    AxisSet axes, staggered;
    AxisSet gathered; // along these it stands for indices that are known only at run time
    int64_t low[MAX_AXES], high[MAX_AXES];
    Placement placement;
} Box;

Box box_of_all_points(const Axis *axes, AxisSet set, AxisSet staggered);
Box box_of_half_spectrum(Box points);
double box_points(const Box *box);
bool box_is_empty(const Box *box);
// The indices, by axis, of the point that has this number in C order.
void box_locate_point(const Box *box, int64_t number, int64_t *indices);
bool box_same_range(const Box *a, const Box *b, AxisSet axes);
bool box_equals(const Box *a, const Box *b);
// Both have the same axes.
bool box_same_placement(const Box *a, const Box *b);
// `box` without the points that `other` lacks, along the axes of both.
Box box_overlap(Box box, const Box *other);

static inline int64_t box_extent(const Box *box, int axis) {
    return box->high[axis] > box->low[axis] ? box->high[axis] - box->low[axis] : 0;
}

// Grows `box` along its axes to cover `other`.
void box_include(Box *box, const Box *other);

#endif
