#include "png_seal.h"

#include <stdlib.h>
#include <string.h>

// A chunk is its length, its name, its data and its checksum.
enum { WORD = 4, CHUNK_FRAME = 3 * WORD, STREAM_FRAME = 11, MOST_STORED = 0xffff };

uint32_t png_number_at(FuzzInput input, size_t place) {
    uint32_t number = 0;
    for (size_t i = place; i < place + WORD && place + WORD <= input.size; i++)
        number = number << CHAR_BIT | (unsigned char)input.data[i];
    return number;
}

static void put(Bytes *file, const void *data, size_t size) {
    memcpy(file->data + file->size, data, size);
    file->size += size;
}

static void put_number(Bytes *file, uint32_t number) {
    put(file, (unsigned char[]){number >> 24, number >> 16, number >> 8, number}, WORD);
}

static uint32_t crc32_of(const char *data, size_t size) {
    uint32_t remainder = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        remainder ^= (unsigned char)data[i];
        for (int bit = 0; bit < CHAR_BIT; bit++)
            remainder = remainder >> 1 ^ (remainder & 1 ? 0xedb88320 : 0);
    }
    return ~remainder;
}

static uint32_t adler32_of(const char *data, size_t size) {
    enum { MODULUS = 65521 };
    uint32_t sum = 1;
    uint32_t sum_of_sums = 0;
    for (size_t i = 0; i < size; i++) {
        sum = (sum + (unsigned char)data[i]) % MODULUS;
        sum_of_sums = (sum_of_sums + sum) % MODULUS;
    }
    return sum_of_sums << 16 | sum;
}

// zlib's header, one block that is stored without compression, and the checksum.
static void put_stream(Bytes *file, const char *data, uint32_t size) {
    put(file, (unsigned char[]){0x78, 1, 1}, 3);
    put(file, (unsigned char[]){size, size >> 8, ~size, ~size >> 8}, WORD);
    put(file, data, size);
    put_number(file, adler32_of(data, size));
}

static void put_chunk(Bytes *file, const char *name, uint32_t size) {
    bool has_pixels = memcmp(name, "IDAT", WORD) == 0 && size <= MOST_STORED;
    put_number(file, has_pixels ? size + STREAM_FRAME : size);
    size_t start = file->size;
    put(file, name, WORD);
    if (has_pixels)
        put_stream(file, name + WORD, size);
    else
        put(file, name + WORD, size);
    put_number(file, crc32_of(file->data + start, file->size - start));
}

Bytes png_seal(FuzzInput input) {
    Bytes file = {malloc(2 * input.size + 1), 0};
    FUZZ_REQUIRE(file.data);
    size_t place = input.size < PNG_FIRST_CHUNK ? input.size : PNG_FIRST_CHUNK;
    put(&file, input.data, place);
    while (place + CHUNK_FRAME + png_number_at(input, place) <= input.size) {
        uint32_t size = png_number_at(input, place);
        put_chunk(&file, input.data + place + WORD, size);
        place += CHUNK_FRAME + (size_t)size;
    }
    put(&file, input.data + place, input.size - place);
    return file;
}
