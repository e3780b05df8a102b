// Puts off a CPU's launches, and makes them as a pass of time tiles once no more can join.
#ifndef SJ_RUN_TILER_H
#define SJ_RUN_TILER_H

#include "device/device.h"
#include "ir/uniform.h"

typedef struct Tiler Tiler;

// Gets the room for a routine's passes, whose depth is not 0. It fails through the arena.
Tiler *tiler_create(const Plan *plan, const Tiling *tiling, int threads, double *partials);

// From then until its last flush, the tiler must hear of every launch and rotation.
void tiler_start(Tiler *tiler, Queue *team, Uniforms *uniforms);

// Returns false if the caller must make the launch, now. Otherwise its results are there at once.
bool tiler_take(Tiler *tiler, const Launch *launch);
void tiler_rotate(Tiler *tiler, const Step *rotation);

// Makes the launches that have been put off.
void tiler_flush(Tiler *tiler);

#endif
