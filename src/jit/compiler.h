// Turns generated source into loaded code.
#ifndef SJ_JIT_COMPILER_H
#define SJ_JIT_COMPILER_H

#include <stddef.h>

#include "base/error.h"
#include "base/target.h"
#include "plan/gpu_form.h"

typedef void AnyFunction(void);

// A function of the C maths library that generated code may call.
typedef struct {
    const char *name;
    AnyFunction *address;
} MathSymbol;

typedef struct {
    const char *const *sources; // each one a whole translation unit that includes no header
    int source_count;
    const Target *target;
    const MathSymbol *symbols;
    int symbol_count;
    const Reporter *reporter;
    bool flushes_denormals; // a GPU's code has that compiled in
    bool wants_only_cached; // if something is not, the build fails and sets no error
    void **modules;         // receives one for each source; NULL to fill the cache and load nothing
    int built;              // receives the number of binaries that were not found in the cache
} BuildJob;

typedef struct {
    // Whether it can be used here, for that target. If so, `description` says what was found; if
    // not, the error names the cause and the cure. It starts no process.
    bool (*probe)(const Target *target, char *description, size_t capacity, Error *error);
    // On failure no module is left loaded. Safe to call from several threads and processes.
    bool (*build)(BuildJob *job, Error *error);
    AnyFunction *(*find)(void *module, const char *name); // NULL for a GPU, whose driver does that
    void (*unload)(void *module);
    bool has_vectors; // it understands GNU vector extensions
    bool uses_cache;  // it is slow enough to keep its binaries there
    bool is_serial;   // it gains nothing from several sources, as it compiles one at a time
    GpuResources (*resources)(void *module, const char *name); // NULL for a CPU
} Compiler;

extern const Compiler SYSTEM_COMPILER;
extern const Compiler TCC_COMPILER;
extern const Compiler CUDA_COMPILER; // their modules are GpuBinary
extern const Compiler HIP_COMPILER;

#endif
