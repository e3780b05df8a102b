#include "plan/taps.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "ir/fold.h"
#include "plan/indices.h"

// Half of the 48 KiB that a block may declare, since a tile has two buffers. The rest is for
// reductions.
enum { TILE_BYTES = 23 << 10 };

bool load_is_tap(const Kernel *kernel, const Node *load, Tap *tap) {
    AxisSet axes = kernel->arrays.items[load->subject].layout->box.axes;
    *tap = (Tap){load->subject, .type = load->type};
    FOR_EACH_AXIS (axis, axes) {
        int along;
        int64_t *offset = &tap->offsets[axis];
        if (!node_is_offset_index(load->operands[axis_rank(axes, axis)], &along, offset) ||
            along != axis || llabs(*offset) > FURTHEST_TAP)
            return false;
    }
    return true;
}

TapList kernel_taps(Graph *graph, const Kernel *kernel) {
    TapList taps = {0};
    NodeList nodes = kernel_nodes(graph, kernel);
    for (int i = 0; i < nodes.count; i++) {
        Tap tap;
        if (nodes.items[i]->op == OP_LOAD && load_is_tap(kernel, nodes.items[i], &tap))
            LIST_APPEND(graph->arena, taps, tap);
    }
    return taps;
}

Node *tap_load(Graph *graph, const Kernel *kernel, const Tap *tap) {
    AxisSet axes = kernel->arrays.items[tap->array].layout->box.axes;
    Node *indices[MAX_ARRAY_AXES];
    point_indices(graph, axes, tap->offsets, indices);
    return graph_node(graph, (Node){OP_LOAD, tap->type, tap->array, .count = axis_count(axes),
                                    .operands = indices});
}

// The offsets along an axis that a group of taps has.
typedef struct {
    int64_t lowest, highest;
} Reach;

static Reach *reach_with(Map *reaches, const void *key, int64_t tag, int64_t offset) {
    Reach *reach = map_get(reaches, key, tag);
    if (!reach) {
        reach = arena_copy(reaches->arena, &(Reach){offset, offset}, sizeof *reach);
        map_put(reaches, key, tag, reach);
    }
    *reach = (Reach){smaller(reach->lowest, offset), larger(reach->highest, offset)};
    return reach;
}

int64_t taps_span(Arena *arena, const TapList *taps, int axis) {
    Map arrays = {.arena = arena};
    int64_t span = 1;
    for (int i = 0; i < taps->count; i++) {
        const Reach *reach =
            reach_with(&arrays, NULL, taps->items[i].array, taps->items[i].offsets[axis]);
        span = larger(span, reach->highest - reach->lowest + 1);
    }
    return span;
}

// Each array also has a plane in use and one on its way.
int64_t taps_queued(Graph *graph, const Kernel *kernel, const TapList *taps, int axis) {
    Map columns = {.arena = graph->arena};
    int64_t count = 0;
    for (int i = 0; i < kernel->arrays.count; i++)
        count += kernel->arrays.items[i].is_loaded ? 2 : 0;
    for (int i = 0; i < taps->count; i++) {
        Tap column = taps->items[i];
        column.offsets[axis] = 0;
        const Node *key = tap_load(graph, kernel, &column);
        const Reach *known = map_get(&columns, key, 0);
        count -= known ? known->highest - known->lowest : 0;
        const Reach *reach = reach_with(&columns, key, 0, taps->items[i].offsets[axis]);
        count += reach->highest - reach->lowest;
    }
    return count;
}

bool tile_covers(const GpuForm *form, const SharedTile *tile, const Tap *tap) {
    for (int axis = 0; axis < MAX_AXES; axis++)
        if (tap->offsets[axis] != 0 && axis != form->row_axis && axis != form->middle_axis &&
            axis != form->outer_axis)
            return false;
    return tap->array == tile->array;
}

// Returns how many taps lie beside the thread's own column. The tile is at the foremost of them.
static int fit_tile(const GpuForm *form, SharedTile *tile, const TapList *taps) {
    int count = 0;
    for (int i = 0; i < taps->count; i++) {
        const Tap *tap = &taps->items[i];
        int64_t beside[2] = {tap->offsets[form->row_axis],
                             form->middle_axis == NO_AXIS ? 0 : tap->offsets[form->middle_axis]};
        if (!tile_covers(form, tile, tap) || (beside[0] == 0 && beside[1] == 0))
            continue;
        int64_t plane = tap->offsets[form->outer_axis];
        tile->plane = count++ ? larger(tile->plane, plane) : plane;
        tile->type = tap->type;
        for (int j = 0; j < 2; j++) {
            int *halo = &tile->halo[j][beside[j] < 0 ? SIDE_LOW : SIDE_HIGH];
            *halo = (int)larger(*halo, round_up(llabs(beside[j]), j == 0 ? gpu_width(form) : 1));
        }
    }
    tile->width = (int)form->block[form->row_axis] * gpu_width(form) + tile->halo[0][SIDE_LOW] +
                  tile->halo[0][SIDE_HIGH];
    tile->rows = (form->middle_axis == NO_AXIS ? 1 : (int)form->block[form->middle_axis]) +
                 tile->halo[1][SIDE_LOW] + tile->halo[1][SIDE_HIGH];
    return count;
}

void choose_shared_tiles(Arena *arena, const Kernel *kernel, GpuForm *form, const TapList *taps,
                         int fewest) {
    enum { ALIGNMENT = 32 };
    int64_t room = TILE_BYTES;
    for (int i = 0; i < kernel->arrays.count; i++) {
        SharedTile tile = {.array = i};
        if (kernel->arrays.items[i].layout->box.axes != kernel->box.axes ||
            fit_tile(form, &tile, taps) < fewest)
            continue;
        int64_t bytes =
            round_up((int64_t)tile.width * tile.rows * (tile.type == TYPE_F32 ? 4 : 8), ALIGNMENT);
        if (bytes > room)
            continue;
        room -= bytes;
        LIST_APPEND(arena, form->tiles, tile);
    }
}
