// Gives each assignment of a segment a new version, so that copies and swaps cost nothing and no
// later pass has to think of races.
#include "plan/segment.h"

static int *boxed(Segment *segment, int number) {
    return arena_copy(segment->planner->arena, &number, sizeof number);
}

static int own_slot(const Segment *segment, int array) {
    const Planner *planner = segment->planner;
    return array < planner->plan->array_count ? planner->plan->slot_of_array[array] : NO_SLOT;
}

static int add_version(Segment *segment, int array) {
    Planner *planner = segment->planner;
    Version version = {planner->program->arrays.items[array]->name,
                       layout_of_array(planner, array),
                       own_slot(segment, array),
                       AT_ENTRY,
                       AT_ENTRY,
                       AT_ENTRY,
                       .slot = NO_SLOT};
    LIST_APPEND(planner->arena, segment->versions, version);
    return segment->versions.count - 1;
}

// NO_VERSION for a temporary that has not been assigned yet.
static int current_version(Segment *segment, int array) {
    const int *known = map_get(&segment->current, NULL, array);
    if (known || own_slot(segment, array) == NO_SLOT)
        return known ? *known : NO_VERSION;
    int version = add_version(segment, array);
    version_at(segment, version)->slot = own_slot(segment, array);
    map_put(&segment->current, NULL, array, boxed(segment, version));
    LIST_APPEND(segment->planner->arena, segment->touched, array);
    return version;
}

static void set_version(Segment *segment, int array, int version) {
    current_version(segment, array);
    map_put(&segment->current, NULL, array, boxed(segment, version));
}

static int current_view(Segment *segment, int array) {
    Program *program = segment->planner->program;
    int version = current_version(segment, array);
    const Array *model = program->arrays.items[array];
    if (model->source != NO_SOURCE)
        model = program->arrays.items[model->source];
    const int *view = map_get(&segment->views, model, version);
    if (!view) {
        view = boxed(segment, program_add_array(program, *model));
        map_put(&segment->views, model, version, view);
        map_put(&segment->viewed, NULL, *view, boxed(segment, version));
    }
    return *view;
}

int version_of_view(const Segment *segment, int view) {
    return *(const int *)map_get(&segment->viewed, NULL, view);
}

static Node *read_views(Rewriter *rewriter, Node *node, int64_t context) {
    Segment *segment = rewriter->data;
    if (node->op == OP_READ)
        return program_redirect_read(rewriter, node, current_view(segment, node->subject));
    const int *scalar =
        node->op == OP_SCALAR ? map_get(&segment->scalars, NULL, node->subject) : NULL;
    return scalar ? graph_leaf(rewriter->graph, OP_SCALAR, node->type, *scalar)
                  : rewrite_operands(rewriter, node, context);
}

static Node *read_own_points(Segment *segment, int array, Type type) {
    Program *program = segment->planner->program;
    Node read = *program_raw_read(program, current_view(segment, array));
    read.type = type;
    return graph_node(&program->graph, read);
}

static Task *add_task(Segment *segment, const Statement *statement) {
    Arena *arena = segment->planner->arena;
    Task *task = ARENA_NEW(arena, Task);
    *task = (Task){*statement, NO_VERSION, .base = NO_VERSION, .replaced = NO_VERSION};
    LIST_APPEND(arena, segment->tasks, task);
    return task;
}

static Task *add_array_task(Segment *segment, const Statement *statement) {
    Task *task = add_task(segment, statement);
    task->replaced = current_version(segment, statement->target);
    task->version = add_version(segment, statement->target);
    set_version(segment, statement->target, task->version);
    return task;
}

static void add_whole_store(Segment *segment, const Statement *cause, int array, Node *value) {
    const Box *box = &segment->planner->program->arrays.items[array]->box;
    Statement store = {STATEMENT_STORE, cause->location,      array, *box,
                       .value = value,  .solve = cause->solve};
    add_array_task(segment, &store);
}

Node *store_in_temporary(Segment *segment, const Statement *cause, const Box *box, Node *value) {
    Program *program = segment->planner->program;
    Storage storage = value->type == TYPE_F32 ? STORAGE_F32 : STORAGE_F64;
    int array = program_add_temporary(program, "let", storage, box);
    add_whole_store(segment, cause, array, value);
    return read_own_points(segment, array, value->type);
}

// A store to most of an array is cheaper as a store to all of it, which needs no base.
static void widen(Segment *segment, Statement *store, const Box *whole) {
    Node *old = read_own_points(segment, store->target, store->value->type);
    FOR_EACH_AXIS (axis, whole->axes)
        if (!box_same_range(&store->box, whole, axis_bit(axis)))
            store->value = graph_guard(segment->planner->graph, axis, store->box.low[axis],
                                       store->box.high[axis], store->value, old);
}

static void add_store(Segment *segment, Statement *store) {
    Planner *planner = segment->planner;
    const Box *whole = &planner->program->arrays.items[store->target]->box;
    bool is_static = store->kind == STATEMENT_STORE && store->limits.count == 0;
    if (!is_static || 2 * box_points(&store->box) < box_points(whole)) {
        Task *task = add_array_task(segment, store);
        task->base = task->replaced;
        return;
    }
    if (!box_equals(&store->box, whole))
        widen(segment, store, whole);
    int copied =
        store->value->op == OP_READ ? version_of_view(segment, store->value->subject) : NO_VERSION;
    if (copied != NO_VERSION &&
        version_at(segment, copied)->layout == layout_of_array(planner, store->target))
        set_version(segment, store->target, copied);
    else
        add_whole_store(segment, store, store->target, store->value);
}

// A scalar that is assigned again gets a new place, and is copied back when the segment ends.
static void add_scalar_task(Segment *segment, Statement *statement) {
    Planner *planner = segment->planner;
    int named = statement->target;
    const Scalar *scalar = &planner->program->scalars.items[named];
    if (scalar->name || scalar->is_reassigned) {
        statement->target = program_add_scalar(planner->program, NULL);
        map_put(&segment->scalars, NULL, named, boxed(segment, statement->target));
        add_set(planner, &segment->sets_last, named,
                graph_leaf(planner->graph, OP_SCALAR, TYPE_F64, statement->target));
    }
    add_task(segment, statement);
}

static void add_statement(Segment *segment, Statement statement) {
    Planner *planner = segment->planner;
    planner->graph->location = statement.location;
    statement.limits.items = arena_copy(planner->arena, statement.limits.items,
                                        sizeof(Limit) * (size_t)statement.limits.count);
    Rewriter rewriter = rewriter_create(planner->graph, read_views, segment);
    statement_rewrite(&statement, &rewriter);
    if (statement_writes_scalar(&statement) && box_is_empty(&statement.box)) {
        Value identity = {.real = reduction_identity(statement.reduction)};
        statement = (Statement){STATEMENT_SET, statement.location, statement.target,
                                .value = graph_constant(planner->graph, TYPE_F64, identity)};
    }
    if (statement_writes_scalar(&statement))
        add_scalar_task(segment, &statement);
    else if (statement.kind == STATEMENT_TRANSFORM)
        add_array_task(segment, &statement);
    else if (!box_is_empty(&statement.box))
        add_store(segment, &statement);
}

// Each array must end with a buffer of its own, so one that shares its version gets a copy.
static void separate_survivors(Segment *segment, const Statement *last) {
    Program *program = segment->planner->program;
    for (int i = 0; i < segment->touched.count; i++) {
        int array = segment->touched.items[i];
        Version *version = version_at(segment, current_version(segment, array));
        version->outlives |= version->home == own_slot(segment, array);
    }
    for (int i = 0; i < segment->touched.count; i++) {
        int array = segment->touched.items[i];
        const Version *version = version_at(segment, current_version(segment, array));
        if (version->outlives && version->home != own_slot(segment, array)) {
            Type type = program_value_type(program, program->arrays.items[array]);
            add_whole_store(segment, last, array, read_own_points(segment, array, type));
        }
        Version *final = version_at(segment, current_version(segment, array));
        final->outlives = true;
        final->home = own_slot(segment, array);
    }
}

void make_versions(Segment *segment, Statement *const *statements, int count) {
    for (int i = 0; i < count; i++)
        add_statement(segment, *statements[i]);
    separate_survivors(segment, statements[count - 1]);
}
