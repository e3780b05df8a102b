// d2q9, tuned by hand.
#include "coefficients.h"
#include "single.h"

// Relaxes two opposite populations, whose equilibria differ only in the sign of the odd term.
INLINE void relax_pair(F64 *f, int q, F64 along, F64 density, F64 isotropic) {
    F64 scale = OMEGA * D2Q9_WEIGHT[q] * density;
    F64 even = isotropic + 4.5 * along * along;
    f[q] = (1 - OMEGA) * f[q] + scale * (even + 3 * along);
    f[q + 1] = (1 - OMEGA) * f[q + 1] + scale * (even - 3 * along);
}

INLINE void collide(F64 f[9]) {
    F64 density = f[0] + (f[1] + f[2]) + (f[3] + f[4]) + ((f[5] + f[6]) + (f[7] + f[8]));
    F64 inverse = 1 / density;
    F64 rising = f[5] - f[6];
    F64 falling = f[7] - f[8];
    F64 u = (f[1] - f[2] + (rising + falling)) * inverse;
    F64 v = (f[3] - f[4] + (rising - falling)) * inverse;
    F64 isotropic = 1 - 1.5 * (u * u + v * v);
    f[0] = (1 - OMEGA) * f[0] + OMEGA * D2Q9_WEIGHT[0] * density * isotropic;
    relax_pair(f, 1, u, density, isotropic);
    relax_pair(f, 3, v, density, isotropic);
    relax_pair(f, 5, u + v, density, isotropic);
    relax_pair(f, 7, u - v, density, isotropic);
}

// Vector j of a row, moved by `velocity` points. It wraps by itself, so there are no ghosts to
// refresh, and only a vector at an edge pays for that.
INLINE F64 pull(const F64 *row, long j, int velocity, bool is_edge, long size) {
    if (velocity == 0)
        return row[j];
    if (velocity > 0) {
        F64 value = F64_AT(row[j - 1], row[j], F64_LANES - 1);
        if (is_edge && j == 0)
            value[0] = ((const double *)row)[size - 1];
        return value;
    }
    F64 value = F64_AT(row[j], row[j + 1], 1);
    if (is_edge && j == (size - 1) / F64_LANES)
        return blend((Mask){F64_FROM(0)} == (size - 1) % F64_LANES, row[0][0] - (F64){0}, value);
    return value;
}

// from[1 + c] is the row that populations with velocity c along x come from.
INLINE void d2q9_vector(const F64 *const from[3], F64 *out, long j, long dq, bool is_edge,
                        Constants known) {
    F64 f[9];
    UNROLL
    for (int q = 0; q < 9; q++) {
        const F64 *row = from[1 + D2Q9_X[q]] + q * dq;
        f[q] = pull(row, j, D2Q9_Y[q], is_edge, known.size);
        if (known.streams)
            PREFETCH(row + j + 8);
    }
    collide(f);
    UNROLL
    for (int q = 0; q < 9; q++)
        store(out + q * dq + j, f[q], known.streams);
}

// Lanes past the end of a row fill with values of no meaning, which no cell uses.
INLINE void d2q9_row(const Pass *pass, long x, long y, Range z, Constants known) {
    (void)y;
    (void)z; // A 2-D strip is a whole row.
    long n = known.size;
    Strides strides = tuned_strides(n, sizeof(double), 1);
    long dx = strides.row / F64_LANES;
    long dq = strides.component / F64_LANES;
    long last = (n - 1) / F64_LANES;
    const F64 *in = pass->current;
    const F64 *from[3] = {in + (x + 1) % n * dx, in + x * dx, in + (x + n - 1) % n * dx};
    F64 *out = (F64 *)pass->next + x * dx;
    d2q9_vector(from, out, 0, dq, true, known);
    for (long j = 1; j < last; j++)
        d2q9_vector(from, out, j, dq, false, known);
    if (last > 0)
        d2q9_vector(from, out, last, dq, true, known);
}

DEFINE_KERNEL(d2q9_kernel, d2q9_row, D2Q9_SIZE, 2, 1)

void d2q9_single(Grid *grid, long steps) {
    run_single(grid, steps, (Tuning){d2q9_kernel, .tile_rows = 1});
}
