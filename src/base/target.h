// A plain description of the processor that code is generated for.
#ifndef SJ_BASE_TARGET_H
#define SJ_BASE_TARGET_H

#include <stdint.h>

#include "base/error.h"

typedef struct {
    const char *arch;         // "avx512", "avx2", "sse2", "neon" or "generic"
    const char *const *flags; // what a C compiler needs for that; ends with NULL
    int vector_bytes;
    int vector_registers;
    bool has_fma;
    bool has_streaming_stores;
    bool runs_here;
    uint64_t features; // a hash of every feature that this CPU reports
    int64_t level1_bytes, level2_bytes, last_level_bytes;
} Target;

// Describes the instruction set `arch`. NULL means $STENJIT_ARCH, or else this CPU's best.
bool target_describe(Target *target, const char *arch, Error *error);

#endif
