// The few entry points of libcudart that a host program needs to hand over its own arrays.
#include "context.h"
#include "front.h"

enum { KIND_FROM_POINTERS = 4 };

Result cudaGetDeviceCount(int *count) {
    devices_initialize(DIALECT_CUDA);
    return devices_count(DIALECT_CUDA, count);
}

Result cudaSetDevice(int ordinal) {
    Device *device;
    devices_initialize(DIALECT_CUDA);
    Result result = device_find(DIALECT_CUDA, ordinal, &device);
    if (!result)
        context_set_current(device);
    return result;
}

static Result current_device(Device **device) {
    Result result = context_current() ? SUCCESS : cudaSetDevice(0);
    *device = context_current();
    return result;
}

const char *cudaGetErrorString(Result result) {
#define NAME_ERROR(driver_name, name, number)                                                      \
    if (result == number)                                                                          \
        return "cudaError" #name;
    DRIVER_ERRORS(NAME_ERROR)
    return result == SUCCESS ? "no error" : "unrecognized error code";
}

Result cudaMalloc(void **address, size_t bytes) {
    RETURN_ON_CURRENT_DEVICE(memory_allocate(device, MEMORY_DEVICE, bytes, address));
}

Result cudaFree(void *address) {
    RETURN_ON_CURRENT_DEVICE(memory_free(device, MEMORY_DEVICE, address));
}

static bool is_on_device(const void *address) {
    const Allocation *allocation = memory_find(address, 1);
    return allocation && allocation->kind == MEMORY_DEVICE;
}

// The other kinds have the numbers of the directions.
static Direction direction_of(unsigned kind, const void *to, const void *from) {
    if (kind < KIND_FROM_POINTERS)
        return kind;
    if (is_on_device(from))
        return is_on_device(to) ? COPY_ON_DEVICE : COPY_TO_HOST;
    return is_on_device(to) ? COPY_TO_DEVICE : COPY_ON_HOST;
}

Result cudaMemcpy(void *to, const void *from, size_t bytes, unsigned kind) {
    RETURN_ON_CURRENT_DEVICE(
        transfer_copy_now(device, direction_of(kind, to, from), to, from, bytes));
}

Result cudaMemcpyAsync(void *to, const void *from, size_t bytes, unsigned kind, Handle stream) {
    RETURN_ON_CURRENT_DEVICE(
        transfer_copy(device, direction_of(kind, to, from), to, from, bytes, stream));
}

Result cudaMemset(void *to, int value, size_t bytes) {
    RETURN_ON_CURRENT_DEVICE(transfer_fill(device, to, value, bytes, NULL));
}

Result cudaStreamCreate(Handle *stream) {
    RETURN_ON_CURRENT_DEVICE(stream_create(device, 0, stream));
}

Result cudaStreamCreateWithFlags(Handle *stream, unsigned flags) {
    RETURN_ON_CURRENT_DEVICE(stream_create(device, flags, stream));
}

Result cudaStreamSynchronize(Handle stream) {
    RETURN_ON_CURRENT_DEVICE(stream_synchronize(device, stream));
}

Result cudaStreamDestroy(Handle stream) {
    RETURN_ON_CURRENT_DEVICE(stream_destroy(device, stream));
}

Result cudaDeviceSynchronize(void) {
    RETURN_ON_CURRENT_DEVICE(device_synchronize(device));
}
