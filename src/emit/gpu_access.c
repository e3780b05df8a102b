// Prints a GPU kernel's addresses and loads. Every load stays inside its array: an index beyond it
// goes through the ghost map or is clamped, unless the scope's ranges prove that needless.
#include "base/numbers.h"
#include "emit/gpu_scope.h"
#include "ir/fold.h"
#include "plan/indices.h"

static const Layout *layout_of(const Scope *scope, int array) {
    return scope->printer.kernel->arrays.items[array].layout;
}

// The constant part goes to `displacement`, so that neighbours share the rest.
static Node *split_offset(Scope *scope, int array, Node *const *indices, int64_t *displacement) {
    Graph *graph = scope->printer.graph;
    const Layout *layout = layout_of(scope, array);
    AxisOrder order = layout_axis_order(layout);
    Node *sum = graph_integer(graph, 0);
    *displacement = 0;
    for (int i = 0; i < order.count; i++) {
        int64_t stride = layout->strides[order.axes[i]];
        Node *index = indices[axis_rank(layout->box.axes, order.axes[i])];
        int64_t constant;
        Node *term = index_split(specialise(scope->printer.narrowing, index), &constant);
        *displacement += constant * stride;
        if (!term || stride == 0)
            continue;
        if (stride != 1)
            term = graph_binary(graph, OP_MULTIPLY, term, graph_integer(graph, stride));
        sum = graph_binary(graph, OP_ADD, sum, term);
    }
    return sum;
}

Node *element_offset(Scope *scope, int array, Node *const *indices) {
    int64_t displacement;
    Node *sum = split_offset(scope, array, indices, &displacement);
    Graph *graph = scope->printer.graph;
    return graph_binary(graph, OP_ADD, sum, graph_integer(graph, displacement));
}

const char *print_element(Scope *scope, int array, Node *const *indices) {
    int64_t displacement;
    const char *sum =
        print_value(&scope->printer, split_offset(scope, array, indices, &displacement));
    if (displacement == 0)
        return scope_format(scope, "%s[%s]", array_name(&scope->printer, array), sum);
    return scope_format(scope, "(%s + %s)[%lld]", array_name(&scope->printer, array), sum,
                        (long long)displacement);
}

// The indices from `low` to `high`, both included, and what stands for those beyond.
typedef struct {
    int64_t low, high;
    const GhostMap *maps[2]; // by side; NULL to clamp
} Span;

static Node *is_beyond(Graph *graph, Node *index, const Span *span, Side side) {
    return side == SIDE_LOW ? graph_binary(graph, OP_LESS, index, graph_integer(graph, span->low))
                            : graph_binary(graph, OP_LESS, graph_integer(graph, span->high), index);
}

static bool can_pass(Interval interval, const Span *span, Side side) {
    return side == SIDE_LOW ? interval.low < (double)span->low : interval.high > (double)span->high;
}

// Lanes beyond the kernel's box may have ghosts whose images are outside too.
static Node *ghost_image(Graph *graph, Node *index, Interval interval, const Span *span,
                         Side side) {
    const GhostMap *map = span->maps[side];
    Node *shift = graph_integer(graph, map->shift);
    Node *image = map->slope == 0
                      ? shift
                      : graph_binary(graph, map->slope > 0 ? OP_ADD : OP_SUBTRACT, shift, index);
    double ends[] = {side == SIDE_LOW ? interval.low : (double)span->high + 1,
                     side == SIDE_LOW ? (double)span->low - 1 : interval.high};
    for (int i = 0; i < 2; i++) {
        double end = (double)map->slope * ends[i] + (double)map->shift;
        if (!(end >= (double)span->low && end <= (double)span->high))
            return index_clamped(graph, image, span->low, span->high + 1);
    }
    return image;
}

static Node *placed(Scope *scope, Node *index, const Span *span) {
    Graph *graph = scope->printer.graph;
    int axis;
    int64_t offset;
    if (!node_is_offset_index(index, &axis, &offset))
        return index_clamped(graph, index, span->low, span->high + 1);
    Interval interval = interval_of(scope->printer.narrowing, index);
    Node *inside = index;
    for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
        if (!can_pass(interval, span, side))
            continue;
        Node *image = span->maps[side] ? ghost_image(graph, index, interval, span, side)
                                       : graph_integer(graph, side ? span->high : span->low);
        inside = graph_select(graph, is_beyond(graph, index, span, side), image, inside);
    }
    return inside;
}

static Span span_of(const Scope *scope, int array, int axis) {
    const Box *box = &layout_of(scope, array)->box;
    const GhostMap *maps = scope->form->ghosts[array].sides[axis];
    return (Span){box->low[axis],
                  box->high[axis] - 1,
                  {maps[SIDE_LOW].exists ? &maps[SIDE_LOW] : NULL,
                   maps[SIDE_HIGH].exists ? &maps[SIDE_HIGH] : NULL}};
}

// Along the row, `row_span` replaces the array's own unless it is NULL.
static const char *print_placed(Scope *scope, const Node *load, const Span *row_span) {
    AxisSet axes = layout_of(scope, load->subject)->box.axes;
    Node *indices[MAX_ARRAY_AXES];
    FOR_EACH_AXIS (axis, axes) {
        Span span = row_span && axis == scope->form->row_axis ? *row_span
                                                              : span_of(scope, load->subject, axis);
        indices[axis_rank(axes, axis)] =
            placed(scope, load->operands[axis_rank(axes, axis)], &span);
    }
    return print_element(scope, load->subject, indices);
}

// The span of the vectors' first lanes. It keeps a map only if that takes vectors to vectors.
static Span vector_span(Span span, int width) {
    int64_t ends[] = {span.low, span.high + 1};
    for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
        const GhostMap *map = span.maps[side];
        if (map && (map->slope != 1 || map->shift % width != 0 || ends[side] % width != 0))
            span.maps[side] = NULL;
    }
    span.low = round_down(span.low, width);
    span.high = round_down(span.high, width);
    return span;
}

// Its name is kept under the load of its first lane.
static const char *print_vector(Scope *scope, const Tap *first_lane, const Span *span) {
    Printer *printer = &scope->printer;
    Node *load = tap_load(printer->graph, printer->kernel, first_lane);
    const char *name = known_name(printer, load, TAG_VECTOR);
    if (name)
        return name;
    const char *type = scope_format(
        scope, "%s, %d", storage_name(layout_of(scope, load->subject)->storage), scope->width);
    name = declare_value(
        printer, false, scope_format(scope, "VECTOR(%s)", type),
        scope_format(scope, "LOAD_VECTOR(%s, %s)", type, print_placed(scope, load, span)));
    map_put(&printer->names, load, TAG_VECTOR, name);
    return name;
}

// A ghost that its vector does not hold is loaded on its own, by the few threads that need it.
static const char *print_lane(Scope *scope, const Node *load, Tap tap) {
    Graph *graph = scope->printer.graph;
    int axis = scope->form->row_axis;
    Span own = span_of(scope, tap.array, axis);
    Span vectors = vector_span(own, scope->width);
    Node *index = offset_index(graph, axis, tap.offsets[axis]);
    int lane = (int)modulo(tap.offsets[axis], scope->width);
    tap.offsets[axis] -= lane;
    const char *value = scope_format(scope, "%s.at[%d]", print_vector(scope, &tap, &vectors), lane);
    Node *is_missing = graph_truth(graph, false);
    for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
        if (own.maps[side] && !vectors.maps[side])
            is_missing =
                graph_binary(graph, OP_OR, is_missing, is_beyond(graph, index, &own, side));
    is_missing = specialise(scope->printer.narrowing, is_missing);
    if (node_equals_number(is_missing, 0))
        return value;
    const char *test = print_value(&scope->printer, is_missing);
    return scope_format(scope, "%s ? %s : %s", test, print_placed(scope, load, NULL), value);
}

const char *print_gpu_load(Printer *printer, const Node *load) {
    Scope *scope = (Scope *)printer;
    Tap tap;
    bool is_lane =
        scope->width > 1 && load_is_tap(printer->kernel, load, &tap) &&
        layout_has_vectors(layout_of(scope, load->subject), scope->form->row_axis, scope->width);
    return declare_like(printer, load,
                        is_lane ? print_lane(scope, load, tap) : print_placed(scope, load, NULL));
}
