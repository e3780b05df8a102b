// The compiler options that the double knows.
#ifndef GPU_DOUBLE_OPTIONS_H
#define GPU_DOUBLE_OPTIONS_H

#include <stdio.h>

#include "../driver/device.h"

// Those of NVRTC 13.0.
enum { CUDA_ARCH_COUNT = 12 };
extern const int cuda_arches[CUDA_ARCH_COUNT];

typedef struct {
    const char *arch; // borrowed
    bool flushes_denormals, describes_kernels;
} Options;

// Says in the log why it fails.
bool options_parse(Dialect dialect, int count, const char *const *words, Options *options,
                   FILE *log);

#endif
