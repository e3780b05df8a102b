// Where kernels run: memory and launches behind one table of functions.
#ifndef SJ_DEVICE_DEVICE_H
#define SJ_DEVICE_DEVICE_H

#include "device/view.h"
#include "emit/emit.h"
#include "jit/compiler.h"

typedef struct {
    void *start;      // of the bytes that were asked for, aligned to a cache line
    void *allocation; // NULL if the memory is not ours
    size_t bytes;     // of the allocation
} Memory;

typedef struct {
    const Kernel *kernel;
    Box box; // not empty
    void *const *arrays;
    const Parameter *parameters;
    double *results;  // receives the kernel's; on a GPU, by the next wait
    double *partials; // room for LAUNCH_PARTIALS sets of them, each on cache lines of its own
} Launch;

// The origins of the arrays of a member of a batch. A real has NULL for its second part.
typedef struct {
    void *from[PART_COUNT], *to[PART_COUNT];
} TransformArrays;

enum { LAUNCH_PARTIALS = 256 };

static inline int partial_stride(const Kernel *kernel) {
    return (kernel->result_count + 7) / 8 * 8;
}

// On a CPU, a kernel combines into one set of results. Several sets are then combined in order.
void partials_start(const Kernel *kernel, double *results);
void partials_combine(const Kernel *kernel, const double *partials, int count, double *results);

enum { CURRENT_DEVICE = -1, DEVICE_NAME_CAPACITY = 256 };

typedef enum { GRAPHS_NEVER, GRAPHS_ALWAYS, GRAPHS_IF_SMALL } GraphUse;

typedef struct {
    int threads;
    bool flushes_denormals;
    int number;      // of the GPU
    bool has_stream; // the caller's
    void *stream;
    GraphUse graphs;
    int node_rank; // among the ranks of its node, which take the GPUs in turn
    int cores;     // of a rank, for which there are threads by default; otherwise 0
} DeviceOptions;

typedef struct CpuTransform CpuTransform;
typedef struct Gpu Gpu;
typedef struct Queue Queue;

// One program's use of a device.
typedef struct {
    DeviceOptions options;
    Target target;
    char name[DEVICE_NAME_CAPACITY]; // of the GPU, or empty if none has been looked for
    Gpu *gpu;                        // while a GPU is open
    AnyFunction *copy_kernel;        // a GPU's, from emit_gpu_copy
    void *packing_module;            // a GPU's, from emit_gpu_packing, if there are transforms
    double clock_start;              // a CPU's
    CpuTransform *transforms;        // a CPU's, as a list

    // A GPU's launches return before they have run. Their results must go here, to memory that it
    // can write; on a CPU this is NULL.
    double *results;
    int result_capacity;
} DeviceContext;

// The most that any launch needs.
typedef struct {
    int row_size, results;
} LaunchRoom;

// Work on a GPU is queued in order, and may not have finished when a function returns. After its
// first failure everything fails, and `wait` gives the cause.
typedef struct {
    // Refuses an array that is not in the memory that its view says. The device need not be open.
    bool (*check_array)(DeviceContext *context, const View *view, const char *name, Error *error);
    // Refuses a device that cannot run the target's code.
    bool (*open)(DeviceContext *context, LaunchRoom room, Error *error);
    void (*close)(DeviceContext *context);
    // Refuses a stream of another device. All work must have finished.
    bool (*set_stream)(DeviceContext *context, void *stream, Error *error);
    // The bytes that could still be allocated.
    double (*available_bytes)(DeviceContext *context);
    // Zeroed. `number` tells apart the buffers of one program, which are placed not to alias.
    bool (*allocate)(DeviceContext *context, size_t bytes, int number, Memory *memory);
    void (*release)(DeviceContext *context, Memory *memory);
    // Memory of the host that the device can reach too.
    bool (*allocate_pinned)(DeviceContext *context, size_t bytes, int number, Memory *memory);
    void (*release_pinned)(DeviceContext *context, Memory *memory);
    // Sets each of the first `bytes` to `value`.
    void (*fill)(DeviceContext *context, const Memory *memory, size_t bytes, uint8_t value);
    // As view_copy. The host's memory is no longer in use when it returns.
    bool (*copy)(DeviceContext *context, ViewCopy copy, Error *error);
    // As view_is_finite, for a view that is not empty. It waits for all the work so far.
    bool (*test_finite)(DeviceContext *context, const View *view, bool *is_finite, Error *error);
    // A kernel of a compiler's module, or NULL.
    AnyFunction *(*load)(DeviceContext *context, const Compiler *compiler, void *module,
                         const char *symbol, Error *error);
    // Calls `work`, on this thread, with a queue for its launches, which are among `kernels`.
    // All have been started when it returns.
    void (*with_queue)(DeviceContext *context, const KernelList *const *kernels, int list_count,
                       void (*work)(Queue *queue, void *work_context), void *work_context);
    bool (*launch)(Queue *queue, const Launch *launch);
    // As `launch`, for copies between the device's or pinned memory. The two views of each have one
    // type, three dimensions, and a stride of 1 along the last.
    void (*pack)(Queue *queue, const ViewCopy *copies, int count);
    // Starts the launches that have only been queued, and calls `work` with the device current, as
    // another library needs it to be. It does so even if the device has failed.
    void (*lend)(Queue *queue, void (*work)(void *work_context), void *work_context);
    // Gets the library, the plan and the work space for a batch, or gives NULL. They last until the
    // device is closed.
    void *(*plan_transforms)(DeviceContext *context, const TransformBatch *batch, Error *error);
    // As `launch`, with arrays for each member.
    bool (*run_transforms)(Queue *queue, const TransformBatch *batch,
                           const TransformArrays *arrays);
    bool (*wait)(DeviceContext *context, Error *error);
    // The device's own measure of the seconds from the first to the second. Both follow all the
    // work so far, and the second waits for it.
    void (*start_clock)(DeviceContext *context);
    bool (*read_clock)(DeviceContext *context, double *seconds, Error *error);
} Device;

extern const Device CPU_DEVICE;
extern const Device GPU_DEVICE;

static inline bool context_is_gpu(const DeviceContext *context) {
    return context->target.family != FAMILY_CPU;
}

int default_thread_count(void);

// It takes the options that the caller asked for, where 0 threads are the default count.
static inline int options_threads(const DeviceOptions *options) {
    return options->threads ? options->threads
           : options->cores ? options->cores
                            : default_thread_count();
}

#endif
