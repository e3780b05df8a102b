// The kernels with which the double is tested. Most have a flaw, or one that `n` turns on.
#define BELOW(index, limit) ((index) < (limit))
#define KERNEL(name)                                                                               \
    extern "C" __global__ void __launch_bounds__(256)                                              \
        name(double *__restrict__ out, const double *__restrict__ in, long long n)
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

#ifdef __CUDACC_RTC__
#define SHUFFLE(value, delta) __shfl_down_sync(0xffffffff, value, delta, warpSize)
#else
#define SHUFFLE(value, delta) __shfl_down(value, delta, warpSize)
#endif

struct alignas(16) Pair {
    double parts[2];
};

template <typename T, int WIDTH> struct alignas(sizeof(T) * WIDTH) Vector { T at[WIDTH]; };

__device__ const double table[3] = {10, 20, 30};

KERNEL(add_one) {
    if (BELOW(INDEX, n))
        out[INDEX] = in[INDEX] + 1;
}

KERNEL(put) {
    out[0] = n;
}

KERNEL(increment) {
    out[INDEX * n] += 1;
}

KERNEL(broadcast) {
    for (int i = 0; i < n; i++)
        out[i * blockDim.x + threadIdx.x] = in[i];
}

KERNEL(load_byte) {
    out[0] = ((const char *)in)[n];
}

KERNEL(swap_pairs) {
    Pair pair = ((const Pair *)(in + n))[INDEX];
    *(Pair *)&out[2 * INDEX] = Pair{{pair.parts[1], pair.parts[0]}};
}

KERNEL(store_quad) {
    *(Vector<double, 4> *)&out[n] = Vector<double, 4>{{in[0], 1, 2, 3}};
}

KERNEL(store_constants) {
    *(Vector<float, 2> *)&((float *)out)[n] = Vector<float, 2>{{0, 0}};
}

KERNEL(look_up) {
    out[0] = table[n];
}

KERNEL(load_shared) {
    __shared__ double first[8];
    __shared__ double second[8];
    first[1] = second[1] = 1;
    out[0] = *(const double *)((const char *)first + 8 * n);
    out[1] = *(const double *)((const char *)second + 8 * n);
}

KERNEL(reverse) {
    static __shared__ double tile[256];
    tile[threadIdx.x] = in[INDEX];
    __syncthreads();
    out[INDEX] = tile[blockDim.x - 1 - threadIdx.x];
}

KERNEL(one_block_fills) {
    __shared__ double value;
    if (blockIdx.x == n)
        value = 1;
    out[blockIdx.x] = value;
}

KERNEL(note_block_order) {
    out[1 + blockIdx.x] = out[0]++;
}

KERNEL(split_barrier) {
    if (threadIdx.x < n) {
        out[0] = 1;
        __syncthreads();
    } else {
        __syncthreads();
        out[1] = 1;
    }
}

KERNEL(sum_waves) {
    if (threadIdx.x >= n)
        return;
    double sum = in[threadIdx.x];
    float count = 1;
    for (int delta = warpSize / 2; delta > 0; delta /= 2) {
        sum += SHUFFLE(sum, delta);
        count += SHUFFLE(count, delta);
    }
    if (threadIdx.x == 0) {
        out[0] = sum;
        out[1] = count;
    }
}

KERNEL(compute) {
    out[0] = in[0] * in[1] + in[2];
    out[1] = fma(in[0], in[1], in[2]);
    out[2] = (float)in[0];
    out[3] = erf(in[0]);
    out[4] = (float)in[3] * 0.5f;
}

extern "C" __global__ void unbounded(double *, const double *, long long) {
}
