// A GPU's memory, and whether the caller's arrays are in it.
#include "device/gpu.h"

enum { ON_HOST = -1 };

// The number of the device that holds an address. Managed memory is wherever `wanted` says.
static int locate(const Card *card, const char *address, int wanted) {
    const DriverFunctions *call = &card->driver->call;
    int type = 0;
    int number = 0;
    int is_managed = 0;
    if (call->pointer_attribute(&type, GPU_POINTER_MEMORY_TYPE, (void *)address) != 0)
        return ON_HOST;
    if (call->pointer_attribute(&is_managed, GPU_POINTER_IS_MANAGED, (void *)address) == 0 &&
        is_managed)
        return wanted;
    if (type < card->driver->device_memory)
        return ON_HOST;
    return call->pointer_attribute(&number, GPU_POINTER_DEVICE, (void *)address) == 0
               ? number
               : card->number;
}

static bool check_place(const Card *card, const View *view, const char *name, Error *error) {
    const char *ends[2] = {view->origin,
                           (const char *)view->origin + storage_bytes(view->storage) - 1};
    for (int i = 0; i < view->rank; i++)
        ends[view->strides[i] > 0] +=
            (view->shape[i] - 1) * view->strides[i] * storage_bytes(view->storage);
    int wanted = view->is_on_gpu ? card->number : ON_HOST;
    int found = locate(card, view->origin, wanted);
    if (found == ON_HOST && wanted != ON_HOST)
        return error_set(error,
                         "the array for '%s' is given as SJ_DEVICE, but is in the host's memory; "
                         "allocate it on the GPU, or bind it with SJ_HOST",
                         name);
    if (found != ON_HOST && wanted == ON_HOST)
        return error_set(
            error,
            "the array for '%s' must be in the host's memory, but is on device %d; bind "
            "it with SJ_DEVICE",
            name, found);
    if (found != wanted)
        return error_set(
            error,
            "the array for '%s' is on device %d, but the program runs on device %d; set "
            "the option device before binding",
            name, found, wanted);
    return wanted == ON_HOST ||
           (locate(card, ends[0], wanted) == wanted && locate(card, ends[1], wanted) == wanted) ||
           error_set(error,
                     "with this shape and these strides, the array for '%s' reaches beyond its "
                     "device memory; strides count elements",
                     name);
}

// That of the open GPU, or else `found`, or NULL.
static Card *card_of(DeviceContext *context, Card *found, Error *error) {
    Target unused;
    if (context->gpu)
        return &context->gpu->card;
    return card_find(found, context, &unused, error) ? found : NULL;
}

bool gpu_check_array(DeviceContext *context, const View *view, const char *name, Error *error) {
    Card found;
    Card *card = card_of(context, &found, error);
    if (!card)
        return false;
    if (view_elements(view) == 0)
        return true;
    if (!driver_check(card->driver, card_enter(card), "open the device", error))
        return false;
    bool is_in_place = check_place(card, view, name, error);
    card_leave(card);
    return is_in_place;
}

double gpu_available_bytes(DeviceContext *context) {
    Gpu *gpu = context->gpu;
    size_t left = 0;
    size_t total = 0;
    if (gpu_enter(gpu)) {
        gpu_check(gpu, gpu->call->memory_left(&left, &total), "say how much memory is left");
        gpu_leave(gpu);
    }
    return (double)left;
}

void gpu_fill(DeviceContext *context, const Memory *memory, size_t bytes, uint8_t value) {
    Gpu *gpu = context->gpu;
    if (!gpu_enter(gpu))
        return;
    gpu->is_busy = true;
    gpu_check(gpu, gpu->call->fill(memory->start, value, bytes, gpu_stream(gpu)),
              "clear device memory");
    gpu_leave(gpu);
}

bool gpu_allocate(DeviceContext *context, size_t bytes, int number, Memory *memory) {
    Gpu *gpu = context->gpu;
    (void)number;
    if (!gpu_enter(gpu))
        return false;
    void *address = NULL;
    int status = gpu->call->allocate(&address, bytes);
    if (status != GPU_OUT_OF_MEMORY)
        gpu_check(gpu, status, "allocate device memory");
    gpu_leave(gpu);
    if (status != 0)
        return false;
    *memory = (Memory){address, address, bytes};
    gpu_fill(context, memory, bytes, 0);
    return true;
}

// Memory that came from an earlier build of the program may outlive its hold on the GPU.
void gpu_release(DeviceContext *context, Memory *memory) {
    Card found;
    Error ignored = {""};
    gpu_wait(context, &ignored);
    Card *card = card_of(context, &found, &ignored);
    if (card && card_enter(card) == 0) {
        card->driver->call.release(memory->allocation);
        card_leave(card);
    }
    *memory = (Memory){0};
}

bool gpu_allocate_on_host(DeviceContext *context, size_t bytes, int number, Memory *memory) {
    Gpu *gpu = context->gpu;
    (void)number;
    if (!gpu_enter(gpu))
        return false;
    void *address = NULL;
    bool is_allocated = gpu_allocate_pinned(gpu, &address, bytes);
    gpu_leave(gpu);
    if (is_allocated)
        *memory = (Memory){address, address, bytes};
    return is_allocated;
}

void gpu_release_on_host(DeviceContext *context, Memory *memory) {
    Gpu *gpu = context->gpu;
    gpu_wait(context, &(Error){""});
    if (card_enter(&gpu->card) == 0) {
        gpu->call->release_pinned(memory->allocation);
        gpu_leave(gpu);
    }
    *memory = (Memory){0};
}
