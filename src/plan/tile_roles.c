// Decides how each kernel can take part in time tiles.
#include "plan/indices.h"
#include "plan/tile_model.h"

static AxisSet tiled_axes(const Tiling *tiling) {
    AxisSet axes = 0;
    for (int place = 0; place < tiling->rank; place++)
        axes |= axis_bit(tiling->axes[place].axis);
    return axes;
}

static bool spans_tiled_axes(const Tiling *tiling, const KernelArray *array) {
    return !(tiled_axes(tiling) & ~array->layout->box.axes);
}

// The rounding of a sum would depend on the tiles.
static bool has_only_extremes(const Kernel *kernel) {
    for (int i = 0; i < kernel->outputs.count; i++) {
        const KernelOutput *output = &kernel->outputs.items[i];
        if (output->array == NO_ARRAY && output->reduction != REDUCE_MIN &&
            output->reduction != REDUCE_MAX)
            return false;
    }
    return true;
}

static void make_dense(Planner *planner, const Kernel *kernel, TilePart *part) {
    part->role = ROLE_DENSE;
    for (int place = 0; place < part->tiling->rank; place++) {
        const TileAxis *axis = &part->tiling->axes[place];
        const Distances *distances =
            kernel_distances(planner->program, kernel, axis->axis, tile_axis_period(axis));
        for (int i = 0; i < kernel->arrays.count; i++)
            part->accesses[i].along[place] =
                spans_tiled_axes(part->tiling, &kernel->arrays.items[i])
                    ? (Distances){tile_axis_round(axis, distances[i].loads),
                                  tile_axis_round(axis, distances[i].stores)}
                    : (Distances){FAR_SPAN, FAR_SPAN};
        while (kernel->order.axes[part->places[place]] != axis->axis)
            part->places[place]++;
    }
}

static void note_element(Planner *planner, const Kernel *kernel, const Node *element,
                         bool is_store) {
    TilePart *part = kernel->part;
    const Tiling *tiling = part->tiling;
    Access *access = &part->accesses[element->subject];
    AxisSet axes = kernel->arrays.items[element->subject].layout->box.axes;
    if (!spans_tiled_axes(tiling, &kernel->arrays.items[element->subject])) {
        access->is_own &= axes == kernel->box.axes && load_is_centred(element, axes);
        for (int place = 0; place < tiling->rank && !access->is_own; place++)
            access->along[place] = (Distances){FAR_SPAN, FAR_SPAN};
        return;
    }
    GridElement on_grid = {element->subject, .is_store = is_store};
    for (int place = 0; place < tiling->rank; place++)
        on_grid.indices[place] = element->operands[axis_rank(axes, tiling->axes[place].axis)];
    LIST_APPEND(planner->arena, part->elements, on_grid);
    access->is_own = false;
}

static void find_site_inputs(Planner *planner, TilePart *part) {
    Arena *arena = planner->arena;
    NodeList roots = {0};
    for (int i = 0; i < part->elements.count; i++)
        for (int place = 0; place < part->tiling->rank; place++)
            LIST_APPEND(arena, roots, part->elements.items[i].indices[place]);
    NodeList nodes = graph_reachable(planner->graph, roots.items, roots.count);
    for (int i = 0; i < nodes.count; i++) {
        part->site_axes |= nodes.items[i]->axes;
        if (nodes.items[i]->op == OP_PARAMETER)
            LIST_APPEND(arena, part->site_parameters, nodes.items[i]->subject);
        if (nodes.items[i]->op == OP_LOAD)
            LIST_APPEND(arena, part->site_arrays, nodes.items[i]->subject);
    }
}

static bool stores_only_own_points(const Kernel *kernel) {
    for (int i = 0; i < kernel->arrays.count; i++)
        if (kernel->arrays.items[i].is_stored && !kernel->part->accesses[i].is_own)
            return false;
    return true;
}

// A scatter's site is the element that it adds to, so sources that meet there keep their order.
static void try_sparse(Planner *planner, const Kernel *kernel, TilePart *part) {
    for (int i = 0; i < kernel->arrays.count; i++)
        part->accesses[i].is_own = true;
    for (int i = 0; i < kernel->outputs.count; i++) {
        KernelOutput *output = &kernel->outputs.items[i];
        note_element(planner, kernel,
                     &(Node){OP_LOAD, .subject = output->array, .operands = output->indices}, true);
    }
    bool scatters = part->elements.count > 0;
    NodeList nodes = kernel_nodes(planner->graph, kernel);
    for (int i = 0; i < nodes.count; i++)
        if (nodes.items[i]->op == OP_LOAD)
            note_element(planner, kernel, nodes.items[i], false);
    find_site_inputs(planner, part);
    if (scatters)
        part->site_axes = kernel->box.axes;
    Box sites = kernel->box;
    sites.axes = part->site_axes;
    if (part->elements.count == 0 || (!scatters && !stores_only_own_points(kernel)))
        return;
    part->has_too_many_sites = box_points(&sites) > (double)part->tiling->most_sites;
    if (!part->has_too_many_sites)
        part->role = ROLE_SPARSE;
}

void assign_tile_roles(Planner *planner, const Tiling *tiling) {
    for (int i = 0; i < tiling->kernels.count; i++) {
        Kernel *kernel = tiling->kernels.items[i];
        TilePart *part = kernel->part = ARENA_NEW(planner->arena, TilePart);
        *part = (TilePart){tiling, i, ROLE_APART,
                           .accesses = ARENA_ARRAY(planner->arena, Access, kernel->arrays.count)};
        if (!kernel->is_hot)
            continue;
        if (!(tiled_axes(tiling) & ~kernel->parallel_axes) && has_only_extremes(kernel))
            make_dense(planner, kernel, part);
        else if (kernel->result_count == 0)
            try_sparse(planner, kernel, part);
        if (part->role == ROLE_APART)
            continue;
        part->variant = arena_copy(planner->arena, kernel, sizeof *kernel);
        part->variant->form = choose_tiled_form(planner, kernel);
    }
}
