// Running a kernel over its grid.
#ifndef GPU_DOUBLE_KERNEL_H
#define GPU_DOUBLE_KERNEL_H

#include "../compiler/symbols.h"
#include "../driver/device.h"
#include "entry.h"

enum { MOST_BLOCK_THREADS = 1024, MOST_LANES = 64 };

typedef struct {
    const char *name;
    const KernelEntry *entry;
    // The module's variables, and the address that their offsets count from.
    const Symbols *symbols;
    char *base;
    bool flushes_denormals;
} Kernel;

typedef struct {
    Device *device;
    const Kernel *kernel;
    Triple grid, block;
    const long long *arguments;
} Run;

// Runs until the grid is done or the device faults, and logs the launch.
void kernel_run(const Run *run);

#endif
