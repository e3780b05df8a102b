#include "plan/distance.h"

#include "ir/fold.h"
#include "ir/uniform.h"
#include "plan/interior.h"
#include "plan/ranges.h"

// Outside the interior an index is tried at each point, if there are no more than this.
enum { MOST_TRIED_POINTS = 160 };

typedef struct {
    Graph *graph;
    const Kernel *kernel;
    int axis;
    int64_t period, point;
    Ranges *interior;
    Uniforms *uniforms;
    Map spans; // by index
} Measuring;

static Value own_index(void *context, const Node *node) {
    (void)node;
    return (Value){.integer = ((const Measuring *)context)->point};
}

static bool depends_only_on_point(const Measuring *measuring, Node *index) {
    NodeList nodes = graph_reachable(measuring->graph, &index, 1);
    for (int i = 0; i < nodes.count; i++)
        if (nodes.items[i]->op == OP_LOAD || nodes.items[i]->op == OP_PARAMETER)
            return false;
    return (index->axes & ~axis_bit(measuring->axis)) == 0;
}

static Span try_points(Measuring *measuring, const Node *index, int64_t low, int64_t high) {
    Span span = {0, 0};
    if (high - low > MOST_TRIED_POINTS)
        return FAR_SPAN;
    for (measuring->point = low; measuring->point < high; measuring->point++) {
        uniform_forget(measuring->uniforms);
        int64_t element = uniform_value(measuring->uniforms, index).integer;
        span = span_union(span, span_between(measuring->point, element, measuring->period));
    }
    return span;
}

static Span measure(Measuring *measuring, Node *index) {
    int axis = measuring->axis;
    const Box *box = &measuring->kernel->box;
    const Box *interior = &measuring->interior->box;
    if (!depends_only_on_point(measuring, index))
        return FAR_SPAN;
    int followed;
    int64_t offset;
    if (node_is_offset_index(index, &followed, &offset))
        return span_between(0, offset, measuring->period);
    if (box_extent(interior, axis) == 0 ||
        !node_is_offset_index(specialise(measuring->interior, index), &followed, &offset))
        return try_points(measuring, index, box->low[axis], box->high[axis]);
    Span edges = span_union(try_points(measuring, index, box->low[axis], interior->low[axis]),
                            try_points(measuring, index, interior->high[axis], box->high[axis]));
    return span_union(edges, span_between(0, offset, measuring->period));
}

static void include_element(Measuring *measuring, int array, Node *const *indices, Span *span) {
    AxisSet axes = measuring->kernel->arrays.items[array].layout->box.axes;
    if (!has_axis(axes, measuring->axis)) {
        *span = FAR_SPAN;
        return;
    }
    Node *index = indices[axis_rank(axes, measuring->axis)];
    const Span *known = map_get(&measuring->spans, index, 0);
    if (!known) {
        Span measured = measure(measuring, index);
        known = arena_copy(measuring->graph->arena, &measured, sizeof measured);
        map_put(&measuring->spans, index, 0, known);
    }
    *span = span_union(*span, *known);
}

Distances *kernel_distances(Program *program, const Kernel *kernel, int axis, int64_t period) {
    Graph *graph = &program->graph;
    Box interior = kernel_interior(graph, kernel);
    Measuring measuring = {graph,
                           kernel,
                           axis,
                           period,
                           .interior = ranges_create(graph, &interior),
                           .spans = {.arena = graph->arena}};
    Uniforms uniforms = {.kernel_leaf = own_index, .leaf_context = &measuring};
    measuring.uniforms = &uniforms;
    uniform_reserve(&uniforms, program);

    Distances *distances = ARENA_ARRAY(graph->arena, Distances, kernel->arrays.count);
    NodeList nodes = kernel_nodes(graph, kernel);
    for (int i = 0; i < nodes.count; i++) {
        const Node *load = nodes.items[i];
        if (load->op == OP_LOAD)
            include_element(&measuring, load->subject, load->operands,
                            &distances[load->subject].loads);
    }
    for (int i = 0; i < kernel->outputs.count; i++) {
        const KernelOutput *output = &kernel->outputs.items[i];
        if (output->array != NO_ARRAY)
            include_element(&measuring, output->array, output->indices,
                            &distances[output->array].stores);
    }
    return distances;
}
