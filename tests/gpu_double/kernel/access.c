// The hooks that g++ calls before each load and store of a kernel. They come from its thread
// sanitizer, since its address sanitizer leaves out a store that follows a load of the same place.
#include "access.h"

#include <string.h>

#include "../driver/memory.h"
#include "block.h"
#include "fiber.h"
#include "traffic.h"

enum { REMEMBERED_BITS = 8, WIDEST_ACCESS = 16 };

typedef struct {
    uintptr_t start, end;
    bool is_global, is_writable;
} Region;

static const Run *run;

// The regions last used, by a hash of the address.
static Region remembered[1 << REMEMBERED_BITS];

void access_prepare(const Run *next_run) {
    run = next_run;
    memset(remembered, 0, sizeof remembered);
}

static inline bool holds(const Region *region, uintptr_t address, size_t bytes) {
    return address >= region->start && address < region->end && bytes <= region->end - address;
}

static bool find_variable(uintptr_t address, size_t bytes, Region *region) {
    const Kernel *kernel = run->kernel;
    for (size_t i = 0; i < kernel->symbols->count; i++) {
        const Symbol *symbol = &kernel->symbols->items[i];
        uintptr_t start = (uintptr_t)kernel->base + symbol->offset;
        *region = (Region){start, start + symbol->bytes, false, symbol->kind != SYMBOL_CONSTANT};
        if (holds(region, address, bytes))
            return true;
    }
    return false;
}

static bool find_region(uintptr_t address, size_t bytes, Region *region) {
    const Allocation *allocation = memory_find_on(run->device, (void *)address, bytes);
    if (!allocation)
        return find_variable(address, bytes, region);
    uintptr_t start = (uintptr_t)allocation->start;
    *region = (Region){start, start + allocation->bytes, true, true};
    return true;
}

static _Noreturn void fail(const char *problem, uintptr_t address, size_t bytes, bool is_store) {
    thread_fault("%s %s of %zu bytes at %p", problem, is_store ? "store" : "load", bytes,
                 (void *)address);
}

__attribute__((always_inline)) static inline void check(uintptr_t address, size_t bytes,
                                                        size_t alignment, bool is_store) {
    if (address - running_stack < FIBER_STACK_BYTES)
        return;
    uint32_t hash = (uint32_t)(address >> 16) * 2654435761u;
    Region *region = &remembered[hash >> (32 - REMEMBERED_BITS)];
    if (!holds(region, address, bytes) && !find_region(address, bytes, region))
        fail("out-of-bounds", address, bytes, is_store);
    if (address % alignment)
        fail("misaligned", address, bytes, is_store);
    if (is_store && !region->is_writable)
        fail("forbidden", address, bytes, is_store);
    if (traffic_is_counted && region->is_global)
        traffic_record(__builtin_return_address(0), address, bytes, is_store);
}

#define DEFINE_HOOKS(size)                                                                         \
    void gpu_double_load_##size(uintptr_t address) {                                               \
        check(address, size, size, false);                                                         \
    }                                                                                              \
    void gpu_double_store_##size(uintptr_t address) {                                              \
        check(address, size, size, true);                                                          \
    }

DEFINE_HOOKS(1)
DEFINE_HOOKS(2)
DEFINE_HOOKS(4)
DEFINE_HOOKS(8)
DEFINE_HOOKS(16)

// A wider struct is taken for a vector, which moves in pieces of the widest access.
static size_t alignment_of_range(size_t bytes) {
    return bytes % WIDEST_ACCESS == 0 ? WIDEST_ACCESS : 1;
}

void gpu_double_load_range(uintptr_t address, size_t bytes) {
    check(address, bytes, alignment_of_range(bytes), false);
}

void gpu_double_store_range(uintptr_t address, size_t bytes) {
    check(address, bytes, alignment_of_range(bytes), true);
}

// The start of what g++ passes for a subscript outside an array of known size.
typedef struct {
    const char *file;
    unsigned line;
} SourceLocation;

void gpu_double_bad_index(const SourceLocation *location, uintptr_t index) {
    thread_fault("out-of-bounds index %d into an array, at %s:%u", (int)index, location->file,
                 location->line);
}

void gpu_double_ignore(void) {
}
