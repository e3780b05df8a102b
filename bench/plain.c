// The workloads as a competent user would write them: OpenMP loops that the compiler vectorises.
#include <math.h>
#include <string.h>

#include "coefficients.h"
#include "grid.h"

// This only repeats what restrict says. Without it gcc leaves the wider loops scalar.
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

// gcc does not unroll more than 16 turns by itself, and vectorises only innermost loops.
#define UNROLL_19 _Pragma("GCC unroll 19")

static const int D3Q19_X[19] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0};
static const int D3Q19_Y[19] = {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1};
static const int D3Q19_Z[19] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1};

// 1 / dx^2 in vector_jacobi.
static const double STIFFNESS = 64 * 64;

void heat2d_plain(Grid *grid) {
    const double *restrict a = grid->arrays[CURRENT];
    double *restrict b = grid->arrays[NEXT];
    long n = grid->size, row = grid->strides.row;
#pragma omp parallel for
    for (long x = 0; x < n; x++)
        for (long i = x * row; i < x * row + n; i++)
            b[i] = a[i] + HEAT_RATE * (a[i - row] + a[i + row] + a[i - 1] + a[i + 1] - 4 * a[i]);
}

void heat3d_plain(Grid *grid) {
    const double *restrict a = grid->arrays[CURRENT];
    double *restrict b = grid->arrays[NEXT];
    long n = grid->size, row = grid->strides.row, plane = grid->strides.plane;
#pragma omp parallel for
    for (long x = 0; x < n; x++)
        for (long y = 0; y < n; y++)
            for (long z = 0; z < n; z++) {
                long i = x * plane + y * row + z;
                b[i] = a[i] + HEAT_RATE * (a[i - plane] + a[i + plane] + a[i - row] + a[i + row] +
                                           a[i - 1] + a[i + 1] - 6 * a[i]);
            }
}

void wave3d_plain(Grid *grid) {
    const float *restrict u = grid->arrays[CURRENT];
    const float *restrict v = grid->arrays[CONSTANT];
    float *restrict old = grid->arrays[NEXT];
    long n = grid->size, row = grid->strides.row, plane = grid->strides.plane;
#pragma omp parallel for
    for (long x = 0; x < n; x++)
        for (long y = 0; y < n; y++) {
            INDEPENDENT
            for (long z = 0; z < n; z++) {
                long i = x * plane + y * row + z;
                float laplace = WAVE[0] * u[i];
                for (int r = 1; r <= 4; r++)
                    laplace += WAVE[r] * (u[i - r * plane] + u[i + r * plane] + u[i - r * row] +
                                          u[i + r * row] + u[i - r] + u[i + r]);
                old[i] = 2 * u[i] - old[i] + v[i] * laplace;
            }
        }
}

// Fills the ghost cells of a periodic 2-D grid.
static void wrap_2d(Grid *grid) {
    long n = grid->size, row = grid->strides.row;
#pragma omp parallel for
    for (int q = 0; q < grid->workload->components; q++) {
        double *f = (double *)grid->arrays[CURRENT] + q * grid->strides.component;
        for (long x = 0; x < n; x++) {
            f[x * row - 1] = f[x * row + n - 1];
            f[x * row + n] = f[x * row];
        }
        memcpy(f - row - 1, f + (n - 1) * row - 1, row * sizeof *f);
        memcpy(f + n * row - 1, f - 1, row * sizeof *f);
    }
}

void d2q9_plain(Grid *grid) {
    wrap_2d(grid);
    const double *restrict a = grid->arrays[CURRENT];
    double *restrict b = grid->arrays[NEXT];
    long n = grid->size, row = grid->strides.row, component = grid->strides.component;
#pragma omp parallel for
    for (long x = 0; x < n; x++) {
        INDEPENDENT
        for (long i = x * row; i < x * row + n; i++) {
            double f[9], density = 0, u = 0, v = 0;
            for (int q = 0; q < 9; q++) {
                f[q] = a[q * component + i - D2Q9_X[q] * row - D2Q9_Y[q]];
                density += f[q];
                u += D2Q9_X[q] * f[q];
                v += D2Q9_Y[q] * f[q];
            }
            u /= density;
            v /= density;
            for (int q = 0; q < 9; q++) {
                double along = D2Q9_X[q] * u + D2Q9_Y[q] * v;
                double shape = 1 + 3 * along + 4.5 * along * along - 1.5 * (u * u + v * v);
                b[q * component + i] = f[q] + OMEGA * (D2Q9_WEIGHT[q] * density * shape - f[q]);
            }
        }
    }
}

// Fills the ghost cells that population q streams from: those upstream, on the axes it moves along.
static void wrap_d3q19_population(Grid *grid, int q) {
    float *f = (float *)grid->arrays[CURRENT] + q * grid->strides.component;
    long n = grid->size, row = grid->strides.row, plane = grid->strides.plane;
    for (long x = 0; x < n && D3Q19_Z[q]; x++)
        for (long y = 0; y < n; y++) {
            float *ghost = f + x * plane + y * row + (D3Q19_Z[q] > 0 ? -1 : n);
            *ghost = ghost[D3Q19_Z[q] * n];
        }
    for (long x = 0; x < n && D3Q19_Y[q]; x++) {
        float *ghost = f + x * plane + (D3Q19_Y[q] > 0 ? -1 : n) * row - 1;
        memcpy(ghost, ghost + D3Q19_Y[q] * n * row, row * sizeof *f);
    }
    if (D3Q19_X[q]) {
        float *ghost = f + (D3Q19_X[q] > 0 ? -1 : n) * plane - row - 1;
        memcpy(ghost, ghost + D3Q19_X[q] * n * plane, plane * sizeof *f);
    }
}

static void d3q19_row(const float *restrict a, float *restrict b, long n, Strides strides) {
    INDEPENDENT
    for (long z = 0; z < n; z++) {
        float f[19], density = 0, u = 0, v = 0, w = 0;
        UNROLL_19
        for (int q = 0; q < 19; q++) {
            long upstream = D3Q19_X[q] * strides.plane + D3Q19_Y[q] * strides.row + D3Q19_Z[q];
            f[q] = a[q * strides.component + z - upstream];
            density += f[q];
            u += D3Q19_X[q] * f[q];
            v += D3Q19_Y[q] * f[q];
            w += D3Q19_Z[q] * f[q];
        }
        u /= density;
        v /= density;
        w /= density;
        float isotropic = 1 - 1.5F * (u * u + v * v + w * w);
        UNROLL_19
        for (int q = 0; q < 19; q++) {
            float weight = q == 0 ? 1.0F / 3 : q < 7 ? 1.0F / 18 : 1.0F / 36;
            float along = D3Q19_X[q] * u + D3Q19_Y[q] * v + D3Q19_Z[q] * w;
            float equilibrium = weight * density * (isotropic + 3 * along + 4.5F * along * along);
            b[q * strides.component + z] = f[q] + (float)OMEGA * (equilibrium - f[q]);
        }
    }
}

void d3q19_plain(Grid *grid) {
#pragma omp parallel for schedule(dynamic)
    for (int q = 0; q < 19; q++)
        wrap_d3q19_population(grid, q);
    const float *a = grid->arrays[CURRENT];
    float *b = grid->arrays[NEXT];
#pragma omp parallel for
    for (long x = 0; x < grid->size; x++)
        for (long y = 0; y < grid->size; y++) {
            long start = x * grid->strides.plane + y * grid->strides.row;
            d3q19_row(a + start, b + start, grid->size, grid->strides);
        }
}

// The next value of the component at `own`, which points along the axis of stride `along`.
static inline double relaxed(const double *own, const double *other, double source, long along,
                             long across) {
    double pairs = 2 * (own[-along] + own[along]) + own[-across] + own[across];
    double cross = other[along + across] - other[along - across] - other[across - along] +
                   other[-along - across];
    return (source + STIFFNESS * (pairs + 0.25 * cross)) * (1 / (1 + 6 * STIFFNESS));
}

void vector_jacobi_plain(Grid *grid) {
    wrap_2d(grid);
    const double *restrict a = grid->arrays[CURRENT];
    const double *restrict source = grid->arrays[CONSTANT];
    double *restrict b = grid->arrays[NEXT];
    long n = grid->size, row = grid->strides.row, component = grid->strides.component;
#pragma omp parallel for
    for (long x = 0; x < n; x++) {
        INDEPENDENT
        for (long i = x * row; i < x * row + n; i++) {
            long j = i + component;
            b[i] = relaxed(a + i, a + j, source[i], row, 1);
            b[j] = relaxed(a + j, a + i, source[j], 1, row);
        }
    }
}

static double largest_change(const Grid *grid) {
    const double *a = grid->arrays[CURRENT];
    const double *b = grid->arrays[NEXT];
    long n = grid->size, row = grid->strides.row, component = grid->strides.component;
    double largest = 0;
#pragma omp parallel for reduction(max : largest)
    for (long x = 0; x < n; x++)
#pragma omp simd reduction(max : largest)
        for (long i = x * row; i < x * row + n; i++) {
            double first = fabs(a[i] - b[i]);
            double second = fabs(a[i + component] - b[i + component]);
            double change = first > second ? first : second;
            largest = change > largest ? change : largest;
        }
    return largest;
}

void run_plain(Grid *grid, long steps) {
    const Workload *workload = grid->workload;
    for (long step = 0; step < steps; step++) {
        for (int pass = 0; pass < workload->passes; pass++) {
            workload->plain(grid);
            grid_swap(grid);
        }
        if (workload->scalar)
            grid->change = largest_change(grid);
    }
}
