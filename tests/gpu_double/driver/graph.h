// Graphs: captured work, with its arguments frozen, that can be submitted again and again.
#ifndef GPU_DOUBLE_GRAPH_H
#define GPU_DOUBLE_GRAPH_H

#include "queue.h"

typedef struct Graph Graph;

Graph *graph_create(void);
void graph_free(Graph *graph);

// Takes over one reference.
void graph_add(Graph *graph, Work *work);

Result graph_instantiate(Device *device, Handle handle, Handle *executable);
Result graph_launch(Device *device, Handle executable, Handle stream);

// `kind` is HANDLE_GRAPH or HANDLE_EXECUTABLE_GRAPH.
Result graph_destroy(Device *device, HandleKind kind, Handle handle);

#endif
