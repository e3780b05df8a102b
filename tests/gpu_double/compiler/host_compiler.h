// Compiling GPU source into an instrumented shared object for the host.
#ifndef GPU_DOUBLE_HOST_COMPILER_H
#define GPU_DOUBLE_HOST_COMPILER_H

#include "../driver/device.h"

// Returns the object, or NULL. The caller frees it, and `*log`, which is always set.
char *host_compile(Dialect dialect, const char *source, const char *name, size_t *bytes,
                   char **log);

#endif
