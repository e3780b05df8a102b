// The model that chooses how a CPU runs a kernel, where the schedule does not say.
#include <math.h>

#include "base/numbers.h"
#include "ir/fold.h"
#include "plan/cost.h"
#include "plan/interior.h"
#include "plan/segment.h"
#include "plan/time_tiles.h"

enum {
    SHORTEST_VECTOR_ROW = 3,
    INDEX_NODES = 500, // with more of these, vectors gain little and compile slowly
    UNROLL = 4,
    UNROLLED_NODES = 200,    // more than this spills registers
    NODES_PER_REGISTER = 8,  // in a time tile, where sharing loads is worth a few spills
    REGISTERS_PER_PLANE = 8, // of a 3-D time tile: its row, its neighbours and its sums
    UNROLLED_STREAMS = 12,   // arrays times rows; more than this overwhelm the prefetchers
    EDGE_NODES = 6000,       // what the compiler takes about a second for
    MOST_EDGES = 24,
    WORK_PER_THREAD = 10000, // vector additions that outweigh waking a thread
    STRIP_BYTES = 16384,
    PREFETCH_LINES = 8,
    TILED_PREFETCH_LINES = 3,
    WIDE_SPAN = 5,
    CROWD = 10,      // arrays
    FEW_POINTS = 512 // a solve has many kernels this small, which should compile quickly
};

typedef struct {
    const Kernel *kernel;
    ScheduleView schedule;
    const Target *target;
    KernelCost cost;
    int row_axis, element_bytes;
    bool is_in_tile;
} Model;

// A store whose element is computed may hit one element twice in a vector.
static bool can_use_vectors(const Model *model) {
    const Kernel *kernel = model->kernel;
    for (int i = 0; i < kernel->outputs.count; i++) {
        Node *const *indices = kernel->outputs.items[i].indices;
        for (int j = 0; j < MAX_ARRAY_AXES && indices[j]; j++)
            if (has_axis(indices[j]->axes, model->row_axis) && indices[j]->op != OP_INDEX)
                return false;
    }
    return box_extent(&kernel->box, model->row_axis) >= SHORTEST_VECTOR_ROW;
}

// How many places along an axis the loads of one array cover, or 0 if it does not vary along it.
static int64_t load_span(const Model *model, int array, int along) {
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    for (int i = 0; i < model->cost.loads.count; i++) {
        const Node *load = model->cost.loads.items[i];
        for (int j = 0; j < load->count && load->subject == array; j++) {
            int axis;
            int64_t offset;
            if (node_is_offset_index(load->operands[j], &axis, &offset) && axis == along) {
                lowest = smaller(lowest, offset);
                highest = larger(highest, offset);
            }
        }
    }
    return highest < lowest ? 0 : highest - lowest + 1;
}

static int64_t widest_span(const Model *model, int axis) {
    int64_t widest = 0;
    for (int i = 0; i < model->kernel->arrays.count; i++)
        widest = larger(widest, load_span(model, i, axis));
    return widest;
}

static bool reuses_along(const Model *model, int axis) {
    return widest_span(model, axis) > 1;
}

static bool can_afford_unroll(const Model *model, int64_t unroll) {
    if (model->is_in_tile && model->kernel->order.count == 3 &&
        unroll * REGISTERS_PER_PLANE > model->target->vector_registers)
        return false;
    if (model->is_in_tile && !model->kernel->form.is_crowded)
        return unroll * model->cost.size <=
               larger(UNROLLED_NODES,
                      NODES_PER_REGISTER * (int64_t)model->target->vector_registers);
    return unroll * model->cost.size <= UNROLLED_NODES &&
           unroll * model->kernel->arrays.count <= UNROLLED_STREAMS;
}

static int choose_unroll(const Model *model, const CpuForm *form) {
    const Kernel *kernel = model->kernel;
    int axis = kernel->order.axes[0];
    if (kernel->order.count < 2 || kernel->order.count > 3 ||
        kernel->parallel_axes != kernel->box.axes)
        return 1;
    int64_t unroll = kernel->is_hot && form->lanes > 1 && reuses_along(model, axis) ? UNROLL : 1;
    while (unroll > 1 && !can_afford_unroll(model, unroll))
        unroll /= 2;
    unroll = schedule_choose(model->schedule, KEY_UNROLL, unroll);
    return (int)larger(1, smaller(unroll, box_extent(&form->interior, axis)));
}

// The planes that neighbouring values of the outermost index share should stay in level 2.
static int64_t choose_tile(const Model *model, const CpuForm *form) {
    const Kernel *kernel = model->kernel;
    double bytes_per_row = 0;
    for (int i = 0; i < kernel->arrays.count; i++) {
        int64_t planes = larger(load_span(model, i, kernel->order.axes[0]), 1) + form->unroll - 1;
        bytes_per_row += (double)(planes * box_extent(&kernel->box, model->row_axis)) *
                         storage_bytes(kernel->arrays.items[i].layout->storage);
    }
    int64_t rows = box_extent(&kernel->box, kernel->order.axes[1]);
    int64_t fitting =
        (int64_t)fmax(8, 0.6 * (double)model->target->level2_bytes / fmax(bytes_per_row, 1));
    bool pays = fitting < rows && reuses_along(model, kernel->order.axes[0]);
    return schedule_choose(model->schedule, KEY_TILE, pays ? evened(fitting, rows) : 0);
}

// Strips keep the rows that neighbouring values of the middle index share in level 1.
static int64_t choose_strip(const Model *model, const CpuForm *form) {
    int64_t vectors = divide_up(box_extent(&model->kernel->box, model->row_axis), form->lanes);
    int64_t strips = divide_up(vectors * form->lanes * model->element_bytes, STRIP_BYTES);
    bool pays = strips > 1 && form->lanes > 1 && reuses_along(model, model->kernel->order.axes[1]);
    return form->lanes *
           schedule_choose(model->schedule, KEY_STRIP, pays ? divide_up(vectors, strips) : 0);
}

static bool choose_own_edges(const Model *model, const CpuForm *form) {
    const Box *box = &model->kernel->box;
    int axis = model->row_axis;
    int64_t points =
        round_up(box->high[axis], form->lanes) - round_down(box->low[axis], form->lanes);
    int64_t edges = (points - box_extent(&form->interior, axis)) / form->lanes;
    bool is_affordable = edges * model->cost.size * (form->unroll + 1) <= EDGE_NODES;
    return form->lanes > 1 && edges <= MOST_EDGES &&
           schedule_choose(model->schedule, KEY_EDGES, is_affordable);
}

// Stores of less than a cache line combine only while there are few streams of them. Halves of
// lines of the library's arrays are stored in pairs.
static bool can_stream(const Model *model, const CpuForm *form) {
    int64_t bytes_at_once = 2 * (int64_t)model->target->vector_bytes;
    bool stores_anew = false;
    for (int i = 0; i < model->kernel->arrays.count; i++) {
        const KernelArray *array = &model->kernel->arrays.items[i];
        stores_anew |= !array->is_loaded;
        if (!array->is_loaded && !array->layout->is_padded)
            bytes_at_once = model->target->vector_bytes;
    }
    return stores_anew &&
           (bytes_at_once >= CACHE_LINE || model->cost.stores * form->unroll <= UNROLL);
}

static void choose_memory_hints(const Model *model, CpuForm *form) {
    const Target *target = model->target;
    bool is_in_memory = model->cost.footprint > (double)target->last_level_bytes;
    form->streams =
        form->lanes > 1 && target->has_streaming_stores &&
        schedule_choose(model->schedule, KEY_NONTEMPORAL, is_in_memory && can_stream(model, form));
    if (form->lanes > 1)
        form->prefetch = CACHE_LINE * schedule_choose(model->schedule, KEY_PREFETCH,
                                                      is_in_memory ? PREFETCH_LINES : 0);
}

static bool repays_special_code(const Model *model) {
    const Kernel *kernel = model->kernel;
    return model->cost.index_size <= INDEX_NODES &&
           !(kernel->solve && box_points(&kernel->box) <= FEW_POINTS);
}

static void choose_interior(const Model *model, CpuForm *form) {
    Box *interior = &form->interior;
    int axis = model->row_axis;
    interior->low[axis] = round_up(interior->low[axis], form->lanes);
    interior->high[axis] =
        larger(interior->low[axis], round_down(interior->high[axis], form->lanes));
    if (schedule_choose(model->schedule, KEY_INTERIOR, repays_special_code(model)))
        return;
    FOR_EACH_AXIS (each, interior->axes)
        interior->high[each] = interior->low[each];
}

static Model model_of(Planner *planner, const Kernel *kernel, const Box *interior) {
    return (Model){kernel,
                   kernel->schedule,
                   planner->inputs->target,
                   kernel_cost(planner->graph, kernel, interior),
                   kernel_row_axis(kernel),
                   storage_bytes(program_real_storage(planner->program)),
                   .is_in_tile = false};
}

static CpuForm scalar_form(Planner *planner, const Kernel *kernel) {
    return (CpuForm){
        .lanes = 1, .unroll = 1, .interior = kernel_interior(planner->graph, kernel), .grain = 1};
}

CpuForm choose_cpu_form(Planner *planner, const Kernel *kernel) {
    const PlanInputs *inputs = planner->inputs;
    CpuForm form = scalar_form(planner, kernel);
    if (kernel->order.count == 0)
        return form;
    Model model = model_of(planner, kernel, &form.interior);
    if (inputs->has_vectors && can_use_vectors(&model) &&
        schedule_choose(model.schedule, KEY_VECTOR, repays_special_code(&model)))
        form.lanes = model.target->vector_bytes / model.element_bytes;
    form.is_crowded = form.lanes > 1 && kernel->arrays.count >= CROWD;
    choose_interior(&model, &form);
    form.unroll = choose_unroll(&model, &form);
    if (kernel->order.count == 3) {
        form.tile = choose_tile(&model, &form);
        form.strip = choose_strip(&model, &form);
    }
    form.has_own_edges = choose_own_edges(&model, &form);
    choose_memory_hints(&model, &form);
    int64_t work = model.cost.work + kernel->outputs.count;
    form.grain = schedule_choose(model.schedule, KEY_GRAIN,
                                 divide_up((int64_t)WORK_PER_THREAD * form.lanes, work));
    return form;
}

// A sparse kernel is called for one point at a time.
CpuForm choose_tiled_form(Planner *planner, const Kernel *kernel) {
    CpuForm form = kernel->form;
    if (kernel->part->role == ROLE_SPARSE) {
        form = scalar_form(planner, kernel);
        form.grain = kernel->form.grain;
        return form;
    }
    Box interior = kernel_interior(planner->graph, kernel);
    Model model = model_of(planner, kernel, &interior);
    model.is_in_tile = true;
    form.unroll = choose_unroll(&model, &form);
    form.has_own_edges = choose_own_edges(&model, &form);
    form.spares_shuffles = widest_span(&model, model.row_axis) >= WIDE_SPAN;
    form.streams = false;
    form.tile = 0;
    bool has_many_streams = form.is_crowded || (kernel->order.count == 3 && form.spares_shuffles);
    if (form.lanes > 1)
        form.prefetch = CACHE_LINE * schedule_choose(model.schedule, KEY_PREFETCH,
                                                     has_many_streams ? TILED_PREFETCH_LINES : 0);
    return form;
}
