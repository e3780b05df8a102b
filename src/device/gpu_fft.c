#include "device/gpu_fft.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum { FIRST_CUDA_WITH_CUFFT_12 = 13 };

typedef struct {
    GPU_FFT_FUNCTIONS(GPU_COMMON_MEMBER, int)
} CudaFunctions;

typedef struct {
    GPU_FFT_FUNCTIONS(GPU_COMMON_MEMBER, void *)
} Functions;

typedef struct {
    const char *name, *variable, *packages;
    LibrarySymbol symbols[sizeof(Functions) / sizeof(AnyFunction *)];
} FftLibrary;

static const FftLibrary LIBRARIES[] = {
    [FAMILY_CUDA] = {"cuFFT",
                     "STENJIT_CUFFT",
                     "the CUDA toolkit or its package libcufft, no newer than the driver",
                     {GPU_FFT_FUNCTIONS(GPU_CUDA_SYMBOL, int)}},
    [FAMILY_HIP] = {"hipFFT",
                    "STENJIT_HIPFFT",
                    "ROCm's package hipfft (on Debian, libhipfft0)",
                    {GPU_FFT_FUNCTIONS(GPU_HIP_SYMBOL, void *)}},
};

struct GpuFft {
    Gpu *gpu;
    bool is_cuda;
    union {
        CudaFunctions cuda;
        Functions hip;
    } call;
    GpuFftPlan *plans;
};

struct GpuFftPlan {
    const GpuFft *fft;
    GpuFftProblem problem;
    int cuda_handle;
    void *hip_handle;
    size_t area_bytes;
    GpuFftPlan *next;
};

#define CALL(plan, member, ...)                                                                    \
    ((plan)->fft->is_cuda ? (plan)->fft->call.cuda.member((plan)->cuda_handle, __VA_ARGS__)        \
                          : (plan)->fft->call.hip.member((plan)->hip_handle, __VA_ARGS__))

bool gpu_fft_check(const Gpu *gpu, int status, const char *action, Error *error) {
    return status == 0 ||
           error_set(error, "%s failed to %s%s (status %d)",
                     LIBRARIES[gpu->context->target.family].name, action,
                     status == GPU_FFT_OUT_OF_MEMORY ? ": there is too little memory" : "", status);
}

// A driver cannot run the cuFFT of a later major version of CUDA.
static void *open_usual(const GpuFft *fft, Error *cause) {
    if (!fft->is_cuda)
        return library_open(
            (const char *const[]){"libhipfft.so.0", "/opt/rocm/lib/libhipfft.so", NULL}, cause);
    const char *home = getenv("CUDA_HOME");
    char installed[2][PATH_MAX];
    for (int i = 0; i < COUNT_OF(installed); i++)
        snprintf(installed[i], PATH_MAX, "%s/lib64/libcufft.so.%d", home ? home : "/usr/local/cuda",
                 12 - i);
    const char *names[] = {"libcufft.so.12", installed[0], "libcufft.so.11", installed[1], NULL};
    return library_open(fft->gpu->card.driver->major < FIRST_CUDA_WITH_CUFFT_12 ? names + 2 : names,
                        cause);
}

static bool bind(GpuFft *fft, Error *error) {
    const FftLibrary *wanted = &LIBRARIES[fft->gpu->context->target.family];
    const char *named = getenv(wanted->variable);
    Error cause = {""};
    void *library = named && *named ? library_open((const char *const[]){named, NULL}, &cause)
                                    : open_usual(fft, &cause);
    const char *missing =
        library ? library_bind(library, wanted->symbols, COUNT_OF(wanted->symbols), &fft->call)
                : NULL;
    if (library && !missing)
        return true;
    if (missing)
        error_set(&cause, "it has no %s", missing);
    if (named && *named)
        error_set(&cause, "%s names %s, which is not there", wanted->variable, named);
    error_set(&cause, "it was not found");
    return error_set(error,
                     "transforms on this GPU need %s, which cannot be loaded: %s; install %s, and "
                     "put its folder on LD_LIBRARY_PATH, or use --backend cpu",
                     wanted->name, cause.message, wanted->packages);
}

GpuFft *gpu_fft_open(Gpu *gpu, Error *error) {
    GpuFft *fft = malloc(sizeof *fft);
    if (!fft) {
        error_set(error, "out of memory");
        return NULL;
    }
    *fft = (GpuFft){gpu, .is_cuda = gpu->context->target.family == FAMILY_CUDA};
    if (bind(fft, error))
        return fft;
    free(fft);
    return NULL;
}

static void destroy_handle(const GpuFftPlan *plan) {
    if (plan->fft->is_cuda)
        plan->fft->call.cuda.destroy(plan->cuda_handle);
    else
        plan->fft->call.hip.destroy(plan->hip_handle);
}

void gpu_fft_close(GpuFft *fft) {
    bool is_entered = card_enter(&fft->gpu->card) == 0;
    while (fft->plans) {
        GpuFftPlan *next = fft->plans->next;
        if (is_entered)
            destroy_handle(fft->plans);
        free(fft->plans);
        fft->plans = next;
    }
    if (is_entered)
        gpu_leave(fft->gpu);
    free(fft);
}

// The library is not to allocate a work area for each plan, since one can serve them all.
static int make_handle(GpuFftPlan *plan) {
    const GpuFft *fft = plan->fft;
    GpuFftProblem asked = plan->problem;
    bool is_dense = asked.from.stride == 0;
    int status = fft->is_cuda ? fft->call.cuda.create(&plan->cuda_handle)
                              : fft->call.hip.create(&plan->hip_handle);
    if (status != 0)
        return status;
    status = CALL(plan, set_allocation, false);
    if (status == 0)
        status = CALL(plan, make, asked.rank, asked.sizes, is_dense ? NULL : asked.from.embedding,
                      larger(1, asked.from.stride), larger(1, asked.from.distance),
                      is_dense ? NULL : asked.to.embedding, larger(1, asked.to.stride),
                      larger(1, asked.to.distance), asked.type, asked.count, &plan->area_bytes);
    if (status != 0)
        destroy_handle(plan);
    return status;
}

static bool make_plan(GpuFftPlan *plan, Error *error) {
    Gpu *gpu = plan->fft->gpu;
    if (!gpu_enter(gpu))
        return error_set(error, "%s", gpu->failure.message);
    int status = make_handle(plan);
    gpu_leave(gpu);
    return gpu_fft_check(gpu, status, "plan a transform", error);
}

static GpuFftPlan *add_plan(GpuFft *fft, const GpuFftProblem *problem, Error *error) {
    GpuFftPlan *plan = malloc(sizeof *plan);
    if (!plan) {
        error_set(error, "out of memory");
        return NULL;
    }
    *plan = (GpuFftPlan){fft, *problem, .next = fft->plans};
    if (make_plan(plan, error))
        return fft->plans = plan;
    free(plan);
    return NULL;
}

const GpuFftPlan *gpu_fft_plan(GpuFft *fft, const GpuFftProblem *problem, size_t *area_bytes,
                               Error *error) {
    const GpuFftPlan *plan = fft->plans;
    while (plan && memcmp(&plan->problem, problem, sizeof *problem) != 0)
        plan = plan->next;
    plan = plan ? plan : add_plan(fft, problem, error);
    *area_bytes = plan ? plan->area_bytes : 0;
    return plan;
}

static int execute(const GpuFftPlan *plan, void *from, void *to, int direction) {
    switch (plan->problem.type) {
    case GPU_FFT_TO_HALF_F32:
        return CALL(plan, to_half_f32, from, to);
    case GPU_FFT_TO_HALF_F64:
        return CALL(plan, to_half_f64, from, to);
    case GPU_FFT_FROM_HALF_F32:
        return CALL(plan, from_half_f32, from, to);
    case GPU_FFT_FROM_HALF_F64:
        return CALL(plan, from_half_f64, from, to);
    case GPU_FFT_COMPLEX_F32:
        return CALL(plan, complex_f32, from, to, direction);
    default:
        return CALL(plan, complex_f64, from, to, direction);
    }
}

// The stream and the area are set each time, since either may have changed.
int gpu_fft_start(void *stream, const uint64_t *call) {
    const GpuFftPlan *plan = (const GpuFftPlan *)call[LAUNCH_FUNCTION];
    int status = CALL(plan, set_stream, stream);
    if (status == 0 && plan->area_bytes)
        status = CALL(plan, set_area, (void *)call[CALL_AREA]);
    if (status != 0)
        return status;
    return execute(plan, (void *)call[CALL_FROM], (void *)call[CALL_TO],
                   call[CALL_IS_FORWARD] ? GPU_FFT_FORWARD : GPU_FFT_BACKWARD);
}
