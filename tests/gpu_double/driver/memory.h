// Device memory, which the host cannot touch, and pinned host memory, which kernels can.
#ifndef GPU_DOUBLE_MEMORY_H
#define GPU_DOUBLE_MEMORY_H

#include <stdint.h>

#include "device.h"

typedef enum { MEMORY_DEVICE, MEMORY_PINNED } MemoryKind;

// Memory filled with this byte reads as NaN in either precision.
enum { NAN_BYTE = 0xff };

typedef struct {
    char *start;
    size_t bytes;
    MemoryKind kind;
    Device *device;
} Allocation;

Result memory_allocate(Device *device, MemoryKind kind, size_t bytes, void **address);

// Waits for the device first, as the real drivers do.
Result memory_free(Device *device, MemoryKind kind, void *address);

// A pointer attribute. CUDA and HIP, from 6.0, number the attributes and the answers alike.
Result memory_attribute(const Device *device, const void *address, int attribute, int *value);

// The allocation that holds all of the range, or NULL. Valid until the next allocation or release.
const Allocation *memory_find(const void *address, size_t bytes);

// The same, but only if the device can reach it.
const Allocation *memory_find_on(const Device *device, const void *address, size_t bytes);

// Device memory is exposed only while deferred work runs.
void memory_expose(bool exposed);

// Like memset, but leaves the pages of a huge run of zeros unmapped.
void memory_fill(char *start, int value, size_t bytes);

#endif
