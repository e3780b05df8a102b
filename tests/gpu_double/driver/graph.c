// A graph is a list of work, since a capture sees only one stream.
#include "graph.h"

#include <stdlib.h>

#include "stream.h"

struct Graph {
    Work **nodes;
    size_t count;
};

Graph *graph_create(void) {
    return allocate_zeroed(sizeof(Graph));
}

void graph_free(Graph *graph) {
    if (!graph)
        return;
    for (size_t i = 0; i < graph->count; i++)
        work_release(graph->nodes[i]);
    free(graph->nodes);
    free(graph);
}

void graph_add(Graph *graph, Work *work) {
    graph->nodes = resize_array(graph->nodes, graph->count + 1, sizeof *graph->nodes);
    graph->nodes[graph->count++] = work;
}

static Work *shared(Work *work) {
    work->references++;
    return work;
}

Result graph_instantiate(Device *device, Handle handle, Handle *executable) {
    const Graph *graph = handle_object(device, HANDLE_GRAPH, handle);
    if (!graph || !executable)
        return ERROR_INVALID_VALUE;
    Graph *copy = graph_create();
    for (size_t i = 0; i < graph->count; i++)
        graph_add(copy, shared(graph->nodes[i]));
    *executable = handle_create(device, HANDLE_EXECUTABLE_GRAPH, copy);
    log_event("graph_instantiate nodes=%zu", copy->count);
    return SUCCESS;
}

Result graph_launch(Device *device, Handle executable, Handle stream) {
    const Graph *graph = handle_object(device, HANDLE_EXECUTABLE_GRAPH, executable);
    if (!graph)
        return ERROR_INVALID_VALUE;
    Ticket ticket;
    Result result = stream_mark(device, stream, &ticket);
    if (!result)
        log_event("graph_launch nodes=%zu", graph->count);
    for (size_t i = 0; i < graph->count && !result; i++)
        result = stream_submit(device, stream, shared(graph->nodes[i]));
    return result;
}

Result graph_destroy(Device *device, HandleKind kind, Handle handle) {
    Graph *graph = handle_object(device, kind, handle);
    if (!graph)
        return ERROR_INVALID_VALUE;
    handle_destroy(handle);
    graph_free(graph);
    return SUCCESS;
}
