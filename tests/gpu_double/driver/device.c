// The emulated devices, and the one lock that guards all of the driver's state.
#include "device.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 16, DEFAULT_MEMORY_MB = 16384 };

typedef struct {
    atomic_bool initialized;
    int count;
    Device devices[MOST_DEVICES];
} Platform;

static pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;
static Platform platforms[DIALECT_COUNT];

static const char *chosen_arch(Dialect dialect) {
    const char *arch = setting_text("GPU_DOUBLE_ARCH", "");
    if (dialect == DIALECT_CUDA)
        return strncmp(arch, "sm_", 3) == 0 ? arch : "sm_90";
    return strncmp(arch, "gfx", 3) == 0 ? arch : "gfx90a";
}

static int wave_width_of(const char *arch) {
    bool is_before_gfx10 = strncmp(arch, "gfx", 3) == 0 && strcspn(arch, ":") <= strlen("gfx90a");
    return is_before_gfx10 ? 64 : 32;
}

static void create_devices(Platform *platform, Dialect dialect) {
    long long count = setting_number("GPU_DOUBLE_DEVICES", 1);
    platform->count = count < 0 ? 0 : count > MOST_DEVICES ? MOST_DEVICES : count;
    for (int i = 0; i < platform->count; i++) {
        Device *device = &platform->devices[i];
        device->dialect = dialect;
        device->ordinal = i;
        snprintf(device->arch, sizeof device->arch, "%s", chosen_arch(dialect));
        device->wave_width = wave_width_of(device->arch);
        device->total_bytes = (size_t)setting_number("GPU_DOUBLE_MEMORY_MB", DEFAULT_MEMORY_MB)
                              << 20;
    }
    platform->initialized = true;
}

Result devices_initialize(Dialect dialect) {
    Platform *platform = &platforms[dialect];
    pthread_mutex_lock(&driver_lock);
    if (!platform->initialized)
        create_devices(platform, dialect);
    pthread_mutex_unlock(&driver_lock);
    return platform->count ? SUCCESS : ERROR_NO_DEVICE;
}

Result devices_count(Dialect dialect, int *count) {
    if (!platforms[dialect].initialized)
        return ERROR_NOT_INITIALIZED;
    *count = platforms[dialect].count;
    return *count ? SUCCESS : ERROR_NO_DEVICE;
}

Result device_find(Dialect dialect, int ordinal, Device **device) {
    int count;
    Result result = devices_count(dialect, &count);
    if (result)
        return result;
    if (ordinal < 0 || ordinal >= count)
        return ERROR_INVALID_DEVICE;
    *device = &platforms[dialect].devices[ordinal];
    return SUCCESS;
}

Result device_name(Dialect dialect, int ordinal, char *name, int capacity) {
    Device *device;
    Result result = device_find(dialect, ordinal, &device);
    if (result)
        return result;
    if (!name || capacity < 1)
        return ERROR_INVALID_VALUE;
    snprintf(name, capacity, "GPU test double %d", ordinal);
    return SUCCESS;
}

Result device_memory_info(const Device *device, size_t *free_bytes, size_t *total_bytes) {
    if (free_bytes)
        *free_bytes = device->total_bytes - device->used_bytes;
    if (total_bytes)
        *total_bytes = device->total_bytes;
    return SUCCESS;
}

bool device_runs(const Device *device, const char *arch) {
    if (device->dialect == DIALECT_HIP) {
        size_t length = strcspn(arch, ":");
        return length == strcspn(device->arch, ":") && strncmp(arch, device->arch, length) == 0;
    }
    if (strncmp(arch, "sm_", 3) != 0)
        return false;
    int compiled = atoi(arch + 3);
    int present = atoi(device->arch + 3);
    return compiled / 10 == present / 10 && compiled <= present;
}

void device_fault(Device *device, const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "gpu-double: %s\n", message);
    log_event("fault reason=%s", message);
    device->sticky_error = ERROR_ILLEGAL_ADDRESS;
}

bool driver_enter(const Device *device) {
    pthread_mutex_lock(&driver_lock);
    return !device->sticky_error;
}

Result driver_leave(const Device *device, Result result) {
    if (device->sticky_error)
        result = device->sticky_error;
    pthread_mutex_unlock(&driver_lock);
    return result;
}
