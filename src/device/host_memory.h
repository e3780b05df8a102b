// The CPU's memory: how much there is, and buffers placed for speed. See Device for the contracts.
#ifndef SJ_DEVICE_HOST_MEMORY_H
#define SJ_DEVICE_HOST_MEMORY_H

#include "device/device.h"

double host_available_bytes(DeviceContext *context);
bool host_allocate(DeviceContext *context, size_t bytes, int number, Memory *memory);
void host_release(DeviceContext *context, Memory *memory);

#endif
