// Takes a changed PNG file past the checksums and the compression that would refuse nearly all.
#ifndef SJ_TESTS_FUZZ_PNG_SEAL_H
#define SJ_TESTS_FUZZ_PNG_SEAL_H

#include <stdint.h>

#include "fuzz.h"

// The first chunk, IHDR, has the picture's sizes.
enum { PNG_FIRST_CHUNK = 8, PNG_PLACE_OF_WIDTH = 16, PNG_PLACE_OF_HEIGHT = 20 };

// The four bytes there, with the high one first, or 0 if the input ends before them.
uint32_t png_number_at(FuzzInput input, size_t place);

// A copy in which each chunk's checksum is true, and the data of an IDAT chunk, taken as plain rows
// of pixels, are wrapped as a zlib stream. The caller frees it.
Bytes png_seal(FuzzInput input);

#endif
