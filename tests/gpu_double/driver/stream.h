// Streams, and capturing their work. A NULL handle names the device's legacy stream.
#ifndef GPU_DOUBLE_STREAM_H
#define GPU_DOUBLE_STREAM_H

#include "queue.h"

Result stream_create(Device *device, unsigned flags, Handle *handle);
Result stream_destroy(Device *device, Handle handle);

// Defers the work or adds it to the graph under capture. Takes over one reference, even on failure.
Result stream_submit(Device *device, Handle handle, Work *work);

// Adds a mark that follows all work submitted so far. It fails, and spoils the graph, in a capture.
Result stream_mark(Device *device, Handle handle, Ticket *ticket);

// The host waits for that ticket. `what` goes into the log.
void host_wait(const char *what, Ticket ticket);

Result stream_synchronize(Device *device, Handle stream);
Result device_synchronize(Device *device);

Result stream_begin_capture(Device *device, Handle handle, int mode);
Result stream_end_capture(Device *device, Handle handle, Handle *graph);

#endif
