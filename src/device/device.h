// Where kernels run: memory and launches behind one table of functions.
#ifndef SJ_DEVICE_DEVICE_H
#define SJ_DEVICE_DEVICE_H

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
    double *results;  // receives the kernel's
    double *partials; // room for LAUNCH_PARTIALS sets of them, each on cache lines of its own
} Launch;

enum { LAUNCH_PARTIALS = 256 };

static inline int partial_stride(const Kernel *kernel) {
    return (kernel->result_count + 7) / 8 * 8;
}

typedef struct {
    int threads;
    bool flushes_denormals;
} DeviceOptions;

typedef struct Queue Queue;

typedef struct {
    // The bytes that could still be allocated.
    double (*available_bytes)(void);
    // Zeroed. `number` tells apart the buffers of one program, which are placed not to alias.
    bool (*allocate)(const DeviceOptions *options, size_t bytes, int number, Memory *memory);
    void (*release)(Memory *memory);
    // Calls `work`, on this thread, with a queue for its launches, which are among `kernels`.
    // Everything has finished when it returns.
    void (*with_queue)(const DeviceOptions *options, const KernelList *const *kernels,
                       int list_count, void (*work)(Queue *queue, void *context), void *context);
    void (*launch)(Queue *queue, const Launch *launch);
} Device;

extern const Device CPU_DEVICE;

typedef struct {
    const char *name;
    const Device *device;
    const Compiler *compiler; // NULL for the interpreter
    SourceCode (*emit)(Program *program, const KernelList *kernels, size_t unit_bytes);
} Backend;

// Checks a name without looking for the back end. "auto" is a name too.
bool backend_is_known(const char *name, Error *error);
// The back end of that name if it can be used here, or for "auto" the first that can.
const Backend *backend_choose(const char *name, Error *error);

int default_thread_count(void);

#endif
