// Copies between views, one or both of which are on a GPU. One kernel serves any strides. The
// host's side goes through pinned memory a piece at a time, and is converted on the way. The same
// kernel looks for values that are not finite.
#include "base/numbers.h"
#include "device/gpu.h"

enum {
    STAGING_BYTES = 8 << 20,
    COPY_THREADS = 256,
    MOST_COPY_BLOCKS = 1 << 16,
    COPY_ARGUMENTS = 13
};

// The kernel's last argument.
typedef enum { ACTION_COPY, ACTION_EXCHANGE, ACTION_TEST } Action;

static bool is_dense(const View *view) {
    View dense = view_in_c_order(view, NULL, view->storage, 1);
    for (int i = 0; i < view->rank; i++)
        if (view->shape[i] > 1 && view->strides[i] != dense.strides[i])
            return false;
    return true;
}

static uint64_t *append_view(uint64_t *word, const View *view) {
    *word++ = (uintptr_t)view->origin;
    for (int i = 0; i < MAX_ARRAY_AXES; i++)
        *word++ = (uint64_t)(view->strides[i] * storage_bytes(view->storage));
    return word;
}

typedef struct {
    uint64_t words[LAUNCH_ARGUMENTS + COPY_ARGUMENTS];
} CopyLaunch;

static CopyLaunch copy_launch(const Gpu *gpu, const ViewCopy *copy) {
    int64_t count = view_elements(&copy->to);
    CopyLaunch launch = {
        {[LAUNCH_FUNCTION] = (uintptr_t)gpu->context->copy_kernel,
         [LAUNCH_GRID] = (uint64_t)smaller(divide_up(count, COPY_THREADS), MOST_COPY_BLOCKS),
         [LAUNCH_THREADS] = COPY_THREADS,
         [LAUNCH_ARGUMENT_COUNT] = COPY_ARGUMENTS}};
    uint64_t *word =
        append_view(append_view(launch.words + LAUNCH_ARGUMENTS, &copy->to), &copy->from);
    *word++ = (uint64_t)count;
    *word++ = (uint64_t)copy->to.shape[1];
    *word++ = (uint64_t)copy->to.shape[2];
    *word++ = (uint64_t)storage_bytes(copy->to.storage);
    *word = copy->exchanges ? ACTION_EXCHANGE : ACTION_COPY;
    return launch;
}

// They join the queue, so that the many small pieces of an exchange can be replayed as one graph.
void gpu_pack(Queue *queue, const ViewCopy *copies, int count) {
    Gpu *gpu = (Gpu *)queue;
    for (int i = 0; i < count; i++) {
        CopyLaunch launch = copy_launch(gpu, &copies[i]);
        gpu_queue_add_words(gpu, launch.words, 2 * (double)view_elements(&copies[i].to));
    }
}

// The views have one type and sorted dimensions, and the GPU can reach both.
static bool start_copy(Gpu *gpu, ViewCopy copy) {
    if (!gpu_enter(gpu))
        return false;
    bool is_plain = copy.to.is_on_gpu && copy.from.is_on_gpu && !copy.exchanges &&
                    is_dense(&copy.to) && is_dense(&copy.from);
    size_t bytes = (size_t)(view_elements(&copy.to) * storage_bytes(copy.to.storage));
    CopyLaunch launch = copy_launch(gpu, &copy);
    gpu->is_busy = true;
    int status = is_plain
                     ? gpu->call->copy(copy.to.origin, copy.from.origin, bytes, gpu_stream(gpu))
                     : gpu_start_kernel(gpu, gpu_stream(gpu), launch.words);
    gpu_leave(gpu);
    return gpu_check(gpu, status, "copy an array");
}

static bool transfer_piece(Gpu *gpu, View device, View host, bool is_upload, Error *error) {
    DeviceContext *context = gpu->context;
    View staged = view_in_c_order(&device, gpu->staging, device.storage, 1);
    if (is_upload)
        view_copy((ViewCopy){staged, host, false}, context->options.threads);
    start_copy(gpu,
               is_upload ? (ViewCopy){device, staged, false} : (ViewCopy){staged, device, false});
    if (!gpu_wait(context, error))
        return false;
    if (!is_upload)
        view_copy((ViewCopy){host, staged, false}, context->options.threads);
    return true;
}

// Cuts the outermost dimension that has more than one place, until the pieces fit.
static bool transfer(Gpu *gpu, View device, View host, bool is_upload, Error *error) {
    int64_t bytes = view_elements(&device) * storage_bytes(device.storage);
    if (bytes <= STAGING_BYTES)
        return transfer_piece(gpu, device, host, is_upload, error);
    int outer = 0;
    while (device.shape[outer] == 1)
        outer++;
    int64_t extent = device.shape[outer];
    int64_t step = larger(1, STAGING_BYTES / (bytes / extent));
    for (int64_t first = 0; first < extent; first += step) {
        int64_t count = smaller(step, extent - first);
        if (!transfer(gpu, view_slice(device, outer, first, count),
                      view_slice(host, outer, first, count), is_upload, error))
            return false;
    }
    return true;
}

static bool has_staging(Gpu *gpu) {
    if (!gpu->staging && gpu_enter(gpu)) {
        gpu_allocate_pinned(gpu, &gpu->staging, STAGING_BYTES);
        gpu_leave(gpu);
    }
    return gpu->staging != NULL;
}

bool gpu_copy(DeviceContext *context, ViewCopy copy, Error *error) {
    Gpu *gpu = context->gpu;
    bool is_upload = copy.to.is_on_gpu;
    if ((!is_upload && !copy.from.is_on_gpu) || view_elements(&copy.to) == 0)
        return CPU_DEVICE.copy(context, copy, error);
    View *device = is_upload ? &copy.to : &copy.from;
    View *other = is_upload ? &copy.from : &copy.to;
    view_sort_dimensions(device, other);
    if (!gpu_queue_flush(gpu))
        return gpu_wait(context, error);
    if (other->is_on_gpu)
        return start_copy(gpu, copy) || gpu_wait(context, error);
    return has_staging(gpu) ? transfer(gpu, *device, *other, is_upload, error)
                            : gpu_wait(context, error);
}

static void start_test(Gpu *gpu, View view) {
    View verdict = view_in_c_order(&view, gpu->staging, view.storage, 0);
    view_sort_dimensions(&view, &verdict);
    CopyLaunch launch = copy_launch(gpu, &(ViewCopy){verdict, view, false});
    launch.words[COUNT_OF(launch.words) - 1] = ACTION_TEST;
    gpu->is_busy = true;
    gpu_check(gpu, gpu_start_kernel(gpu, gpu_stream(gpu), launch.words), "test an array");
}

bool gpu_test_finite(DeviceContext *context, const View *view, bool *is_finite, Error *error) {
    Gpu *gpu = context->gpu;
    if (!view->is_on_gpu)
        return CPU_DEVICE.test_finite(context, view, is_finite, error);
    if (gpu_queue_flush(gpu) && has_staging(gpu) && gpu_enter(gpu)) {
        *(int *)gpu->staging = 0;
        start_test(gpu, *view);
        gpu_leave(gpu);
    }
    if (!gpu_wait(context, error))
        return false;
    *is_finite = *(int *)gpu->staging == 0;
    return true;
}
