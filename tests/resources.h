// What this process holds, as the system and the C library count it.
#ifndef SJ_TESTS_RESOURCES_H
#define SJ_TESTS_RESOURCES_H

#include <stdint.h>

int descriptors_held(void);
int threads_held(void);
int mappings_held(void);
int64_t resident_bytes(void);

// In use, whoever allocated them.
int64_t heap_bytes(void);

#endif
