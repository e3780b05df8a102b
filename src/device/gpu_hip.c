// What is particular to HIP's runtime.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "device/gpu_driver.h"

// Several times the size of hipDeviceProp_t, and at least that of the name at its start.
enum { PROPERTY_BYTES = 8192, PROPERTY_NAME_BYTES = 256 };

enum { FIRST_WITH_SOUND_GRAPHS = 6 };

typedef DriverFunctions Functions;

typedef struct {
    HIP_DRIVER_FUNCTIONS(GPU_VENDOR_MEMBER)
} OwnFunctions;

static const LibrarySymbol SYMBOLS[] = {GPU_DRIVER_FUNCTIONS(GPU_HIP_SYMBOL)};
static const LibrarySymbol GRAPH_SYMBOLS[] = {GPU_GRAPH_FUNCTIONS(GPU_HIP_SYMBOL)};
static const LibrarySymbol OWN_SYMBOLS[] = {HIP_DRIVER_FUNCTIONS(GPU_VENDOR_SYMBOL)};

static OwnFunctions hip;

static const char *bind(void *library) {
    LibrarySymbol symbols[COUNT_OF(OWN_SYMBOLS)];
    memcpy(symbols, OWN_SYMBOLS, sizeof symbols);
    const char *versioned = "hipGetDevicePropertiesR0600";
    if (dlsym(library, versioned))
        symbols[COUNT_OF(symbols) - 1].name = versioned;
    return library_bind(library, symbols, COUNT_OF(symbols), &hip);
}

static void set_version(Driver *driver, int version) {
    driver->major = version / 10000000;
    driver->minor = version / 100000 % 100;
    driver->device_memory = HIP_DEVICE_MEMORY(driver->major);
    driver->has_graphs &= driver->major >= FIRST_WITH_SOUND_GRAPHS;
}

static const char *status_name(int status) {
    const char *name = hip.status_name(status);
    return name ? name : "an unknown error";
}

// The member gcnArchName, such as "gfx90a:sramecc+:xnack-", lies elsewhere in each version of the
// structure, so it is found by its text.
static int find_arch(const Card *card, char arch[ARCH_CAPACITY]) {
    _Alignas(16) char properties[PROPERTY_BYTES + 1] = {0};
    int status = hip.device_properties(properties, card->number);
    const char *end = properties + PROPERTY_BYTES;
    for (const char *at = properties + PROPERTY_NAME_BYTES; at < end && !arch[0]; at++)
        if (strncmp(at, "gfx", 3) == 0 && strspn(at + 3, "0123456789abcdef") >= 3)
            snprintf(arch, ARCH_CAPACITY, "%.*s", (int)strcspn(at, ":"), at);
    return status;
}

static int enter(Card *card) {
    int status = card->driver->call.current_device(&card->outer);
    return status == 0 && card->outer != card->number ? hip.set_device(card->number) : status;
}

static void leave(Card *card) {
    if (card->outer != card->number)
        hip.set_device(card->outer);
}

const Vendor HIP_VENDOR = {
    .name = "HIP",
    .libraries = (const char *const[]){"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                       "/opt/rocm/lib/libamdhip64.so", NULL},
    .absence = "there is no HIP runtime (libamdhip64.so); install ROCm (on Debian, "
               "libamdhip64-dev), and put its folder on LD_LIBRARY_PATH",
    .visibility = "HIP_VISIBLE_DEVICES",
    .device_file = "/dev/kfd",
    .symbols = SYMBOLS,
    .graph_symbols = GRAPH_SYMBOLS,
    .symbol_count = COUNT_OF(SYMBOLS),
    .graph_symbol_count = COUNT_OF(GRAPH_SYMBOLS),
    .launch_end = HIP_LAUNCH_END,
    .bind = bind,
    .set_version = set_version,
    .status_name = status_name,
    .find_arch = find_arch,
    .enter = enter,
    .leave = leave,
};
