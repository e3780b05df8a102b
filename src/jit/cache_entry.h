// One binary in the cache: its key, and reading and writing it safely beside other processes.
#ifndef SJ_JIT_CACHE_ENTRY_H
#define SJ_JIT_CACHE_ENTRY_H

#include <stdint.h>

#include "base/error.h"
#include "jit/files.h"

// Starts as zero, and takes in everything that the binary depends on.
typedef struct {
    uint64_t high, low;
} CacheKey;

void cache_key_add(CacheKey *key, const void *data, size_t size);
void cache_key_add_string(CacheKey *key, const char *text);

// Gives the binary, for the caller to free, and marks it used. False if it is absent or damaged.
bool cache_entry_read(const char *folder, CacheKey key, Bytes *binary);

// The entry appears whole or not at all, in place of whatever had its name.
bool cache_entry_write(const char *folder, CacheKey key, Bytes binary, Error *error);

bool is_cache_entry_name(const char *name);

// What the name of an entry starts with while it is being written.
#define CACHE_PARTIAL_PREFIX "partial-"

#endif
