// Makes a kernel of a group of tasks: values pass between them in registers, versions become array
// arguments, and whatever the host can work out becomes a parameter.
#include "plan/indices.h"
#include "plan/segment.h"
#include "plan/stiff_form.h"

typedef struct {
    Segment *segment;
    Planner *planner;
    Kernel *kernel;
    Map made;   // by version: its value, if an earlier task of the kernel computes it
    Map arrays; // by slot: its place among the kernel's
    Rewriter rewriter;
} Building;

// Where a kernel keeps its expressions, none of which is NULL.
static NodePlaces kernel_expressions(Arena *arena, const Kernel *kernel) {
    NodePlaces places = {0};
    for (int i = 0; i < kernel->outputs.count; i++) {
        KernelOutput *output = &kernel->outputs.items[i];
        LIST_APPEND(arena, places, &output->value);
        for (int j = 0; j < MAX_ARRAY_AXES && output->indices[j]; j++)
            LIST_APPEND(arena, places, &output->indices[j]);
    }
    if (kernel->stiff)
        LIST_APPEND(arena, places, &kernel->stiff->expressions);
    if (kernel->stiff && kernel->stiff->mask)
        LIST_APPEND(arena, places, &kernel->stiff->mask);
    return places;
}

NodeList kernel_nodes(Graph *graph, const Kernel *kernel) {
    NodePlaces places = kernel_expressions(graph->arena, kernel);
    NodeList roots = {0};
    for (int i = 0; i < places.count; i++)
        LIST_APPEND(graph->arena, roots, *places.items[i]);
    return graph_reachable(graph, roots.items, roots.count);
}

void rewrite_kernel(Kernel *kernel, Rewriter *rewriter) {
    NodePlaces places = kernel_expressions(rewriter->graph->arena, kernel);
    for (int i = 0; i < places.count; i++)
        *places.items[i] = rewrite(rewriter, *places.items[i], 0);
}

static bool is_for_gpu(const Planner *planner) {
    return planner->inputs->target->family != FAMILY_CPU;
}

int place_of_array(Kernel *kernel, Map *places, KernelArray array) {
    const int *place = map_get(places, NULL, array.slot);
    if (place)
        return *place;
    map_put(places, NULL, array.slot,
            arena_copy(places->arena, &kernel->arrays.count, sizeof(int)));
    LIST_APPEND(places->arena, kernel->arrays, array);
    return kernel->arrays.count - 1;
}

Node *add_parameter(Graph *graph, Kernel *kernel, Node *value) {
    LIST_APPEND(graph->arena, kernel->parameters, value);
    return graph_leaf(graph, OP_PARAMETER, value->type, kernel->parameters.count - 1);
}

static int array_for(Building *building, int number) {
    const Version *version = version_at(building->segment, number);
    return place_of_array(building->kernel, &building->arrays,
                          (KernelArray){version->name, version->layout, .slot = version->slot});
}

static Node *for_kernel(Rewriter *rewriter, Node *node, int64_t context) {
    Building *building = rewriter->data;
    Kernel *kernel = building->kernel;
    if (node_is_uniform(node))
        return node_is_constant(node) ? node : add_parameter(rewriter->graph, kernel, node);
    if (node->op != OP_LOAD)
        return rewrite_operands(rewriter, node, context);
    Node *made = map_get(&building->made, NULL, node->subject);
    if (made)
        return made;
    int array = array_for(building, node->subject);
    kernel->arrays.items[array].is_loaded = true;
    return program_redirect_read(rewriter, node, array);
}

// Follows the strides of the largest array, one that is stored if there is a tie.
static AxisOrder choose_order(const Building *building, const Group *group) {
    const Layout *largest = NULL;
    for (int i = 0; i < group->tasks.count; i++) {
        const Task *task = group->tasks.items[i];
        for (int j = -1; j < task->uses.count; j++) {
            int version = j < 0 ? task->version : task->uses.items[j].version;
            const Layout *layout =
                version == NO_VERSION ? NULL : version_at(building->segment, version)->layout;
            if (layout && !(layout->box.axes & ~group->box.axes) &&
                (!largest || axis_count(layout->box.axes) > axis_count(largest->box.axes)))
                largest = layout;
        }
    }
    AxisOrder order = {0};
    FOR_EACH_AXIS (axis, group->box.axes & ~(largest ? largest->box.axes : 0))
        order.axes[order.count++] = axis;
    AxisOrder inner = largest ? layout_axis_order(largest) : (AxisOrder){0};
    for (int i = 0; i < inner.count; i++)
        order.axes[order.count++] = inner.axes[i];
    return order;
}

static void make_reduction(Building *building, const Statement *statement, KernelOutput *output) {
    Graph *graph = building->planner->graph;
    Node *identity = graph_constant(graph, output->value->type,
                                    (Value){.real = reduction_identity(output->reduction)});
    FOR_EACH_AXIS (axis, statement->box.axes) {
        if (box_same_range(&statement->box, &building->kernel->box, axis_bit(axis)))
            continue;
        Node *is_inside = index_within(graph, graph_leaf(graph, OP_INDEX, TYPE_INDEX, axis),
                                       statement->box.low[axis], statement->box.high[axis]);
        output->value = graph_select(graph, is_inside, output->value, identity);
    }
    output->combines = true;
    output->box = building->kernel->box;
    output->result = building->kernel->result_count++;
    output->scalar = statement->target;
}

// Threads may split only the axes along which they then write different elements. Where the element
// changes along a CPU's row, accumulating is an ordinary load and store.
static void make_accumulation(Building *building, const Statement *statement,
                              KernelOutput *output) {
    Graph *graph = building->planner->graph;
    Kernel *kernel = building->kernel;
    AxisSet varying = 0;
    int count = 0;
    kernel->parallel_axes = 0;
    kernel->accumulates = true;
    for (; count < MAX_ARRAY_AXES && statement->indices[count]; count++) {
        Node *index = output->indices[count] =
            rewrite(&building->rewriter, statement->indices[count], 0);
        varying |= index->axes;
        kernel->parallel_axes |= index->op == OP_INDEX ? index->axes : 0;
    }
    kernel->arrays.items[output->array].is_loaded = true;
    output->combines = is_for_gpu(building->planner) || !has_axis(varying, kernel_row_axis(kernel));
    if (output->combines)
        return;
    Node *total = graph_node(graph, (Node){OP_LOAD, TYPE_F64, output->array, .count = count,
                                           .operands = output->indices});
    output->value =
        graph_binary(graph, reduction_operator(output->reduction), total, output->value);
}

static void add_task_to_kernel(Building *building, const Task *task) {
    const Statement *statement = &task->statement;
    Kernel *kernel = building->kernel;
    KernelOutput output = {NO_ARRAY, .value = rewrite(&building->rewriter, statement->value, 0),
                           .box = statement->box, .reduction = statement->reduction};
    if (task->version != NO_VERSION) {
        map_put(&building->made, NULL, task->version, output.value);
        if (version_at(building->segment, task->version)->slot == NO_SLOT)
            return;
        output.array = array_for(building, task->version);
        kernel->arrays.items[output.array].is_stored = true;
    }
    if (statement->kind == STATEMENT_REDUCE)
        make_reduction(building, statement, &output);
    else if (statement->kind == STATEMENT_ACCUMULATE)
        make_accumulation(building, statement, &output);
    else
        point_indices(building->planner->graph, statement->box.axes, NULL, output.indices);
    LIST_APPEND(building->planner->arena, kernel->outputs, output);
}

void choose_form(Planner *planner, Kernel *kernel) {
    if (kernel->stiff)
        choose_stiff_form(planner, kernel);
    else if (is_for_gpu(planner))
        choose_gpu_form(planner, kernel);
    else
        kernel->form = choose_cpu_form(planner, kernel);
}

void list_kernel(Planner *planner, Kernel *kernel) {
    LIST_APPEND(planner->arena, planner->routine->kernels, kernel);
    for (int i = 0; i < kernel->arrays.count; i++)
        LIST_APPEND(planner->arena, planner->routine->slots, kernel->arrays.items[i].slot);
}

Kernel *build_kernel(Segment *segment, const Group *group) {
    Planner *planner = segment->planner;
    const Statement *first = &group->tasks.items[0]->statement;
    Kernel *kernel = ARENA_NEW(planner->arena, Kernel);
    Building building = {segment, planner, kernel, .made = {.arena = planner->arena},
                         .arrays = {.arena = planner->arena}};
    building.rewriter = rewriter_create(planner->graph, for_kernel, &building);
    planner->graph->location = first->location;
    *kernel = (Kernel){first->location,
                       group->box,
                       first->limits,
                       choose_order(&building, group),
                       .parallel_axes = group->box.axes,
                       .is_hot = planner->is_hot,
                       .solve = first->solve,
                       .schedule = for_all_kernels(planner->inputs->schedule)};
    if (planner->numbers_kernels)
        kernel->schedule.kernel = ++planner->plan->numbered_kernels;
    for (int i = 0; i < group->tasks.count; i++) {
        add_task_to_kernel(&building, group->tasks.items[i]);
        kernel->solve = group->tasks.items[i]->statement.solve ? kernel->solve : NULL;
    }
    if (!planner->is_whole_of_many || !is_for_gpu(planner))
        choose_form(planner, kernel);
    return kernel;
}
