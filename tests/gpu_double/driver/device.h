// The emulated devices, and the one lock that guards all of the driver's state.
#ifndef GPU_DOUBLE_DEVICE_H
#define GPU_DOUBLE_DEVICE_H

#include "support.h"

typedef enum { DIALECT_CUDA, DIALECT_HIP, DIALECT_COUNT } Dialect;

enum { ARCH_BYTES = 64, MULTIPROCESSOR_COUNT = 8 };

typedef struct {
    Dialect dialect;
    int ordinal;
    char arch[ARCH_BYTES];
    int wave_width;
    size_t total_bytes, used_bytes;
    Result sticky_error;
} Device;

// These four need no lock. The others fail until the first has been called.
Result devices_initialize(Dialect dialect);
Result devices_count(Dialect dialect, int *count);
Result device_find(Dialect dialect, int ordinal, Device **device);
Result device_name(Dialect dialect, int ordinal, char *name, int capacity);

Result device_memory_info(const Device *device, size_t *free_bytes, size_t *total_bytes);

// Whether code compiled for `arch` runs on the device.
bool device_runs(const Device *device, const char *arch);

// Prints the message, and makes every later call on the device fail.
void device_fault(Device *device, const char *format, ...) PRINTF_LIKE(2);

// Evaluates `call` under the lock, unless the device has faulted. Every function of the driver
// that takes a Device must be called in this way.
#define ON_DEVICE(device, call) driver_leave(device, driver_enter(device) ? (call) : SUCCESS)
bool driver_enter(const Device *device);
Result driver_leave(const Device *device, Result result);

#endif
