// Copies and fills. Their ranges are checked when they are submitted, and again when they run,
// because a graph can outlive its memory.
#include "transfer.h"

#include <string.h>

#include "memory.h"
#include "stream.h"

typedef struct {
    Direction direction;
    char *to;
    const char *from;
    size_t bytes;
    bool is_dropped;
    char staged[];
} Copy;

typedef struct {
    char *to;
    size_t bytes;
    unsigned char value;
} Fill;

static const char *const direction_names[] = {"on_host", "to_device", "to_host", "on_device"};

static bool is_valid_end(const Device *device, bool on_device, const void *start, size_t bytes) {
    if (on_device)
        return memory_find_on(device, start, bytes);
    const Allocation *allocation = memory_find(start, 1);
    if (!allocation)
        return start != NULL;
    return allocation->kind == MEMORY_PINNED && memory_find(start, bytes);
}

static bool is_valid_copy(const Device *device, const Copy *copy) {
    bool within = copy->direction == COPY_ON_DEVICE;
    uintptr_t to = (uintptr_t)copy->to;
    uintptr_t from = (uintptr_t)copy->from;
    return is_valid_end(device, within || copy->direction == COPY_TO_DEVICE, copy->to,
                        copy->bytes) &&
           is_valid_end(device, within || copy->direction == COPY_TO_HOST, copy->from,
                        copy->bytes) &&
           (to < from ? from - to : to - from) >= copy->bytes;
}

static void run_copy(Device *device, const void *details) {
    const Copy *copy = details;
    if (!is_valid_copy(device, copy)) {
        device_fault(device, "a copy from %p to %p uses freed memory", copy->from, copy->to);
        return;
    }
    if (!copy->is_dropped)
        memcpy(copy->to, copy->from, copy->bytes);
    log_event("copy direction=%s bytes=%zu", direction_names[copy->direction], copy->bytes);
}

static Result submit_copy(Device *device, const Copy *request, Handle stream) {
    if (!request->bytes)
        return SUCCESS;
    if (!is_valid_copy(device, request))
        return refuse(ERROR_INVALID_VALUE, "a copy overlaps, overruns or names the wrong memory");
    // Pageable memory is read during the call, and pinned memory when the copy runs.
    size_t staged_bytes = memory_find(request->from, 1) ? 0 : request->bytes;
    Work *work = work_create(run_copy, sizeof(Copy) + staged_bytes);
    Copy *copy = (Copy *)work->details;
    *copy = *request;
    if (staged_bytes)
        copy->from = memcpy(copy->staged, request->from, staged_bytes);
    return stream_submit(device, stream, work);
}

Result transfer_copy(Device *device, Direction direction, void *to, const void *from, size_t bytes,
                     Handle stream) {
    Copy request = {.direction = direction, .to = to, .from = from, .bytes = bytes};
    // After a wait that did nothing, the copy could land in memory that the host has since reused.
    request.is_dropped = fault_is_planted("wait") && !memory_find(to, 1);
    return submit_copy(device, &request, stream);
}

Result transfer_copy_now(Device *device, Direction direction, void *to, const void *from,
                         size_t bytes) {
    Copy request = {.direction = direction, .to = to, .from = from, .bytes = bytes};
    Ticket ticket;
    Result result = submit_copy(device, &request, NULL);
    if (!result)
        result = stream_mark(device, NULL, &ticket);
    if (result)
        return result;
    queue_run_through(ticket);
    log_event("wait on=copy");
    return SUCCESS;
}

static void run_fill(Device *device, const void *details) {
    const Fill *fill = details;
    if (!memory_find_on(device, fill->to, fill->bytes)) {
        device_fault(device, "a fill of %p uses freed memory", fill->to);
        return;
    }
    memory_fill(fill->to, fill->value, fill->bytes);
    log_event("fill bytes=%zu", fill->bytes);
}

Result transfer_fill(Device *device, void *to, unsigned char value, size_t bytes, Handle stream) {
    if (!bytes)
        return SUCCESS;
    if (!memory_find_on(device, to, bytes))
        return refuse(ERROR_INVALID_VALUE, "a fill overruns or names the wrong memory");
    Work *work = work_create(run_fill, sizeof(Fill));
    Fill *fill = (Fill *)work->details;
    *fill = (Fill){to, bytes, value};
    return stream_submit(device, stream, work);
}
