// A load that no halo can serve, such as a probe or a fixed index, becomes three steps. A kernel
// stores the number of the element that each point wants, the ranks replace those numbers with the
// values, and the load takes the value from its own point.
#include "plan/indices.h"
#include "plan/sharer.h"

// The loads of one array that vary along the same axes.
typedef struct {
    Gather *gather;
    Kernel *asking;
} Errand;

typedef struct {
    Sharer *sharer;
    Planner *planner;
    Kernel *kernel;
    LIST(Errand) errands;
    Map replacements; // by load
    Map taken;        // by layout: how many of its staging slots the kernel has
} Gathering;

static void note_loaded_arrays(Graph *graph, Kernel *kernel) {
    for (int i = 0; i < kernel->arrays.count; i++)
        kernel->arrays.items[i].is_loaded &= kernel->stiff && kernel->arrays.items[i].is_stored;
    NodeList nodes = kernel_nodes(graph, kernel);
    for (int i = 0; i < nodes.count; i++)
        if (nodes.items[i]->op == OP_LOAD)
            kernel->arrays.items[nodes.items[i]->subject].is_loaded = true;
    if (kernel->accumulates)
        kernel->arrays.items[kernel->outputs.items[0].array].is_loaded = true;
}

static Kernel *start_asking(const Gathering *gathering, AxisSet axes) {
    Planner *planner = gathering->planner;
    const Kernel *cause = gathering->kernel;
    Kernel *kernel = ARENA_NEW(planner->arena, Kernel);
    *kernel = (Kernel){cause->location,
                       cause->box,
                       .parallel_axes = axes,
                       .parameters = cause->parameters,
                       .is_hot = cause->is_hot,
                       .solve = cause->solve,
                       .schedule = for_all_kernels(planner->inputs->schedule)};
    kernel->box.axes = axes;
    for (int i = 0; i < planner->inputs->order.count; i++)
        if (has_axis(axes, planner->inputs->order.axes[i]))
            kernel->order.axes[kernel->order.count++] = planner->inputs->order.axes[i];
    // The work space of a stiff kernel has no layout yet, so another array holds its place.
    for (int i = 0; i < cause->arrays.count; i++) {
        KernelArray array = cause->arrays.items[cause->arrays.items[i].layout ? i : i + 1];
        array.is_stored = false;
        LIST_APPEND(planner->arena, kernel->arrays, array);
    }
    return kernel;
}

static Errand errand_for(Gathering *gathering, const Node *load) {
    Arena *arena = gathering->planner->arena;
    int source = gathering->kernel->arrays.items[load->subject].slot;
    for (int i = 0; i < gathering->errands.count; i++) {
        Errand errand = gathering->errands.items[i];
        if (errand.gather->source == source && errand.asking->box.axes == load->axes)
            return errand;
    }
    Errand errand = {ARENA_NEW(arena, Gather), start_asking(gathering, load->axes)};
    *errand.gather = (Gather){gathering->kernel, .source = source};
    LIST_APPEND(arena, gathering->errands, errand);
    return errand;
}

// Kernels share these slots, since each is done with them once it has run.
static KernelArray staging_array(Gathering *gathering, const char *name, const Box *box) {
    Planner *planner = gathering->planner;
    const Layout *layout =
        library_layout(planner, &(Array){name, .storage = STORAGE_F64, .box = *box});
    int *taken = map_get(&gathering->taken, layout, 0);
    if (!taken) {
        taken = ARENA_NEW(planner->arena, int);
        map_put(&gathering->taken, layout, 0, taken);
    }
    int *slot = map_get(&gathering->sharer->staging, layout, *taken);
    if (!slot) {
        slot = ARENA_NEW(planner->arena, int);
        *slot = add_slot(planner, layout);
        map_put(&gathering->sharer->staging, layout, *taken, slot);
    }
    ++*taken;
    return (KernelArray){name, layout, .slot = *slot};
}

// A load beyond the array may give any value.
static Node *element_number(const Gathering *gathering, const Node *load) {
    Graph *graph = gathering->planner->graph;
    const Box *array = &gathering->kernel->arrays.items[load->subject].layout->box;
    Node *number = graph_integer(graph, 0);
    FOR_EACH_AXIS (axis, array->axes) {
        Node *extent = graph_integer(graph, box_extent(array, axis));
        Node *index = graph_binary(graph, OP_SUBTRACT, load->operands[axis_rank(array->axes, axis)],
                                   graph_integer(graph, array->low[axis]));
        if (has_images(gathering->sharer->decomposition, array, axis))
            index = graph_binary(graph, OP_MODULO, index, extent);
        index = index_clamped(graph, index, 0, box_extent(array, axis));
        Node *radix = graph_integer(graph, (int64_t)1 << index_bits(array, axis));
        number =
            graph_binary(graph, OP_ADD, graph_binary(graph, OP_MULTIPLY, number, radix), index);
    }
    return graph_convert(graph, TYPE_F64, number);
}

static void check_gather(const Gathering *gathering, const Node *load) {
    const Kernel *kernel = gathering->kernel;
    const char *name = kernel->arrays.items[load->subject].name;
    if (node_is_running(load))
        fail_at(gathering->planner->arena, kernel->location,
                "this looks up '%s' while it integrates, but ranks each hold only a part of that; "
                "put the table on an axis of its own",
                name);
    if (axis_count(load->axes) > MAX_ARRAY_AXES)
        fail_at(
            gathering->planner->arena, kernel->location,
            "this reads '%s' at indices that vary along more than %d axes, which needs a single "
            "rank",
            name, MAX_ARRAY_AXES);
}

static void add_load(Gathering *gathering, Node *load) {
    Arena *arena = gathering->planner->arena;
    Graph *graph = gathering->planner->graph;
    Kernel *kernel = gathering->kernel;
    check_gather(gathering, load);
    Errand errand = errand_for(gathering, load);
    Kernel *asking = errand.asking;
    KernelArray staged =
        staging_array(gathering, kernel->arrays.items[load->subject].name, &asking->box);
    LIST_APPEND(arena, errand.gather->slots, staged.slot);

    Node *value = centre_load(graph, TYPE_F64, kernel->arrays.count, load->axes);
    LIST_APPEND(arena, kernel->arrays, staged);
    map_put(&gathering->replacements, load, 0, graph_convert(graph, load->type, value));

    KernelOutput output = {asking->arrays.count, .value = element_number(gathering, load),
                           .box = asking->box};
    point_indices(graph, load->axes, NULL, output.indices);
    staged.is_stored = true;
    LIST_APPEND(arena, asking->arrays, staged);
    LIST_APPEND(arena, asking->outputs, output);
}

// Takes the far loads whose indices need no other.
static void find_errands(Gathering *gathering) {
    Arena *arena = gathering->planner->arena;
    HaloSurvey survey = survey_halos(gathering->sharer, gathering->kernel);
    NodeList nodes = kernel_nodes(survey.graph, gathering->kernel);
    Map waiting = {.arena = arena};
    for (int i = 0; i < nodes.count; i++) {
        Node *node = nodes.items[i];
        bool waits = false;
        for (int j = 0; j < node->count; j++)
            waits |= map_get(&waiting, node->operands[j], 0) != NULL;
        bool is_far = !waits && node->op == OP_LOAD && !add_to_halo(&survey, node, &(Halo){0});
        if (is_far)
            add_load(gathering, node);
        if (is_far || waits)
            map_put(&waiting, node, 0, node);
    }
}

static Node *replace_loads(Rewriter *rewriter, Node *node, int64_t context) {
    Node *replacement = map_get(rewriter->data, node, 0);
    return replacement ? replacement : rewrite_operands(rewriter, node, context);
}

void gather_far_loads(Sharer *sharer, Kernel *kernel, Steps *steps) {
    Planner *planner = sharer->planner;
    Map empty = {.arena = planner->arena};
    Gathering gathering = {sharer, planner, kernel, .replacements = empty, .taken = empty};
    for (find_errands(&gathering); gathering.errands.count; find_errands(&gathering)) {
        for (int i = 0; i < gathering.errands.count; i++) {
            Errand errand = gathering.errands.items[i];
            note_loaded_arrays(planner->graph, errand.asking);
            add_step(planner, steps, STEP_LAUNCH)->kernel = errand.asking;
            add_step(planner, steps, STEP_GATHER)->gather = errand.gather;
            list_kernel(planner, errand.asking);
        }
        gathering.errands.count = 0;
        Rewriter rewriter = rewriter_create(planner->graph, replace_loads, &gathering.replacements);
        rewrite_kernel(kernel, &rewriter);
        note_loaded_arrays(planner->graph, kernel);
    }
}
