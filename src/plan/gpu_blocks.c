// Groups a GPU kernel's threads into blocks. A flat map fills every wave whatever the shape, so a
// tiled one is chosen only where it saves loads and wastes few lanes.
#include <math.h>

#include "base/numbers.h"
#include "plan/gpu_model.h"

enum {
    HEAVY_BLOCK = 128, // for kernels that need many registers
    HEAVY_BYTES = 64,
    NARROWEST_TILE = 16,
    ALIGNED_ROW_SECTORS = 32,
    MOST_REDUCING_BLOCKS = 8192
};

#define FEWEST_ACTIVE 0.92

// Cells of a long row start and end on sectors, so that every wave does.
static void count_cells(const GpuModel *model) {
    const Box *box = &model->kernel->box;
    GpuForm *form = model->form;
    int64_t sector = GPU_SECTOR_BYTES / model->element_bytes;
    FOR_EACH_AXIS (axis, box->axes) {
        int64_t unit = axis == form->row_axis ? form->points[axis] : 1;
        if (axis == form->row_axis && box_extent(box, axis) >= ALIGNED_ROW_SECTORS * sector &&
            model->kernel->limits.count == 0)
            unit = larger(unit, sector);
        form->first[axis] = round_down(box->low[axis], unit);
        form->cells[axis] =
            divide_up(round_up(box->high[axis], unit) - form->first[axis], form->points[axis]);
    }
}

// The axes that a block may span, from the row outward. Returns their count.
static int block_axes(const GpuModel *model, int axes[BLOCK_RANK]) {
    const Kernel *kernel = model->kernel;
    const GpuForm *form = model->form;
    int count = 0;
    for (int i = kernel->order.count - 1; i >= 0 && count < BLOCK_RANK; i--) {
        int axis = kernel->order.axes[i];
        if (axis == form->row_axis ||
            (box_extent(&kernel->box, axis) > 1 && !gpu_streams_along(form, axis)))
            axes[count++] = axis;
    }
    return count;
}

// Sizes beyond the kernel's axes widen the block along its last.
static void shape_block(const GpuModel *model, BlockShape shape, bool is_flat) {
    GpuForm *form = model->form;
    int axes[BLOCK_RANK];
    int count = block_axes(model, axes);
    form->is_flat = is_flat || count == 0;
    form->threads = (int)round_up(block_threads(shape), form->wave);
    FOR_EACH_AXIS (axis, model->kernel->box.axes)
        form->block[axis] = 1;
    for (int i = 0; i < BLOCK_RANK && !form->is_flat; i++)
        form->block[axes[smaller(i, count - 1)]] *= shape.sizes[i];
    form->blocks = 1;
    FOR_EACH_AXIS (axis, model->kernel->box.axes)
        form->blocks *= divide_up(form->cells[axis], form->block[axis]);
    if (form->is_flat)
        form->blocks = divide_up(form->blocks, form->threads);
}

// The memory that a block of the present shape loads, as a multiple of its own points.
static double halo_factor(const GpuModel *model) {
    const GpuForm *form = model->form;
    double factor = 1;
    FOR_EACH_AXIS (axis, model->kernel->box.axes) {
        int64_t halo = model->spans[axis] - 1;
        if (axis == form->row_axis)
            halo = round_up(halo, 2 * GPU_SECTOR_BYTES / model->element_bytes);
        factor *= 1 + (double)halo / (double)(form->block[axis] * form->points[axis]);
    }
    return factor;
}

typedef struct {
    BlockShape shape;
    double active_share, cost;
} BlockCover;

static void consider_tile(const GpuModel *model, int along, bool has_rows, BlockCover *best) {
    BlockShape shape = {{along, has_rows ? GPU_BLOCK / along : 1, 1}};
    shape_block(model, shape, false);
    double share = gpu_active_share(model->kernel);
    double cost = halo_factor(model) / share;
    bool is_full = share >= FEWEST_ACTIVE;
    if (is_full != (best->active_share >= FEWEST_ACTIVE) ? is_full : cost < best->cost)
        *best = (BlockCover){shape, share, cost};
}

// Of the tiles that keep their threads busy, the one that loads least. Its width is a power of two,
// or else whole sectors that divide the row about as often.
static BlockCover find_best_tile(const GpuModel *model) {
    const GpuForm *form = model->form;
    BlockCover best = {{{GPU_BLOCK, 1, 1}}, .cost = INFINITY};
    int axes[BLOCK_RANK];
    int rank = block_axes(model, axes);
    int64_t cell_bytes = (int64_t)gpu_width(form) * model->element_bytes;
    int64_t narrowest =
        rank > 1 ? clamp(GPU_RUN_BYTES / cell_bytes, NARROWEST_TILE, GPU_BLOCK) : form->wave;
    for (int along = GPU_BLOCK; along >= narrowest && rank > 0; along /= 2) {
        int64_t cells = form->cells[form->row_axis];
        int64_t fitted = round_up(evened(along, cells), divide_up(GPU_SECTOR_BYTES, cell_bytes));
        consider_tile(model, along, rank > 1, &best);
        if (fitted >= narrowest)
            consider_tile(model, (int)fitted, rank > 1, &best);
    }
    return best;
}

static bool shares_across_rows(const GpuModel *model) {
    int axes[BLOCK_RANK];
    return block_axes(model, axes) > 1 && model->spans[axes[1]] > 1;
}

void choose_gpu_blocks(const GpuModel *model) {
    ScheduleView schedule = model->schedule;
    count_cells(model);
    BlockCover tile = find_best_tile(model);
    bool tile_pays = tile.active_share >= FEWEST_ACTIVE && shares_across_rows(model);
    bool is_asked = schedule_find(schedule, KEY_BLOCK) || schedule_choose(schedule, KEY_SHARED, 0);
    const Choice *map = schedule_find(schedule, KEY_MAP);
    bool is_tiled =
        map ? map->sizes[0] == MAP_TILED : is_asked || (tile_pays && !schedule.all->is_naive);
    is_tiled &= model->kernel->limits.count == 0;
    BlockShape line = {{model->loaded_bytes >= HEAVY_BYTES ? HEAVY_BLOCK : GPU_BLOCK, 1, 1}};
    double points = box_points(&model->kernel->box);
    if (points < line.sizes[0])
        line.sizes[0] = (int)points;
    shape_block(model, schedule_block(schedule, is_tiled ? tile.shape : line), !is_tiled);
}

// HIP counts a launch's threads in 32 bits.
void choose_gpu_grid(const Kernel *kernel) {
    GpuForm *form = kernel->gpu;
    int results = kernel->result_count;
    int64_t most = UINT32_MAX / form->threads;
    if (results)
        most = clamp(GPU_PARTIALS / results, 1, MOST_REDUCING_BLOCKS);
    most = smaller(most, schedule_choose(kernel->schedule, KEY_BLOCKS, most));
    form->grid = divide_up(form->blocks, divide_up(form->blocks, most));
    form->resident_blocks = (int)schedule_choose(kernel->schedule, KEY_BOUNDS, 0);
}
