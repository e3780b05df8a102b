// Finds ghost maps. Flattening gives each load near a side an index of its own, which hides that
// neighbouring points load the same elements. So each index is evaluated at every point outside
// the interior, and a map is fitted to what it gives.
#include "base/numbers.h"
#include "ir/fold.h"
#include "plan/ranges.h"
#include "plan/taps.h"

// The load at index `ghost` reads this point of the array.
typedef struct {
    int64_t ghost, point;
} Image;

typedef LIST(Image) ImageList;

// The search along one axis.
typedef struct {
    Graph *graph;
    const Kernel *kernel;
    int axis;
    Ranges *interior;
    LIST(Ranges *) edges; // one for each index outside the interior
    ImageList *images;    // by array
    Map plain_indices;    // by index and array: the offset index that can stand for it
    Ghosts *ghosts;
} Search;

static Ranges *ranges_along(const Search *search, int64_t low, int64_t high) {
    Box box = search->kernel->box;
    box.low[search->axis] = low;
    box.high[search->axis] = high;
    return ranges_create(search->graph, &box);
}

static void add_edges(Search *search, int64_t low, int64_t high) {
    for (int64_t i = low; i < high; i++)
        LIST_APPEND(search->graph->arena, search->edges, ranges_along(search, i, i + 1));
}

static const Box *array_box(const Search *search, int array) {
    return &search->kernel->arrays.items[array].layout->box;
}

static bool is_within(const Box *box, int axis, int64_t index) {
    return index >= box->low[axis] && index < box->high[axis];
}

// Where the index is beyond the array, the load's value is unspecified, so any map will do.
static bool note_images(Search *search, int array, Node *index, int64_t offset) {
    const Box *own = array_box(search, array);
    for (int i = 0; i < search->edges.count; i++) {
        Ranges *edge = search->edges.items[i];
        Interval value = interval_of(edge, specialise(edge, index));
        if (value.low != value.high)
            return false;
        Image image = {edge->box.low[search->axis] + offset, (int64_t)value.low};
        if (!is_within(own, search->axis, image.point) || image.ghost == image.point)
            continue;
        if (is_within(own, search->axis, image.ghost))
            return false;
        LIST_APPEND(search->graph->arena, search->images[array], image);
    }
    return true;
}

static void examine_load(Search *search, const Node *load) {
    AxisSet axes = array_box(search, load->subject)->axes;
    if (!has_axis(axes, search->axis))
        return;
    Node *index = load->operands[axis_rank(axes, search->axis)];
    Node *plain = specialise(search->interior, index);
    int along;
    int64_t offset;
    if (plain == index || map_get(&search->plain_indices, index, load->subject) ||
        !node_is_offset_index(plain, &along, &offset) || along != search->axis)
        return;
    int known = search->images[load->subject].count;
    if (note_images(search, load->subject, index, offset))
        map_put(&search->plain_indices, index, load->subject, plain);
    else
        search->images[load->subject].count = known;
}

static bool fits_slope(const Search *search, int array, Side side, GhostMap *map) {
    const ImageList *images = &search->images[array];
    int64_t low = array_box(search, array)->low[search->axis];
    for (int i = 0; i < images->count; i++) {
        Image image = images->items[i];
        int64_t shift = image.point - map->slope * image.ghost;
        if ((image.ghost < low) != (side == SIDE_LOW))
            continue;
        if (map->exists && map->shift != shift)
            return false;
        *map = (GhostMap){true, map->slope, shift};
    }
    return true;
}

// A wrap, a clamp or a mirror.
static bool fit_side(const Search *search, int array, Side side, GhostMap *map) {
    static const int64_t SLOPES[] = {1, 0, -1};
    for (int i = 0; i < COUNT_OF(SLOPES); i++) {
        *map = (GhostMap){.slope = SLOPES[i]};
        if (fits_slope(search, array, side, map))
            return true;
    }
    return false;
}

// Returns whether both sides have a fit.
static bool fit_array(Search *search, int array) {
    GhostMap maps[2];
    if (!fit_side(search, array, SIDE_LOW, &maps[SIDE_LOW]) ||
        !fit_side(search, array, SIDE_HIGH, &maps[SIDE_HIGH]))
        return false;
    for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++)
        search->ghosts[array].sides[search->axis][side] = maps[side];
    return true;
}

typedef struct {
    const Search *search;
    const bool *has_fit; // by array
} Replacing;

static Node *with_plain_indices(Rewriter *rewriter, Node *node, int64_t context) {
    const Replacing *replacing = rewriter->data;
    const Search *search = replacing->search;
    if (!(node->flags & NODE_READS))
        return node;
    Node *rebuilt = rewrite_operands(rewriter, node, context);
    if (node->op != OP_LOAD || !replacing->has_fit[node->subject])
        return rebuilt;
    AxisSet axes = array_box(search, node->subject)->axes;
    int rank = axis_rank(axes, search->axis);
    Node *plain = has_axis(axes, search->axis)
                      ? map_get(&search->plain_indices, node->operands[rank], node->subject)
                      : NULL;
    Node *indices[MAX_ARRAY_AXES];
    for (int i = 0; i < node->count; i++)
        indices[i] = i == rank && plain ? plain : rebuilt->operands[i];
    return graph_with_operands(rewriter->graph, node, indices);
}

static void search_axis(Search *search, Kernel *kernel) {
    Arena *arena = search->graph->arena;
    NodeList nodes = kernel_nodes(search->graph, kernel);
    for (int i = 0; i < nodes.count; i++)
        if (nodes.items[i]->op == OP_LOAD)
            examine_load(search, nodes.items[i]);
    bool *has_fit = ARENA_ARRAY(arena, bool, kernel->arrays.count);
    for (int i = 0; i < kernel->arrays.count; i++)
        has_fit[i] = fit_array(search, i);
    Rewriter rewriter =
        rewriter_create(search->graph, with_plain_indices, &(Replacing){search, has_fit});
    for (int i = 0; i < kernel->outputs.count; i++)
        kernel->outputs.items[i].value = rewrite(&rewriter, kernel->outputs.items[i].value, 0);
}

Ghosts *introduce_ghosts(Graph *graph, Kernel *kernel, const Box *interior) {
    Arena *arena = graph->arena;
    Ghosts *ghosts = ARENA_ARRAY(arena, Ghosts, kernel->arrays.count);
    FOR_EACH_AXIS (axis, kernel->box.axes) {
        if (box_extent(interior, axis) == 0 ||
            box_same_range(interior, &kernel->box, axis_bit(axis)))
            continue;
        Search search = {graph,
                         kernel,
                         axis,
                         .images = ARENA_ARRAY(arena, ImageList, kernel->arrays.count),
                         .plain_indices = {.arena = arena},
                         .ghosts = ghosts};
        search.interior = ranges_along(&search, interior->low[axis], interior->high[axis]);
        add_edges(&search, kernel->box.low[axis], interior->low[axis]);
        add_edges(&search, interior->high[axis], kernel->box.high[axis]);
        search_axis(&search, kernel);
    }
    return ghosts;
}
