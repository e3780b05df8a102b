/* On x86, gcc leaves long chains of operations one after the other unless it is asked to mix them.
 * Before version 12, the pragma would also discard the flags that keep rounding exact. */
#if defined(MIX_CHAINS) && defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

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

#define FILL_LANES(count, a, value)                                                                \
    for (int lane = 0; lane < count; lane++)                                                       \
    (a)[lane] = value

#define COMBINE_LANES(count, combine, total, a)                                                    \
    for (int lane = 1; lane < count; lane++)                                                       \
        (a)[0] = combine((a)[0], (a)[lane]);                                                       \
    total = combine(total, (a)[0])
