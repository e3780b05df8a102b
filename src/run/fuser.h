// Puts off the launches of a GPU's loop, and makes them as one once there are enough to fuse.
#ifndef SJ_RUN_FUSER_H
#define SJ_RUN_FUSER_H

#include "device/device.h"

typedef struct Fuser Fuser;
typedef struct Buffer Buffer;

// NULL if the plan fuses no steps. It borrows the buffers, which are by slot, and swaps some when
// it makes a fused launch. It must hear of every launch and rotation.
Fuser *fuser_create(const Plan *plan, const Device *device, Buffer *buffers);

// The most turns of a loop that it fuses.
int fuser_depth(const Fuser *fuser);

// Returns false if the caller must make the launch, now.
bool fuser_take(Fuser *fuser, Queue *queue, const Launch *launch);
void fuser_rotate(Fuser *fuser, const Step *rotation);

// Makes the launches that have been put off, one by one. If the device fails, its next wait says
// so.
void fuser_flush(Fuser *fuser);

#endif
