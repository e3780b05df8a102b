// What the front ends of the drivers share.
#ifndef GPU_DOUBLE_FRONT_H
#define GPU_DOUBLE_FRONT_H

#include "../driver/event.h"
#include "../driver/graph.h"
#include "../driver/launch.h"
#include "../driver/memory.h"
#include "../driver/module.h"
#include "../driver/stream.h"
#include "../driver/transfer.h"

// The body of an entry point. `call` may use `device`, which the file's current_device finds.
#define RETURN_ON_CURRENT_DEVICE(call)                                                             \
    Device *device;                                                                                \
    Result missing = current_device(&device);                                                      \
    return missing ? missing : ON_DEVICE(device, call)

#endif
