// The two rewrites that turn GPU source into C++ for the host. The caller frees their results.
#ifndef GPU_DOUBLE_TRANSLATE_H
#define GPU_DOUBLE_TRANSLATE_H

extern const char kernel_prelude[];

// Puts the prelude in front, and plants the fault `bound` if it is asked for.
char *translate_source(const char *source, const char *name);

// Takes out __global__ and __launch_bounds__, adds a KernelEntry for each kernel, and makes each
// assignment of a vector a single store.
char *translate_preprocessed(const char *text);

#endif
