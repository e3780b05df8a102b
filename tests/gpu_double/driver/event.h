// Events: marks in a stream that the host can wait for.
#ifndef GPU_DOUBLE_EVENT_H
#define GPU_DOUBLE_EVENT_H

#include "handle.h"

Result event_create(Device *device, unsigned flags, Handle *handle);
Result event_destroy(Device *device, Handle handle);
Result event_record(Device *device, Handle handle, Handle stream);
Result event_synchronize(Device *device, Handle handle);

// The time is made up: a millisecond for each piece of work queued from one event to the other.
Result event_elapsed(Device *device, Handle start, Handle end, float *milliseconds);

#endif
