// The outermost axis is cut into slabs, which shrink from stage to stage so that they do not depend
// on each other; the seams between them are filled afterwards. The other axes are cut into columns.
// A thread takes the next column of its slab, and goes along it tile by tile, never passing the
// columns before. With a slab for each thread, none ever waits.
#include "run/pass.h"

#include <math.h>
#include <string.h>

#include "device/team.h"

typedef struct {
    int64_t from, to;
} Range;

typedef struct {
    const Pass *pass;
    int threads, slabs;
    bool fills_seams;
    int64_t columns[TILE_RANK], column_count; // the first entry is not used
    int64_t most_lag[TILE_RANK], most_spread[TILE_RANK];
} Sweep;

typedef struct {
    const Sweep *sweep;
    Range slab; // its places, before any skew
    bool has_lower_seam, has_upper_seam;
    int64_t corner[TILE_RANK]; // of the tile
    double *results;
} Walk;

static Range overlap(Range a, Range b) {
    return (Range){larger(a.from, b.from), smaller(a.to, b.to)};
}

// The places along the outermost axis that a stage has in this slab, or in the seam above it.
static Range slab_range(const Walk *walk, const Skew *skew) {
    Range slab = walk->slab;
    if (walk->sweep->fills_seams)
        return (Range){slab.to - skew->lag[0], slab.to + skew->lead[0]};
    return (Range){slab.from + (walk->has_lower_seam ? skew->lead[0] : 0),
                   slab.to - (walk->has_upper_seam ? skew->lag[0] : 0)};
}

// On a periodic axis, the places that a stage leaves out at the start come round again at the end.
static Range tile_range(const Walk *walk, const Skew *skew, int place) {
    const TileAxis *axis = &walk->sweep->pass->tiling->axes[place];
    int64_t start = walk->corner[place] - skew->lag[place];
    Range tile = {start, start + axis->size};
    if (place == 0 && walk->sweep->slabs > 1)
        return overlap(tile, slab_range(walk, skew));
    int64_t lead = axis->is_periodic ? skew->lead[place] : 0;
    return overlap(tile, (Range){axis->low + lead, axis->high + lead});
}

static void call_kernel(const Walk *walk, const Stage *stage, const int64_t *box) {
    ((CpuKernel *)stage->kernel->part->variant->code)(stage->arrays, stage->parameters,
                                                      walk->results, box);
}

// Calls the kernel on the indices of its box that have these places. On a periodic axis there may
// be several runs of them.
static void run_dense(const Walk *walk, const Stage *stage, const Range *ranges, int place,
                      int64_t *box) {
    const Tiling *tiling = walk->sweep->pass->tiling;
    while (place < tiling->rank && tiling->axes[place].size == 0)
        place++;
    if (place == tiling->rank) {
        call_kernel(walk, stage, box);
        return;
    }
    ptrdiff_t at = (ptrdiff_t)2 * stage->kernel->part->places[place];
    Range whole = {stage->box[at], stage->box[at + 1]};
    Range range = ranges[place];
    int64_t period = tile_axis_period(&tiling->axes[place]);
    while (period && range.to - period > whole.from)
        range = (Range){range.from - period, range.to - period};
    do {
        Range part = overlap(range, whole);
        box[at] = part.from;
        box[at + 1] = part.to;
        if (part.from < part.to)
            run_dense(walk, stage, ranges, place + 1, box);
        range = (Range){range.from + period, range.to + period};
    } while (period && range.from < whole.to);
}

static bool is_within(const TileAxis *axis, Range range, int64_t place) {
    if (axis->size && axis->is_periodic)
        return modulo(place - range.from, axis->high) < range.to - range.from;
    return axis->size == 0 || (place >= range.from && place < range.to);
}

static void run_sites(const Walk *walk, const Stage *stage, const Range *ranges, Range outermost) {
    const Tiling *tiling = walk->sweep->pass->tiling;
    const Sites *sites = stage->sites;
    const Site *end = sites->items + sites->count;
    for (const Site *site = first_site_from(sites, outermost.from);
         site < end && site->places[0] < outermost.to; site++) {
        bool is_here = true;
        for (int place = 1; place < tiling->rank; place++)
            is_here &= is_within(&tiling->axes[place], ranges[place], site->places[place]);
        if (!is_here)
            continue;
        int64_t box[2 * MAX_AXES];
        narrow_to_site(stage->kernel, stage->box, site->number, box);
        call_kernel(walk, stage, box);
    }
}

static void run_sparse(const Walk *walk, const Stage *stage, const Range *ranges) {
    int64_t period = tile_axis_period(&walk->sweep->pass->tiling->axes[0]);
    int64_t shift = period ? round_down(ranges[0].from, period) : 0;
    Range range = {ranges[0].from - shift, ranges[0].to - shift};
    run_sites(walk, stage, ranges, range);
    if (period && range.to > period)
        run_sites(walk, stage, ranges, (Range){0, range.to - period});
}

static void run_stage(const Walk *walk, const Stage *stage) {
    const Tiling *tiling = walk->sweep->pass->tiling;
    Range ranges[TILE_RANK] = {0};
    for (int place = 0; place < tiling->rank; place++) {
        if (tiling->axes[place].size == 0)
            continue;
        ranges[place] = tile_range(walk, &stage->skew, place);
        if (ranges[place].from >= ranges[place].to)
            return;
    }
    if (stage->sites) {
        run_sparse(walk, stage, ranges);
        return;
    }
    int64_t box[2 * MAX_AXES];
    memcpy(box, stage->box, sizeof(int64_t) * 2 * (size_t)stage->kernel->order.count);
    run_dense(walk, stage, ranges, 0, box);
}

// Where the tiles along an axis end.
static int64_t last_corner(const Sweep *sweep, int place) {
    const TileAxis *axis = &sweep->pass->tiling->axes[place];
    return axis->high + (axis->is_periodic ? sweep->most_spread : sweep->most_lag)[place];
}

static Range corners_along_column(const Walk *walk) {
    const Sweep *sweep = walk->sweep;
    if (sweep->fills_seams)
        return (Range){walk->slab.to, walk->slab.to + sweep->most_spread[0]};
    if (sweep->slabs == 1)
        return (Range){walk->slab.from, last_corner(sweep, 0)};
    return (Range){walk->slab.from,
                   walk->slab.to + (walk->has_upper_seam ? 0 : sweep->most_lag[0])};
}

// `progress` counts the finished tiles of each column of the slab.
static void run_column(Walk *walk, int64_t column, Counter *progress) {
    const Sweep *sweep = walk->sweep;
    const Pass *pass = sweep->pass;
    const Counter *before[TILE_RANK];
    int before_count = 0;
    for (int64_t place = 1, stride = 1; place < pass->tiling->rank;
         stride *= sweep->columns[place++]) {
        const TileAxis *axis = &pass->tiling->axes[place];
        int64_t index = column / stride % sweep->columns[place];
        walk->corner[place] = axis->low + index * axis->size;
        if (index > 0)
            before[before_count++] = &progress[column - stride];
    }
    Range corners = corners_along_column(walk);
    walk->corner[0] = corners.from;
    for (int64_t tiles = 1; walk->corner[0] < corners.to; tiles++) {
        for (int i = 0; i < before_count; i++)
            team_await(&before[i]->value, tiles);
        for (int i = 0; i < pass->stage_count; i++)
            run_stage(walk, &pass->stages[i]);
        atomic_store_explicit(&progress[column].value, tiles, memory_order_release);
        walk->corner[0] += pass->tiling->axes[0].size;
    }
}

static int64_t slab_start(const Sweep *sweep, int slab) {
    const TileAxis *axis = &sweep->pass->tiling->axes[0];
    return axis->low + tile_axis_extent(axis) / axis->unit * slab / sweep->slabs * axis->unit;
}

static void run_slab(Walk *walk, int slab) {
    const Sweep *sweep = walk->sweep;
    bool is_periodic = sweep->pass->tiling->axes[0].is_periodic;
    walk->slab = (Range){slab_start(sweep, slab), slab_start(sweep, slab + 1)};
    walk->has_lower_seam = is_periodic || slab > 0;
    walk->has_upper_seam = is_periodic || slab + 1 < sweep->slabs;
    if (sweep->fills_seams && !walk->has_upper_seam)
        return;
    Counter *taken = &sweep->pass->counters[slab * (sweep->column_count + 1)];
    while (atomic_load_explicit(&taken->value, memory_order_relaxed) < sweep->column_count) {
        int64_t column = atomic_fetch_add_explicit(&taken->value, 1, memory_order_relaxed);
        if (column < sweep->column_count)
            run_column(walk, column, taken + 1);
    }
}

static const Kernel *last_kernel(const Pass *pass) {
    return pass->stages[pass->stage_count - 1].kernel;
}

// A thread starts on the slab whose memory it touched first, and then helps with the others.
static void run_share(const void *context, int thread, int threads) {
    const Sweep *sweep = context;
    const Pass *pass = sweep->pass;
    Walk walk = {sweep,
                 .results = pass->partials + (ptrdiff_t)thread * partial_stride(last_kernel(pass))};
    int home = (int)((int64_t)thread * sweep->slabs / threads);
    int visits = sweep->column_count > 1 || sweep->slabs > threads ? sweep->slabs : 1;
    for (int i = 0; i < visits; i++)
        run_slab(&walk, (home + i) % sweep->slabs);
}

static int64_t columns_along(const TileAxis *axis, int64_t last_corner) {
    return axis->size ? divide_up(last_corner - axis->low, axis->size) : 1;
}

static void lay_out_columns(Sweep *sweep) {
    const Pass *pass = sweep->pass;
    sweep->column_count = 1;
    for (int place = 0; place < pass->tiling->rank; place++) {
        for (int i = 0; i < pass->stage_count; i++) {
            const Skew *skew = &pass->stages[i].skew;
            sweep->most_lag[place] = larger(sweep->most_lag[place], skew->lag[place]);
            sweep->most_spread[place] =
                larger(sweep->most_spread[place], skew->lag[place] + skew->lead[place]);
        }
        sweep->columns[place] =
            columns_along(&pass->tiling->axes[place], last_corner(sweep, place));
        sweep->column_count *= place > 0 ? sweep->columns[place] : 1;
    }
}

static int useful_threads(const Pass *pass, Queue *team) {
    double shares = 0;
    for (int i = 0; i < pass->stage_count; i++) {
        const Stage *stage = &pass->stages[i];
        double points = 1;
        for (ptrdiff_t at = 0; at < (ptrdiff_t)2 * stage->kernel->order.count; at += 2)
            points *= (double)(stage->box[at + 1] - stage->box[at]);
        shares += points / (double)stage->kernel->form.grain;
    }
    int64_t most = last_kernel(pass)->result_count ? LAUNCH_PARTIALS : INT32_MAX;
    return (int)fmax(1, fmin(shares, (double)smaller(team_size(team), most)));
}

static void run_phase(const Sweep *sweep, Queue *team) {
    for (int64_t i = 0; i < sweep->slabs * (sweep->column_count + 1); i++)
        atomic_store_explicit(&sweep->pass->counters[i].value, 0, memory_order_relaxed);
    team_run(team, sweep->threads, run_share, sweep, sizeof *sweep);
}

int64_t pass_counters(const Tiling *tiling, int threads) {
    int64_t columns = 1;
    for (int place = 1; place < tiling->rank; place++) {
        const TileAxis *axis = &tiling->axes[place];
        columns *= columns_along(axis, axis->high + (axis->is_periodic ? 2 : 1) * axis->most_lag);
    }
    return larger((int64_t)MOST_SLABS_PER_THREAD * threads, tiling->most_slabs) * (columns + 1);
}

void pass_run(const Pass *pass, Queue *team, double *results) {
    Sweep sweep = {pass, .threads = useful_threads(pass, team)};
    lay_out_columns(&sweep);
    sweep.slabs =
        tiling_slabs(pass->tiling, sweep.most_spread[0], sweep.column_count, sweep.threads);
    sweep.threads = (int)smaller(sweep.threads, sweep.slabs * sweep.column_count);
    const Kernel *last = last_kernel(pass);
    for (int thread = 0; thread < sweep.threads && last->result_count; thread++)
        partials_start(last, pass->partials + (ptrdiff_t)thread * partial_stride(last));
    run_phase(&sweep, team);
    sweep.fills_seams = true;
    if (sweep.slabs > 1 && sweep.most_spread[0] > 0)
        run_phase(&sweep, team);
    partials_combine(last, pass->partials, sweep.threads, results);
}
