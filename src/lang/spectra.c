// Spectral expressions. Which modes one covers is known only where it is used, so it stays open
// until then. `on_modes` marks that place, and hoisting turns it into an expression of indices.
#include <math.h>

#include "lang/front.h"

// The `value` of an OP_ON_MODES is an axis or NO_HALF, perhaps with this added.
enum { NO_HALF = MAX_AXES, AT_OPPOSITES = 64 };

typedef struct {
    Front *front;
    AxisSet axes;
    int half; // the axis along which only modes from 0 up are stored, or NO_HALF
} Modes;

static void check_periodic(Front *front, AxisSet axes, const Location *location, const char *what) {
    FOR_EACH_AXIS (axis, axes)
        if (!front->program->axes[axis].is_periodic)
            fail_at(
                front->arena, location,
                "%s needs periodic axes, but %s is not; add periodic to its declaration, or use "
                "solve, which takes walls",
                what, front->program->axes[axis].name);
}

void check_spectral_axes(Front *front, AxisSet axes, const Location *location, const char *what) {
    check_periodic(front, axes, location, what);
    if (axis_count(axes) < 1 || axis_count(axes) > MAX_ARRAY_AXES)
        fail_at(front->arena, location, "%s takes one to three axes, but here has %s", what,
                axis_names(front, axes));
}

AxisSet spectral_axes(const Front *front, const Node *value) {
    return !value->axes || (value->flags & NODE_OPEN) ? value->axes | front->default_axes
                                                      : value->axes;
}

Domain spectral_domain(const Node *value) {
    return value->flags & NODE_ALL_MODES ? DOMAIN_SPECTRUM : DOMAIN_HALF_SPECTRUM;
}

void refuse_spectral(Front *front, const Node *value, const Location *location, const char *what) {
    if (node_is_spectral(value))
        fail_at(front->arena, location, "%s takes no spectral value; turn it back with ifft", what);
}

void check_not_mixed(Front *front, const Node *value, const Location *location) {
    if (value->op != OP_LIST && node_is_spectral(value) && (value->flags & NODE_SPATIAL))
        fail_at(front->arena, location,
                "this mixes spectral and grid values; transform one of them with fft or ifft");
}

Node *on_modes(Front *front, Node *value, AxisSet axes, Domain domain) {
    check_periodic(front, axes, front->graph->location, "a spectral value");
    value = close_over(front, value, axes, 0);
    Value half = {.integer = domain == DOMAIN_HALF_SPECTRUM ? last_axis(axes) : NO_HALF};
    return graph_node(front->graph,
                      (Node){OP_ON_MODES, TYPE_NUMBER, (int)axes, half, 1, .operands = &value});
}

Node *on_opposite_modes(Front *front, Node *value, AxisSet axes) {
    Node mark = *on_modes(front, value, axes, DOMAIN_SPECTRUM);
    mark.value.integer |= AT_OPPOSITES;
    return graph_node(front->graph, mark);
}

static Node *spectrum_node(Graph *graph, Node *indexed, int half, int64_t bits) {
    return graph_node(
        graph, (Node){OP_SPECTRUM, TYPE_NUMBER, half, {.integer = bits}, 1, .operands = &indexed});
}

Node *as_spectrum(Front *front, Node *indexed, bool is_of_complex) {
    return spectrum_node(front->graph, indexed, NO_HALF, is_of_complex ? IS_OF_COMPLEX : 0);
}

Node *seen_as(Front *front, const Array *like, Node *read) {
    if (like->domain != DOMAIN_HALF_SPECTRUM)
        return like->domain == DOMAIN_GRID ? read : as_spectrum(front, read, true);
    return spectrum_node(front->graph, read, last_axis(like->box.axes),
                         like->part == PART_IMAGINARY ? IS_IMAGINARY : 0);
}

Node *for_points_of(Front *front, const Array *target, Node *value) {
    const Location *location = front->cursor.location;
    if (target->domain == DOMAIN_GRID && node_is_spectral(value))
        fail_at(
            front->arena, location,
            "'%s' is a field, but this is a spectral value; turn it back with ifft, or store it "
            "in a spectrum",
            target->name);
    if (target->domain != DOMAIN_GRID && (value->flags & NODE_SPATIAL))
        fail_at(front->arena, location,
                "'%s' is a spectrum, but this is a grid value; transform it with fft",
                target->name);
    if (target->domain == DOMAIN_HALF_SPECTRUM && (value->flags & NODE_ALL_MODES))
        fail_at(
            front->arena, location,
            "'%s' is a real field's spectrum, but this comes from a complex value's; declare it "
            "with ': complex'",
            target->name);
    return node_is_spectral(value) ? on_modes(front, value, target->box.axes, target->domain)
                                   : value;
}

Node *wavenumber(Front *front, int axis, const Location *location) {
    const Axis *line = &front->program->axes[axis];
    check_periodic(front, axis_bit(axis), location, "a wavenumber");
    return graph_binary(front->graph, OP_MULTIPLY,
                        graph_number(front->graph, 2 * M_PI / (line->end - line->start)),
                        graph_leaf(front->graph, OP_MODE, TYPE_NUMBER, axis));
}

static Node *transform_part(Graph *graph, Op op, AxisSet axes, Node *input, int64_t bits) {
    bool is_pair = node_is_complex(input);
    return graph_node(graph, (Node){op,
                                    TYPE_NUMBER,
                                    (int)axes,
                                    {.integer = bits},
                                    is_pair ? 2 : 1,
                                    .operands = is_pair ? input->operands : &input});
}

Node *call_fft(const Call *call) {
    Front *front = call->front;
    Graph *graph = front->graph;
    const Location *location = call->syntax->location;
    Node *value = call_argument(call, 0);
    refuse_spectral(front, value, location, "fft");
    check_periodic(front, value->axes, location, "fft");
    if (value->staggered)
        fail_at(front->arena, location,
                "fft takes unstaggered points, but this is staggered along %s; move it with avg or "
                "shift",
                axis_names(front, value->staggered));
    int64_t bits = node_is_complex(value) ? IS_OF_COMPLEX : 0;
    return graph_complex(graph, transform_part(graph, OP_FFT, 0, value, bits),
                         transform_part(graph, OP_FFT, 0, value, bits | IS_IMAGINARY));
}

static Node *spectral_argument(const Call *call) {
    Node *value = call_argument(call, 0);
    if (value->flags & NODE_SPATIAL)
        fail_at(call->front->arena, call->syntax->location,
                "%s takes a spectral value, but this is a grid value; transform it with fft",
                call->syntax->name);
    return value;
}

Node *call_ifft(const Call *call) {
    Front *front = call->front;
    Graph *graph = front->graph;
    Node *value = spectral_argument(call);
    AxisSet axes = spectral_axes(front, value);
    check_spectral_axes(front, axes, call->syntax->location, "ifft");
    Domain domain = spectral_domain(value);
    value = on_modes(front, value, axes, domain);
    value = graph_complex(graph, complex_part(graph, value, PART_REAL),
                          complex_part(graph, value, PART_IMAGINARY));
    if (domain == DOMAIN_HALF_SPECTRUM)
        return transform_part(graph, OP_IFFT, axes, value, 0);
    return graph_complex(graph, transform_part(graph, OP_IFFT, axes, value, IS_OF_COMPLEX),
                         transform_part(graph, OP_IFFT, axes, value, IS_OF_COMPLEX | IS_IMAGINARY));
}

Node *call_dealias(const Call *call) {
    Graph *graph = call->front->graph;
    return graph_select(graph, graph_leaf(graph, OP_IS_LOW_MODE, TYPE_NUMBER, 0),
                        spectral_argument(call), graph_number(graph, 0));
}

// Transforms that are alike have one description, by which the planner batches them.
static const Transform *describe_transform(Front *front, TransformKind kind, AxisSet axes) {
    int64_t tag = (int64_t)kind << MAX_AXES | axes;
    Transform *transform = map_get(&front->transforms, NULL, tag);
    if (!transform) {
        transform = ARENA_NEW(front->arena, Transform);
        *transform =
            (Transform){kind, box_of_all_points(front->program->axes, axes, 0), .scale = 1};
        if (!transform_is_forward(transform))
            transform->scale = 1 / box_points(&transform->box);
        map_put(&front->transforms, NULL, tag, transform);
    }
    return transform;
}

static Node *emit_transform(Front *front, const Transform *transform, const Node *inputs) {
    Program *program = front->program;
    Box box = transform_input_box(transform);
    Node *reads[PART_COUNT] = {0};
    for (int i = 0; i < inputs->count; i++) {
        int array = program_add_temporary(program, "input", program_real_storage(program), &box);
        emit_store(front, array, &box, inputs->operands[i]);
        reads[i] = program_raw_read(program, array);
    }
    Node *outputs[PART_COUNT];
    int count = program_add_transform(program, front->cursor.block, front->cursor.location,
                                      transform, reads, outputs);
    return graph_list(front->graph, outputs, count);
}

// A transform is made once, for as long as what it reads stays the same.
static Node *transformed(Front *front, TransformKind kind, AxisSet axes, const Node *node) {
    const Transform *transform = describe_transform(front, kind, axes);
    Node *inputs = freeze(front, graph_list(front->graph, node->operands, node->count));
    int64_t tag = front->block_number << 32 | inputs->id;
    Node *outputs = map_get(&front->transforms, transform, tag);
    if (!outputs) {
        outputs = emit_transform(front, transform, inputs);
        map_put(&front->transforms, transform, tag, outputs);
    }
    return outputs->operands[node->value.integer & IS_IMAGINARY];
}

Node *hoist_inverse(Front *front, const Node *ifft) {
    bool is_complex = ifft->value.integer & IS_OF_COMPLEX;
    return transformed(front, is_complex ? TRANSFORM_BACKWARD : TRANSFORM_FROM_HALF,
                       (AxisSet)ifft->subject, ifft);
}

static Node *mode_number(const Modes *modes, int axis) {
    Graph *graph = modes->front->graph;
    int64_t size = modes->front->program->axes[axis].size;
    Node *index = graph_leaf(graph, OP_INDEX, TYPE_NUMBER, axis);
    if (axis == modes->half)
        return index;
    return graph_guard(graph, axis, 0, (size + 1) / 2, index,
                       graph_binary(graph, OP_SUBTRACT, index, graph_number(graph, (double)size)));
}

static Node *is_low_mode(const Modes *modes) {
    Graph *graph = modes->front->graph;
    Node *test = graph_number(graph, 1);
    FOR_EACH_AXIS (axis, modes->axes) {
        int64_t size = modes->front->program->axes[axis].size;
        int64_t highest = (size - 1) / 3;
        Node *index = graph_leaf(graph, OP_INDEX, TYPE_NUMBER, axis);
        Node *is_low =
            graph_binary(graph, OP_LESS_EQUAL, index, graph_number(graph, (double)highest));
        if (axis != modes->half)
            is_low =
                graph_binary(graph, OP_OR, is_low,
                             graph_binary(graph, OP_LESS_EQUAL,
                                          graph_number(graph, (double)(size - highest)), index));
        test = graph_binary(graph, OP_AND, test, is_low);
    }
    return test;
}

// Along `half`, only indices above 0 are asked for.
static Node *at_opposites(Front *front, Node *stored, int half) {
    Graph *graph = front->graph;
    Node *opposites[MAX_ARRAY_AXES];
    FOR_EACH_AXIS (axis, stored->axes) {
        Node *size = graph_number(graph, (double)front->program->axes[axis].size);
        Node *index =
            graph_binary(graph, OP_SUBTRACT, size, graph_leaf(graph, OP_INDEX, TYPE_NUMBER, axis));
        opposites[axis_rank(stored->axes, axis)] =
            axis == half ? index : graph_binary(graph, OP_MODULO, index, size);
    }
    return gathered(front, stored, stored->axes, opposites, front->cursor.location);
}

// Modes that are not stored are the conjugates of their opposites.
static Node *read_modes(const Modes *modes, Node *stored, int half, bool is_imaginary) {
    Front *front = modes->front;
    Graph *graph = front->graph;
    if (half == NO_HALF || half == modes->half)
        return stored;
    Node *opposite = at_opposites(front, stored, half);
    return graph_guard(graph, half, 0, front->program->axes[half].size / 2 + 1, stored,
                       is_imaginary ? graph_unary(graph, OP_NEGATE, opposite) : opposite);
}

static Node *hoist_forward(const Modes *modes, const Node *fft) {
    Front *front = modes->front;
    check_spectral_axes(front, modes->axes, front->cursor.location, "fft");
    if (fft->value.integer & IS_OF_COMPLEX)
        return transformed(front, TRANSFORM_FORWARD, modes->axes, fft);
    return read_modes(modes, transformed(front, TRANSFORM_TO_HALF, modes->axes, fft),
                      last_axis(modes->axes), fft->value.integer & IS_IMAGINARY);
}

static Node *close_node(Rewriter *rewriter, Node *node, int64_t context) {
    const Modes *modes = rewriter->data;
    if (!node_is_spectral(node))
        return node;
    switch (node->op) {
    case OP_MODE:
        return mode_number(modes, node->subject);
    case OP_IS_LOW_MODE:
        return is_low_mode(modes);
    case OP_SPECTRUM:
        return read_modes(modes, node->operands[0], node->subject,
                          node->value.integer & IS_IMAGINARY);
    case OP_FFT:
        return hoist_forward(modes, node);
    default:
        return rewrite_operands(rewriter, node, context);
    }
}

// The Nyquist mode is its own opposite.
static Node *opposite_mode_number(const Modes *modes, int axis) {
    Graph *graph = modes->front->graph;
    int64_t size = modes->front->program->axes[axis].size;
    Node *number = mode_number(modes, axis);
    Node *negated = graph_binary(graph, OP_SUBTRACT, graph_number(graph, 0), number);
    return size % 2 != 0 ? negated
                         : graph_guard(graph, axis, size / 2, size / 2 + 1, number, negated);
}

// What is stored for just half of the last axis gives its conjugate, so that nothing is gathered.
static Node *close_at_opposites(Rewriter *rewriter, Node *node, int64_t context) {
    const Modes *modes = rewriter->data;
    if (!node_is_spectral(node))
        return node;
    if (node->op == OP_MODE)
        return opposite_mode_number(modes, node->subject);
    if (node->op != OP_SPECTRUM && node->op != OP_FFT)
        return close_node(rewriter, node, context);
    Modes stored_half = {modes->front, modes->axes, last_axis(modes->axes)};
    if (node->op == OP_SPECTRUM && node->subject != stored_half.half)
        return at_opposites(modes->front, close_node(rewriter, node, context), NO_HALF);
    Node *stored = node->op == OP_FFT ? hoist_forward(&stored_half, node) : node->operands[0];
    return node->value.integer & IS_IMAGINARY ? graph_unary(rewriter->graph, OP_NEGATE, stored)
                                              : stored;
}

Node *close_modes(Front *front, const Node *mark, Node *value) {
    Modes modes = {front, (AxisSet)mark->subject, (int)mark->value.integer & ~AT_OPPOSITES};
    Rewriter rewriter = rewriter_create(
        front->graph, mark->value.integer & AT_OPPOSITES ? close_at_opposites : close_node, &modes);
    return rewrite(&rewriter, value, 0);
}
