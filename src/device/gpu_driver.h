// A GPU's driver, loaded at run time. CUDA's and HIP's fill one table of functions, and a Vendor
// has the little that differs.
#ifndef SJ_DEVICE_GPU_DRIVER_H
#define SJ_DEVICE_GPU_DRIVER_H

#include "base/library.h"
#include "device/device.h"
#include "jit/gpu_api.h"

typedef struct {
    GPU_DRIVER_FUNCTIONS(GPU_COMMON_MEMBER)
    GPU_GRAPH_FUNCTIONS(GPU_COMMON_MEMBER)
} DriverFunctions;

typedef struct Vendor Vendor;

typedef struct {
    const Vendor *vendor;
    DriverFunctions call;
    int major, minor;
    int device_count;
    bool has_graphs;
    int device_memory; // the first memory type that is not the host's
    bool is_present;   // there seems to be a GPU, even if it cannot be used
    Error failure;     // why it cannot
} Driver;

// One GPU.
typedef struct {
    const Driver *driver;
    int number, device;
    void *context; // CUDA's primary one
    int outer;     // the device that was HIP's current one before entering
} Card;

struct Vendor {
    const char *name;
    const char *const *libraries;
    const char *absence;     // what to say if there is none of them
    const char *visibility;  // the variable that hides devices
    const char *device_file; // exists if the kernel has a driver for such a GPU
    const LibrarySymbol *symbols, *graph_symbols;
    int symbol_count, graph_symbol_count;
    intptr_t launch_end;

    // Binds its own functions, and returns the name of one that is missing, or NULL.
    const char *(*bind)(void *library);
    void (*set_version)(Driver *driver, int version);
    const char *(*status_name)(int status);
    // These return a status. The driver takes work only between `enter` and `leave`, which restores
    // the host's choice of device.
    int (*find_arch)(const Card *card, char arch[ARCH_CAPACITY]);
    int (*enter)(Card *card);
    void (*leave)(Card *card);
};

extern const Vendor CUDA_VENDOR;
extern const Vendor HIP_VENDOR;

// Loaded and started on the first call, and shared by all programs.
const Driver *driver_of(Family family);

// The GPU that the options ask for. Gives the context its number and name, and describes it in
// `own`.
bool card_find(Card *card, DeviceContext *context, Target *own, Error *error);

// As the vendor's.
static inline int card_enter(Card *card) {
    return card->driver->vendor->enter(card);
}

static inline void card_leave(Card *card) {
    card->driver->vendor->leave(card);
}

// Sets an error such as "CUDA failed to load code: CUDA_ERROR_UNKNOWN", unless the status is 0.
bool driver_check(const Driver *driver, int status, const char *action, Error *error);

#endif
