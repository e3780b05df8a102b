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

CompilerResult hiprtcCreateProgram(Program **program, const char *source, const char *name,
                                   int header_count, const char *const *headers,
                                   const char *const *header_names) {
    (void)headers, (void)header_names;
    return program_create(DIALECT_HIP, program, source, name, header_count);
}

CompilerResult hiprtcCompileProgram(Program *program, int option_count,
                                    const char *const *options) {
    return program_compile(program, option_count, options);
}

CompilerResult hiprtcDestroyProgram(Program **program) {
    return program_destroy(program);
}

CompilerResult hiprtcGetProgramLogSize(Program *program, size_t *bytes) {
    return program_log_size(program, bytes);
}

CompilerResult hiprtcGetProgramLog(Program *program, char *log) {
    return program_log(program, log);
}

CompilerResult hiprtcGetCodeSize(Program *program, size_t *bytes) {
    return program_binary_size(program, bytes);
}

CompilerResult hiprtcGetCode(Program *program, char *binary) {
    return program_binary(program, binary);
}
