// Random specs that are always valid, stay finite, and are promised the same bits everywhere.
#ifndef SJ_TESTS_RANDOM_SPEC_H
#define SJ_TESTS_RANDOM_SPEC_H

#include <stdbool.h>

// Both depend on the seed alone, and the caller frees the text.
char *random_spec(int seed);
char *random_schedule(int seed);
// For that form of GPU kernel, mostly with an odd block.
char *random_gpu_schedule(int seed, const char *form);

// Returns false if the file cannot be written.
bool random_spec_save(int seed, const char *path);

// The seeds to test: $STENJIT_TEST_SEEDS of them, from $STENJIT_TEST_FIRST_SEED.
int random_first_seed(void);
int random_seed_count(void);

#endif
