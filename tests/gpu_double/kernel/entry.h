// What compiled kernels and the double agree on. It is also the start of every kernel's source, so
// it must be C++ too, and include nothing.
#ifndef GPU_DOUBLE_ENTRY_H
#define GPU_DOUBLE_ENTRY_H

typedef struct {
    unsigned x, y, z;
} Triple;

typedef struct {
    Triple thread, block, block_size, grid_size;
    int wave_width;
} Position;

// A unit has one of these for each kernel, named gpu_double_entry_KERNEL.
typedef struct {
    void (*run)(const long long *arguments);
    int parameter_count;
    int most_threads;
} KernelEntry;

#ifdef __cplusplus
extern "C" {
// It never changes under a thread, and a constant is not instrumented.
extern const Position gpu_double_position;
#else
extern Position gpu_double_position;
#endif

// `site` tells the calls in a unit apart.
void gpu_double_barrier(int site);

// HIP, which has no masks, passes 0.
unsigned long long gpu_double_shuffle_down(unsigned mask, unsigned long long bits, unsigned delta,
                                           int width);

#ifdef __cplusplus
}
#endif

#endif
