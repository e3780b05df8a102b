// heat2d and heat3d, tuned by hand.
#include "coefficients.h"
#include "single.h"

INLINE void heat_rows(const Pass *pass, long x, long y, Range z, Constants known) {
    Strides strides = tuned_strides(known.size, sizeof(double), 1);
    long dy = strides.row / F64_LANES;
    long dx = known.dimensions == 3 ? strides.plane / F64_LANES : dy;
    const F64 *in = (const F64 *)pass->current + x * dx + y * dy + z.start;
    F64 *out = (F64 *)pass->next + x * dx + y * dy + z.start;
    // A rate of zero keeps the lanes past the end of a row at zero.
    F64 full = HEAT_RATE - (F64){0};
    F64 tail = blend((Mask){F64_FROM(0)} < known.size % F64_LANES, full, (F64){0});
    F64 before[JAM], here[JAM];
    UNROLL
    for (int i = 0; i < known.jam; i++) {
        before[i] = in[i * dx - 1];
        here[i] = in[i * dx];
    }
    for (long j = z.start; j < z.end; j++, in++, out++) {
        OPAQUE(in);
        OPAQUE(out);
        F64 rate = j < known.size / F64_LANES ? full : tail;
        F64 below = in[-dx];
        UNROLL
        for (int i = 0; i < known.jam; i++) {
            F64 centre = here[i];
            F64 after = in[i * dx + 1];
            F64 sum = below + (i + 1 < known.jam ? here[i + 1] : in[known.jam * dx]);
            sum += F64_AT(before[i], centre, F64_LANES - 1) + F64_AT(centre, after, 1);
            if (known.dimensions == 3)
                sum += in[i * dx - dy] + in[i * dx + dy];
            if (known.streams) // On a grid that fits in the cache, this only costs.
                PREFETCH(in + (i + 1) * dx + (known.dimensions == 3 ? 2 * dy : 16));
            F64 laplace = sum - 2.0 * known.dimensions * centre;
            store(out + i * dx, centre + rate * laplace, known.streams);
            below = before[i] = centre;
            here[i] = after;
        }
    }
}

DEFINE_KERNEL(heat2d_kernel, heat_rows, HEAT2D_SIZE, 2, JAM)
DEFINE_KERNEL(heat3d_kernel, heat_rows, HEAT3D_SIZE, 3, JAM)

void heat2d_single(Grid *grid, long steps) {
    run_single(grid, steps, (Tuning){heat2d_kernel, .tile_rows = 1});
}

void heat3d_single(Grid *grid, long steps) {
    run_single(grid, steps, (Tuning){heat3d_kernel, .tile_rows = 20, .strip_bytes = 1536});
}
