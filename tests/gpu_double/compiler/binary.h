// What the double gives in place of a CUBIN or a code object: a shared object behind a header.
#ifndef GPU_DOUBLE_BINARY_H
#define GPU_DOUBLE_BINARY_H

#include <stdint.h>

#include "../driver/device.h"

typedef struct {
    char magic[16];
    // Of the object and of the prelude, so that neither a damaged nor a stale binary is loaded.
    uint64_t checksum;
    uint64_t object_bytes;
    uint64_t flushes_denormals;
    char arch[ARCH_BYTES];
    char object[];
} Binary;

// The caller frees the results of these two.
Binary *binary_create(const char *arch, bool flushes_denormals, const void *object, size_t bytes);

// `image` may have any alignment. NULL if it is not a sound binary.
Binary *binary_copy(const void *image);

size_t binary_bytes(const Binary *binary);

#endif
