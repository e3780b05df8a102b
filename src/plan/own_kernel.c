// Makes this rank's kernel of one for the whole grid. It is simplified for the rank's points, and
// counts its indices from the start of the rank's part. So ranks whose parts have the same shape
// and touch the same sides get the same source, and differ only in a parameter.
#include "plan/indices.h"
#include "plan/ranges.h"
#include "plan/sharer.h"
#include "plan/stiff_form.h"

// A core starts and ends on a whole vector of a CPU, and on a whole wave of a GPU.
enum { CORE_ROW_UNIT = 32 };

// Addresses and tests must stay constant offsets from the index, for the emitters to see through.
typedef enum { AS_VALUE, AS_OFFSET } IndexUse;

typedef struct {
    const Decomposition *decomposition;
    const Kernel *whole;
    Kernel *kernel;
    AxisSet wrapped; // along these it computes images too
    Node *origins[MAX_AXES];
} Moving;

#define UNSHARE(arena, list)                                                                       \
    ((list).items = arena_copy(arena, (list).items,                                                \
                               sizeof(__typeof__(*(list).items)) * (size_t)(list).count),          \
     (list).capacity = (list).count)

static Kernel *copy_kernel(Arena *arena, const Kernel *whole) {
    Kernel *kernel = arena_copy(arena, whole, sizeof *whole);
    UNSHARE(arena, kernel->arrays);
    UNSHARE(arena, kernel->parameters);
    UNSHARE(arena, kernel->outputs);
    kernel->part = NULL;
    if (kernel->stiff)
        kernel->stiff = arena_copy(arena, whole->stiff, sizeof *whole->stiff);
    return kernel;
}

static const Box *whole_array(const Moving *moving, int array) {
    return &moving->whole->arrays.items[array].layout->box;
}

// An image has the index of the point that it stands for, except as an address.
static Node *wrap_indices(Rewriter *rewriter, Node *node, int64_t context) {
    const Moving *moving = rewriter->data;
    Graph *graph = rewriter->graph;
    if (node->op == OP_INDEX && has_axis(moving->wrapped, node->subject))
        return graph_binary(graph, OP_MODULO, node,
                            graph_integer(graph, moving->whole->box.high[node->subject]));
    if (node->op != OP_LOAD)
        return rewrite_operands(rewriter, node, context);
    AxisSet axes = whole_array(moving, node->subject)->axes;
    Node *indices[MAX_ARRAY_AXES];
    FOR_EACH_AXIS (axis, axes) {
        Node *index = node->operands[axis_rank(axes, axis)];
        indices[axis_rank(axes, axis)] =
            has_axis(moving->wrapped, axis) ? index : rewrite(rewriter, index, context);
    }
    return graph_with_operands(graph, node, indices);
}

static Node *global_index(Moving *moving, Graph *graph, Node *index, IndexUse use) {
    int axis = index->subject;
    if (dimension_along(moving->decomposition, &moving->whole->box, axis) == NO_DIMENSION)
        return index;
    Node *origin =
        graph_integer(graph, own_origin(moving->decomposition, &moving->whole->box, axis));
    if (use == AS_OFFSET || has_axis(moving->wrapped, axis))
        return graph_binary(graph, OP_ADD, index, origin);
    if (!moving->origins[axis])
        moving->origins[axis] = add_parameter(graph, moving->kernel, origin);
    return graph_binary(graph, OP_ADD, index, moving->origins[axis]);
}

static void move_element(Rewriter *rewriter, int array, Node **indices) {
    const Moving *moving = rewriter->data;
    const Box *whole = whole_array(moving, array);
    FOR_EACH_AXIS (axis, whole->axes) {
        Node **index = &indices[axis_rank(whole->axes, axis)];
        Node *origin =
            graph_integer(rewriter->graph, own_origin(moving->decomposition, whole, axis));
        *index = graph_binary(rewriter->graph, OP_SUBTRACT, rewrite(rewriter, *index, AS_OFFSET),
                              origin);
    }
}

static Node *move_indices(Rewriter *rewriter, Node *node, int64_t use) {
    if (node->op == OP_INDEX)
        return global_index(rewriter->data, rewriter->graph, node, (IndexUse)use);
    if (node->op == OP_LOAD) {
        Node *indices[MAX_ARRAY_AXES];
        for (int i = 0; i < node->count; i++)
            indices[i] = node->operands[i];
        move_element(rewriter, node->subject, indices);
        return graph_with_operands(rewriter->graph, node, indices);
    }
    if (op_is_comparison(node->op) && node->operands[0]->type == TYPE_INDEX)
        use = AS_OFFSET;
    return rewrite_operands(rewriter, node, type_is_integer(node->type) ? use : AS_VALUE);
}

// A source that adds to another rank's element changes nothing here.
static bool keep_own_targets(const Moving *moving, Graph *graph, KernelOutput *output) {
    const Decomposition *decomposition = moving->decomposition;
    const Box *whole = whole_array(moving, output->array);
    Box own = part_of_box(decomposition, whole, decomposition->own);
    Node *is_own = graph_truth(graph, true);
    FOR_EACH_AXIS (axis, whole->axes) {
        Node **index = &output->indices[axis_rank(whole->axes, axis)];
        if ((*index)->op == OP_INDEX || box_same_range(&own, whole, axis_bit(axis)))
            continue;
        is_own = graph_binary(graph, OP_AND, is_own,
                              index_within(graph, *index, own.low[axis], own.high[axis]));
        *index = index_clamped(graph, *index, own.low[axis], own.high[axis]);
    }
    Node *unchanged = output->combines
                          ? graph_constant(graph, output->value->type,
                                           (Value){.real = reduction_identity(output->reduction)})
                          : graph_node(graph, (Node){OP_LOAD, TYPE_F64, output->array,
                                                     .count = axis_count(whole->axes),
                                                     .operands = output->indices});
    output->value = graph_select(graph, is_own, output->value, unchanged);
    return !box_is_empty(&own);
}

// Returns false if none is left.
static bool narrow_outputs(Moving *moving, Graph *graph, const Box *box) {
    Kernel *kernel = moving->kernel;
    Rewriter wrapping = rewriter_create(graph, wrap_indices, moving);
    int kept = 0;
    for (int i = 0; i < kernel->outputs.count; i++) {
        KernelOutput output = kernel->outputs.items[i];
        output.box.axes &= ~moving->wrapped;
        output.box = box_overlap(*box, &output.box);
        if (box_is_empty(&output.box) ||
            (kernel->accumulates && !keep_own_targets(moving, graph, &output)))
            continue;
        if (moving->wrapped)
            output.value = rewrite(&wrapping, output.value, 0);
        kernel->outputs.items[kept++] = output;
    }
    kernel->outputs.count = kept;
    return kept > 0 || kernel->stiff;
}

static void move_kernel(Moving *moving, Graph *graph, const Box *box) {
    Kernel *kernel = moving->kernel;
    Rewriter rewriter = rewriter_create(graph, move_indices, moving);
    kernel->box = in_own_indices(moving->decomposition, &moving->whole->box, *box);
    if (kernel->stiff)
        rewrite_kernel(kernel, &rewriter);
    for (int i = 0; i < kernel->outputs.count; i++) {
        KernelOutput *output = &kernel->outputs.items[i];
        output->box = in_own_indices(moving->decomposition, &moving->whole->box, output->box);
        output->value = rewrite(&rewriter, output->value, AS_VALUE);
        if (output->array != NO_ARRAY)
            move_element(&rewriter, output->array, output->indices);
    }
}

// A stiff statement's box numbers its cells, and names one that fails.
static void narrow_statement(Arena *arena, StiffForm *form, const Box *box) {
    Statement *statement = arena_copy(arena, form->statement, sizeof *statement);
    statement->box = *box;
    form->statement = statement;
}

// For a box in the whole grid's indices. NULL if it has nothing to do there. A GPU's kernel takes
// its box at each launch only if it has limits.
static Kernel *kernel_for(Sharer *sharer, const Kernel *whole, const Box *box, bool takes_box) {
    Planner *planner = sharer->planner;
    Graph *graph = planner->graph;
    Moving moving = {sharer->decomposition, whole, .kernel = copy_kernel(planner->arena, whole)};
    Kernel *kernel = moving.kernel;
    FOR_EACH_AXIS (axis, box->axes)
        if (box->low[axis] < whole->box.low[axis] || box->high[axis] > whole->box.high[axis])
            moving.wrapped |= axis_bit(axis);
    graph->location = whole->location;
    if (box_is_empty(box) || !narrow_outputs(&moving, graph, box))
        return NULL;
    rewrite_kernel(kernel, &ranges_create(graph, box)->rewriter);
    move_kernel(&moving, graph, box);
    for (int i = 0; i < kernel->arrays.count; i++)
        kernel->arrays.items[i].layout = planner->plan->slots.items[kernel->arrays.items[i].slot];
    if (kernel->stiff)
        narrow_statement(planner->arena, kernel->stiff, box);
    if (takes_box)
        LIST_APPEND(planner->arena, kernel->limits, (Limit){.axis = last_axis(box->axes)});
    choose_form(planner, kernel);
    list_kernel(planner, kernel);
    return kernel;
}

// The points from which no load leaves the rank's own. The box is in the whole grid's indices.
static Box core_box(const Decomposition *decomposition, const SharedLaunch *launch,
                    const Box *owned) {
    const Kernel *whole = launch->whole;
    Box core = *owned;
    FOR_EACH_AXIS (axis, core.axes) {
        int dimension = dimension_along(decomposition, &whole->box, axis);
        if (dimension == NO_DIMENSION)
            continue;
        bool wraps = decomposition->program->axes[axis].is_periodic;
        int part = decomposition->own.at[dimension];
        int64_t unit = axis == kernel_row_axis(whole) ? CORE_ROW_UNIT : 1;
        int64_t origin = own_origin(decomposition, &whole->box, axis);
        const int64_t *reach = launch->reach.at[dimension];
        if (wraps || part > 0)
            core.low[axis] = origin + round_up(reach[SIDE_LOW], unit);
        int64_t end = smaller(core.high[axis], decomposition->program->axes[axis].size);
        if (wraps || part + 1 < decomposition->parts[dimension])
            core.high[axis] = origin + round_down(end - reach[SIDE_HIGH] - origin, unit);
    }
    return box_overlap(core, &whole->box);
}

static bool can_overlap(const SharedLaunch *launch) {
    const Kernel *whole = launch->whole;
    return launch->has_halos && launch->is_regular && !launch->deep && !whole->result_count &&
           !whole->limits.count && !whole->solve;
}

void make_own_kernels(Sharer *sharer, Step *step) {
    const Decomposition *decomposition = sharer->decomposition;
    SharedLaunch *launch = step->shared;
    const Kernel *whole = launch->whole;
    Box owned = owned_box(decomposition, &whole->box, decomposition->own);
    Box part = box_overlap(owned, &whole->box);
    Box core = can_overlap(launch) ? core_box(decomposition, launch, &owned) : part;
    launch->owned = in_own_indices(decomposition, &whole->box, owned);
    launch->core = in_own_indices(decomposition, &whole->box, core);
    launch->has_core = can_overlap(launch) && !box_is_empty(&core);
    if (launch->deep)
        part = box_with_halo(decomposition, &whole->box, &launch->overrun);
    bool has_two_kernels = launch->has_core &&
                           sharer->planner->inputs->target->family != FAMILY_CPU &&
                           !box_same_range(&core, &part, part.axes);
    launch->rim = kernel_for(sharer, whole, &part, has_two_kernels);
    Kernel *for_core = has_two_kernels ? kernel_for(sharer, whole, &core, false) : launch->rim;
    launch->has_core &= for_core != NULL;
    step->kernel = for_core ? for_core : launch->rim;
}
