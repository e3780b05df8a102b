// The entry points that libcuda and libamdhip64 have alike. Each includes this once, after it has
// defined NAMED to choose a name, the type Address, and current_device.
#include "front.h"

Result NAMED(cuPointerGetAttribute, hipPointerGetAttribute)(void *value, int attribute,
                                                            Address address) {
    RETURN_ON_CURRENT_DEVICE(memory_attribute(device, (void *)address, attribute, value));
}

Result NAMED(cuMemGetInfo_v2, hipMemGetInfo)(size_t *free_bytes, size_t *total_bytes) {
    RETURN_ON_CURRENT_DEVICE(device_memory_info(device, free_bytes, total_bytes));
}

Result NAMED(cuMemAlloc_v2, hipMalloc)(Address *address, size_t bytes) {
    RETURN_ON_CURRENT_DEVICE(memory_allocate(device, MEMORY_DEVICE, bytes, (void **)address));
}

Result NAMED(cuMemFree_v2, hipFree)(Address address) {
    RETURN_ON_CURRENT_DEVICE(memory_free(device, MEMORY_DEVICE, (void *)address));
}

Result NAMED(cuMemFreeHost, hipHostFree)(void *address) {
    RETURN_ON_CURRENT_DEVICE(memory_free(device, MEMORY_PINNED, address));
}

Result NAMED(cuMemsetD8Async, hipMemsetD8Async)(Address to, unsigned char value, size_t bytes,
                                                Handle stream) {
    RETURN_ON_CURRENT_DEVICE(transfer_fill(device, (void *)to, value, bytes, stream));
}

Result NAMED(cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync)(Address to, const void *from, size_t bytes,
                                                       Handle stream) {
    RETURN_ON_CURRENT_DEVICE(
        transfer_copy(device, COPY_TO_DEVICE, (void *)to, from, bytes, stream));
}

Result NAMED(cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync)(void *to, Address from, size_t bytes,
                                                       Handle stream) {
    RETURN_ON_CURRENT_DEVICE(transfer_copy(device, COPY_TO_HOST, to, (void *)from, bytes, stream));
}

Result NAMED(cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync)(Address to, Address from, size_t bytes,
                                                       Handle stream) {
    RETURN_ON_CURRENT_DEVICE(
        transfer_copy(device, COPY_ON_DEVICE, (void *)to, (void *)from, bytes, stream));
}

Result NAMED(cuStreamCreate, hipStreamCreateWithFlags)(Handle *stream, unsigned flags) {
    RETURN_ON_CURRENT_DEVICE(stream_create(device, flags, stream));
}

Result NAMED(cuStreamDestroy_v2, hipStreamDestroy)(Handle stream) {
    RETURN_ON_CURRENT_DEVICE(stream_destroy(device, stream));
}

Result NAMED(cuStreamSynchronize, hipStreamSynchronize)(Handle stream) {
    RETURN_ON_CURRENT_DEVICE(stream_synchronize(device, stream));
}

Result NAMED(cuEventCreate, hipEventCreateWithFlags)(Handle *event, unsigned flags) {
    RETURN_ON_CURRENT_DEVICE(event_create(device, flags, event));
}

Result NAMED(cuEventRecord, hipEventRecord)(Handle event, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(event_record(device, event, stream));
}

Result NAMED(cuEventSynchronize, hipEventSynchronize)(Handle event) {
    RETURN_ON_CURRENT_DEVICE(event_synchronize(device, event));
}

Result NAMED(cuEventDestroy_v2, hipEventDestroy)(Handle event) {
    RETURN_ON_CURRENT_DEVICE(event_destroy(device, event));
}

Result NAMED(cuEventElapsedTime, hipEventElapsedTime)(float *milliseconds, Handle start,
                                                      Handle end) {
    RETURN_ON_CURRENT_DEVICE(event_elapsed(device, start, end, milliseconds));
}

Result NAMED(cuStreamBeginCapture_v2, hipStreamBeginCapture)(Handle stream, int mode) {
    RETURN_ON_CURRENT_DEVICE(stream_begin_capture(device, stream, mode));
}

Result NAMED(cuStreamEndCapture, hipStreamEndCapture)(Handle stream, Handle *graph) {
    RETURN_ON_CURRENT_DEVICE(stream_end_capture(device, stream, graph));
}

Result NAMED(cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags)(Handle *executable,
                                                                        Handle graph,
                                                                        unsigned long long flags) {
    RETURN_ON_CURRENT_DEVICE(flags ? ERROR_NOT_SUPPORTED
                                   : graph_instantiate(device, graph, executable));
}

Result NAMED(cuGraphLaunch, hipGraphLaunch)(Handle executable, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(graph_launch(device, executable, stream));
}

Result NAMED(cuGraphDestroy, hipGraphDestroy)(Handle graph) {
    RETURN_ON_CURRENT_DEVICE(graph_destroy(device, HANDLE_GRAPH, graph));
}

Result NAMED(cuGraphExecDestroy, hipGraphExecDestroy)(Handle executable) {
    RETURN_ON_CURRENT_DEVICE(graph_destroy(device, HANDLE_EXECUTABLE_GRAPH, executable));
}

Result NAMED(cuModuleLoadData, hipModuleLoadData)(Handle *module, const void *binary) {
    RETURN_ON_CURRENT_DEVICE(module_load(device, binary, module));
}

Result NAMED(cuModuleUnload, hipModuleUnload)(Handle module) {
    RETURN_ON_CURRENT_DEVICE(module_unload(device, module));
}

Result NAMED(cuModuleGetFunction, hipModuleGetFunction)(Handle *kernel, Handle module,
                                                        const char *name) {
    RETURN_ON_CURRENT_DEVICE(module_find_kernel(device, module, name, kernel));
}

Result NAMED(cuLaunchKernel, hipModuleLaunchKernel)(Handle kernel, unsigned grid_x, unsigned grid_y,
                                                    unsigned grid_z, unsigned block_x,
                                                    unsigned block_y, unsigned block_z,
                                                    unsigned shared_bytes, Handle stream,
                                                    void **parameters, void **extra) {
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
