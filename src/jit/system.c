// Builds with the system's C compiler.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jit/cached_build.h"
#include "jit/module.h"
#include "jit/toolchain.h"

static bool probe(const Target *target, char *description, size_t capacity, Error *error) {
    (void)target;
    Toolchain toolchain;
    if (!toolchain_find(&toolchain, error))
        return false;
    char resolved[PATH_MAX];
    if (realpath(toolchain.path, resolved) && strcmp(resolved, toolchain.path) != 0)
        snprintf(description, capacity, "%s (%s)", toolchain.path, resolved);
    else
        snprintf(description, capacity, "%s", toolchain.path);
    return true;
}

static bool compile(const void *toolchain, const BuildJob *job, const char *source, Bytes *binary,
                    Error *error) {
    return toolchain_compile(toolchain, job->target, source, binary, error);
}

static bool build(BuildJob *job, Error *error) {
    Toolchain toolchain;
    if (!toolchain_find(&toolchain, error))
        return false;
    Builder builder = {&toolchain, toolchain_key(&toolchain, job->target), compile, module_load,
                       module_unload};
    bool is_built = cached_build(&builder, job, error);
    if (job->built || error_is_set(error))
        toolchain_remove_abandoned();
    return is_built;
}

const Compiler SYSTEM_COMPILER = {
    .probe = probe,
    .build = build,
    .find = module_find,
    .unload = module_unload,
    .has_vectors = true,
    .uses_cache = true,
};
