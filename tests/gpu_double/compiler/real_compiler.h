// Asking the real NVRTC or hiprtc whether it accepts a source.
#ifndef GPU_DOUBLE_REAL_COMPILER_H
#define GPU_DOUBLE_REAL_COMPILER_H

#include <stdio.h>

#include "program.h"

// Returns that compiler's result and writes its log. It fails if there is no such compiler.
CompilerResult real_compile(Dialect dialect, const char *source, const char *name, int option_count,
                            const char *const *options, FILE *log);

#endif
