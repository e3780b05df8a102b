// An event is the ticket of its last recording.
#include "event.h"

#include <stdlib.h>

#include "stream.h"

enum { FLAG_BLOCKING_WAIT = 1, FLAG_NO_TIMING = 2 };

typedef struct {
    Ticket ticket;
    bool has_timing;
} Event;

Result event_create(Device *device, unsigned flags, Handle *handle) {
    if (!handle || flags & ~(FLAG_BLOCKING_WAIT | FLAG_NO_TIMING))
        return ERROR_INVALID_VALUE;
    Event *event = allocate_zeroed(sizeof *event);
    event->has_timing = !(flags & FLAG_NO_TIMING);
    *handle = handle_create(device, HANDLE_EVENT, event);
    return SUCCESS;
}

Result event_destroy(Device *device, Handle handle) {
    Event *event = handle_object(device, HANDLE_EVENT, handle);
    if (!event)
        return ERROR_INVALID_HANDLE;
    handle_destroy(handle);
    free(event);
    return SUCCESS;
}

Result event_record(Device *device, Handle handle, Handle stream) {
    Event *event = handle_object(device, HANDLE_EVENT, handle);
    return event ? stream_mark(device, stream, &event->ticket) : ERROR_INVALID_HANDLE;
}

Result event_synchronize(Device *device, Handle handle) {
    const Event *event = handle_object(device, HANDLE_EVENT, handle);
    if (!event)
        return ERROR_INVALID_HANDLE;
    host_wait("event", event->ticket);
    return SUCCESS;
}

static Result check_timed(const Event *event) {
    if (!event || !event->has_timing || !event->ticket)
        return ERROR_INVALID_HANDLE;
    return queue_is_pending(event->ticket) ? ERROR_NOT_READY : SUCCESS;
}

Result event_elapsed(Device *device, Handle start, Handle end, float *milliseconds) {
    const Event *first = handle_object(device, HANDLE_EVENT, start);
    const Event *second = handle_object(device, HANDLE_EVENT, end);
    Result result = check_timed(first);
    if (!result)
        result = check_timed(second);
    if (!result)
        *milliseconds = (int64_t)(second->ticket - first->ticket);
    return result;
}
