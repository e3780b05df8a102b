#include "formats/npy_type.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

static const char NATIVE_ORDER = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

// IEEE binary16: a sign, 5 bits of exponent and 10 of fraction.
static double decode_half(uint16_t bits) {
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    double magnitude;
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = ldexp(fraction, -24);
    else
        magnitude = ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

typedef void Decoder(const void *elements, int64_t count, double *values);

#define DEFINE_DECODER(name, Element, convert)                                                     \
    static void name(const void *elements, int64_t count, double *values) {                        \
        for (int64_t i = 0; i < count; i++)                                                        \
            values[i] = convert(((const Element *)elements)[i]);                                   \
    }

DEFINE_DECODER(decode_bool, uint8_t, (bool))
DEFINE_DECODER(decode_i8, int8_t, (double))
DEFINE_DECODER(decode_i16, int16_t, (double))
DEFINE_DECODER(decode_i32, int32_t, (double))
DEFINE_DECODER(decode_i64, int64_t, (double))
DEFINE_DECODER(decode_u8, uint8_t, (double))
DEFINE_DECODER(decode_u16, uint16_t, (double))
DEFINE_DECODER(decode_u32, uint32_t, (double))
DEFINE_DECODER(decode_u64, uint64_t, (double))
DEFINE_DECODER(decode_f16, uint16_t, decode_half)
DEFINE_DECODER(decode_f32, float, (double))
DEFINE_DECODER(decode_f64, double, (double))
DEFINE_DECODER(decode_long_double, long double, (double))

// A file does not say how its long double is laid out. As in NumPy, it is this machine's.
static const struct {
    char kind;
    int bytes;
    Decoder *decode;
} DECODERS[] = {
    {'b', 1, decode_bool},
    {'i', 1, decode_i8},
    {'i', 2, decode_i16},
    {'i', 4, decode_i32},
    {'i', 8, decode_i64},
    {'u', 1, decode_u8},
    {'u', 2, decode_u16},
    {'u', 4, decode_u32},
    {'u', 8, decode_u64},
    {'f', 2, decode_f16},
    {'f', 4, decode_f32},
    {'f', 8, decode_f64},
    {'f', sizeof(long double), decode_long_double},
};

static Decoder *find_decoder(char kind, long bytes) {
    for (int i = 0; i < COUNT_OF(DECODERS); i++)
        if (DECODERS[i].kind == kind && DECODERS[i].bytes == bytes)
            return DECODERS[i].decode;
    return NULL;
}

// NumPy has no pair of float16.
static bool is_known(char kind, long bytes) {
    if (kind == 'c')
        return bytes % (PART_COUNT * (long)sizeof(float)) == 0 &&
               find_decoder('f', bytes / PART_COUNT);
    return find_decoder(kind, bytes) != NULL;
}

static const char *describe_refused_kind(char kind) {
    switch (kind) {
    case 'O':
        return "Python objects; convert them with .astype(float)";
    case 'S':
    case 'U':
        return "text, not numbers";
    case 'M':
    case 'm':
        return "dates or times, not numbers";
    case 'V':
        return "raw bytes, not numbers";
    default:
        return "no type of number that this machine knows";
    }
}

bool npy_type_parse(NpyType *type, const char *text, Error *error) {
    bool has_order = text[0] && strchr("<>|=", text[0]);
    const char *kind = text + has_order;
    char *end = NULL;
    long bytes = *kind ? strtol(kind + 1, &end, 10) : 0;
    if (!end || *end || !is_known(*kind, bytes))
        return error_set(error, "its type '%s' holds %s", text, describe_refused_kind(*kind));
    bool names_order = text[0] == '<' || text[0] == '>';
    *type = (NpyType){*kind, (int)bytes, .is_swapped = names_order && text[0] != NATIVE_ORDER};
    return true;
}

void npy_type_format(NpyType type, char text[NPY_TYPE_TEXT_CAPACITY]) {
    char foreign_order = NATIVE_ORDER == '<' ? '>' : '<';
    char order = type.is_swapped ? foreign_order : NATIVE_ORDER;
    snprintf(text, NPY_TYPE_TEXT_CAPACITY, "%c%c%d", type.bytes == 1 ? '|' : order, type.kind,
             type.bytes);
}

NpyType npy_type_of(sj_type type) {
    static const NpyType TYPES[] = {
        [SJ_F64] = {.kind = 'f', .bytes = 8},   [SJ_F32] = {.kind = 'f', .bytes = 4},
        [SJ_I32] = {.kind = 'i', .bytes = 4},   [SJ_U8] = {.kind = 'u', .bytes = 1},
        [SJ_C128] = {.kind = 'c', .bytes = 16}, [SJ_C64] = {.kind = 'c', .bytes = 8},
    };
    return TYPES[type];
}

static void reverse_bytes(unsigned char *element, int bytes) {
    for (int low = 0, high = bytes - 1; low < high; low++, high--) {
        unsigned char byte = element[low];
        element[low] = element[high];
        element[high] = byte;
    }
}

void npy_type_decode(NpyType type, void *elements, int64_t count, double *values) {
    if (npy_type_is_complex(type)) {
        type = (NpyType){'f', type.bytes / PART_COUNT, type.is_swapped};
        count *= PART_COUNT;
    }
    if (type.is_swapped)
        for (int64_t i = 0; i < count; i++)
            reverse_bytes((unsigned char *)elements + i * type.bytes, type.bytes);
    find_decoder(type.kind, type.bytes)(elements, count, values);
}
