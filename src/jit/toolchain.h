// The system's C compiler: which one it is, how it is called, and one run of it.
#ifndef SJ_JIT_TOOLCHAIN_H
#define SJ_JIT_TOOLCHAIN_H

#include "base/error.h"
#include "base/target.h"
#include "jit/cache_entry.h"
#include "jit/files.h"

enum { TOOLCHAIN_MOST_WORDS = 64 };

// It points into itself, so it must not be copied.
typedef struct {
    const char *words[TOOLCHAIN_MOST_WORDS + 1]; // the program's path, its arguments, then NULL
    char path[PATH_MAX];
    char text[PATH_MAX];
} Toolchain;

// Finds $STENJIT_CC, or else cc. It starts no process.
bool toolchain_find(Toolchain *toolchain, Error *error);

// Covers everything but the source that decides what the compiler makes for `target`.
CacheKey toolchain_key(const Toolchain *toolchain, const Target *target);

// Gives a shared object for the caller to free. Safe to call from several threads.
bool toolchain_compile(const Toolchain *toolchain, const Target *target, const char *source,
                       Bytes *binary, Error *error);

// Removes the temporary folders of compiles that were killed long ago.
void toolchain_remove_abandoned(void);

#endif
