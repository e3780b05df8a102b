// Explicit vectors of this CPU's width, for the tuned kernels.
#ifndef BENCH_VECTORS_H
#define BENCH_VECTORS_H

#include <stdbool.h>
#include <stdint.h>
#ifdef __AVX__
#include <immintrin.h>
#endif

#define FROM2(k) k, k + 1
#define FROM4(k) FROM2(k), FROM2(k + 2)
#define FROM8(k) FROM4(k), FROM4(k + 4)
#define FROM16(k) FROM8(k), FROM8(k + 8)

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define F64_FROM FROM8
#define F32_FROM FROM16
#define STREAM(target, value) _mm512_stream_pd((double *)(target), value)
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#define F64_FROM FROM4
#define F32_FROM FROM8
#define STREAM(target, value) _mm256_stream_pd((double *)(target), value)
#else
#define VECTOR_BYTES 16
#define F64_FROM FROM2
#define F32_FROM FROM4
#define STREAM(target, value) (*(target) = (value))
#endif

typedef double F64 __attribute__((vector_size(VECTOR_BYTES)));
typedef float F32 __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t Mask __attribute__((vector_size(VECTOR_BYTES)));
enum { F64_LANES = VECTOR_BYTES / 8, F32_LANES = VECTOR_BYTES / 4 };

// The vector that starts k lanes into a and runs on into b. Neighbours along the contiguous axis
// come from aligned loads and this shuffle, since an unaligned load would span two cache lines.
#define F64_AT(a, b, k) __builtin_shufflevector(a, b, F64_FROM(k))
#define F32_AT(a, b, k) __builtin_shufflevector(a, b, F32_FROM(k))

// Hides where a pointer came from. Otherwise gcc keeps a pointer for each offset and spills them.
#define OPAQUE(pointer) __asm__("" : "+r"(pointer))
#define PREFETCH __builtin_prefetch
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

INLINE void store(F64 *target, F64 value, bool streams) {
    if (streams)
        STREAM(target, value);
    else
        *target = value;
}

INLINE F64 blend(Mask mask, F64 yes, F64 no) {
    return (F64)((mask & (Mask)yes) | (~mask & (Mask)no));
}

#endif
