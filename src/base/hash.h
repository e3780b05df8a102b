// Non-cryptographic hashing.
#ifndef SJ_BASE_HASH_H
#define SJ_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

// Folds a word into a hash with the SplitMix64 finaliser. `random` is made of this, so changing it
// changes users' results; the kernel preludes hold the same function.
static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    uint64_t mixed = hash + (word + 1) * 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31;
}

uint64_t hash_bytes(uint64_t seed, const void *data, size_t bytes);
uint64_t hash_string(uint64_t seed, const char *text);

#endif
