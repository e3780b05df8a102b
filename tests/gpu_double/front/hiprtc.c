// The entry points of libhiprtc.
#include "../compiler/program.h"

CompilerResult hiprtcVersion(int *major, int *minor) {
    *major = 9;
    *minor = 0;
    return COMPILER_SUCCESS;
}

const char *hiprtcGetErrorString(CompilerResult result) {
#define NAME_ERROR(name, number)                                                                   \
    if (result == number)                                                                          \
        return "HIPRTC_ERROR_" #name;
    COMPILER_ERRORS(NAME_ERROR)
    return result == COMPILER_SUCCESS ? "HIPRTC_SUCCESS" : "HIPRTC_ERROR unknown";
}

#define NAMED(cuda, hip) hip
#include "compiler_calls.h"
