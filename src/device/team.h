// OpenMP threads that stay together over many launches. The calling thread leads, and the others
// wait for the jobs that it hands out.
#ifndef SJ_DEVICE_TEAM_H
#define SJ_DEVICE_TEAM_H

#include <stdatomic.h>

#include "device/device.h"

typedef void Job(const void *context, int thread, int threads);

// Calls `lead` with a team of at most `threads`. Inside the host's own parallel region it may have
// only one.
void team_gather(int threads, bool flushes_denormals, void (*lead)(Queue *team, void *context),
                 void *context);

int team_size(const Queue *team);

// Leaves the other threads idle, until it is called again.
void team_limit(Queue *team, int threads);

// Runs the job in at most `threads` parts, each on its own thread, and waits for it. This thread
// takes the first, and then any that another has not begun, as that one may have no core. The
// others fetch the `bytes` of the context all at once, rather than one cache miss after another.
void team_run(Queue *team, int threads, Job *job, const void *context, size_t bytes);

// As team_run, with a team that is gathered for this job alone. With fewer than two `threads` it
// only calls the job.
void team_run_once(int threads, Job *job, const void *context, size_t bytes);

// Within a job, waits until a part that has begun has raised the counter to `value`.
void team_await(const atomic_int_fast64_t *counter, int64_t value);

#endif
