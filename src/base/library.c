#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

// The loader's message starts with the file that it failed on, which may be one that `name` needs.
static bool means_absent(const char *message, const char *name) {
    size_t length = strlen(name);
    return strncmp(message, name, length) == 0 && message[length] == ':';
}

void *library_open(const char *const *names, Error *cause) {
    for (; *names; names++) {
        void *library = dlopen(*names, RTLD_LAZY | RTLD_LOCAL);
        if (library)
            return library;
        const char *message = dlerror();
        if (message && !means_absent(message, *names))
            error_set(cause, "%s", message);
    }
    return NULL;
}

void *library_already_open(const char *const *names) {
    void *library = NULL;
    for (; *names && !library; names++)
        library = dlopen(*names, RTLD_LAZY | RTLD_NOLOAD);
    return library;
}

const char *library_bind(void *library, const LibrarySymbol *symbols, int count, void *table) {
    const char *missing = NULL;
    for (int i = count - 1; i >= 0; i--) {
        void *address = dlsym(library, symbols[i].name);
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
        missing = address ? missing : symbols[i].name;
    }
    return missing;
}

const char *library_path(void *library, const char *symbol) {
    Dl_info found;
    return dladdr(dlsym(library, symbol), &found) ? found.dli_fname : "";
}
