// Drives the double for its own tests, through dlopen and without any of the product. Functions
// that return no status fail the test instead.
#ifndef GPU_DOUBLE_RIG_H
#define GPU_DOUBLE_RIG_H

#include <stdbool.h>
#include <stddef.h>

#include "../../support.h"
#include "../driver/result.h"
#include "../kernel/entry.h"

typedef enum { CUDA, HIP, VENDOR_COUNT } Vendor;

// X(member, CUDA's symbol, HIP's symbol, parameters)
#define RIG_FUNCTIONS(X)                                                                           \
    X(initialize, cuInit, hipInit, (unsigned))                                                     \
    X(allocate, cuMemAlloc_v2, hipMalloc, (void *, size_t))                                        \
    X(release, cuMemFree_v2, hipFree, (void *))                                                    \
    X(allocate_pinned, cuMemHostAlloc, hipHostMalloc, (void *, size_t, unsigned))                  \
    X(memory_left, cuMemGetInfo_v2, hipMemGetInfo, (size_t *, size_t *))                           \
    X(attribute, cuPointerGetAttribute, hipPointerGetAttribute, (int *, int, void *))              \
    X(fill, cuMemsetD8Async, hipMemsetD8Async, (void *, unsigned char, size_t, void *))            \
    X(upload, cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, (void *, const void *, size_t, void *))    \
    X(download, cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, (void *, void *, size_t, void *))        \
    X(copy, cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, (void *, void *, size_t, void *))            \
    X(stream_create, cuStreamCreate, hipStreamCreateWithFlags, (void **, unsigned))                \
    X(stream_destroy, cuStreamDestroy_v2, hipStreamDestroy, (void *))                              \
    X(wait, cuStreamSynchronize, hipStreamSynchronize, (void *))                                   \
    X(event_create, cuEventCreate, hipEventCreateWithFlags, (void **, unsigned))                   \
    X(event_record, cuEventRecord, hipEventRecord, (void *, void *))                               \
    X(event_wait, cuEventSynchronize, hipEventSynchronize, (void *))                               \
    X(elapsed, cuEventElapsedTime, hipEventElapsedTime, (float *, void *, void *))                 \
    X(capture_begin, cuStreamBeginCapture_v2, hipStreamBeginCapture, (void *, int))                \
    X(capture_end, cuStreamEndCapture, hipStreamEndCapture, (void *, void **))                     \
    X(instantiate, cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags,                      \
      (void **, void *, unsigned long long))                                                       \
    X(graph_launch, cuGraphLaunch, hipGraphLaunch, (void *, void *))                               \
    X(graph_destroy, cuGraphDestroy, hipGraphDestroy, (void *))                                    \
    X(module_load, cuModuleLoadData, hipModuleLoadData, (void **, const void *))                   \
    X(module_unload, cuModuleUnload, hipModuleUnload, (void *))                                    \
    X(function, cuModuleGetFunction, hipModuleGetFunction, (void **, void *, const char *))        \
    X(launch, cuLaunchKernel, hipModuleLaunchKernel,                                               \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,       \
       void **, void **))

#define RIG_MEMBER(member, cuda, hip, parameters) int(*member) parameters;
typedef struct {
    RIG_FUNCTIONS(RIG_MEMBER)
    Vendor vendor;
    // Used by rig_launch.
    void *module, *stream;
} Rig;

extern Rig gpu;

#define SUCCEEDS(call) ck_assert_int_eq(call, SUCCESS)

// A symbol of one of the double's libraries.
void *rig_symbol(const char *library, const char *name);

// Loads the driver, and starts the log.
void rig_open(Vendor vendor);

// The same, then makes device 0 current and loads kernels.cu.
void rig_start(Vendor vendor);

void rig_select_device(int ordinal);

typedef struct {
    int status;
    // Both are valid until the next compilation.
    char *binary, *log;
} Compiled;

// A NULL `source` is kernels.cu, and a NULL `arch` the default. `option` may be NULL.
Compiled rig_compile(const char *source, const char *arch, const char *option);

// Element i is i, once the legacy stream has run.
double *rig_device_array(size_t count);
double *rig_pinned_array(size_t count);

// Passes the arguments in `extra`.
int rig_launch_in(const char *kernel, Triple grid, Triple block, void *out, void *in, long long n);
int rig_launch(const char *kernel, unsigned blocks, unsigned threads, void *out, void *in,
               long long n);

// Launches and waits, and returns the status of the wait.
int rig_run(const char *kernel, unsigned blocks, unsigned threads, void *out, void *in,
            long long n);

enum { BLOCKING, NON_BLOCKING };
enum { INVALID_OPTION = 5, COMPILATION_FAILED = 6 };

static inline void *create_stream(unsigned flags) {
    void *stream;
    SUCCEEDS(gpu.stream_create(&stream, flags));
    return stream;
}

static inline void put_in(void *stream, double *place, int value) {
    gpu.stream = stream;
    SUCCEEDS(rig_launch("put", 1, 1, place, NULL, value));
}

void assert_logged(const char *text);

// Waits, and checks for a sticky error and for a line with that text on stderr.
void assert_faults(const char *text);

// Whether to go on. If the file is missing it says that the test is skipped, or fails it under
// STENJIT_TEST_REQUIRE_GPU_TOOLS=1.
bool has_gpu_tool(const char *path);

#endif
