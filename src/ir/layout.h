// Where the points of an array lie in memory.
#ifndef SJ_IR_LAYOUT_H
#define SJ_IR_LAYOUT_H

#include "base/target.h"
#include "ir/program.h"

enum { CACHE_LINE = 64 };

// A point is at the array's origin plus the sum of its indices times the strides, in elements.
typedef struct {
    Storage storage;
    Box box;
    int64_t strides[MAX_AXES];
    // The library's own layout. On a CPU each row starts on a cache line at index 0, and may be
    // read and written in whole lines.
    bool is_padded;
    int64_t first, count; // the offsets that memory must cover
} Layout;

// Every axis of a program, from outermost to contiguous.
typedef struct {
    int axes[MAX_AXES];
    int count;
} AxisOrder;

// Declaration order, but following `model` (which may be NULL) along its axes. Otherwise very short
// axes go outside, so that rows are long.
AxisOrder axis_order_choose(const Program *program, const Layout *model);

// The layout's axes, from largest stride to smallest. Those with one point come first.
AxisOrder layout_axis_order(const Layout *layout);

Layout layout_padded(Arena *arena, const Array *array, const AxisOrder *order, Family family);
Layout layout_strided(const Array *array, const int64_t *strides); // one for each of its axes
bool layout_equals(const Layout *a, const Layout *b);

// Whether the `width` points along `axis` from any multiple of `width` are one aligned piece of the
// array's memory, wherever they include a point of the array.
bool layout_has_vectors(const Layout *layout, int axis, int width);

static inline double layout_bytes(const Layout *layout) {
    return (double)layout->count * storage_bytes(layout->storage);
}

// `indices` is by axis.
static inline int64_t layout_offset(const Layout *layout, const int64_t *indices) {
    int64_t offset = 0;
    FOR_EACH_AXIS (axis, layout->box.axes)
        offset += indices[axis] * layout->strides[axis];
    return offset;
}

#endif
