// The workloads of bench/ as a competent user would write them: one thread a point, on arrays in C
// order with components first. Each sweep takes the same parameters, of 8 bytes each, as the test
// double requires.

#define SWEEP(name, Real)                                                                          \
    extern "C" __global__ void name(Real *__restrict__ next, const Real *__restrict__ now,         \
                                    const Real *__restrict__ fixed, long long size)

#define COLUMN ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define ROW ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#define PLANE ((int)(blockIdx.z * blockDim.z + threadIdx.z))

// The periodic neighbour at an offset of -1, 0 or 1.
__device__ __forceinline__ int neighbour(int index, int offset, int n) {
    if (offset < 0)
        return index == 0 ? n - 1 : index - 1;
    if (offset > 0)
        return index == n - 1 ? 0 : index + 1;
    return index;
}

// The sum of the two values at that distance along an axis, with zero beyond its ends.
template <typename Real>
__device__ __forceinline__ Real pair(const Real *centre, int index, int distance, int stride,
                                     int n) {
    Real below = index >= distance ? centre[-distance * stride] : 0;
    Real above = index + distance < n ? centre[distance * stride] : 0;
    return below + above;
}

SWEEP(heat2d, double) {
    const int n = size, i = ROW, j = COLUMN;
    if (i >= n || j >= n)
        return;
    const int at = i * n + j;
    double around = pair(now + at, i, 1, n, n) + pair(now + at, j, 1, 1, n);
    next[at] = now[at] + 0.1 * (around - 4 * now[at]);
}

SWEEP(heat3d, double) {
    const int n = size, i = PLANE, j = ROW, k = COLUMN;
    if (i >= n || j >= n || k >= n)
        return;
    const int at = (i * n + j) * n + k;
    double around =
        pair(now + at, i, 1, n * n, n) + pair(now + at, j, 1, n, n) + pair(now + at, k, 1, 1, n);
    next[at] = now[at] + 0.1 * (around - 6 * now[at]);
}

// `next` holds the step before `now`, and `fixed` the velocity.
SWEEP(wave3d, float) {
    const float weights[] = {-205.f / 72, 8.f / 5, -1.f / 5, 8.f / 315, -1.f / 560};
    const int n = size, i = PLANE, j = ROW, k = COLUMN;
    if (i >= n || j >= n || k >= n)
        return;
    const int at = (i * n + j) * n + k;
    float laplacian = 3 * weights[0] * now[at];
#pragma unroll
    for (int distance = 1; distance <= 4; distance++) {
        float around = pair(now + at, i, distance, n * n, n) + pair(now + at, j, distance, n, n) +
                       pair(now + at, k, distance, 1, n);
        laplacian += weights[distance] * around;
    }
    next[at] = 2 * now[at] - next[at] + fixed[at] * laplacian;
}

// Relaxes a population towards equilibrium. `along` is the velocity along its direction.
template <typename Real>
__device__ __forceinline__ Real collide(Real population, Real weight, Real density, Real along,
                                        Real speed_squared) {
    Real shape = 1 + 3 * along + Real(4.5) * along * along - Real(1.5) * speed_squared;
    return population + Real(1.2) * (weight * density * shape - population);
}

SWEEP(d2q9, double) {
    const int cx[] = {0, 1, -1, 0, 0, 1, -1, 1, -1};
    const int cy[] = {0, 0, 0, 1, -1, 1, -1, -1, 1};
    const int n = size, i = ROW, j = COLUMN;
    if (i >= n || j >= n)
        return;
    double g[9], density = 0, u = 0, v = 0;
#pragma unroll
    for (int q = 0; q < 9; q++) {
        g[q] = now[(q * n + neighbour(i, -cx[q], n)) * n + neighbour(j, -cy[q], n)];
        density += g[q];
        u += cx[q] * g[q];
        v += cy[q] * g[q];
    }
    u /= density;
    v /= density;
#pragma unroll
    for (int q = 0; q < 9; q++) {
        double weight = q == 0 ? 4. / 9 : q < 5 ? 1. / 9 : 1. / 36;
        double along = cx[q] * u + cy[q] * v;
        next[(q * n + i) * n + j] = collide(g[q], weight, density, along, u * u + v * v);
    }
}

SWEEP(d3q19, float) {
    const int cx[] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0};
    const int cy[] = {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1};
    const int cz[] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1};
    const int n = size, i = PLANE, j = ROW, k = COLUMN;
    if (i >= n || j >= n || k >= n)
        return;
    float g[19], density = 0, u = 0, v = 0, w = 0;
#pragma unroll
    for (int q = 0; q < 19; q++) {
        int row = (q * n + neighbour(i, -cx[q], n)) * n + neighbour(j, -cy[q], n);
        g[q] = now[row * n + neighbour(k, -cz[q], n)];
        density += g[q];
        u += cx[q] * g[q];
        v += cy[q] * g[q];
        w += cz[q] * g[q];
    }
    u /= density;
    v /= density;
    w /= density;
    const float speed_squared = u * u + v * v + w * w;
#pragma unroll
    for (int q = 0; q < 19; q++) {
        float weight = q == 0 ? 1.f / 3 : q < 7 ? 1.f / 18 : 1.f / 36;
        float along = cx[q] * u + cy[q] * v + cz[q] * w;
        next[((q * n + i) * n + j) * n + k] = collide(g[q], weight, density, along, speed_squared);
    }
}

// `fixed` is the right-hand side, and the spacing is 1/64.
SWEEP(vector_jacobi, double) {
    const double scale = 64 * 64;
    const int n = size, i = ROW, j = COLUMN;
    if (i >= n || j >= n)
        return;
    const int row = i * n, up = neighbour(i, -1, n) * n, down = neighbour(i, 1, n) * n;
    const int left = neighbour(j, -1, n), right = neighbour(j, 1, n);
#pragma unroll
    for (int component = 0; component < 2; component++) {
        const double *own = now + component * n * n;
        const double *other = now + (1 - component) * n * n;
        double along_x = own[up + j] + own[down + j];
        double along_y = own[row + left] + own[row + right];
        double around = component == 0 ? 2 * along_x + along_y : along_x + 2 * along_y;
        double cross =
            other[down + right] - other[down + left] - other[up + right] + other[up + left];
        int at = component * n * n + row + j;
        next[at] = (fixed[at] + scale * (around + 0.25 * cross)) * (1 / (1 + 6 * scale));
    }
}

// Each block of 256 threads gives the largest |a - b| that it saw. A null `b` is zero.
extern "C" __global__ void largest_difference(double *results, const double *a, const double *b,
                                              long long count) {
    __shared__ double largest[256];
    double own = 0;
    for (int i = COLUMN; i < count; i += gridDim.x * blockDim.x)
        own = fmax(own, fabs(b ? a[i] - b[i] : a[i]));
    largest[threadIdx.x] = own;
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            largest[threadIdx.x] = fmax(largest[threadIdx.x], largest[threadIdx.x + half]);
    }
    if (threadIdx.x == 0)
        results[blockIdx.x] = largest[0];
}
