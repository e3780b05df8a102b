// Random specs whose steps mostly can share a pass of time tiles, and schedules that ask for it.
#ifndef SJ_TESTS_RANDOM_TILED_H
#define SJ_TESTS_RANDOM_TILED_H

// Both depend on the seed alone, and the caller frees the text. The spec stays finite, and is
// promised the same bits everywhere.
char *random_tiled_spec(int seed);
char *random_tiled_schedule(int seed);

#endif
