// Builds through the cache: what it lacks is compiled, side by side, and stored.
#ifndef SJ_JIT_CACHED_BUILD_H
#define SJ_JIT_CACHED_BUILD_H

#include "jit/cache_entry.h"
#include "jit/compiler.h"

typedef struct {
    const void *tool;
    CacheKey key; // covers everything but the source that decides the binary
    // Gives a binary for the caller to free.
    bool (*compile)(const void *tool, const BuildJob *job, const char *source, Bytes *binary,
                    Error *error);
    void *(*load)(Bytes binary, Error *error); // copies the binary
    void (*unload)(void *module);              // takes NULL too
} Builder;

// As Compiler's `build`.
bool cached_build(const Builder *builder, BuildJob *job, Error *error);

#endif
