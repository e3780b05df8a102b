// An array of up to three dimensions anywhere in memory, and copies between two on the host.
#ifndef SJ_DEVICE_VIEW_H
#define SJ_DEVICE_VIEW_H

#include "ir/layout.h"

typedef struct {
    void *origin;
    Storage storage;
    int rank;
    int64_t shape[MAX_ARRAY_AXES], strides[MAX_ARRAY_AXES]; // in elements
    bool is_on_gpu;
} View;

// Of an array that starts at index 0.
View view_of_layout(const Layout *layout, void *origin);

// Gives two views of one shape rank 3, and reorders their dimensions alike, so that the strides of
// the first fall.
void view_sort_dimensions(View *leader, View *follower);
// The same for one view.
View view_sorted(View view);

// A view in the host's memory with the shape of `model`, whose elements lie `step` apart in C
// order.
View view_in_c_order(const View *model, void *origin, Storage storage, int64_t step);

// The part of a view from `first` on along one dimension, with `count` places there.
View view_slice(View view, int dimension, int64_t first, int64_t count);

// The largest box of whole rows or planes that starts at point `first` of the view's C order, and
// has at most `most` points.
View view_part(View view, int64_t first, int64_t most);

// Point `first` of the C order of a view of rank 3, and the count of those from it on that share
// its row and come before `limit`.
char *view_run(const View *view, int64_t first, int64_t limit, int64_t *count);

static inline int64_t view_elements(const View *view) {
    int64_t count = 1;
    for (int i = 0; i < view->rank; i++)
        count *= view->shape[i];
    return count;
}

// The views have one shape, and do not overlap. Values are converted as a store would convert them.
typedef struct {
    View to, from;
    bool exchanges; // each gets the other's values; they then have one type too
} ViewCopy;

void view_copy(ViewCopy copy, int threads);

// Whether a view of reals in the host's memory has no NaN and no infinity.
bool view_is_finite(const View *view, int threads);

// Whether two views share a byte, or an element of one view is also another of it. An arrangement
// too intricate to decide quickly counts as overlapping.
bool views_overlap(const View *a, const View *b);
bool view_overlaps_itself(const View *view);

#endif
