// Loads a shared object from a private file in memory. So the bytes that run are the bytes that
// were checked, whatever happens to the cache meanwhile, and no folder need allow execution.
#include "jit/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_CAPACITY = 64 };

typedef struct {
    void *library;
    int file; // stays open, so that its name is not used again and a debugger can read it
} Module;

// A debugger would take /proc/self to mean its own process, so the link is resolved here.
static bool name_file(char name[NAME_CAPACITY], int file) {
    char process[16] = "";
    if (readlink("/proc/self", process, sizeof process - 1) < 0)
        return false;
    snprintf(name, NAME_CAPACITY, "/proc/%s/fd/%d", process, file);
    return true;
}

static bool is_loaded(const char *name) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        dlclose(library);
    return library != NULL;
}

// dlopen answers a name that it knows with the object that it has. That would be the wrong kernel
// in a host that has closed our descriptors, as a daemon does, so such names are passed over.
static int create_unknown_file(Bytes binary, char name[NAME_CAPACITY]) {
    for (int lowest = FIRST_PRIVATE_DESCRIPTOR;;) {
        int file = memory_file_create(binary.data, binary.size, lowest);
        if (file < 0)
            return -1;
        bool is_named = name_file(name, file);
        if (is_named && !is_loaded(name))
            return file;
        close(file);
        if (!is_named)
            return -1;
        lowest = file + 1;
    }
}

static bool open_module(Module *module, Bytes binary, Error *error) {
    char name[NAME_CAPACITY];
    module->file = create_unknown_file(binary, name);
    if (module->file < 0)
        return error_set(error, "cannot load a compiled kernel through /proc/self/fd: %s",
                         strerror(errno));
    module->library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (module->library)
        return true;
    close(module->file);
    return error_set(error, "cannot load a compiled kernel: %s", dlerror());
}

void *module_load(Bytes binary, Error *error) {
    Module *module = malloc(sizeof *module);
    if (!module)
        error_set(error, "out of memory while loading a compiled kernel");
    else if (open_module(module, binary, error))
        return module;
    free(module);
    return NULL;
}

AnyFunction *module_find(void *module, const char *name) {
    return (AnyFunction *)dlsym(((Module *)module)->library, name);
}

void module_unload(void *module) {
    Module *loaded = module;
    if (!loaded)
        return;
    dlclose(loaded->library);
    close(loaded->file);
    free(loaded);
}
