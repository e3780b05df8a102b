// The march of fused steps: how far each level trails, what the queues and rings must therefore
// hold, and the block and chunk in which that fits.
#include "plan/gpu_model.h"
#include "plan/gpu_steps_model.h"

enum {
    SHARED_BYTES = 48 << 10,
    BLOCK_REGISTERS = 1 << 16,
    THREAD_REGISTERS = 192, // of 255, since the estimate may be low
    INDEX_REGISTERS = 20,
    ALIGNED_SECTORS = 8, // a tile that owns this many along the row owns whole ones
    FEWEST_LEAD_INS = 4, // in a march
    MOST_LEAD_INS = 32,
    WANTED_THREADS = 4 * GPU_FULL
};

// The shares of its threads that must store, for the model to take a block, and to look no further.
#define LEAST_SHARE 0.4
#define AMPLE_SHARE 0.8

enum { BLOCK_CHOICES = 5 };

// In order of preference.
static const BlockShape LINES[BLOCK_CHOICES] = {
    {{256, 1, 1}}, {{128, 1, 1}}, {{512, 1, 1}}, {{64, 1, 1}}, {{1024, 1, 1}}};
static const BlockShape TILES[BLOCK_CHOICES] = {
    {{32, 8, 1}}, {{32, 16, 1}}, {{32, 24, 1}}, {{32, 32, 1}}, {{16, 16, 1}}};

// A thread can use its own column in the turn that makes it, but others' only after a barrier.
static void choose_lag(const FusedSteps *fused, Level *level) {
    for (int i = 0; i < fused->readings.count; i++) {
        const Reading *reading = &fused->readings.items[i];
        if (reading->level == level && !reading->state->is_input)
            level->lag = larger(level->lag, reading->state->level->lag + reading->planes.high +
                                                !reading->is_own);
    }
}

// A load has one turn to arrive.
static void choose_fetch_lag(const FusedSteps *fused, Level *fetch) {
    fetch->lag = INT64_MAX;
    for (int i = 0; i < fused->readings.count; i++) {
        const Reading *reading = &fused->readings.items[i];
        if (reading->state->level == fetch)
            fetch->lag = smaller(fetch->lag, reading->level->lag - reading->planes.high - 1);
    }
}

static void keep_for_reading(const Reading *reading) {
    State *state = reading->state;
    Offsets ages = {reading_age(reading, reading->planes.high),
                    reading_age(reading, reading->planes.low)};
    if (reading->is_own) {
        state->oldest = larger(state->oldest, ages.high);
        return;
    }
    state->ring_ages = state->has_ring ? offsets_union(state->ring_ages, ages) : ages;
    state->has_ring = true;
}

static void cover_level(FusedSteps *fused, const Level *level) {
    const Kernel *kernel = fused->kernel;
    FOR_EACH_AXIS (axis, kernel->box.axes)
        fused->halo[axis] = offsets_union(fused->halo[axis], level->needed[axis]);
    Offsets planes = level->needed[kernel->gpu->outer_axis];
    fused->fronts =
        offsets_union(fused->fronts, (Offsets){planes.low + level->lag, planes.high + level->lag});
}

void time_levels(FusedSteps *fused) {
    for (int i = 0; i < fused->levels.count; i++)
        choose_lag(fused, fused->levels.items[i]);
    for (int i = 0; i < fused->fetches.count; i++)
        choose_fetch_lag(fused, fused->fetches.items[i]);
    for (int i = 0; i < fused->readings.count; i++)
        keep_for_reading(&fused->readings.items[i]);
    for (int i = 0; i < fused->states.count; i++) {
        State *state = fused->states.items[i];
        state->oldest = larger(state->oldest, state->ring_ages.low);
        if (state_has_queue(state))
            cover_level(fused, state->level);
    }
}

static int64_t shared_bytes(const FusedSteps *fused) {
    int64_t bytes = 0;
    for (int i = 0; i < fused->states.count; i++) {
        const State *state = fused->states.items[i];
        bytes += ring_planes(state) * storage_bytes(state->layout->storage);
    }
    return bytes * fused->kernel->gpu->threads;
}

// An estimate: a level's loads and results are not all held at once.
static int64_t thread_registers(const FusedSteps *fused) {
    int64_t words = INDEX_REGISTERS + fused->working_words / 2;
    for (int i = 0; i < fused->states.count; i++) {
        const State *state = fused->states.items[i];
        words += (state->oldest + (state->is_input && state->level)) * state_words(state);
    }
    return words;
}

static int64_t sector_points(const Kernel *kernel) {
    int64_t points = 1;
    for (int i = 0; i < kernel->arrays.count; i++) {
        const KernelArray *array = &kernel->arrays.items[i];
        if (array->is_stored)
            points = larger(points, GPU_SECTOR_BYTES / storage_bytes(array->layout->storage));
    }
    return points;
}

// Sizes beyond the tile's axes widen it along its last.
static void shape_tile(FusedSteps *fused, BlockShape shape) {
    const Kernel *kernel = fused->kernel;
    GpuForm *form = kernel->gpu;
    form->threads = (int)round_up(block_threads(shape), form->wave);
    FOR_EACH_AXIS (axis, kernel->box.axes)
        form->block[axis] = 1;
    for (int i = 0; i < BLOCK_RANK; i++)
        form->block[kernel->order.axes[larger(1, kernel->order.count - 1 - i)]] *= shape.sizes[i];
    FOR_EACH_AXIS (axis, inner_axes(kernel))
        fused->owned[axis] = form->block[axis] - (fused->halo[axis].high - fused->halo[axis].low);
    int64_t sector = sector_points(kernel);
    if (fused->owned[form->row_axis] >= ALIGNED_SECTORS * sector)
        fused->owned[form->row_axis] = round_down(fused->owned[form->row_axis], sector);
}

static const char *try_block(FusedSteps *fused, BlockShape shape) {
    shape_tile(fused, shape);
    FOR_EACH_AXIS (axis, inner_axes(fused->kernel))
        if (fused->owned[axis] < 1)
            return "the halo would fill the block";
    if (shared_bytes(fused) > SHARED_BYTES)
        return "the planes would not fit in shared memory";
    int registers = BLOCK_REGISTERS / fused->kernel->gpu->threads;
    if (thread_registers(fused) > smaller(registers, THREAD_REGISTERS))
        return "the planes would not fit in the registers";
    return NULL;
}

static double owned_share(const FusedSteps *fused) {
    double points = 1;
    FOR_EACH_AXIS (axis, inner_axes(fused->kernel))
        points *= (double)fused->owned[axis];
    return points / fused->kernel->gpu->threads;
}

static const char *choose_block(FusedSteps *fused) {
    const BlockShape *choices = fused->kernel->order.count == 2 ? LINES : TILES;
    const BlockShape *best = NULL;
    double best_share = LEAST_SHARE;
    for (int i = 0; i < BLOCK_CHOICES && best_share < AMPLE_SHARE; i++) {
        if (try_block(fused, choices[i]) || owned_share(fused) <= best_share)
            continue;
        best = &choices[i];
        best_share = owned_share(fused);
    }
    return best ? try_block(fused, *best) : "no block has room for both the halo and the planes";
}

// The longest march that still leaves the card enough threads.
static int64_t modelled_chunk(const FusedSteps *fused, int64_t tiles, int64_t planes) {
    const GpuForm *form = fused->kernel->gpu;
    int64_t lead_in = larger(2, fused->fronts.high - fused->fronts.low);
    int64_t chunks = divide_up(WANTED_THREADS, tiles * form->threads);
    return evened(clamp(planes / chunks, FEWEST_LEAD_INS * lead_in, MOST_LEAD_INS * lead_in),
                  planes);
}

const char *choose_march(FusedSteps *fused) {
    const Kernel *kernel = fused->kernel;
    ScheduleView schedule = kernel->schedule;
    const Choice *block = schedule_find(schedule, KEY_BLOCK);
    GpuForm *form = kernel->gpu;
    const char *refusal = block ? try_block(fused, choice_block(block)) : choose_block(fused);
    if (refusal)
        return refusal;
    int64_t tiles = 1;
    FOR_EACH_AXIS (axis, inner_axes(kernel)) {
        form->cells[axis] = divide_up(box_extent(&kernel->box, axis), fused->owned[axis]);
        tiles *= form->cells[axis];
    }
    int outer = form->outer_axis;
    int64_t planes = kernel->box.high[outer] - kernel->box.low[outer];
    fused->owned[outer] =
        smaller(schedule_choose(schedule, KEY_CHUNK, modelled_chunk(fused, tiles, planes)), planes);
    form->cells[outer] = divide_up(planes, fused->owned[outer]);
    form->blocks = tiles * form->cells[outer];
    choose_gpu_grid(kernel);
    return NULL;
}
