#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
#define HELPER static __device__ __forceinline__
#define TABLE static __device__ const
#define SHARED __shared__
#define THREAD_NUMBER threadIdx.x
#define BLOCK_NUMBER blockIdx.x
#define BLOCK_COUNT gridDim.x
#define BARRIER() __syncthreads()
#define SHUFFLE_DOWN(value, distance, lanes) __shfl_down(value, distance, lanes)

/* Before clang 18, hiprtc's sqrtf may be wrong in its last bit. Its sqrt is exact. */
#if defined(__clang__) && __clang_major__ < 18
#define sqrtf(a) ((float)sqrt((double)(a)))
#endif
