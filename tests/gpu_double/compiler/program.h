// The programs of NVRTC and hiprtc, whose interfaces differ only in their names.
#ifndef GPU_DOUBLE_PROGRAM_H
#define GPU_DOUBLE_PROGRAM_H

#include "../driver/device.h"

#define COMPILER_ERRORS(X)                                                                         \
    X(OUT_OF_MEMORY, 1)                                                                            \
    X(PROGRAM_CREATION_FAILURE, 2)                                                                 \
    X(INVALID_INPUT, 3)                                                                            \
    X(INVALID_PROGRAM, 4)                                                                          \
    X(INVALID_OPTION, 5)                                                                           \
    X(COMPILATION, 6)                                                                              \
    X(BUILTIN_OPERATION_FAILURE, 7)                                                                \
    X(INTERNAL_ERROR, 11)

#define DEFINE_ERROR(name, number) COMPILER_##name = number,
typedef enum { COMPILER_SUCCESS, COMPILER_ERRORS(DEFINE_ERROR) } CompilerResult;
#undef DEFINE_ERROR

typedef struct Program Program;

// The texts are copied. The double takes no headers.
CompilerResult program_create(Dialect dialect, Program **program, const char *source,
                              const char *name, int header_count);
CompilerResult program_destroy(Program **program);
CompilerResult program_compile(Program *program, int option_count, const char *const *options);

// The size of the log counts its NUL.
CompilerResult program_log_size(const Program *program, size_t *bytes);
CompilerResult program_log(const Program *program, char *log);
CompilerResult program_binary_size(const Program *program, size_t *bytes);
CompilerResult program_binary(const Program *program, char *binary);

#endif
