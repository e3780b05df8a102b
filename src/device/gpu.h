// One program's hold on a GPU, shared by the files of the GPU device.
#ifndef SJ_DEVICE_GPU_H
#define SJ_DEVICE_GPU_H

#include "device/gpu_driver.h"

typedef struct GpuQueue GpuQueue;
typedef struct GpuTransforms GpuTransforms;
typedef struct LoadedModule LoadedModule;

struct Gpu {
    DeviceContext *context;
    Card card;
    const DriverFunctions *call;
    void *own_stream; // it keeps order with the default stream, as a host would expect
    Error failure;
    bool is_busy; // work has been started since the last wait
    LoadedModule *modules;
    GpuQueue *queue;
    GpuTransforms *transforms; // NULL until one is planned
    void *partials;            // the scratch memory of reductions
    void *clock_events[2];     // NULL until something is timed
    char *staging;             // pinned, for copies to and from the host; NULL until one is made
};

static inline void *gpu_stream(const Gpu *gpu) {
    const DeviceOptions *options = &gpu->context->options;
    return options->has_stream ? options->stream : gpu->own_stream;
}

// gpu.c. These return false once the GPU has failed. Entries do not nest.
bool gpu_check(Gpu *gpu, int status, const char *action);
bool gpu_enter(Gpu *gpu);
void gpu_leave(Gpu *gpu);
bool gpu_wait(DeviceContext *context, Error *error);
// These need the GPU entered.
bool gpu_allocate_pinned(Gpu *gpu, void *address, size_t bytes);
int gpu_start_kernel(Gpu *gpu, void *stream, const uint64_t *launch);

// A launch as words: these, and then its arguments. One with no threads is a call of the FFT
// library.
enum { LAUNCH_FUNCTION, LAUNCH_GRID, LAUNCH_THREADS, LAUNCH_ARGUMENT_COUNT, LAUNCH_ARGUMENTS };

// gpu_queue.c. The first two need the GPU entered.
bool gpu_queue_create(Gpu *gpu, int row_size);
void gpu_queue_destroy(Gpu *gpu);
bool gpu_queue_add(Queue *opaque, const Launch *launch);
// For a launch that has no row, and touches that many elements.
bool gpu_queue_add_words(Gpu *gpu, const uint64_t *launch, double elements);
bool gpu_queue_flush(Gpu *gpu);

// gpu_graph.c. They need the GPU entered.
enum { MOST_REPLAYS = 32, REMEMBERED_BATCHES = 64 };

typedef struct {
    uint64_t high, low;
} Signature;

// Zero-initialise it.
typedef struct {
    void *capture_stream;
    bool has_failed;
    Signature seen[REMEMBERED_BATCHES];
    int next_seen;
    Signature signatures[MOST_REPLAYS];
    void *replays[MOST_REPLAYS];
    int replay_count;
} Graphs;

// Returns the driver's status, or minus the FFT library's.
int gpu_start_batch(Gpu *gpu, void *stream, const uint64_t *words, int count);
// The graph of these launches, if they have come before and it can be made, or else NULL.
void *gpu_find_replay(Gpu *gpu, Graphs *graphs, const uint64_t *words, int count);
void gpu_destroy_graphs(Gpu *gpu, Graphs *graphs);

// gpu_memory.c
bool gpu_check_array(DeviceContext *context, const View *view, const char *name, Error *error);
double gpu_available_bytes(DeviceContext *context);
bool gpu_allocate(DeviceContext *context, size_t bytes, int number, Memory *memory);
void gpu_release(DeviceContext *context, Memory *memory);
bool gpu_allocate_on_host(DeviceContext *context, size_t bytes, int number, Memory *memory);
void gpu_release_on_host(DeviceContext *context, Memory *memory);
void gpu_fill(DeviceContext *context, const Memory *memory, size_t bytes, uint8_t value);

// gpu_clock.c
void gpu_start_clock(DeviceContext *context);
bool gpu_read_clock(DeviceContext *context, double *seconds, Error *error);

// gpu_transform.c
void *gpu_plan_transforms(DeviceContext *context, const TransformBatch *batch, Error *error);
bool gpu_run_transforms(Queue *queue, const TransformBatch *batch, const TransformArrays *arrays);
void gpu_free_transforms(Gpu *gpu);

// gpu_copy.c
bool gpu_copy(DeviceContext *context, ViewCopy copy, Error *error);
bool gpu_test_finite(DeviceContext *context, const View *view, bool *is_finite, Error *error);
void gpu_pack(Queue *queue, const ViewCopy *copies, int count);

#endif
