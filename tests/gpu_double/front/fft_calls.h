// The entry points that libcufft and libhipfft have alike. Each includes this once, after it has
// defined NAMED to choose a name, the type FftPlan, handle_of and device_in_use.
#include "../driver/fft.h"

FftResult NAMED(cufftDestroy, hipfftDestroy)(FftPlan plan) {
    return fft_destroy(device_in_use(), handle_of(plan));
}

FftResult NAMED(cufftSetAutoAllocation, hipfftSetAutoAllocation)(FftPlan plan, int is_automatic) {
    return fft_set_allocation(device_in_use(), handle_of(plan), is_automatic);
}

FftResult NAMED(cufftSetWorkArea, hipfftSetWorkArea)(FftPlan plan, void *area) {
    return fft_set_area(device_in_use(), handle_of(plan), area);
}

FftResult NAMED(cufftSetStream, hipfftSetStream)(FftPlan plan, Handle stream) {
    return fft_set_stream(device_in_use(), handle_of(plan), stream);
}

FftResult NAMED(cufftMakePlanMany64,
                hipfftMakePlanMany64)(FftPlan plan, int rank, long long *sizes,
                                      long long *from_embedding, long long from_stride,
                                      long long from_distance, long long *to_embedding,
                                      long long to_stride, long long to_distance, FftType type,
                                      long long count, size_t *area_bytes) {
    FftLayout from = {from_embedding, from_stride, from_distance};
    FftLayout to = {to_embedding, to_stride, to_distance};
    return fft_make(device_in_use(), handle_of(plan),
                    (FftRequest){rank, sizes, from, to, type, count}, area_bytes);
}

FftResult NAMED(cufftExecR2C, hipfftExecR2C)(FftPlan plan, float *from, void *to) {
    return fft_execute(device_in_use(), handle_of(plan), FFT_R2C, from, to, FFT_FORWARD);
}

FftResult NAMED(cufftExecD2Z, hipfftExecD2Z)(FftPlan plan, double *from, void *to) {
    return fft_execute(device_in_use(), handle_of(plan), FFT_D2Z, from, to, FFT_FORWARD);
}

FftResult NAMED(cufftExecC2R, hipfftExecC2R)(FftPlan plan, void *from, float *to) {
    return fft_execute(device_in_use(), handle_of(plan), FFT_C2R, from, to, FFT_BACKWARD);
}

FftResult NAMED(cufftExecZ2D, hipfftExecZ2D)(FftPlan plan, void *from, double *to) {
    return fft_execute(device_in_use(), handle_of(plan), FFT_Z2D, from, to, FFT_BACKWARD);
}

FftResult NAMED(cufftExecC2C, hipfftExecC2C)(FftPlan plan, void *from, void *to, int direction) {
    return fft_execute(device_in_use(), handle_of(plan), FFT_C2C, from, to, direction);
}

FftResult NAMED(cufftExecZ2Z, hipfftExecZ2Z)(FftPlan plan, void *from, void *to, int direction) {
    return fft_execute(device_in_use(), handle_of(plan), FFT_Z2Z, from, to, direction);
}
