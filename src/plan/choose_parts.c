// Chooses which axes ranks cut, and into how many parts, or checks what the user has chosen.
#include <math.h>

#include "plan/sharer.h"

// What a point of a face costs, in points computed. Across a row, it takes a whole cache line.
#define FACE_COST 4.0
#define ROW_FACE_COST 32.0
#define TRANSPOSE_COST 4.0

typedef struct {
    Program *program;
    AxisSet tables; // a stiff integration looks things up along these, so it needs them whole
    bool has_transforms;
} Needs;

static void note_needs(Statement *statement, void *context) {
    Needs *needs = context;
    needs->has_transforms |= statement->transform != NULL;
    NodeList nodes =
        statement->stiff ? statement_nodes(&needs->program->graph, statement) : (NodeList){0};
    for (int i = 0; i < nodes.count; i++) {
        const Node *node = nodes.items[i];
        AxisSet gathered = node->op == OP_GATHER ? (AxisSet)node->subject : 0;
        FOR_EACH_AXIS (axis, gathered)
            if (node_is_running(node->operands[1 + axis_rank(gathered, axis)]))
                needs->tables |= axis_bit(axis);
    }
}

// Loading a field takes statements out of `init`.
static Needs find_needs(Program *program) {
    Needs needs = {.program = program};
    for (int i = 0; i < program->routines.count; i++)
        if (program->routines.items[i]->kind != ROUTINE_INIT)
            block_visit(&program->routines.items[i]->body, note_needs, &needs);
    return needs;
}

// Work counts first, and memory only between equals.
typedef struct {
    AxisSet axes;
    double work, bytes;
} Weight;

// A statement with limits is taken to be small, as the store of one sample of a record is.
static void add_work(Statement *statement, void *context) {
    Weight *weight = context;
    if (statement->box.axes == weight->axes && statement->limits.count == 0)
        weight->work += box_points(&statement->box);
}

static Weight weigh(const Program *program, AxisSet axes) {
    Weight weight = {.axes = axes};
    for (int i = 0; i < program->routines.count; i++)
        if (routine_is_hot(program->routines.items[i]))
            block_visit(&program->routines.items[i]->body, add_work, &weight);
    for (int i = 0; i < program_field_arrays(program); i++) {
        const Array *array = program->arrays.items[i];
        if (array->box.axes == axes)
            weight.bytes += box_points(&array->box) * storage_bytes(array->storage);
    }
    return weight;
}

// The axes of the heaviest fields among those that span all the required ones, or none.
static AxisSet grid_axes(const Program *program, AxisSet required, AxisSet excluded) {
    Weight best = {0};
    Map seen = {.arena = program->graph.arena};
    for (int i = 0; i < program->fields.count; i++) {
        AxisSet axes = program->arrays.items[program->fields.items[i].first_array]->box.axes;
        if ((required & ~axes) || !(axes & ~excluded) || map_get(&seen, NULL, axes))
            continue;
        map_put(&seen, NULL, axes, program);
        Weight weight = weigh(program, axes);
        if (weight.work > best.work || (weight.work == best.work && weight.bytes > best.bytes))
            best = weight;
    }
    return best.axes & ~excluded;
}

static const char *axis_list(const Decomposition *decomposition) {
    Text text = {.arena = decomposition->program->graph.arena};
    for (int i = 0; i < decomposition->count; i++)
        text_format(&text, "%s%s", i ? ", " : "",
                    decomposition->program->axes[decomposition->axes[i]].name);
    return decomposition->count ? text_string(&text) : "none";
}

typedef struct {
    Decomposition *decomposition;
    bool has_transforms;
    int row_axis;
    int trial[DIMENSIONS];
    double least_cost;
} Search;

static const Axis *axis_at(const Search *search, int place) {
    const Decomposition *decomposition = search->decomposition;
    return &decomposition->program->axes[decomposition->axes[place % decomposition->count]];
}

static double part_extent(const Search *search, int dimension, bool is_turned) {
    return (double)divide_up(axis_at(search, dimension + is_turned)->size,
                             search->trial[dimension]);
}

static double part_points(const Search *search, bool is_turned) {
    double points = 1;
    for (int dimension = 0; dimension < search->decomposition->count; dimension++)
        points *= part_extent(search, dimension, is_turned);
    return points;
}

// Each dimension that is cut costs a transpose, and the last more than one.
static double trial_cost(const Search *search) {
    int count = search->decomposition->count;
    double points = part_points(search, false);
    if (search->has_transforms)
        points = fmax(points, part_points(search, true));
    double cost = points;
    for (int dimension = 0; dimension < count; dimension++) {
        int parts = search->trial[dimension];
        int faces = parts == 2 && !axis_at(search, dimension)->is_periodic ? 1 : 2;
        bool is_row = search->decomposition->axes[dimension] == search->row_axis;
        if (parts > 1)
            cost += faces * (is_row ? ROW_FACE_COST : FACE_COST) * points /
                    part_extent(search, dimension, false);
        if (parts > 1 && search->has_transforms)
            cost += (dimension + 1 == count ? 2 : 1) * TRANSPOSE_COST * points;
    }
    return cost;
}

// Of equal costs, the one that cuts the first axes most comes first.
static void try_parts(Search *search, int dimension, int ranks) {
    if (dimension + 1 < search->decomposition->count) {
        for (int rest = 1; rest <= ranks; rest++) {
            search->trial[dimension] = ranks / rest;
            if (ranks % rest == 0)
                try_parts(search, dimension + 1, rest);
        }
        return;
    }
    search->trial[dimension] = ranks;
    double cost = trial_cost(search);
    if (cost >= search->least_cost * (1 - 1e-9))
        return;
    search->least_cost = cost;
    for (int i = 0; i <= dimension; i++)
        search->decomposition->parts[i] = search->trial[i];
}

static void search_parts(Decomposition *decomposition, bool has_transforms) {
    Search search = {decomposition, has_transforms, .least_cost = INFINITY};
    AxisOrder order = axis_order_choose(decomposition->program, NULL);
    for (int i = 0; i < order.count; i++)
        for (int dimension = 0; dimension < decomposition->count; dimension++)
            if (decomposition->axes[dimension] == order.axes[i])
                search.row_axis = order.axes[i];
    try_parts(&search, 0, decomposition->rank_count);
}

static const char TABLES_STAY_WHOLE[] =
    "; an axis along which a stiff integration looks things up is never cut";

static void take_parts(Decomposition *decomposition, const DecompositionRequest *request,
                       AxisSet tables) {
    Arena *arena = decomposition->program->graph.arena;
    if (request->part_count != larger(decomposition->count, 1))
        arena_fail(arena, "parts needs a count for each axis of the grid (%s), but has %d%s",
                   axis_list(decomposition), request->part_count, tables ? TABLES_STAY_WHOLE : "");
    double product = 1;
    for (int i = 0; i < request->part_count; i++)
        product *= decomposition->parts[i] = request->parts[i];
    if (product != decomposition->rank_count)
        arena_fail(arena, "parts cuts the grid into %.0f, but there %s %d rank%s", product,
                   request->rank_count == 1 ? "is" : "are", request->rank_count,
                   request->rank_count == 1 ? "" : "s");
}

static AxisSet axes_with_ranges(const DecompositionRequest *request) {
    AxisSet axes = 0;
    for (int axis = 0; axis < MAX_AXES; axis++)
        axes |= request->ranges[axis] ? axis_bit(axis) : 0;
    return axes;
}

static int typical_rank(const Decomposition *decomposition) {
    Place place;
    for (int dimension = 0; dimension < DIMENSIONS; dimension++)
        place.at[dimension] = decomposition->parts[dimension] > 2;
    return rank_at(decomposition, place);
}

// A store is computed where its target is. A snapshot may take over its source's buffer.
static void place_statement(Statement *statement, void *context) {
    const Program *program = context;
    Targets targets = statement_targets(statement);
    if (targets.count == 0)
        return;
    const Array *array = program->arrays.items[targets.items[0]];
    while (array->source != NO_SOURCE)
        array = program->arrays.items[array->source];
    statement->box.placement = array->box.placement;
}

Decomposition *decompose(Program *program, const DecompositionRequest *request) {
    Arena *arena = program->graph.arena;
    Decomposition *decomposition = ARENA_NEW(arena, Decomposition);
    *decomposition =
        (Decomposition){program, request->rank, request->rank_count, .parts = {1, 1, 1}};
    Needs needs = find_needs(program);
    AxisSet ranged = axes_with_ranges(request);
    AxisSet axes = grid_axes(program, ranged, needs.tables);
    FOR_EACH_AXIS (axis, axes)
        decomposition->axes[decomposition->count++] = axis;
    if (ranged & ~axes)
        arena_fail(arena, "ranges were given for axes that no one field spans%s",
                   needs.tables ? TABLES_STAY_WHOLE : "");
    if (ranged && request->part_count)
        arena_fail(arena, "both ranges and the option parts were given; leave out one of the two");
    if (ranged)
        take_callers_ranges(decomposition, request);
    else if (request->part_count)
        take_parts(decomposition, request, needs.tables);
    else if (axes)
        search_parts(decomposition, needs.has_transforms);
    else
        decomposition->parts[0] = request->rank_count;
    if (request->rank == TYPICAL_RANK)
        decomposition->rank = typical_rank(decomposition);
    decomposition->own = place_of_rank(decomposition, decomposition->rank);
    if (request->rank_count > 1)
        turn_spectra(program, decomposition);
    for (int i = 0; i < program->routines.count; i++)
        block_visit(&program->routines.items[i]->body, place_statement, program);
    return decomposition;
}
