// The entry points that libnvrtc and libhiprtc have alike. Each includes this once, after it has
// defined NAMED to choose a name.
#include "../compiler/program.h"

CompilerResult NAMED(nvrtcCreateProgram, hiprtcCreateProgram)(Program **program, const char *source,
                                                              const char *name, int header_count,
                                                              const char *const *headers,
                                                              const char *const *header_names) {
    (void)headers, (void)header_names;
    return program_create(NAMED(DIALECT_CUDA, DIALECT_HIP), program, source, name, header_count);
}

CompilerResult NAMED(nvrtcCompileProgram, hiprtcCompileProgram)(Program *program, int option_count,
                                                                const char *const *options) {
    return program_compile(program, option_count, options);
}

CompilerResult NAMED(nvrtcDestroyProgram, hiprtcDestroyProgram)(Program **program) {
    return program_destroy(program);
}

CompilerResult NAMED(nvrtcGetProgramLogSize, hiprtcGetProgramLogSize)(Program *program,
                                                                      size_t *bytes) {
    return program_log_size(program, bytes);
}

CompilerResult NAMED(nvrtcGetProgramLog, hiprtcGetProgramLog)(Program *program, char *log) {
    return program_log(program, log);
}

CompilerResult NAMED(nvrtcGetCUBINSize, hiprtcGetCodeSize)(Program *program, size_t *bytes) {
    return program_binary_size(program, bytes);
}

CompilerResult NAMED(nvrtcGetCUBIN, hiprtcGetCode)(Program *program, char *binary) {
    return program_binary(program, binary);
}
