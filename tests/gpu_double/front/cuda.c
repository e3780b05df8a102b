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

#define NAMED(cuda, hip) cuda
#include "driver_calls.h"
