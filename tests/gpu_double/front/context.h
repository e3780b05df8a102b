// The calling thread's current CUDA context, which libcuda keeps and libcudart shares.
#ifndef GPU_DOUBLE_CONTEXT_H
#define GPU_DOUBLE_CONTEXT_H

#include "../driver/device.h"

// NULL if there is none.
Device *context_current(void);
void context_set_current(Device *device);

#endif
