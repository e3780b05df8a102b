// The entry points of libcuda. A context is its device, since only primary contexts exist.
#include <stdlib.h>
#include <string.h>

#include "context.h"
#include "front.h"

typedef unsigned long long Address;

enum {
    ATTRIBUTE_WARP_SIZE = 10,
    ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
};
enum { HOST_PORTABLE = 1, HOST_MAPPED = 2 };
enum { DEEPEST_CONTEXTS = 64 };

static _Thread_local Device *contexts[DEEPEST_CONTEXTS];
static _Thread_local int context_count;

static Result current_device(Device **device) {
    int count;
    Result result = devices_count(DIALECT_CUDA, &count);
    if (result)
        return result;
    *device = context_current();
    return *device ? SUCCESS : refuse(ERROR_INVALID_CONTEXT, "no context is current");
}

Device *context_current(void) {
    return context_count ? contexts[context_count - 1] : NULL;
}

void context_set_current(Device *device) {
    if (!context_count)
        context_count = 1;
    contexts[context_count - 1] = device;
}

Result cuInit(unsigned flags) {
    return flags ? ERROR_INVALID_VALUE : devices_initialize(DIALECT_CUDA);
}

Result cuDriverGetVersion(int *version) {
    *version = setting_number("GPU_DOUBLE_DRIVER_VERSION", 13000);
    return SUCCESS;
}

// The real NVRTC calls it in any libcuda that it finds.
Result cuGetExportTable(const void **table, const void *identifier) {
    (void)identifier;
    *table = NULL;
    return ERROR_NOT_SUPPORTED;
}

Result cuGetErrorName(Result result, const char **text) {
    *text = result == SUCCESS ? "CUDA_SUCCESS" : NULL;
#define NAME_ERROR(name, hip_name, number)                                                         \
    if (result == number)                                                                          \
        *text = "CUDA_ERROR_" #name;
    DRIVER_ERRORS(NAME_ERROR)
    return *text ? SUCCESS : ERROR_INVALID_VALUE;
}

Result cuDeviceGetCount(int *count) {
    return devices_count(DIALECT_CUDA, count);
}

Result cuDeviceGet(int *identifier, int ordinal) {
    Device *device;
    *identifier = ordinal;
    return device_find(DIALECT_CUDA, ordinal, &device);
}

Result cuDeviceGetName(char *name, int capacity, int ordinal) {
    return device_name(DIALECT_CUDA, ordinal, name, capacity);
}

Result cuDeviceGetAttribute(int *value, int attribute, int ordinal) {
    Device *device;
    Result result = device_find(DIALECT_CUDA, ordinal, &device);
    if (result)
        return result;
    int capability = atoi(device->arch + strlen("sm_"));
    if (attribute == ATTRIBUTE_WARP_SIZE)
        *value = device->wave_width;
    else if (attribute == ATTRIBUTE_MULTIPROCESSOR_COUNT)
        *value = MULTIPROCESSOR_COUNT;
    else if (attribute == ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        *value = capability / 10;
    else if (attribute == ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
        *value = capability % 10;
    else
        return refuse(ERROR_INVALID_VALUE, "the double does not know that attribute");
    return SUCCESS;
}

Result cuDevicePrimaryCtxRetain(Device **context, int ordinal) {
    return device_find(DIALECT_CUDA, ordinal, context);
}

static bool is_context(const Device *context) {
    Device *device;
    for (int i = 0; device_find(DIALECT_CUDA, i, &device) == SUCCESS; i++)
        if (device == context)
            return true;
    return false;
}

Result cuCtxPushCurrent_v2(Device *context) {
    if (!is_context(context))
        return ERROR_INVALID_CONTEXT;
    if (context_count == DEEPEST_CONTEXTS)
        return refuse(ERROR_INVALID_CONTEXT, "contexts are pushed and never popped");
    contexts[context_count++] = context;
    return SUCCESS;
}

Result cuCtxPopCurrent_v2(Device **context) {
    Device *device;
    Result result = current_device(&device);
    if (result)
        return result;
    context_count--;
    if (context)
        *context = device;
    return SUCCESS;
}

Result cuCtxGetDevice(int *ordinal) {
    Device *device;
    Result result = current_device(&device);
    if (!result)
        *ordinal = device->ordinal;
    return result;
}

Result cuMemHostAlloc(void **address, size_t bytes, unsigned flags) {
    if (flags & ~(HOST_PORTABLE | HOST_MAPPED))
        return ERROR_INVALID_VALUE;
    RETURN_ON_CURRENT_DEVICE(memory_allocate(device, MEMORY_PINNED, bytes, address));
}

Result cuPointerGetAttribute(void *value, int attribute, Address address) {
    RETURN_ON_CURRENT_DEVICE(memory_attribute(device, (void *)address, attribute, value));
}

Result cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes) {
    RETURN_ON_CURRENT_DEVICE(device_memory_info(device, free_bytes, total_bytes));
}

Result cuMemAlloc_v2(Address *address, size_t bytes) {
    RETURN_ON_CURRENT_DEVICE(memory_allocate(device, MEMORY_DEVICE, bytes, (void **)address));
}

Result cuMemFree_v2(Address address) {
    RETURN_ON_CURRENT_DEVICE(memory_free(device, MEMORY_DEVICE, (void *)address));
}

Result cuMemFreeHost(void *address) {
    RETURN_ON_CURRENT_DEVICE(memory_free(device, MEMORY_PINNED, address));
}

Result cuMemsetD8Async(Address to, unsigned char value, size_t bytes, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(transfer_fill(device, (void *)to, value, bytes, stream));
}

Result cuMemcpyHtoDAsync_v2(Address to, const void *from, size_t bytes, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(
        transfer_copy(device, COPY_TO_DEVICE, (void *)to, from, bytes, stream));
}

Result cuMemcpyDtoHAsync_v2(void *to, Address from, size_t bytes, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(transfer_copy(device, COPY_TO_HOST, to, (void *)from, bytes, stream));
}

Result cuMemcpyDtoDAsync_v2(Address to, Address from, size_t bytes, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(
        transfer_copy(device, COPY_ON_DEVICE, (void *)to, (void *)from, bytes, stream));
}

Result cuStreamCreate(Handle *stream, unsigned flags) {
    RETURN_ON_CURRENT_DEVICE(stream_create(device, flags, stream));
}

Result cuStreamDestroy_v2(Handle stream) {
    RETURN_ON_CURRENT_DEVICE(stream_destroy(device, stream));
}

Result cuStreamSynchronize(Handle stream) {
    RETURN_ON_CURRENT_DEVICE(stream_synchronize(device, stream));
}

Result cuEventCreate(Handle *event, unsigned flags) {
    RETURN_ON_CURRENT_DEVICE(event_create(device, flags, event));
}

Result cuEventRecord(Handle event, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(event_record(device, event, stream));
}

Result cuEventSynchronize(Handle event) {
    RETURN_ON_CURRENT_DEVICE(event_synchronize(device, event));
}

Result cuEventDestroy_v2(Handle event) {
    RETURN_ON_CURRENT_DEVICE(event_destroy(device, event));
}

Result cuEventElapsedTime(float *milliseconds, Handle start, Handle end) {
    RETURN_ON_CURRENT_DEVICE(event_elapsed(device, start, end, milliseconds));
}

Result cuStreamBeginCapture_v2(Handle stream, int mode) {
    RETURN_ON_CURRENT_DEVICE(stream_begin_capture(device, stream, mode));
}

Result cuStreamEndCapture(Handle stream, Handle *graph) {
    RETURN_ON_CURRENT_DEVICE(stream_end_capture(device, stream, graph));
}

Result cuGraphInstantiateWithFlags(Handle *executable, Handle graph, unsigned long long flags) {
    RETURN_ON_CURRENT_DEVICE(flags ? ERROR_NOT_SUPPORTED
                                   : graph_instantiate(device, graph, executable));
}

Result cuGraphLaunch(Handle executable, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(graph_launch(device, executable, stream));
}

Result cuGraphDestroy(Handle graph) {
    RETURN_ON_CURRENT_DEVICE(graph_destroy(device, HANDLE_GRAPH, graph));
}

Result cuGraphExecDestroy(Handle executable) {
    RETURN_ON_CURRENT_DEVICE(graph_destroy(device, HANDLE_EXECUTABLE_GRAPH, executable));
}

Result cuModuleLoadData(Handle *module, const void *binary) {
    RETURN_ON_CURRENT_DEVICE(module_load(device, binary, module));
}

Result cuModuleUnload(Handle module) {
    RETURN_ON_CURRENT_DEVICE(module_unload(device, module));
}

Result cuModuleGetFunction(Handle *kernel, Handle module, const char *name) {
    RETURN_ON_CURRENT_DEVICE(module_find_kernel(device, module, name, kernel));
}

Result cuLaunchKernel(Handle kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                      Handle stream, void **parameters, void **extra) {
    LaunchRequest request = {
        .kernel = kernel,
        .grid = {grid_x, grid_y, grid_z},
        .block = {block_x, block_y, block_z},
        .dynamic_shared_bytes = shared_bytes,
        .stream = stream,
        .parameters = parameters,
        .extra = extra,
    };
    RETURN_ON_CURRENT_DEVICE(launch_submit(device, &request));
}
