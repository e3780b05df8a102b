// The entry points of libcufft, where a plan is an int.
#include <stdint.h>

#include "../driver/fft.h"
#include "context.h"

typedef int FftPlan;

static Device *device_in_use(void) {
    return context_current();
}

static Handle handle_of(FftPlan plan) {
    return (Handle)(intptr_t)plan;
}

FftResult cufftCreate(FftPlan *plan) {
    Handle handle = NULL;
    FftResult result = fft_create(device_in_use(), &handle);
    *plan = (int)(intptr_t)handle;
    return result;
}

#define NAMED(cuda, hip) cuda
#include "fft_calls.h"
