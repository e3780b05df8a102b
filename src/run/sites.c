#include "run/sites.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const Launch *launch;
    Uniforms *uniforms;
    int64_t point[MAX_AXES]; // by axis
} Inspection;

// Generated code keeps a load within its array in the same way.
static int64_t element_index(const Inspection *inspection, int array, int axis, const Node *index) {
    const Box *box = &inspection->launch->kernel->arrays.items[array].layout->box;
    return clamp(uniform_value(inspection->uniforms, index).integer, box->low[axis],
                 box->high[axis] - 1);
}

static Value load_value(const Inspection *inspection, const Node *load) {
    const Layout *layout = inspection->launch->kernel->arrays.items[load->subject].layout;
    int64_t indices[MAX_AXES] = {0};
    FOR_EACH_AXIS (axis, layout->box.axes)
        indices[axis] = element_index(inspection, load->subject, axis,
                                      load->operands[axis_rank(layout->box.axes, axis)]);
    return (Value){.real = storage_load(layout->storage, inspection->launch->arrays[load->subject],
                                        layout_offset(layout, indices))};
}

static Value leaf_value(void *context, const Node *node) {
    const Inspection *inspection = context;
    if (node->op == OP_INDEX)
        return (Value){.integer = inspection->point[node->subject]};
    return node->op == OP_LOAD
               ? load_value(inspection, node)
               : parameter_value(node->type, inspection->launch->parameters[node->subject]);
}

static void note_element(const Inspection *inspection, int number, Site *site, Access *accesses) {
    const TilePart *part = inspection->launch->kernel->part;
    const GridElement *element = &part->elements.items[number];
    for (int place = 0; place < part->tiling->rank; place++) {
        const TileAxis *axis = &part->tiling->axes[place];
        int64_t period = tile_axis_period(axis);
        int64_t index =
            element_index(inspection, element->array, axis->axis, element->indices[place]);
        if (number == 0)
            site->places[place] = period ? modulo(index, period) : index;
        Distances *distances = &accesses[element->array].along[place];
        Span *span = element->is_store ? &distances->stores : &distances->loads;
        *span = span_union(*span,
                           tile_axis_round(axis, span_between(site->places[place], index, period)));
    }
}

static int compare_sites(const void *first, const void *second) {
    const Site *a = first;
    const Site *b = second;
    if (a->places[0] != b->places[0])
        return a->places[0] < b->places[0] ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

int64_t site_count(const Kernel *kernel, const Box *box) {
    Box varying = *box;
    varying.axes = kernel->part->site_axes;
    return (int64_t)box_points(&varying);
}

void find_sites(Sites *sites, const Launch *launch, Uniforms *uniforms) {
    const Kernel *kernel = launch->kernel;
    Inspection inspection = {launch, .uniforms = uniforms};
    uniforms->kernel_leaf = leaf_value;
    uniforms->leaf_context = &inspection;
    memcpy(sites->accesses, kernel->part->accesses, sizeof(Access) * (size_t)kernel->arrays.count);
    int64_t whole[2 * MAX_AXES] = {0};
    box_for_kernel(kernel, &launch->box, whole);
    for (int64_t number = 0; number < sites->count; number++) {
        int64_t box[2 * MAX_AXES];
        narrow_to_site(kernel, whole, number, box);
        for (int i = 0; i < kernel->order.count; i++)
            inspection.point[kernel->order.axes[i]] = box[(ptrdiff_t)2 * i];
        uniform_forget(uniforms);
        sites->items[number] = (Site){.number = number};
        for (int i = 0; i < kernel->part->elements.count; i++)
            note_element(&inspection, i, &sites->items[number], sites->accesses);
    }
    uniforms->leaf_context = NULL;
    qsort(sites->items, (size_t)sites->count, sizeof(Site), compare_sites);
}

const Site *first_site_from(const Sites *sites, int64_t place) {
    int64_t low = 0;
    for (int64_t high = sites->count; low < high;) {
        int64_t middle = (low + high) / 2;
        if (sites->items[middle].places[0] < place)
            low = middle + 1;
        else
            high = middle;
    }
    return sites->items + low;
}

void narrow_to_site(const Kernel *kernel, const int64_t *whole, int64_t number, int64_t *narrowed) {
    for (int place = kernel->order.count; place > 0; place--) {
        ptrdiff_t i = place - 1;
        int64_t extent = whole[2 * i + 1] - whole[2 * i];
        bool varies = has_axis(kernel->part->site_axes, kernel->order.axes[i]);
        narrowed[2 * i] = whole[2 * i] + (varies ? number % extent : 0);
        narrowed[2 * i + 1] = narrowed[2 * i] + (varies ? 1 : extent);
        number /= varies ? extent : 1;
    }
}
