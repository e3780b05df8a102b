// The model that chooses what each thread of a GPU does, where the schedule does not say.
#include "plan/gpu_form.h"

#include <math.h>

#include "base/numbers.h"
#include "plan/gpu_model.h"
#include "plan/interior.h"
#include "plan/segment.h"

enum {
    VECTOR_BYTES = 16,
    BYTES_IN_FLIGHT = 32, // a thread that loads this much at each point needs no vectors
    LOADED_WORDS = 128,   // that a thread's points may load, counting shared ones again
    THREAD_NODES = 800,   // that they may compute; more compile slowly and gain nothing
    UNROLL = 4,
    STREAM_SPAN = 5,       // with fewer planes, unrolling shares enough of them
    STREAM_REGISTERS = 64, // that the queues may take
    FEWEST_LEAD_INS = 3,   // in a march
    MOST_LEAD_INS = 8,
    TILE_TAPS = 8,
    SPLIT_ROW_WAVES = 32,
    INDEX_NODES = 500,
    SPLIT_POINTS = 16 // the fewest for each thread of a partial reduction that is split
};

// The share of the work that code for the interior must save, since it doubles the time to compile.
#define INTERIOR_SAVING 0.2

static void find_axes(const Kernel *kernel, GpuForm *form) {
    form->row_axis = form->outer_axis = form->middle_axis = NO_AXIS;
    for (int i = 0; i < kernel->order.count; i++) {
        int axis = kernel->order.axes[i];
        form->points[axis] = 1;
        if (i + 1 == kernel->order.count)
            form->row_axis = axis;
        else if (box_extent(&kernel->box, axis) > 1)
            *(form->outer_axis == NO_AXIS ? &form->outer_axis : &form->middle_axis) = axis;
    }
}

static void weigh_arrays(GpuModel *model) {
    const Kernel *kernel = model->kernel;
    int row_axis = model->form->row_axis;
    model->element_bytes = 1;
    for (int i = 0; i < kernel->arrays.count && row_axis != NO_AXIS; i++) {
        const KernelArray *array = &kernel->arrays.items[i];
        int bytes = storage_bytes(array->layout->storage);
        if (!has_axis(array->layout->box.axes, row_axis))
            continue;
        model->element_bytes = (int)larger(model->element_bytes, bytes);
        model->loaded_bytes += array->is_loaded ? bytes : 0;
    }
}

// How many points a thread can take before it runs short of registers, or the card of threads.
static int64_t affordable_points(const GpuModel *model) {
    const Kernel *kernel = model->kernel;
    if (!kernel->is_hot && kernel->result_count == 0)
        return 1;
    int64_t words =
        larger(1, (int64_t)model->cost.loads.count * divide_up(model->element_bytes, 4));
    int64_t points = smaller(LOADED_WORDS / words, THREAD_NODES / larger(1, model->cost.work));
    return larger(1, (int64_t)fmin((double)points, box_points(&kernel->box) / GPU_FULL));
}

static bool arrays_have_vectors(const GpuModel *model, int width) {
    const Kernel *kernel = model->kernel;
    int row_axis = model->form->row_axis;
    for (int i = 0; i < kernel->arrays.count; i++) {
        const Layout *layout = kernel->arrays.items[i].layout;
        if (has_axis(layout->box.axes, row_axis) && !layout_has_vectors(layout, row_axis, width))
            return false;
    }
    return true;
}

// Only taps can be loaded as vectors; any other load would leave gaps between the lanes.
static int64_t choose_width(const GpuModel *model, int64_t affordable) {
    int width = (int)smaller(GPU_WIDEST, VECTOR_BYTES / model->element_bytes);
    if (model->loaded_bytes >= BYTES_IN_FLIGHT || model->taps.count < model->cost.loads.count)
        width = 1;
    while (width > 1 && (width > affordable || !arrays_have_vectors(model, width)))
        width /= 2;
    return schedule_choose(model->schedule, KEY_WIDTH, width);
}

// Whether neighbouring threads still load neighbouring memory if each takes several planes.
static bool has_wide_planes(const GpuModel *model) {
    Box plane = model->kernel->box;
    plane.axes &= ~axis_bit(model->form->outer_axis);
    return box_points(&plane) * model->element_bytes >= GPU_RUN_BYTES;
}

static int64_t choose_unroll(const GpuModel *model, int64_t affordable) {
    int axis = model->form->outer_axis;
    int64_t extent = box_extent(&model->kernel->box, axis);
    bool wants_loads = model->loaded_bytes * gpu_width(model->form) < VECTOR_BYTES;
    bool pays = has_wide_planes(model) && (wants_loads || model->spans[axis] > 1);
    int64_t unroll = pays ? evened(clamp(affordable, 1, UNROLL), extent) : 1;
    return smaller(schedule_choose(model->schedule, KEY_UNROLL, unroll), extent);
}

static bool can_stream(const GpuModel *model) {
    const Kernel *kernel = model->kernel;
    int long_axes = 0;
    FOR_EACH_AXIS (axis, kernel->box.axes)
        long_axes += axis == model->form->row_axis || box_extent(&kernel->box, axis) > 1;
    return long_axes == 2 || long_axes == 3;
}

// The planes that a march loads before it computes its first.
static int64_t lead_in(const GpuModel *model) {
    return larger(2, model->spans[model->form->outer_axis] - 1);
}

// The longest march that still leaves the card enough threads.
static int64_t affordable_chunk(const GpuModel *model) {
    double planes = box_points(&model->kernel->box) / GPU_WIDEST / GPU_FULL;
    return (int64_t)fmin(planes, (double)box_extent(&model->kernel->box, model->form->outer_axis));
}

static int64_t modelled_chunk(const GpuModel *model) {
    int64_t planes = clamp(affordable_chunk(model), FEWEST_LEAD_INS * lead_in(model),
                           MOST_LEAD_INS * lead_in(model));
    return evened(planes, box_extent(&model->kernel->box, model->form->outer_axis));
}

// The widest vector whose queues fit in the registers, or 0 if none does.
static int64_t affordable_stream_width(const GpuModel *model) {
    int64_t words = model->queued * divide_up(model->element_bytes, 4);
    return STREAM_REGISTERS / larger(1, words);
}

static bool streaming_pays(const GpuModel *model) {
    const GpuForm *form = model->form;
    return model->kernel->is_hot && form->middle_axis != NO_AXIS && has_wide_planes(model) &&
           model->spans[form->outer_axis] >= STREAM_SPAN &&
           affordable_chunk(model) >= FEWEST_LEAD_INS * lead_in(model) &&
           affordable_stream_width(model) > 0;
}

static void choose_points(const GpuModel *model) {
    GpuForm *form = model->form;
    ScheduleView schedule = model->schedule;
    if (form->row_axis == NO_AXIS || model->kernel->limits.count)
        return;
    if (form->outer_axis != NO_AXIS && can_stream(model) &&
        schedule_choose(schedule, KEY_FORM, streaming_pays(model)) == FORM_STREAM) {
        form->kind = GPU_STREAM;
        form->points[form->row_axis] = choose_width(model, affordable_stream_width(model));
        form->points[form->outer_axis] =
            smaller(schedule_choose(schedule, KEY_CHUNK, modelled_chunk(model)),
                    box_extent(&model->kernel->box, form->outer_axis));
        return;
    }
    int64_t affordable = affordable_points(model);
    form->points[form->row_axis] = choose_width(model, affordable);
    if (form->outer_axis != NO_AXIS)
        form->points[form->outer_axis] = choose_unroll(model, affordable / gpu_width(form));
}

// Outside the interior, the boundary rules cost their own work, and each tap an address.
static bool interior_pays(const GpuModel *model, Graph *graph) {
    const Kernel *kernel = model->kernel;
    if (!kernel->is_hot || model->cost.index_size > INDEX_NODES)
        return false;
    int saved =
        kernel_cost(graph, kernel, &kernel->box).work - model->cost.work + 2 * model->taps.count;
    return saved > INTERIOR_SAVING * model->cost.work;
}

// A wave that straddles the interior's side runs both bodies. Along the row that is common, so
// there the interior gets code of its own only if it is long or the boundary rules are costly.
static AxisSet choose_split_axes(const GpuModel *model, Graph *graph) {
    const Kernel *kernel = model->kernel;
    const GpuForm *form = model->form;
    const Box *interior = &kernel->form.interior;
    if (!schedule_choose(model->schedule, KEY_INTERIOR, interior_pays(model, graph)))
        return 0;
    AxisSet axes = 0;
    FOR_EACH_AXIS (axis, kernel->box.axes)
        if (box_extent(interior, axis) > 0 &&
            !box_same_range(interior, &kernel->box, axis_bit(axis)))
            axes |= axis_bit(axis);
    int row = form->row_axis;
    if (row == NO_AXIS || !has_axis(axes, row))
        return axes;
    Box whole_rows = *interior;
    whole_rows.low[row] = kernel->box.low[row];
    whole_rows.high[row] = kernel->box.high[row];
    bool is_costly = kernel_cost(graph, kernel, &whole_rows).work > 2 * model->cost.work + 20;
    bool is_long = form->cells[row] >= (int64_t)SPLIT_ROW_WAVES * form->wave;
    return is_costly || is_long ? axes : axes & ~axis_bit(row);
}

static void choose_pointwise(GpuModel *model, Graph *graph, Kernel *kernel) {
    GpuForm *form = model->form;
    form->unmapped_values = ARENA_ARRAY(graph->arena, Node *, kernel->outputs.count);
    for (int i = 0; i < kernel->outputs.count; i++)
        form->unmapped_values[i] = kernel->outputs.items[i].value;
    form->ghosts = introduce_ghosts(graph, kernel, &kernel->form.interior);
    model->cost = kernel_cost(graph, kernel, &kernel->form.interior);
    model->taps = kernel_taps(graph, kernel);
    FOR_EACH_AXIS (axis, kernel->box.axes)
        model->spans[axis] = taps_span(graph->arena, &model->taps, axis);
    if (form->outer_axis != NO_AXIS)
        model->queued = taps_queued(graph, kernel, &model->taps, form->outer_axis);
    choose_points(model);
    choose_gpu_blocks(model);
    form->split_axes = choose_split_axes(model, graph);
    ScheduleView schedule = model->schedule;
    if (form->kind == GPU_STREAM && !form->is_flat && schedule_choose(schedule, KEY_SHARED, 1))
        choose_shared_tiles(graph->arena, kernel, form, &model->taps,
                            schedule_find(schedule, KEY_SHARED) ? 1 : TILE_TAPS);
}

// Lanes share an element where the row is reduced, so that they load neighbouring memory.
static void choose_partial(const GpuModel *model) {
    const Kernel *kernel = model->kernel;
    GpuForm *form = model->form;
    int64_t elements = gpu_partial_elements(kernel);
    int64_t reduced = (int64_t)box_points(&kernel->box) / elements;
    bool reduces_row =
        form->row_axis != NO_AXIS && !has_axis(kernel->parallel_axes, form->row_axis);
    form->lanes = 1;
    while (reduces_row && form->lanes < form->wave && 2 * form->lanes <= reduced)
        form->lanes *= 2;
    int64_t wanted = divide_up(GPU_FULL, elements * form->lanes);
    form->splits = clamp(smaller(wanted, reduced / (form->lanes * SPLIT_POINTS)), 1,
                         larger(1, GPU_PARTIALS / elements));
    form->blocks = divide_up(elements * form->lanes * form->splits, form->threads);
}

static GpuKind kind_of(const Kernel *kernel) {
    const KernelOutput *output = &kernel->outputs.items[0];
    if (!output->combines || output->array == NO_ARRAY)
        return GPU_DIRECT;
    for (int i = 0; i < MAX_ARRAY_AXES && output->indices[i]; i++)
        if (output->indices[i]->op != OP_INDEX)
            return GPU_SCATTER;
    return GPU_PARTIAL;
}

RowLayout gpu_row_layout(const Kernel *kernel) {
    RowLayout row = {.box = kernel->parameters.count};
    row.results = row.box + (kernel->limits.count ? 2 * kernel->order.count : 0);
    row.arrays = row.results + (kernel->result_count > 0);
    row.size = row.arrays + (int)larger(0, kernel->arrays.count - GPU_MOST_ARRAY_ARGUMENTS);
    return row;
}

void choose_gpu_form(Planner *planner, Kernel *kernel) {
    GpuForm *form = kernel->gpu = ARENA_NEW(planner->arena, GpuForm);
    *form = (GpuForm){kind_of(kernel), planner->inputs->target->wave, GPU_BLOCK,
                      .blocks = 1,     .row = gpu_row_layout(kernel), .is_flat = true};
    kernel->form = (CpuForm){.lanes = 1, .interior = kernel_interior(planner->graph, kernel)};
    GpuModel model = {kernel, kernel->schedule, .form = form};
    find_axes(kernel, form);
    weigh_arrays(&model);
    if (form->kind == GPU_DIRECT)
        choose_pointwise(&model, planner->graph, kernel);
    else
        form->ghosts = ARENA_ARRAY(planner->arena, Ghosts, kernel->arrays.count);
    if (form->kind == GPU_PARTIAL)
        choose_partial(&model);
    choose_gpu_grid(kernel);
}
