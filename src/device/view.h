// An array of up to three dimensions anywhere in the host's memory, and copies between two.
#ifndef SJ_DEVICE_VIEW_H
#define SJ_DEVICE_VIEW_H

#include "ir/layout.h"

typedef struct {
    void *origin;
    Storage storage;
    int rank;
    int64_t shape[MAX_ARRAY_AXES], strides[MAX_ARRAY_AXES]; // in elements
} View;

// Of an array that starts at index 0.
View view_of_layout(const Layout *layout, void *origin);

// Both have one shape, and do not overlap. Values are converted as a store would convert them.
void view_copy(const View *to, const View *from, int threads);
// These also have one type.
void view_exchange(const View *a, const View *b, int threads);

// Whether two views share a byte, or an element of one view is also another of it. An arrangement
// too intricate to decide quickly counts as overlapping.
bool views_overlap(const View *a, const View *b);
bool view_overlaps_itself(const View *view);

#endif
