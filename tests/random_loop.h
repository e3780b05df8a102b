// Random specs whose steps a GPU can fuse, and schedules that ask for it.
#ifndef SJ_TESTS_RANDOM_LOOP_H
#define SJ_TESTS_RANDOM_LOOP_H

// Both depend on the seed alone, and the caller frees the text. The spec's fields stay finite, and
// the first, `f0`, is f32 or f64. Every step makes the same launches.
char *random_loop_spec(int seed);
char *random_loop_schedule(int seed);

// The steps that a plan's description says are fused in its first such loop, or 1.
int described_depth(const char *description);

#endif
