// What is particular to CUDA's driver. Work goes to the device's primary context, which a host that
// uses the runtime API has too.
#include <stdio.h>

#include "base/numbers.h"
#include "device/gpu_driver.h"

typedef DriverFunctions Functions;

typedef struct {
    CUDA_DRIVER_FUNCTIONS(GPU_VENDOR_MEMBER)
} OwnFunctions;

static const LibrarySymbol SYMBOLS[] = {GPU_DRIVER_FUNCTIONS(GPU_CUDA_SYMBOL)};
static const LibrarySymbol GRAPH_SYMBOLS[] = {GPU_GRAPH_FUNCTIONS(GPU_CUDA_SYMBOL)};
static const LibrarySymbol OWN_SYMBOLS[] = {CUDA_DRIVER_FUNCTIONS(GPU_VENDOR_SYMBOL)};

static OwnFunctions cuda;

static const char *bind(void *library) {
    return library_bind(library, OWN_SYMBOLS, COUNT_OF(OWN_SYMBOLS), &cuda);
}

static void set_version(Driver *driver, int version) {
    driver->major = version / 1000;
    driver->minor = version % 1000 / 10;
    driver->device_memory = CUDA_DEVICE_MEMORY;
}

static const char *status_name(int status) {
    const char *name = NULL;
    return cuda.status_name(status, &name) == 0 && name ? name : "an unknown error";
}

static int find_arch(const Card *card, char arch[ARCH_CAPACITY]) {
    int major = 0;
    int minor = 0;
    int status = cuda.device_attribute(&major, CUDA_CAPABILITY_MAJOR, card->device);
    if (status == 0)
        status = cuda.device_attribute(&minor, CUDA_CAPABILITY_MINOR, card->device);
    snprintf(arch, ARCH_CAPACITY, "sm_%d", 10 * major + minor);
    return status;
}

// The context is never released: making it again takes far longer than a small program runs.
static int enter(Card *card) {
    int status = card->context ? 0 : cuda.context_retain(&card->context, card->device);
    return status == 0 ? cuda.context_push(card->context) : status;
}

static void leave(Card *card) {
    void *popped;
    (void)card;
    cuda.context_pop(&popped);
}

const Vendor CUDA_VENDOR = {
    .name = "CUDA",
    .libraries = (const char *const[]){"libcuda.so.1", NULL},
    .absence = "there is no CUDA driver (libcuda.so.1); install NVIDIA's driver, or give this "
               "container its GPUs",
    .visibility = "CUDA_VISIBLE_DEVICES",
    .device_file = "/dev/nvidiactl",
    .symbols = SYMBOLS,
    .graph_symbols = GRAPH_SYMBOLS,
    .symbol_count = COUNT_OF(SYMBOLS),
    .graph_symbol_count = COUNT_OF(GRAPH_SYMBOLS),
    .launch_end = CUDA_LAUNCH_END,
    .bind = bind,
    .set_version = set_version,
    .status_name = status_name,
    .find_arch = find_arch,
    .enter = enter,
    .leave = leave,
};
