#include "device/view.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "device/team.h"

enum { ELEMENTS_PER_THREAD = 1 << 16, CHUNK_BYTES = 1024 };

View view_of_layout(const Layout *layout, void *origin) {
    View view = {origin, layout->storage, .rank = 0};
    FOR_EACH_AXIS (axis, layout->box.axes) {
        view.shape[view.rank] = layout->box.high[axis];
        view.strides[view.rank++] = layout->strides[axis];
    }
    return view;
}

static void exchange_bytes(char *a, char *b, size_t bytes) {
    char kept[CHUNK_BYTES];
    for (size_t done = 0; done < bytes; done += sizeof kept) {
        size_t count = bytes - done < sizeof kept ? bytes - done : sizeof kept;
        memcpy(kept, a + done, count);
        memcpy(a + done, b + done, count);
        memcpy(b + done, kept, count);
    }
}

char *view_run(const View *view, int64_t first, int64_t limit, int64_t *count) {
    int64_t row = first / view->shape[2];
    int64_t place = first % view->shape[2];
    int64_t offset = row / view->shape[1] * view->strides[0] +
                     row % view->shape[1] * view->strides[1] + place * view->strides[2];
    *count = smaller(view->shape[2] - place, limit - first);
    return (char *)view->origin + offset * storage_bytes(view->storage);
}

static void copy_run(const ViewCopy *copy, char *to, char *from, int64_t count) {
    Storage storage = copy->to.storage;
    int64_t to_stride = copy->to.strides[2];
    int64_t from_stride = copy->from.strides[2];
    if (to_stride == 1 && from_stride == 1 && storage == copy->from.storage) {
        size_t bytes = (size_t)(count * storage_bytes(storage));
        if (copy->exchanges)
            exchange_bytes(to, from, bytes);
        else
            memcpy(to, from, bytes);
        return;
    }
    for (int64_t k = 0; k < count; k++) {
        double value = storage_load(copy->from.storage, from, k * from_stride);
        if (copy->exchanges)
            storage_store(storage, from, k * from_stride, storage_load(storage, to, k * to_stride));
        storage_store(storage, to, k * to_stride, value);
    }
}

// The dimensions of the views have been sorted.
static void copy_share(const void *context, int thread, int threads) {
    const ViewCopy *copy = context;
    int64_t total = view_elements(&copy->to);
    int64_t limit = even_cut(total, threads, thread + 1);
    for (int64_t done = even_cut(total, threads, thread); done < limit;) {
        int64_t count;
        char *to = view_run(&copy->to, done, limit, &count);
        char *from = view_run(&copy->from, done, limit, &count);
        copy_run(copy, to, from, count);
        done += count;
    }
}

static void swap_dimensions(View *view, int i, int j) {
    View before = *view;
    view->shape[i] = before.shape[j];
    view->shape[j] = before.shape[i];
    view->strides[i] = before.strides[j];
    view->strides[j] = before.strides[i];
}

static int64_t stride_key(const View *view, int dimension) {
    return view->shape[dimension] == 1 ? INT64_MAX : llabs(view->strides[dimension]);
}

void view_sort_dimensions(View *leader, View *follower) {
    for (int i = leader->rank; i < MAX_ARRAY_AXES; i++) {
        leader->shape[i] = follower->shape[i] = 1;
        leader->strides[i] = follower->strides[i] = 0;
    }
    leader->rank = follower->rank = MAX_ARRAY_AXES;
    for (int i = 0; i < MAX_ARRAY_AXES; i++) {
        for (int j = i + 1; j < MAX_ARRAY_AXES; j++) {
            if (stride_key(leader, i) < stride_key(leader, j)) {
                swap_dimensions(leader, i, j);
                swap_dimensions(follower, i, j);
            }
        }
    }
}

View view_sorted(View view) {
    View follower = view;
    view_sort_dimensions(&view, &follower);
    return view;
}

View view_in_c_order(const View *model, void *origin, Storage storage, int64_t step) {
    View view = {origin, storage, .rank = model->rank};
    for (int i = view.rank - 1; i >= 0; i--) {
        view.shape[i] = model->shape[i];
        view.strides[i] = step;
        step *= view.shape[i];
    }
    return view;
}

View view_slice(View view, int dimension, int64_t first, int64_t count) {
    view.origin =
        (char *)view.origin + first * view.strides[dimension] * storage_bytes(view.storage);
    view.shape[dimension] = count;
    return view;
}

View view_part(View view, int64_t first, int64_t most) {
    int64_t inner = view_elements(&view);
    for (int i = 0; i < view.rank; i++) {
        inner /= view.shape[i];
        int64_t place = first / inner;
        first %= inner;
        bool is_whole = first == 0 && inner <= most;
        view =
            view_slice(view, i, place, is_whole ? smaller(view.shape[i] - place, most / inner) : 1);
        if (is_whole)
            break;
    }
    return view;
}

void view_copy(ViewCopy copy, int threads) {
    view_sort_dimensions(&copy.to, &copy.from);
    int64_t useful = view_elements(&copy.to) / ELEMENTS_PER_THREAD;
    team_run_once((int)smaller(useful, threads), copy_share, &copy, sizeof copy);
}
