// Loads the real compiler by a path or a name that is not the double's own.
#include "real_compiler.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef struct {
    const char *prefix, *variable;
    const char *places[6];
} Vendor;

static const Vendor vendors[DIALECT_COUNT] = {
    [DIALECT_CUDA] = {"nvrtc",
                      "GPU_DOUBLE_NVRTC",
                      {"/usr/local/cuda/lib64/libnvrtc.so", "libnvrtc.so"}},
    [DIALECT_HIP] = {"hiprtc",
                     "GPU_DOUBLE_HIPRTC",
                     {"/opt/rocm/lib/libhiprtc.so", "libhiprtc.so.6", "libhiprtc.so.5",
                      "libamdhip64.so.5"}},
};

typedef struct {
    int (*create)(void **, const char *, const char *, int, const void *, const void *);
    int (*compile)(void *, int, const char *const *);
    int (*log_size)(void *, size_t *);
    int (*log)(void *, char *);
    int (*destroy)(void **);
} Functions;

static void *open_library(const Vendor *vendor) {
    const char *chosen = setting_text(vendor->variable, NULL);
    if (chosen)
        return dlopen(chosen, RTLD_NOW | RTLD_LOCAL);
    void *library = NULL;
    for (const char *const *place = vendor->places; *place && !library; place++)
        library = dlopen(*place, RTLD_NOW | RTLD_LOCAL);
    return library;
}

static void *find(void *library, const Vendor *vendor, const char *suffix) {
    char name[64];
    snprintf(name, sizeof name, "%s%s", vendor->prefix, suffix);
    return dlsym(library, name);
}

static bool load(const Vendor *vendor, Functions *real) {
    void *library = open_library(vendor);
    if (!library)
        return false;
    real->create = find(library, vendor, "CreateProgram");
    real->compile = find(library, vendor, "CompileProgram");
    real->log_size = find(library, vendor, "GetProgramLogSize");
    real->log = find(library, vendor, "GetProgramLog");
    real->destroy = find(library, vendor, "DestroyProgram");
    return real->create && real->compile && real->log_size && real->log && real->destroy;
}

static void copy_log(const Functions *real, void *program, FILE *log) {
    size_t bytes = 0;
    if (real->log_size(program, &bytes) || !bytes)
        return;
    char *text = allocate_zeroed(bytes + 1);
    real->log(program, text);
    fputs(text, log);
    free(text);
}

CompilerResult real_compile(Dialect dialect, const char *source, const char *name, int option_count,
                            const char *const *options, FILE *log) {
    const Vendor *vendor = &vendors[dialect];
    Functions real;
    if (!load(vendor, &real)) {
        fprintf(log, "gpu-double: cannot load the real %s; set %s to its path\n", vendor->prefix,
                vendor->variable);
        return COMPILER_INTERNAL_ERROR;
    }
    void *program;
    int result = real.create(&program, source, name, 0, NULL, NULL);
    if (result)
        return result;
    result = real.compile(program, option_count, options);
    copy_log(&real, program, log);
    real.destroy(&program);
    return result;
}
