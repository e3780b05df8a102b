// Streams, waiting for them, and capturing their work.
#include "stream.h"

#include <stdlib.h>

#include "graph.h"

enum { FLAG_NON_BLOCKING = 1, LAST_CAPTURE_MODE = 2 };
enum { PER_THREAD_STREAM = 2 };

typedef struct {
    Channel channel;
    Graph *capture;
    bool capture_is_spoilt;
} Stream;

// The double has no per-thread streams, and lets the legacy one stand in.
static bool is_legacy(Handle handle) {
    return (uintptr_t)handle <= PER_THREAD_STREAM;
}

static Channel legacy_channel(Device *device) {
    return (Channel){.device = device, .ordering = ORDER_LEGACY};
}

Result stream_create(Device *device, unsigned flags, Handle *handle) {
    if (!handle || flags > FLAG_NON_BLOCKING)
        return ERROR_INVALID_VALUE;
    Stream *stream = allocate_zeroed(sizeof *stream);
    *handle = handle_create(device, HANDLE_STREAM, stream);
    stream->channel = (Channel){device, *handle, flags ? ORDER_NON_BLOCKING : ORDER_BLOCKING};
    return SUCCESS;
}

Result stream_destroy(Device *device, Handle handle) {
    Stream *stream = handle_object(device, HANDLE_STREAM, handle);
    if (!stream)
        return ERROR_INVALID_HANDLE;
    graph_free(stream->capture);
    handle_destroy(handle);
    free(stream);
    return SUCCESS;
}

Result stream_submit(Device *device, Handle handle, Work *work) {
    if (is_legacy(handle)) {
        queue_add(legacy_channel(device), work);
        return SUCCESS;
    }
    Stream *stream = handle_object(device, HANDLE_STREAM, handle);
    if (!stream || stream->capture_is_spoilt) {
        work_release(work);
        return stream ? ERROR_STREAM_CAPTURE_INVALIDATED : ERROR_INVALID_HANDLE;
    }
    if (stream->capture)
        graph_add(stream->capture, work);
    else
        queue_add(stream->channel, work);
    return SUCCESS;
}

Result stream_mark(Device *device, Handle handle, Ticket *ticket) {
    if (is_legacy(handle)) {
        *ticket = queue_add(legacy_channel(device), NULL);
        return SUCCESS;
    }
    Stream *stream = handle_object(device, HANDLE_STREAM, handle);
    if (!stream)
        return ERROR_INVALID_HANDLE;
    if (stream->capture) {
        stream->capture_is_spoilt = true;
        return refuse(ERROR_STREAM_CAPTURE_UNSUPPORTED, "a wait, event or graph in a capture");
    }
    *ticket = queue_add(stream->channel, NULL);
    return SUCCESS;
}

void host_wait(const char *what, Ticket ticket) {
    if (!fault_is_planted("wait"))
        queue_run_through(ticket);
    log_event("wait on=%s", what);
}

Result stream_synchronize(Device *device, Handle stream) {
    Ticket ticket = 0;
    Result result = stream_mark(device, stream, &ticket);
    if (!result)
        host_wait("stream", ticket);
    return result;
}

Result device_synchronize(Device *device) {
    queue_run_device(device);
    log_event("wait on=device");
    return SUCCESS;
}

Result stream_begin_capture(Device *device, Handle handle, int mode) {
    if (is_legacy(handle))
        return refuse(ERROR_STREAM_CAPTURE_UNSUPPORTED, "a capture of the legacy stream");
    if (mode < 0 || mode > LAST_CAPTURE_MODE)
        return ERROR_INVALID_VALUE;
    Stream *stream = handle_object(device, HANDLE_STREAM, handle);
    if (!stream)
        return ERROR_INVALID_HANDLE;
    if (stream->capture)
        return refuse(ERROR_ILLEGAL_STATE, "a capture in a capture");
    stream->capture = graph_create();
    return SUCCESS;
}

Result stream_end_capture(Device *device, Handle handle, Handle *graph) {
    if (is_legacy(handle))
        return ERROR_ILLEGAL_STATE;
    Stream *stream = handle_object(device, HANDLE_STREAM, handle);
    if (!stream)
        return ERROR_INVALID_HANDLE;
    if (!stream->capture)
        return refuse(ERROR_ILLEGAL_STATE, "no capture to end");
    Stream ended = *stream;
    *stream = (Stream){.channel = ended.channel};
    if (ended.capture_is_spoilt) {
        graph_free(ended.capture);
        *graph = NULL;
        return ERROR_STREAM_CAPTURE_INVALIDATED;
    }
    *graph = handle_create(device, HANDLE_GRAPH, ended.capture);
    return SUCCESS;
}
