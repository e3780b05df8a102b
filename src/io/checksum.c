#include "io/checksum.h"

#include <string.h>

#include "base/hash.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files hold numbers as memory does");

// A constant size makes the copy one load.
static inline __attribute__((always_inline)) uint64_t sum_terms(const char *numbers, size_t bytes,
                                                                int64_t first, int64_t count) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, numbers + (size_t)i * bytes, bytes);
        sum += hash_mix((uint64_t)(first + i), bits);
    }
    return sum;
}

uint64_t checksum_numbers(const void *numbers, int bytes, int64_t first, int64_t count) {
    if (bytes == sizeof(uint64_t))
        return sum_terms(numbers, sizeof(uint64_t), first, count);
    if (bytes == sizeof(uint32_t))
        return sum_terms(numbers, sizeof(uint32_t), first, count);
    return sum_terms(numbers, 1, first, count);
}
