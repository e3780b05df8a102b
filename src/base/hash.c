#include "base/hash.h"

#include <string.h>

uint64_t hash_bytes(uint64_t seed, const void *data, size_t bytes) {
    const char *cursor = data;
    uint64_t hash = hash_mix(seed, bytes);
    uint64_t word;
    for (; bytes >= sizeof word; bytes -= sizeof word, cursor += sizeof word) {
        memcpy(&word, cursor, sizeof word);
        hash = hash_mix(hash, word);
    }
    word = 0;
    if (bytes)
        memcpy(&word, cursor, bytes);
    return hash_mix(hash, word);
}

uint64_t hash_string(uint64_t seed, const char *text) {
    return hash_bytes(seed, text, strlen(text));
}
