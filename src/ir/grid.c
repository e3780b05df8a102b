#include "ir/grid.h"

#include "base/numbers.h"

// Reads are mirrored at least this many points beyond a side, however short the axis.
enum { MIRROR_REACH = 128 };

int64_t axis_points(const Axis *axis, bool staggered) {
    if (!staggered || axis->is_periodic)
        return axis->size;
    return axis->has_cells ? axis->size + 1 : axis->size - 1;
}

int64_t axis_intervals(const Axis *axis) {
    return axis->has_cells || axis->is_periodic ? axis->size : axis->size - 1;
}

int64_t axis_index_step(const Axis *axis, bool staggered, int64_t halves) {
    if (halves % 2 == 0)
        return halves / 2;
    return (axis_has_points_on_sides(axis, staggered) ? halves - 1 : halves + 1) / 2;
}

int64_t axis_mirror_sum(const Axis *axis, bool staggered, Side side) {
    int64_t low = axis_has_points_on_sides(axis, staggered) ? 0 : -1;
    return side == SIDE_LOW ? low : low + 2 * axis_intervals(axis);
}

int axis_reflection_limit(const Axis *axis) {
    return (int)larger(2, divide_up(MIRROR_REACH, axis_intervals(axis)));
}

Box box_of_all_points(const Axis *axes, AxisSet set, AxisSet staggered) {
    Box box = {.axes = set, .staggered = staggered & set};
    FOR_EACH_AXIS (axis, set)
        box.high[axis] = axis_points(&axes[axis], has_axis(staggered, axis));
    return box;
}

Box box_of_half_spectrum(Box points) {
    int64_t *size = &points.high[last_axis(points.axes)];
    *size = *size / 2 + 1;
    return points;
}

double box_points(const Box *box) {
    double points = 1;
    FOR_EACH_AXIS (axis, box->axes)
        points *= (double)box_extent(box, axis);
    return points;
}

bool box_is_empty(const Box *box) {
    return box_points(box) == 0;
}

void box_locate_point(const Box *box, int64_t number, int64_t *indices) {
    for (int axis = MAX_AXES - 1; axis >= 0; axis--) {
        if (!has_axis(box->axes, axis))
            continue;
        int64_t extent = box->high[axis] - box->low[axis];
        indices[axis] = box->low[axis] + number % extent;
        number /= extent;
    }
}

bool box_same_range(const Box *a, const Box *b, AxisSet axes) {
    FOR_EACH_AXIS (axis, axes)
        if (a->low[axis] != b->low[axis] || a->high[axis] != b->high[axis])
            return false;
    return true;
}

bool box_equals(const Box *a, const Box *b) {
    return a->axes == b->axes && a->staggered == b->staggered && box_same_range(a, b, a->axes);
}

bool box_same_placement(const Box *a, const Box *b) {
    const Placement *first = &a->placement;
    const Placement *second = &b->placement;
    FOR_EACH_AXIS (axis, a->axes)
        if (first->halvings[axis] != second->halvings[axis])
            return false;
    return first->is_turned == second->is_turned &&
           !((first->kept_whole ^ second->kept_whole) & a->axes);
}

Box box_overlap(Box box, const Box *other) {
    FOR_EACH_AXIS (axis, box.axes & other->axes) {
        box.low[axis] = larger(box.low[axis], other->low[axis]);
        box.high[axis] = larger(box.low[axis], smaller(box.high[axis], other->high[axis]));
    }
    return box;
}

void box_include(Box *box, const Box *other) {
    FOR_EACH_AXIS (axis, box->axes) {
        box->low[axis] = smaller(box->low[axis], other->low[axis]);
        box->high[axis] = larger(box->high[axis], other->high[axis]);
    }
    box->gathered |= other->gathered & box->axes;
}
