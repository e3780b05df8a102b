// Work that streams have accepted. None of it runs until something waits for it, and then only what
// that wait is entitled to, so a missing wait shows.
#ifndef GPU_DOUBLE_QUEUE_H
#define GPU_DOUBLE_QUEUE_H

#include <stdint.h>

#include "handle.h"

// Work never changes once submitted, so graphs and the queue share it.
typedef struct Work {
    void (*run)(Device *device, const void *details);
    int references;
    max_align_t details[];
} Work;

// The result has one reference, and zeroed details.
Work *work_create(void (*run)(Device *, const void *), size_t detail_bytes);
void work_release(Work *work);

typedef enum { ORDER_LEGACY, ORDER_BLOCKING, ORDER_NON_BLOCKING } Ordering;

// A stream, as far as the order of work goes.
typedef struct {
    Device *device;
    Handle stream;
    Ordering ordering;
} Channel;

// Later work has a greater ticket, and none has 0.
typedef uint64_t Ticket;

// Takes over one reference. `work` is NULL for a mark that only waits for what precedes it.
Ticket queue_add(Channel channel, Work *work);

bool queue_is_pending(Ticket ticket);

// Runs that work and all that it is ordered after.
void queue_run_through(Ticket ticket);
void queue_run_device(const Device *device);

#endif
