// The entry points of libnvrtc.
#include <string.h>

#include "../compiler/options.h"
#include "../compiler/program.h"

CompilerResult nvrtcVersion(int *major, int *minor) {
    *major = 13;
    *minor = 0;
    return COMPILER_SUCCESS;
}

CompilerResult nvrtcGetNumSupportedArchs(int *count) {
    *count = CUDA_ARCH_COUNT;
    return COMPILER_SUCCESS;
}

CompilerResult nvrtcGetSupportedArchs(int *arches) {
    memcpy(arches, cuda_arches, sizeof cuda_arches);
    return COMPILER_SUCCESS;
}

const char *nvrtcGetErrorString(CompilerResult result) {
#define NAME_ERROR(name, number)                                                                   \
    if (result == number)                                                                          \
        return "NVRTC_ERROR_" #name;
    COMPILER_ERRORS(NAME_ERROR)
    return result == COMPILER_SUCCESS ? "NVRTC_SUCCESS" : "NVRTC_ERROR unknown";
}

#define NAMED(cuda, hip) cuda
#include "compiler_calls.h"
