// The checksum of a checkpoint. It is a sum with a term for each number and its place, so ranks can
// add up their own parts in any order. Stored files depend on it.
#ifndef SJ_IO_CHECKSUM_H
#define SJ_IO_CHECKSUM_H

#include <stdint.h>

// Of `count` numbers of 1, 4 or 8 bytes each, the first of which has the place `first`.
uint64_t checksum_numbers(const void *numbers, int bytes, int64_t first, int64_t count);

#endif
