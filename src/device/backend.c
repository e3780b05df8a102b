// The back ends, and the choice among them.
#include <string.h>

#include "base/numbers.h"
#include "device/device.h"

// `auto` tries those with a compiler, in this order.
static const Backend BACKENDS[] = {
    {"cpu", &CPU_DEVICE, &SYSTEM_COMPILER, emit_for_cpu},
    {"tcc", &CPU_DEVICE, &TCC_COMPILER, emit_for_cpu},
    {"reference", &CPU_DEVICE, NULL, NULL},
};

static bool is_unbuilt(const char *name) {
    return !strcmp(name, "cuda") || !strcmp(name, "hip");
}

bool backend_is_known(const char *name, Error *error) {
    for (int i = 0; i < COUNT_OF(BACKENDS); i++)
        if (!strcmp(name, BACKENDS[i].name))
            return true;
    return !strcmp(name, "auto") || is_unbuilt(name) ||
           error_set(error, "unknown back end '%s'; there are auto, cpu, tcc and reference", name);
}

static bool is_usable(const Backend *backend, Error *error) {
    char description[256];
    return !backend->compiler || backend->compiler->probe(description, sizeof description, error);
}

const Backend *backend_choose(const char *name, Error *error) {
    if (is_unbuilt(name)) {
        error_set(error, "the back end %s is not built yet; there are cpu, tcc and reference",
                  name);
        return NULL;
    }
    Error causes[COUNT_OF(BACKENDS)] = {0};
    for (int i = 0; i < COUNT_OF(BACKENDS); i++) {
        const Backend *backend = &BACKENDS[i];
        if (!strcmp(name, backend->name))
            return is_usable(backend, error) ? backend : NULL;
        if (!strcmp(name, "auto") && backend->compiler && is_usable(backend, &causes[i]))
            return backend;
    }
    error_set(error, "no back end can compile here.\n  cpu: %s\n  tcc: %s", causes[0].message,
              causes[1].message);
    return NULL;
}
