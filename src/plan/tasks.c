// Flattens each task, notes which versions it loads and where, and drops those that nothing needs.
#include "plan/flatten.h"
#include "plan/indices.h"
#include "plan/segment.h"

enum { KERNEL_NODE_LIMIT = 100000 };

const Use *task_use(const Task *task, int version) {
    for (int i = 0; i < task->uses.count; i++)
        if (task->uses.items[i].version == version)
            return &task->uses.items[i];
    return NULL;
}

static Node *load_versions(Rewriter *rewriter, Node *node, int64_t context) {
    if (!(node->flags & NODE_READS))
        return node;
    if (node->op != OP_LOAD)
        return rewrite_operands(rewriter, node, context);
    return program_redirect_read(rewriter, node, version_of_view(rewriter->data, node->subject));
}

// An image stands for a point at the other end of the array.
static bool loads_image(const Planner *planner, Ranges *ranges, const Node *load, const Box *own) {
    const Decomposition *decomposition = planner->inputs->decomposition;
    FOR_EACH_AXIS (axis, decomposition ? own->axes : 0) {
        Interval interval = interval_of(ranges, load->operands[axis_rank(own->axes, axis)]);
        if (has_images(decomposition, own, axis) &&
            (interval.low < 0 || interval.high >= (double)own->high[axis]))
            return true;
    }
    return false;
}

static bool misses_box(Ranges *ranges, const Node *load, AxisSet axes) {
    FOR_EACH_AXIS (axis, axes & ranges->box.axes) {
        Interval interval = interval_of(ranges, load->operands[axis_rank(axes, axis)]);
        if (interval.high < (double)ranges->box.low[axis] ||
            interval.low >= (double)ranges->box.high[axis])
            return true;
    }
    return false;
}

static void find_uses(Segment *segment, Task *task, Ranges *ranges) {
    Planner *planner = segment->planner;
    NodeList nodes = statement_nodes(planner->graph, &task->statement);
    if (nodes.count > KERNEL_NODE_LIMIT)
        fail_at(planner->arena, task->statement.location,
                "this expands to %d operations at each point, past the limit of %d; store parts of "
                "it in fields",
                nodes.count, KERNEL_NODE_LIMIT);
    task->size = nodes.count;
    for (int i = 0; i < nodes.count; i++) {
        const Node *load = nodes.items[i];
        if (load->op != OP_LOAD)
            continue;
        if (!task_use(task, load->subject))
            LIST_APPEND(planner->arena, task->uses, (Use){load->subject, true, true});
        Use *use = (Use *)task_use(task, load->subject);
        const Box *own = &version_at(segment, load->subject)->layout->box;
        bool is_plain = !loads_image(planner, ranges, load, own);
        bool is_centred =
            is_plain && own->axes == task->statement.box.axes && load_is_centred(load, own->axes);
        use->is_centred &= is_centred;
        use->misses_writes &= is_centred || (is_plain && misses_box(ranges, load, own->axes));
    }
}

// Makes the value exactly what a load would give back, so that it can stand for one.
static Node *as_stored(const Planner *planner, Node *value, Storage storage) {
    if (storage == (value->type == TYPE_F32 ? STORAGE_F32 : STORAGE_F64))
        return value;
    return graph_node(planner->graph,
                      (Node){OP_STORED, value->type, (int)storage, .count = 1, .operands = &value});
}

// An extreme is exact in any type, so a number is found in the narrower one. Adding zero turns -0
// into 0, so that the order of the points does not matter.
static Node *for_extreme(Graph *graph, const Statement *statement) {
    Node *value = statement->value;
    if (statement->kind == STATEMENT_REDUCE && value->op == OP_CONVERT &&
        value->operands[0]->type == TYPE_F32)
        value = value->operands[0];
    return graph_binary(graph, OP_ADD, value,
                        graph_constant(graph, value->type, (Value){.real = 0}));
}

// Returns the task as it is for a kernel.
static Task flattened(Segment *segment, Task task) {
    Planner *planner = segment->planner;
    Graph *graph = planner->graph;
    Statement *statement = &task.statement;
    if (task_transforms(&task)) {
        note_transform_uses(segment, &task);
        return task;
    }
    graph->location = statement->location;
    Ranges *ranges = ranges_create(graph, &statement->box);
    const Decomposition *decomposition = planner->inputs->decomposition;
    statement->value = flatten(planner->program, decomposition, ranges, statement->value);
    for (int i = 0; i < MAX_ARRAY_AXES && statement->indices[i]; i++)
        statement->indices[i] =
            flatten(planner->program, decomposition, ranges, statement->indices[i]);
    Rewriter rewriter = rewriter_create(graph, load_versions, segment);
    statement_rewrite(statement, &rewriter);
    if (statement->kind == STATEMENT_STORE)
        statement->value = as_stored(planner, statement->value,
                                     version_at(segment, task.version)->layout->storage);
    if (statement->reduction == REDUCE_MIN || statement->reduction == REDUCE_MAX)
        statement->value = for_extreme(graph, statement);
    find_uses(segment, &task, ranges);
    return task;
}

// A small store that reads points it writes goes through a temporary, to spare a copy of the rest.
static void flatten_task(Segment *segment, Task *task) {
    Task flat = flattened(segment, *task);
    const Use *base = task->base == NO_VERSION ? NULL : task_use(&flat, task->base);
    Statement *statement = &task->statement;
    if (base && !base->misses_writes && statement->limits.count == 0) {
        statement->value =
            store_in_temporary(segment, statement, &statement->box, statement->value);
        Task *first = segment->tasks.items[segment->tasks.count - 1];
        *first = flattened(segment, *first);
        flat = flattened(segment, *task);
    }
    *task = flat;
    LIST_APPEND(segment->planner->arena, segment->tasks, task);
}

void flatten_tasks(Segment *segment) {
    TaskList tasks = segment->tasks;
    segment->tasks = (TaskList){0};
    for (int i = 0; i < tasks.count; i++)
        flatten_task(segment, tasks.items[i]);
}

static bool is_wanted(const Segment *segment, const Task *task) {
    const Version *made = task->version == NO_VERSION ? NULL : version_at(segment, task->version);
    return !made || made->is_needed || made->outlives;
}

// A transform makes both its parts or neither.
static void keep_parts_together(Segment *segment, const Task *real, const Task *imaginary) {
    bool is_needed = is_wanted(segment, real) || is_wanted(segment, imaginary);
    version_at(segment, real->version)->is_needed = is_needed;
    version_at(segment, imaginary->version)->is_needed = is_needed;
}

void drop_dead_tasks(Segment *segment) {
    TaskList *tasks = &segment->tasks;
    int first_kept = tasks->count;
    for (int i = tasks->count - 1; i >= 0; i--) {
        Task *task = tasks->items[i];
        if (task->statement.part == PART_IMAGINARY)
            keep_parts_together(segment, tasks->items[i - 1], task);
        if (!is_wanted(segment, task))
            continue;
        for (int j = 0; j < task->uses.count; j++)
            version_at(segment, task->uses.items[j].version)->is_needed = true;
        if (task->base != NO_VERSION)
            version_at(segment, task->base)->is_needed = true;
        tasks->items[--first_kept] = task;
    }
    if (first_kept > 0)
        *tasks = (TaskList){tasks->items + first_kept, tasks->count - first_kept, 0};
}
