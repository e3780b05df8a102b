// Loads the shared object in a binary, and finds its kernels and variables.
#include "module.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "../compiler/binary.h"
#include "../compiler/files.h"
#include "../kernel/kernel.h"
#include "queue.h"

typedef struct {
    Kernel kernel;
    Handle handle;
} NamedKernel;

typedef struct {
    void *library;
    Binary *binary;
    Symbols symbols;
    NamedKernel *kernels;
    size_t kernel_count;
} Module;

static void *open_library(const Binary *binary) {
    char *folder = folder_create();
    if (!folder)
        return NULL;
    char *path = format_text("%s/module.so", folder);
    void *library = NULL;
    if (file_write(path, binary->object, binary->object_bytes))
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    folder_remove(folder);
    return library;
}

static void add_kernels(const Device *device, Module *module) {
    struct link_map *map;
    dlinfo(module->library, RTLD_DI_LINKMAP, &map);
    module->kernels = allocate_zeroed(module->symbols.count * sizeof *module->kernels);
    for (size_t i = 0; i < module->symbols.count; i++) {
        const Symbol *symbol = &module->symbols.items[i];
        if (symbol->kind != SYMBOL_KERNEL)
            continue;
        NamedKernel *named = &module->kernels[module->kernel_count++];
        named->kernel = (Kernel){
            .name = symbol->name,
            .entry = (const KernelEntry *)(map->l_addr + symbol->offset),
            .symbols = &module->symbols,
            .base = (char *)map->l_addr,
            .flushes_denormals = module->binary->flushes_denormals,
        };
        named->handle = handle_create(device, HANDLE_KERNEL, &named->kernel);
    }
}

Result module_load(Device *device, const void *image, Handle *handle) {
    if (!image || !handle)
        return ERROR_INVALID_VALUE;
    Binary *binary = binary_copy(image);
    if (!binary)
        return refuse(ERROR_INVALID_IMAGE, "not a sound binary of this build of the double");
    bool fits = device_runs(device, binary->arch);
    void *library = fits ? open_library(binary) : NULL;
    if (!library) {
        free(binary);
        return fits ? refuse(ERROR_INVALID_IMAGE, "the shared object cannot be loaded")
                    : refuse(ERROR_NO_BINARY_FOR_GPU, "a binary for another architecture");
    }
    Module *module = allocate_zeroed(sizeof *module);
    *module = (Module){.library = library, .binary = binary};
    module->symbols = symbols_read(binary->object);
    add_kernels(device, module);
    *handle = handle_create(device, HANDLE_MODULE, module);
    log_event("module_load arch=%s kernels=%zu", binary->arch, module->kernel_count);
    return SUCCESS;
}

Result module_find_kernel(Device *device, Handle handle, const char *name, Handle *kernel) {
    const Module *module = handle_object(device, HANDLE_MODULE, handle);
    if (!module)
        return ERROR_INVALID_HANDLE;
    for (size_t i = 0; i < module->kernel_count; i++) {
        if (strcmp(module->kernels[i].kernel.name, name) == 0) {
            *kernel = module->kernels[i].handle;
            return SUCCESS;
        }
    }
    return ERROR_NOT_FOUND;
}

Result module_unload(Device *device, Handle handle) {
    Module *module = handle_object(device, HANDLE_MODULE, handle);
    if (!module)
        return ERROR_INVALID_HANDLE;
    queue_run_device(device);
    for (size_t i = 0; i < module->kernel_count; i++)
        handle_destroy(module->kernels[i].handle);
    handle_destroy(handle);
    dlclose(module->library);
    free(module->kernels);
    free(module->symbols.items);
    free(module->binary);
    free(module);
    return SUCCESS;
}
