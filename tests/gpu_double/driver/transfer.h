// Copies and fills, as stream work.
#ifndef GPU_DOUBLE_TRANSFER_H
#define GPU_DOUBLE_TRANSFER_H

#include "handle.h"

typedef enum { COPY_ON_HOST, COPY_TO_DEVICE, COPY_TO_HOST, COPY_ON_DEVICE } Direction;

Result transfer_copy(Device *device, Direction direction, void *to, const void *from, size_t bytes,
                     Handle stream);

// Copies in the legacy stream, and waits for it.
Result transfer_copy_now(Device *device, Direction direction, void *to, const void *from,
                         size_t bytes);

Result transfer_fill(Device *device, void *to, unsigned char value, size_t bytes, Handle stream);

#endif
