// The entry points of libamdhip64, as of HIP 7.0. Any call initialises it.
#include <stdio.h>
#include <string.h>

#include "front.h"

enum { HOST_PORTABLE = 1, HOST_MAPPED = 2, HOST_COHERENT = 0x40000000 };

// The size of hipDeviceProp_tR0600, and the places of the members that the double fills.
enum { PROPERTIES_BYTES = 1472, NAME_BYTES = 256, ARCH_OFFSET = 1160 };

static _Thread_local int current_ordinal;

static Result find_device(int ordinal, Device **device) {
    devices_initialize(DIALECT_HIP);
    return device_find(DIALECT_HIP, ordinal, device);
}

static Result current_device(Device **device) {
    return find_device(current_ordinal, device);
}

Result hipInit(unsigned flags) {
    return flags ? ERROR_INVALID_VALUE : devices_initialize(DIALECT_HIP);
}

Result hipRuntimeGetVersion(int *version) {
    *version = 70000000;
    return SUCCESS;
}

const char *hipGetErrorName(Result result) {
#define NAME_ERROR(cuda_name, name, number)                                                        \
    if (result == number)                                                                          \
        return "hipError" #name;
    DRIVER_ERRORS(NAME_ERROR)
    return result == SUCCESS ? "hipSuccess" : "hipErrorUnknown";
}

Result hipGetDeviceCount(int *count) {
    devices_initialize(DIALECT_HIP);
    return devices_count(DIALECT_HIP, count);
}

Result hipGetDevice(int *ordinal) {
    Device *device;
    *ordinal = current_ordinal;
    return current_device(&device);
}

Result hipSetDevice(int ordinal) {
    Device *device;
    Result result = find_device(ordinal, &device);
    if (!result)
        current_ordinal = ordinal;
    return result;
}

Result hipDeviceGet(int *identifier, int ordinal) {
    Device *device;
    *identifier = ordinal;
    return find_device(ordinal, &device);
}

Result hipDeviceGetName(char *name, int capacity, int ordinal) {
    devices_initialize(DIALECT_HIP);
    return device_name(DIALECT_HIP, ordinal, name, capacity);
}

Result hipGetDevicePropertiesR0600(void *properties, int ordinal) {
    Device *device;
    Result result = find_device(ordinal, &device);
    if (result)
        return result;
    memset(properties, 0, PROPERTIES_BYTES);
    bool adds_features = device->wave_width == 64 && !strchr(device->arch, ':');
    snprintf((char *)properties + ARCH_OFFSET, NAME_BYTES, "%s%s", device->arch,
             adds_features ? ":sramecc+:xnack-" : "");
    return device_name(DIALECT_HIP, ordinal, properties, NAME_BYTES);
}

Result hipHostMalloc(void **address, size_t bytes, unsigned flags) {
    if (flags & ~(HOST_PORTABLE | HOST_MAPPED | HOST_COHERENT))
        return ERROR_INVALID_VALUE;
    RETURN_ON_CURRENT_DEVICE(memory_allocate(device, MEMORY_PINNED, bytes, address));
}

Result hipPointerGetAttribute(void *value, int attribute, void *address) {
    RETURN_ON_CURRENT_DEVICE(memory_attribute(device, address, attribute, value));
}

Result hipMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    RETURN_ON_CURRENT_DEVICE(device_memory_info(device, free_bytes, total_bytes));
}

Result hipMalloc(void **address, size_t bytes) {
    RETURN_ON_CURRENT_DEVICE(memory_allocate(device, MEMORY_DEVICE, bytes, address));
}

Result hipFree(void *address) {
    RETURN_ON_CURRENT_DEVICE(memory_free(device, MEMORY_DEVICE, address));
}

Result hipHostFree(void *address) {
    RETURN_ON_CURRENT_DEVICE(memory_free(device, MEMORY_PINNED, address));
}

Result hipMemsetD8Async(void *to, unsigned char value, size_t bytes, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(transfer_fill(device, to, value, bytes, stream));
}

Result hipMemcpyHtoDAsync(void *to, const void *from, size_t bytes, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(transfer_copy(device, COPY_TO_DEVICE, to, from, bytes, stream));
}

Result hipMemcpyDtoHAsync(void *to, void *from, size_t bytes, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(transfer_copy(device, COPY_TO_HOST, to, from, bytes, stream));
}

Result hipMemcpyDtoDAsync(void *to, void *from, size_t bytes, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(transfer_copy(device, COPY_ON_DEVICE, to, from, bytes, stream));
}

Result hipStreamCreateWithFlags(Handle *stream, unsigned flags) {
    RETURN_ON_CURRENT_DEVICE(stream_create(device, flags, stream));
}

Result hipStreamDestroy(Handle stream) {
    RETURN_ON_CURRENT_DEVICE(stream_destroy(device, stream));
}

Result hipStreamSynchronize(Handle stream) {
    RETURN_ON_CURRENT_DEVICE(stream_synchronize(device, stream));
}

Result hipEventCreateWithFlags(Handle *event, unsigned flags) {
    RETURN_ON_CURRENT_DEVICE(event_create(device, flags, event));
}

Result hipEventRecord(Handle event, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(event_record(device, event, stream));
}

Result hipEventSynchronize(Handle event) {
    RETURN_ON_CURRENT_DEVICE(event_synchronize(device, event));
}

Result hipEventDestroy(Handle event) {
    RETURN_ON_CURRENT_DEVICE(event_destroy(device, event));
}

Result hipEventElapsedTime(float *milliseconds, Handle start, Handle end) {
    RETURN_ON_CURRENT_DEVICE(event_elapsed(device, start, end, milliseconds));
}

Result hipStreamBeginCapture(Handle stream, int mode) {
    RETURN_ON_CURRENT_DEVICE(stream_begin_capture(device, stream, mode));
}

Result hipStreamEndCapture(Handle stream, Handle *graph) {
    RETURN_ON_CURRENT_DEVICE(stream_end_capture(device, stream, graph));
}

Result hipGraphInstantiateWithFlags(Handle *executable, Handle graph, unsigned long long flags) {
    RETURN_ON_CURRENT_DEVICE(flags ? ERROR_NOT_SUPPORTED
                                   : graph_instantiate(device, graph, executable));
}

Result hipGraphLaunch(Handle executable, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(graph_launch(device, executable, stream));
}

Result hipGraphDestroy(Handle graph) {
    RETURN_ON_CURRENT_DEVICE(graph_destroy(device, HANDLE_GRAPH, graph));
}

Result hipGraphExecDestroy(Handle executable) {
    RETURN_ON_CURRENT_DEVICE(graph_destroy(device, HANDLE_EXECUTABLE_GRAPH, executable));
}

Result hipModuleLoadData(Handle *module, const void *binary) {
    RETURN_ON_CURRENT_DEVICE(module_load(device, binary, module));
}

Result hipModuleUnload(Handle module) {
    RETURN_ON_CURRENT_DEVICE(module_unload(device, module));
}

Result hipModuleGetFunction(Handle *kernel, Handle module, const char *name) {
    RETURN_ON_CURRENT_DEVICE(module_find_kernel(device, module, name, kernel));
}

Result hipModuleLaunchKernel(Handle kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                             unsigned block_x, unsigned block_y, unsigned block_z,
                             unsigned shared_bytes, Handle stream, void **parameters,
                             void **extra) {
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
