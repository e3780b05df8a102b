// The CPU's memory: how much there is, and buffers placed for speed. See Device for the contracts.
#ifndef SJ_DEVICE_HOST_MEMORY_H
#define SJ_DEVICE_HOST_MEMORY_H

#include "device/device.h"

double host_available_bytes(void);
bool host_allocate(const DeviceOptions *options, size_t bytes, int number, Memory *memory);
void host_release(Memory *memory);

#endif
