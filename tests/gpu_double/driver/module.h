// Loaded binaries and their kernels.
#ifndef GPU_DOUBLE_MODULE_H
#define GPU_DOUBLE_MODULE_H

#include "handle.h"

// The handle of a kernel names a Kernel, and lives as long as its module.
Result module_load(Device *device, const void *image, Handle *handle);
Result module_find_kernel(Device *device, Handle handle, const char *name, Handle *kernel);

// Waits for the device first.
Result module_unload(Device *device, Handle handle);

#endif
