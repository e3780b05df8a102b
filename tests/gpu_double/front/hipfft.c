// The entry points of libhipfft, where a plan is a pointer.
#include "../driver/fft.h"

typedef Handle FftPlan;

Result hipGetDevice(int *ordinal);

static Device *device_in_use(void) {
    int ordinal;
    Device *device;
    return hipGetDevice(&ordinal) || device_find(DIALECT_HIP, ordinal, &device) ? NULL : device;
}

static Handle handle_of(FftPlan plan) {
    return plan;
}

FftResult hipfftCreate(FftPlan *plan) {
    return fft_create(device_in_use(), plan);
}

#define NAMED(cuda, hip) hip
#include "fft_calls.h"
