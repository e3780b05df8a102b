// What the suites of the cache share. Each of their tests starts with `isolate_compilers`.
#ifndef SJ_TESTS_CACHE_SUPPORT_H
#define SJ_TESTS_CACHE_SUPPORT_H

#include <sys/types.h>

#include "jit/cache.h"
#include "support.h"
#include "tiny_kernels.h"

enum { HOUR = 60 * 60 };

typedef struct {
    int count;
    const char *paths[8];
    CacheEntry newest;
} Listing;

// As `build_answer`, with the system's compiler.
int build_cached(int value);

Listing list_entries(void);

// Returns the number of binaries removed.
int clear_entries(void);

void set_age(const char *path, int seconds);
off_t bytes_in_file(const char *path);

#endif
