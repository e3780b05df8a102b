// Kernel launches, as stream work.
#ifndef GPU_DOUBLE_LAUNCH_H
#define GPU_DOUBLE_LAUNCH_H

#include "../kernel/entry.h"
#include "handle.h"

typedef struct {
    Handle kernel;
    Triple grid, block;
    unsigned dynamic_shared_bytes;
    Handle stream;
    // The two ways of passing arguments, which are copied.
    void **parameters, **extra;
} LaunchRequest;

Result launch_submit(Device *device, const LaunchRequest *request);

#endif
