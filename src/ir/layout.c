#include "ir/layout.h"

#include <stdlib.h>

#include "base/numbers.h"

enum { SHORT_AXIS = 16, LONG_ROW_LINES = 16, LONG_PLANE_ROWS = 32 };
enum { GPU_LINE = 128, GPU_SECTOR = 32, GPU_PADDED_UNITS = 8 };

#define MOST_BYTES 0x1p60

// A stable sort, by rising key.
static AxisOrder sort_axes(AxisSet axes, const double *keys) {
    AxisOrder order = {0};
    FOR_EACH_AXIS (axis, axes) {
        int place = order.count++;
        for (; place > 0 && keys[order.axes[place - 1]] > keys[axis]; place--)
            order.axes[place] = order.axes[place - 1];
        order.axes[place] = axis;
    }
    return order;
}

AxisOrder layout_axis_order(const Layout *layout) {
    double keys[MAX_AXES];
    FOR_EACH_AXIS (axis, layout->box.axes) {
        bool is_single = box_extent(&layout->box, axis) == 1;
        keys[axis] = is_single ? -MOST_BYTES : -(double)llabs(layout->strides[axis]);
    }
    return sort_axes(layout->box.axes, keys);
}

AxisOrder axis_order_choose(const Program *program, const Layout *model) {
    double keys[MAX_AXES];
    for (int axis = 0; axis < program->axis_count; axis++)
        keys[axis] = (double)smaller(program->axes[axis].size, SHORT_AXIS);
    AxisOrder followed = model ? layout_axis_order(model) : (AxisOrder){0};
    for (int i = 0; i < followed.count; i++)
        if (program->axes[followed.axes[i]].size > 1)
            keys[followed.axes[i]] = SHORT_AXIS + 1 + i;
    return sort_axes(axis_bit(program->axis_count) - 1, keys);
}

// The bytes to which a row is padded. A GPU's waves run on from one short row into the next, so
// there padding would waste the memory's sectors.
static int64_t row_alignment(const Array *array, int axis, Family family) {
    int element = storage_bytes(array->storage);
    int64_t bytes = box_extent(&array->box, axis) * element;
    if (family == FAMILY_CPU)
        return CACHE_LINE;
    return bytes >= (int64_t)GPU_PADDED_UNITS * GPU_LINE     ? GPU_LINE
           : bytes >= (int64_t)GPU_PADDED_UNITS * GPU_SECTOR ? GPU_SECTOR
                                                             : element;
}

// On a CPU, odd counts of lines and rows keep neighbouring rows and planes in different cache sets.
Layout layout_padded(Arena *arena, const Array *array, const AxisOrder *order, Family family) {
    Layout layout = {array->storage, array->box, .is_padded = true, .count = 1};
    double bytes = box_points(&array->box) * storage_bytes(array->storage);
    if (bytes > MOST_BYTES / CACHE_LINE)
        arena_fail(arena, "'%s' needs %.4g bytes of memory, which no machine has", array->name,
                   bytes);
    int remaining = axis_count(array->box.axes);
    for (int i = order->count - 1; i >= 0; i--) {
        int axis = order->axes[i];
        if (!has_axis(array->box.axes, axis))
            continue;
        bool is_row = layout.count == 1;
        int64_t unit =
            is_row ? row_alignment(array, axis, family) / storage_bytes(array->storage) : 1;
        int64_t low = round_down(array->box.low[axis], unit);
        int64_t units = divide_up(array->box.high[axis] - low, unit);
        bool is_long = units >= (is_row ? LONG_ROW_LINES : LONG_PLANE_ROWS);
        if (--remaining > 0 && is_long && family == FAMILY_CPU)
            units |= 1;
        layout.strides[axis] = layout.count;
        layout.first += low * layout.count;
        layout.count *= units * unit;
    }
    return layout;
}

Layout layout_strided(const Array *array, const int64_t *strides) {
    Layout layout = {array->storage, array->box, .count = 1};
    FOR_EACH_AXIS (axis, array->box.axes) {
        int64_t last = array->box.high[axis] - 1;
        int64_t stride = last > 0 ? strides[axis_rank(array->box.axes, axis)] : 0;
        layout.strides[axis] = stride;
        layout.first += smaller(0, last * stride);
        layout.count += last * llabs(stride);
    }
    return layout;
}

bool layout_equals(const Layout *a, const Layout *b) {
    if (a->storage != b->storage || a->is_padded != b->is_padded || a->box.axes != b->box.axes ||
        !box_same_range(&a->box, &b->box, a->box.axes) || !box_same_placement(&a->box, &b->box))
        return false;
    FOR_EACH_AXIS (axis, a->box.axes)
        if (a->strides[axis] != b->strides[axis])
            return false;
    return true;
}

bool layout_has_vectors(const Layout *layout, int axis, int width) {
    if (!layout->is_padded || !has_axis(layout->box.axes, axis) || layout->strides[axis] != 1 ||
        layout->first % width != 0 || layout->count % width != 0)
        return false;
    FOR_EACH_AXIS (other, layout->box.axes & ~axis_bit(axis))
        if (layout->strides[other] % width != 0)
            return false;
    return true;
}
