// Making and recognising the double's binaries.
#include "binary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "translate.h"

#define MAGIC "gpu test double"

enum { MOST_OBJECT_BYTES = 1 << 30 };

static uint64_t add_to_hash(uint64_t hash, const char *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3;
    return hash;
}

static uint64_t checksum_of(const Binary *binary) {
    uint64_t hash = add_to_hash(0xcbf29ce484222325, kernel_prelude, strlen(kernel_prelude));
    return add_to_hash(hash, binary->object, binary->object_bytes);
}

size_t binary_bytes(const Binary *binary) {
    return sizeof *binary + binary->object_bytes;
}

Binary *binary_create(const char *arch, bool flushes_denormals, const void *object, size_t bytes) {
    Binary *binary = allocate_zeroed(sizeof *binary + bytes);
    *binary = (Binary){MAGIC, .object_bytes = bytes, .flushes_denormals = flushes_denormals};
    snprintf(binary->arch, sizeof binary->arch, "%s", arch);
    memcpy(binary->object, object, bytes);
    binary->checksum = checksum_of(binary);
    return binary;
}

Binary *binary_copy(const void *image) {
    if (strncmp(image, MAGIC, sizeof MAGIC) != 0)
        return NULL;
    Binary header;
    memcpy(&header, image, sizeof header);
    if (header.object_bytes > MOST_OBJECT_BYTES)
        return NULL;
    Binary *binary = allocate_zeroed(binary_bytes(&header));
    memcpy(binary, image, binary_bytes(&header));
    if (binary->checksum == checksum_of(binary))
        return binary;
    free(binary);
    return NULL;
}
