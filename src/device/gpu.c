// Opens a GPU for a program, loads its code, and waits for it.
#include "device/gpu.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "device/float_mode.h"
#include "jit/rtc.h"

enum { FEWEST_RESULTS = 4096 };

struct LoadedModule {
    const GpuBinary *binary;
    void *module;
    LoadedModule *next;
};

bool gpu_check(Gpu *gpu, int status, const char *action) {
    driver_check(gpu->card.driver, status, action, &gpu->failure);
    return !error_is_set(&gpu->failure);
}

bool gpu_enter(Gpu *gpu) {
    return !error_is_set(&gpu->failure) &&
           gpu_check(gpu, card_enter(&gpu->card), "open the device");
}

void gpu_leave(Gpu *gpu) {
    card_leave(&gpu->card);
}

bool gpu_allocate_pinned(Gpu *gpu, void *address, size_t bytes) {
    return gpu_check(
        gpu, gpu->call->allocate_pinned(address, bytes, GPU_PINNED_PORTABLE | GPU_PINNED_MAPPED),
        "pin memory on the host");
}

int gpu_start_kernel(Gpu *gpu, void *stream, const uint64_t *launch) {
    size_t bytes = sizeof *launch * launch[LAUNCH_ARGUMENT_COUNT];
    void *extra[] = {(void *)GPU_LAUNCH_BUFFER, (void *)(launch + LAUNCH_ARGUMENTS),
                     (void *)GPU_LAUNCH_BUFFER_SIZE, &bytes,
                     (void *)gpu->card.driver->vendor->launch_end};
    gpu->is_busy = true;
    return gpu->call->launch((void *)launch[LAUNCH_FUNCTION], (unsigned)launch[LAUNCH_GRID], 1, 1,
                             (unsigned)launch[LAUNCH_THREADS], 1, 1, 0, stream, NULL, extra);
}

// The caller's stream is left alone unless it has our work, since it may be gone by now.
bool gpu_wait(DeviceContext *context, Error *error) {
    Gpu *gpu = context->gpu;
    if (!gpu)
        return true;
    if (gpu_queue_flush(gpu) && gpu->is_busy && gpu_enter(gpu)) {
        gpu_check(gpu, gpu->call->stream_wait(gpu_stream(gpu)), "run the kernels");
        gpu->is_busy = false;
        gpu_leave(gpu);
    }
    return !error_is_set(&gpu->failure) || error_set(error, "%s", gpu->failure.message);
}

static void release_resources(Gpu *gpu) {
    gpu_queue_destroy(gpu);
    for (const LoadedModule *loaded = gpu->modules; loaded; loaded = loaded->next)
        gpu->call->module_unload(loaded->module);
    if (gpu->partials)
        gpu->call->release(gpu->partials);
    if (gpu->staging)
        gpu->call->release_pinned(gpu->staging);
    if (gpu->context->results)
        gpu->call->release_pinned(gpu->context->results);
    for (int i = 0; i < COUNT_OF(gpu->clock_events) && gpu->clock_events[i]; i++)
        gpu->call->event_destroy(gpu->clock_events[i]);
    if (gpu->own_stream)
        gpu->call->stream_destroy(gpu->own_stream);
}

static void close_gpu(DeviceContext *context) {
    Gpu *gpu = context->gpu;
    if (!gpu)
        return;
    gpu_wait(context, &(Error){""});
    gpu_free_transforms(gpu);
    if (card_enter(&gpu->card) == 0) {
        release_resources(gpu);
        gpu_leave(gpu);
    }
    while (gpu->modules) {
        LoadedModule *next = gpu->modules->next;
        free(gpu->modules);
        gpu->modules = next;
    }
    free(gpu->queue);
    free(gpu);
    context->gpu = NULL;
    context->results = NULL;
}

// A CUBIN also runs on a card with the same major capability and a higher minor one.
static bool runs_on(const Target *code, const Target *card) {
    if (code->family != FAMILY_CUDA)
        return strcmp(code->arch, card->arch) == 0;
    return target_capability(code) / 10 == target_capability(card) / 10 &&
           target_capability(code) <= target_capability(card);
}

static bool claim_resources(Gpu *gpu, LaunchRoom room) {
    DeviceContext *context = gpu->context;
    context->result_capacity = (int)larger(FEWEST_RESULTS, room.results);
    return gpu_check(gpu, gpu->call->stream_create(&gpu->own_stream, GPU_STREAM_DEFAULT),
                     "make a stream") &&
           gpu_check(gpu, gpu->call->allocate(&gpu->partials, sizeof(double) * GPU_PARTIALS),
                     "allocate 2 MiB of device memory, which other programs may be holding") &&
           gpu_allocate_pinned(gpu, &context->results,
                               sizeof(double) * (size_t)context->result_capacity) &&
           gpu_queue_create(gpu, room.row_size);
}

// An event can be recorded only on a stream of its own device.
static bool check_stream(Gpu *gpu, void *stream, Error *error) {
    if (!gpu_enter(gpu))
        return gpu_wait(gpu->context, error);
    void *event;
    int status = gpu->call->event_create(&event, GPU_EVENT_DISABLE_TIMING);
    if (status == 0) {
        status = gpu->call->event_record(event, stream);
        gpu->call->event_destroy(event);
    }
    gpu_leave(gpu);
    return status == 0 ||
           error_set(error,
                     "the stream cannot be used on device %d (%s); give one of that device, or set "
                     "the option device",
                     gpu->card.number, gpu->card.driver->vendor->status_name(status));
}

static bool set_stream(DeviceContext *context, void *stream, Error *error) {
    if (context->gpu && !check_stream(context->gpu, stream, error))
        return false;
    context->options.has_stream = true;
    context->options.stream = stream;
    return true;
}

static bool open_gpu(DeviceContext *context, LaunchRoom room, Error *error) {
    Card card;
    Target own;
    if (!card_find(&card, context, &own, error))
        return false;
    if (!runs_on(&context->target, &own))
        return error_set(error, "%s is %s, and cannot run code for %s; leave out the option arch",
                         context->name, own.arch, context->target.arch);
    context->target.driver_major = own.driver_major;
    Gpu *gpu = context->gpu = malloc(sizeof *gpu);
    if (!gpu)
        return error_set(error, "out of memory");
    *gpu = (Gpu){context, card, .call = &card.driver->call};
    if (gpu_enter(gpu)) {
        claim_resources(gpu, room);
        gpu_leave(gpu);
    }
    if (gpu_wait(context, error) &&
        (!context->options.has_stream || check_stream(gpu, context->options.stream, error)))
        return true;
    close_gpu(context);
    return false;
}

static int load_module(Gpu *gpu, const GpuBinary *binary, void **module) {
    for (const LoadedModule *loaded = gpu->modules; loaded; loaded = loaded->next) {
        *module = loaded->module;
        if (loaded->binary == binary)
            return 0;
    }
    LoadedModule *loaded = malloc(sizeof *loaded);
    int status = loaded ? gpu->call->module_load(module, binary->image.data) : GPU_OUT_OF_MEMORY;
    if (status != 0) {
        free(loaded);
        return status;
    }
    *loaded = (LoadedModule){binary, *module, gpu->modules};
    gpu->modules = loaded;
    return 0;
}

static AnyFunction *load_kernel(DeviceContext *context, const Compiler *compiler, void *binary,
                                const char *symbol, Error *error) {
    Gpu *gpu = context->gpu;
    (void)compiler;
    if (!gpu_enter(gpu)) {
        gpu_wait(context, error);
        return NULL;
    }
    void *module = NULL;
    void *function = NULL;
    int status = load_module(gpu, binary, &module);
    if (status == 0)
        status = gpu->call->module_function(&function, module, symbol);
    gpu_leave(gpu);
    return driver_check(gpu->card.driver, status, "load the compiled code", error)
               ? (AnyFunction *)function
               : NULL;
}

// The host works out scalars meanwhile, in the mode that results are defined in.
static void with_queue(DeviceContext *context, const KernelList *const *kernels, int list_count,
                       void (*work)(Queue *queue, void *work_context), void *work_context) {
    (void)kernels;
    (void)list_count;
    fenv_t mode = float_mode_enter(context->options.flushes_denormals);
    work((Queue *)context->gpu, work_context);
    fesetenv(&mode);
    gpu_queue_flush(context->gpu);
}

static void lend_gpu(Queue *queue, void (*work)(void *work_context), void *work_context) {
    Gpu *gpu = (Gpu *)queue;
    gpu_queue_flush(gpu);
    bool has_entered = card_enter(&gpu->card) == 0;
    work(work_context);
    if (has_entered)
        gpu_leave(gpu);
}

const Device GPU_DEVICE = {
    .check_array = gpu_check_array,
    .open = open_gpu,
    .close = close_gpu,
    .set_stream = set_stream,
    .available_bytes = gpu_available_bytes,
    .allocate = gpu_allocate,
    .release = gpu_release,
    .allocate_pinned = gpu_allocate_on_host,
    .release_pinned = gpu_release_on_host,
    .fill = gpu_fill,
    .copy = gpu_copy,
    .test_finite = gpu_test_finite,
    .load = load_kernel,
    .with_queue = with_queue,
    .launch = gpu_queue_add,
    .pack = gpu_pack,
    .lend = lend_gpu,
    .plan_transforms = gpu_plan_transforms,
    .run_transforms = gpu_run_transforms,
    .wait = gpu_wait,
    .start_clock = gpu_start_clock,
    .read_clock = gpu_read_clock,
};
