// A launch as a level of fused steps sees it: a value at every point of each array that it stores,
// and the offsets of each load. A queue or ring holds only the planes between those offsets, so
// unlike a kernel's distances they belong to one load, and need not include the point itself.
#include <stdlib.h>

#include "ir/fold.h"
#include "plan/gpu_steps_model.h"
#include "plan/indices.h"
#include "plan/ranges.h"
#include "plan/taps.h"

enum { MOST_PIECES = 400 };

// Cuts an axis into pieces until the index has one offset in each.
typedef struct {
    Graph *graph;
    Box box;
    Node *index;
    int axis;
    int64_t period; // or 0
    int pieces;
    Offsets found;
} Search;

static Node *is_in_box(Graph *graph, const Box *box, const Box *around) {
    AxisSet narrower = 0;
    FOR_EACH_AXIS (axis, box->axes)
        narrower |= box_same_range(box, around, axis_bit(axis)) ? 0 : axis_bit(axis);
    return point_within(graph, box, narrower, NULL);
}

// Outside the output's box the array keeps `before`, or with NULL what it held.
static Node *stored_over(Program *program, const Kernel *kernel, int number, Node *before) {
    Graph *graph = &program->graph;
    const KernelOutput *output = &kernel->outputs.items[number];
    const Layout *layout = kernel->arrays.items[output->array].layout;
    Node *value = kernel->gpu->unmapped_values[number];
    Node *is_stored = is_in_box(graph, &output->box, &layout->box);
    if (node_is_constant(is_stored))
        return value;
    if (!before)
        before =
            centre_load(graph, program_value_type(program, &(Array){.storage = layout->storage}),
                        output->array, layout->box.axes);
    Type wider = value->type == TYPE_F32 ? before->type : TYPE_F64;
    return graph_select(graph, is_stored, graph_convert(graph, wider, value),
                        graph_convert(graph, wider, before));
}

WholeLaunch whole_launch(Program *program, const Kernel *kernel) {
    Arena *arena = program->graph.arena;
    WholeLaunch launch = {kernel, kernel->box, ARENA_ARRAY(arena, Node *, kernel->arrays.count),
                          .offsets = {.arena = arena}};
    for (int i = 0; i < kernel->outputs.count; i++) {
        int array = kernel->outputs.items[i].array;
        launch.values[array] = stored_over(program, kernel, i, launch.values[array]);
        box_include(&launch.box, &kernel->arrays.items[array].layout->box);
    }
    return launch;
}

static bool has_one_offset(const Search *search, int64_t low, int64_t high, int64_t *offset) {
    Box piece = search->box;
    piece.low[search->axis] = low;
    piece.high[search->axis] = high;
    Ranges *ranges = ranges_create(search->graph, &piece);
    Node *index = specialise(ranges, search->index);
    int followed;
    if (node_is_offset_index(index, &followed, offset) && followed == search->axis)
        return true;
    Interval element = interval_of(ranges, index);
    if (high - low > 1 || element.low != element.high)
        return false;
    *offset = (int64_t)element.low - low;
    return true;
}

static bool search_piece(Search *search, int64_t low, int64_t high) {
    int64_t offset;
    if (++search->pieces > MOST_PIECES)
        return false;
    if (!has_one_offset(search, low, high, &offset)) {
        int64_t middle = low + (high - low) / 2;
        return middle > low && search_piece(search, low, middle) &&
               search_piece(search, middle, high);
    }
    if (search->period)
        offset = modulo(offset + search->period / 2, search->period) - search->period / 2;
    search->found = offsets_union(search->found, (Offsets){offset, offset});
    return llabs(offset) <= FURTHEST_TAP;
}

// They are empty where find_offsets fails.
static Offsets search_axis(Program *program, const Box *box, Node *index, int axis) {
    const Offsets none = {INT64_MAX, INT64_MIN};
    const Axis *line = &program->axes[axis];
    Search search = {&program->graph, *box, index, axis, line->is_periodic ? line->size : 0,
                     .found = none};
    bool is_near = search_piece(&search, box->low[axis], box->high[axis]);
    bool varies = search.found.low != search.found.high;
    return is_near && !(line->is_periodic && varies) ? search.found : none;
}

bool find_offsets(Program *program, WholeLaunch *launch, Node *index, int axis, Offsets *offsets) {
    const Offsets *known = map_get(&launch->offsets, index, axis);
    if (!known) {
        Offsets found = search_axis(program, &launch->box, index, axis);
        known = arena_copy(program->graph.arena, &found, sizeof found);
        map_put(&launch->offsets, index, axis, known);
    }
    *offsets = *known;
    return known->low <= known->high;
}
