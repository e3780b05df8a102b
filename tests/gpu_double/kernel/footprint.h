// The global memory that one wave touches, with all its loads and stores taken together.
#ifndef GPU_DOUBLE_FOOTPRINT_H
#define GPU_DOUBLE_FOOTPRINT_H

#include <stddef.h>
#include <stdint.h>

enum { SECTOR_BYTES = 32 };

typedef struct {
    uint64_t bytes, sectors;
} Footprint;

void footprint_add(uintptr_t address, size_t bytes);

// Adds the distinct bytes and sectors since the last call to `total`.
void footprint_finish(Footprint *total);

#endif
