// Loads a shared object from bytes in memory.
#ifndef SJ_JIT_MODULE_H
#define SJ_JIT_MODULE_H

#include "jit/compiler.h"
#include "jit/files.h"

// Copies the binary. NULL on an error.
void *module_load(Bytes binary, Error *error);

// NULL if it has no such function.
AnyFunction *module_find(void *module, const char *name);

void module_unload(void *module);

#endif
