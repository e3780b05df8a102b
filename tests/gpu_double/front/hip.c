// The entry points of libamdhip64, as of HIP 7.0. Any call initialises it.
#include <stdio.h>
#include <string.h>

#include "front.h"

typedef void *Address;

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

#define NAMED(cuda, hip) hip
#include "driver_calls.h"
