// wave3d, tuned by hand.
#include "coefficients.h"
#include "single.h"

// The six points at distance r. It is a macro because a shuffle needs a literal.
#define RING(r)                                                                                    \
    ((column[i + 4 - r] + column[i + 4 + r]) + (here[-r * dy] + here[r * dy]) +                    \
     (F32_AT(before, centre, F32_LANES - r) + F32_AT(centre, after, r)))

// v is zero past the end of a row, which keeps u at zero there. Stores never stream: the target is
// also read, so its lines are in the cache already.
INLINE void wave_rows(const Pass *pass, long x, long y, Range z, Constants known) {
    Strides strides = tuned_strides(known.size, sizeof(float), 4);
    long dy = strides.row / F32_LANES;
    long dx = strides.plane / F32_LANES;
    long start = x * dx + y * dy + z.start;
    const F32 *u = (const F32 *)pass->current + start;
    const F32 *v = (const F32 *)pass->constant + start;
    F32 *old = (F32 *)pass->next + start;
    for (long j = z.start; j < z.end; j++, u++, old++, v++) {
        OPAQUE(u);
        OPAQUE(old);
        OPAQUE(v);
        F32 column[JAM + 8];
        UNROLL
        for (int i = 0; i < known.jam + 8; i++)
            column[i] = u[(i - 4) * dx];
        UNROLL
        for (int i = 0; i < known.jam; i++) {
            const F32 *here = u + i * dx;
            F32 before = here[-1], centre = column[i + 4], after = here[1];
            // What the next y reads first. A strip is too short for the hardware to prefetch.
            PREFETCH(here + 5 * dy);
            PREFETCH(here - 4 * dx + dy);
            PREFETCH(here + 4 * dx + dy);
            PREFETCH(old + i * dx + dy);
            PREFETCH(v + i * dx + dy);
            F32 laplace = WAVE[0] * centre + WAVE[1] * RING(1) + WAVE[2] * RING(2) +
                          WAVE[3] * RING(3) + WAVE[4] * RING(4);
            old[i * dx] = 2 * centre - old[i * dx] + v[i * dx] * laplace;
        }
    }
}

DEFINE_KERNEL(wave3d_kernel, wave_rows, WAVE3D_SIZE, 3, JAM)

void wave3d_single(Grid *grid, long steps) {
    run_single(grid, steps, (Tuning){wave3d_kernel, .tile_rows = 52, .strip_bytes = 512});
}
