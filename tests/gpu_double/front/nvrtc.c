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

CompilerResult nvrtcCreateProgram(Program **program, const char *source, const char *name,
                                  int header_count, const char *const *headers,
                                  const char *const *header_names) {
    (void)headers, (void)header_names;
    return program_create(DIALECT_CUDA, program, source, name, header_count);
}

CompilerResult nvrtcCompileProgram(Program *program, int option_count, const char *const *options) {
    return program_compile(program, option_count, options);
}

CompilerResult nvrtcDestroyProgram(Program **program) {
    return program_destroy(program);
}

CompilerResult nvrtcGetProgramLogSize(Program *program, size_t *bytes) {
    return program_log_size(program, bytes);
}

CompilerResult nvrtcGetProgramLog(Program *program, char *log) {
    return program_log(program, log);
}

CompilerResult nvrtcGetCUBINSize(Program *program, size_t *bytes) {
    return program_binary_size(program, bytes);
}

CompilerResult nvrtcGetCUBIN(Program *program, char *binary) {
    return program_binary(program, binary);
}
