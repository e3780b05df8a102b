// Each allocation is a mapping of its own, between guard zones that keep strays off its neighbours.
#include "memory.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "queue.h"

enum {
    GUARD_BYTES = 16 << 20,
    // The drivers promise this alignment, so the double gives no more.
    START_OFFSET = 256,
    MOST_FILLED_BYTES = 32 << 20,
};

enum { POINTER_MEMORY_TYPE = 2, POINTER_IS_MANAGED = 8, POINTER_DEVICE_ORDINAL = 9 };
enum { TYPE_HOST = 1, TYPE_DEVICE = 2 };

static Allocation *allocations;
static size_t allocation_count;

static size_t mapping_bytes(size_t bytes) {
    return GUARD_BYTES + START_OFFSET + bytes + GUARD_BYTES;
}

static bool set_access(const Allocation *allocation, bool allowed) {
    int protection = allowed ? PROT_READ | PROT_WRITE : PROT_NONE;
    char *first_page = allocation->start - START_OFFSET;
    return mprotect(first_page, START_OFFSET + allocation->bytes, protection) == 0;
}

static void unmap(const Allocation *allocation) {
    munmap(allocation->start - START_OFFSET - GUARD_BYTES, mapping_bytes(allocation->bytes));
}

static bool map(Allocation *allocation) {
    size_t bytes = allocation->bytes;
    if (bytes > SIZE_MAX / 2)
        return false;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *mapping = mmap(NULL, mapping_bytes(bytes), PROT_NONE, flags, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    allocation->start = mapping + GUARD_BYTES + START_OFFSET;
    if (!set_access(allocation, true)) {
        unmap(allocation);
        return false;
    }
    memset(allocation->start, NAN_BYTE, bytes < MOST_FILLED_BYTES ? bytes : MOST_FILLED_BYTES);
    set_access(allocation, allocation->kind == MEMORY_PINNED);
    return true;
}

static void log_allocation(const char *event, const Allocation *allocation) {
    log_event("%s kind=%s bytes=%zu device=%d", event,
              allocation->kind == MEMORY_DEVICE ? "device" : "pinned", allocation->bytes,
              allocation->device->ordinal);
}

Result memory_allocate(Device *device, MemoryKind kind, size_t bytes, void **address) {
    if (!address || !bytes)
        return refuse(ERROR_INVALID_VALUE, "an allocation of nothing");
    size_t charged = kind == MEMORY_DEVICE ? bytes : 0;
    Allocation allocation = {.bytes = bytes, .kind = kind, .device = device};
    if (charged > device->total_bytes - device->used_bytes || !map(&allocation))
        return refuse(ERROR_OUT_OF_MEMORY, "too little memory");
    device->used_bytes += charged;
    allocations = resize_array(allocations, allocation_count + 1, sizeof *allocations);
    allocations[allocation_count++] = allocation;
    log_allocation("allocate", &allocation);
    *address = allocation.start;
    return SUCCESS;
}

Result memory_free(Device *device, MemoryKind kind, void *address) {
    if (!address)
        return SUCCESS;
    const Allocation *found = memory_find(address, 1);
    if (!found || found->start != address || found->kind != kind)
        return refuse(ERROR_INVALID_VALUE, "not the start of an allocation of that kind");
    queue_run_device(device);
    queue_run_device(found->device);
    log_allocation("free", found);
    if (kind == MEMORY_DEVICE)
        found->device->used_bytes -= found->bytes;
    unmap(found);
    allocations[found - allocations] = allocations[--allocation_count];
    return SUCCESS;
}

const Allocation *memory_find(const void *address, size_t bytes) {
    for (size_t i = 0; i < allocation_count; i++) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)allocations[i].start;
        if (offset < allocations[i].bytes && bytes <= allocations[i].bytes - offset)
            return &allocations[i];
    }
    return NULL;
}

const Allocation *memory_find_on(const Device *device, const void *address, size_t bytes) {
    const Allocation *found = memory_find(address, bytes);
    return found && (found->kind == MEMORY_PINNED || found->device == device) ? found : NULL;
}

Result memory_attribute(const Device *device, const void *address, int attribute, int *value) {
    const Allocation *found = memory_find(address, 1);
    if (!found || found->device->dialect != device->dialect)
        return ERROR_INVALID_VALUE;
    if (attribute == POINTER_MEMORY_TYPE)
        *value = found->kind == MEMORY_DEVICE ? TYPE_DEVICE : TYPE_HOST;
    else if (attribute == POINTER_IS_MANAGED)
        *value = false;
    else if (attribute == POINTER_DEVICE_ORDINAL)
        *value = found->device->ordinal;
    else
        return refuse(ERROR_INVALID_VALUE, "the double does not know that attribute");
    return SUCCESS;
}

void memory_expose(bool exposed) {
    for (size_t i = 0; i < allocation_count; i++)
        if (allocations[i].kind == MEMORY_DEVICE)
            set_access(&allocations[i], exposed);
}

void memory_fill(char *start, int value, size_t bytes) {
    if (value != 0 || bytes < MOST_FILLED_BYTES) {
        memset(start, value, bytes);
        return;
    }
    size_t page = sysconf(_SC_PAGESIZE);
    size_t head = -(uintptr_t)start % page;
    size_t tail = (bytes - head) % page;
    memset(start, 0, head);
    madvise(start + head, bytes - head - tail, MADV_DONTNEED);
    memset(start + bytes - tail, 0, tail);
}
