#ifdef __TINYC__
#define HELPER static inline
#define OPAQUE(pointer)
#else
#define HELPER static inline __attribute__((always_inline))
/* Hides where a pointer came from. Otherwise gcc keeps one for each offset, and spills them. */
#define OPAQUE(pointer) __asm__("" : "+r"(pointer))
#endif

#define TABLE static const

/* Without a branch: gcc takes very long to thread jumps through a chain of mirrored indices. */
#define select_i64(test, yes, no) ((no) ^ (((yes) ^ (no)) & -(i64)(test)))
