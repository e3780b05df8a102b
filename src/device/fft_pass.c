#include "device/fft_pass.h"

#include <string.h>

#include "base/numbers.h"
#include "base/sanitizers.h"

enum {
    SMALLEST_TILE_BYTES = 16384,
    FEWEST_TILES = 16,   // unless that makes them too small
    SHORTEST_PIECE = 16, // of a row, in elements
    ROWS_AHEAD = 6
};

// The pass that includes a half spectrum's last axis goes to or from reals, and others are complex.
static TransformKind kind_of_pass(const FftShape *shape, int low, int high) {
    const Transform *transform = shape->transform;
    for (int i = low; i <= high; i++)
        if (shape->axes[i] == last_axis(transform->box.axes))
            return transform->kind;
    if (!transform_halves_last_axis(transform))
        return transform->kind;
    return transform_is_forward(transform) ? TRANSFORM_FORWARD : TRANSFORM_BACKWARD;
}

static PassSide side_of(const FftShape *shape, bool is_complex) {
    Box box = shape->transform->box;
    if (is_complex && transform_halves_last_axis(shape->transform))
        box = box_of_half_spectrum(box);
    PassSide side = {.parts = is_complex ? PART_COUNT : 1};
    for (int i = 0; i < FFT_RANK; i++)
        side.tile[i] = side.shape[i] = i < shape->first ? 1 : box_extent(&box, shape->axes[i]);
    return side;
}

// The other dimensions fill the tile, from the row outward.
static void choose_tile(FftPass *pass, const FftShape *shape, int low, int high) {
    const PassSide *side = &pass->input;
    int64_t element_bytes = (int64_t)side->parts * storage_bytes(shape->storage);
    int64_t bytes = element_bytes;
    for (int i = low; i <= high; i++)
        bytes *= side->shape[i];
    int64_t whole = element_bytes * side->shape[0] * side->shape[1] * side->shape[ROW];
    int64_t wanted = clamp(whole / FEWEST_TILES, SMALLEST_TILE_BYTES, shape->cache_bytes);
    for (int i = ROW; i >= 0; i--) {
        if (i < low || i > high) {
            int64_t piece = larger(wanted / bytes, i == ROW ? SHORTEST_PIECE : 1);
            pass->input.tile[i] = pass->output.tile[i] = evened(piece, side->shape[i]);
            bytes *= larger(1, side->tile[i]);
        }
        pass->tiles[i] = divide_up(side->shape[i], larger(1, side->tile[i]));
    }
}

// Odd counts of lines and rows spread a column over the sets of a cache. Returns the bytes.
static int64_t arrange(PassSide *side, Storage storage) {
    int64_t element_bytes = (int64_t)side->parts * storage_bytes(storage);
    int64_t per_line = CACHE_LINE / element_bytes;
    side->strides[ROW] = 1;
    side->strides[1] = (divide_up(side->tile[ROW], per_line) | 1) * per_line;
    side->strides[0] = side->strides[1] * (side->tile[1] | 1);
    int64_t rows = side->tile[0] > 1 ? side->tile[1] | 1 : side->tile[1];
    return side->strides[1] * rows * side->tile[0] * element_bytes;
}

static void add_dimension(FftPass *pass, const FftShape *shape, int place) {
    FftwProblem *problem = &pass->problem;
    int axis = shape->axes[place];
    problem->waves[problem->rank] = shape->transform->waves[axis];
    problem->dimensions[problem->rank++] =
        (FftwDimension){box_extent(&shape->transform->box, axis), pass->input.strides[place],
                        pass->output.strides[place]};
}

// FFTW halves the dimension that it is given last.
static void pose_problem(FftPass *pass, const FftShape *shape, int low, int high) {
    FftwProblem *problem = &pass->problem;
    bool is_in_order = shape->axes[low] <= shape->axes[high];
    for (int i = low; i <= high; i++)
        add_dimension(pass, shape, is_in_order ? i : low + high - i);
    for (int i = 0; i < FFT_RANK; i++)
        if ((i < low || i > high) && pass->input.tile[i] > 1)
            problem->batch[problem->batch_rank++] = (FftwDimension){
                pass->input.tile[i], pass->input.strides[i], pass->output.strides[i]};
}

FftPass fft_pass_create(const FftShape *shape, int low, int high) {
    Transform own = {.kind = kind_of_pass(shape, low, high)};
    FftPass pass = {{shape->storage, .kind = own.kind},
                    .input = side_of(shape, transform_reads_complex(&own)),
                    .output = side_of(shape, transform_writes_complex(&own))};
    choose_tile(&pass, shape, low, high);
    pass.room_bytes =
        larger(arrange(&pass.input, shape->storage), arrange(&pass.output, shape->storage));
    pose_problem(&pass, shape, low, high);
    return pass;
}

// A row of a tile, in the array and in the room.
typedef struct {
    char *parts[PART_COUNT], *room;
    int64_t count, stride;
    double scale;
} Row;

typedef void RowCopy(const Row *row);

// The first loop of each pair is the one that the compiler can make of vectors.
#define EACH_ELEMENT(row, at, statement)                                                           \
    const int64_t count = (row)->count, stride = (row)->stride;                                    \
    if (stride == 1) {                                                                             \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++) {                                  \
            const int64_t at = i;                                                                  \
            statement;                                                                             \
        }                                                                                          \
    } else {                                                                                       \
        for (int64_t i = 0, at = 0; i < count; i++, at += stride) {                                \
            statement;                                                                             \
        }                                                                                          \
    }

// The copies wait for memory, and wider vectors keep more lines on their way. The loader chooses
// among clones before ThreadSanitizer has started, which crashes a program that is built with it.
#if defined(__x86_64__) && defined(__GLIBC__) && !HAS_THREAD_SANITIZER
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

#define ROW_ARRAYS(Real)                                                                           \
    Real *const real = (Real *)row->parts[PART_REAL];                                              \
    Real *const imaginary = (Real *)row->parts[PART_IMAGINARY];                                    \
    Real *const room = (Real *)row->room

#define DEFINE_COPIES(Real)                                                                        \
    WIDEST_VECTORS static void copy_in_##Real(const Row *row) {                                    \
        ROW_ARRAYS(Real);                                                                          \
        if (imaginary) {                                                                           \
            EACH_ELEMENT(row, at, room[2 * i] = real[at]; room[2 * i + 1] = imaginary[at])         \
        } else {                                                                                   \
            EACH_ELEMENT(row, at, room[i] = real[at])                                              \
        }                                                                                          \
    }                                                                                              \
    WIDEST_VECTORS static void copy_out_##Real(const Row *row) {                                   \
        ROW_ARRAYS(Real);                                                                          \
        const Real scale = (Real)row->scale;                                                       \
        if (imaginary) {                                                                           \
            EACH_ELEMENT(row, at, real[at] = scale * room[2 * i];                                  \
                         imaginary[at] = scale * room[2 * i + 1])                                  \
        } else {                                                                                   \
            EACH_ELEMENT(row, at, real[at] = scale * room[i])                                      \
        }                                                                                          \
    }

DEFINE_COPIES(double)
DEFINE_COPIES(float)

// The processor does not foresee short rows that lie far apart.
static void prefetch_row(const Row *row, int64_t ahead_bytes, int element_bytes) {
    for (int part = 0; part < PART_COUNT && row->parts[part]; part++)
        for (int64_t at = 0; at < row->count * element_bytes; at += CACHE_LINE)
            __builtin_prefetch(row->parts[part] + ahead_bytes + at);
}

static void copy_tile(const PassJob *job, bool goes_out, const int64_t *tile, char *room) {
    const PassSide *side = goes_out ? &job->pass->output : &job->pass->input;
    const FftArray *array = goes_out ? &job->to : &job->from;
    int bytes = storage_bytes(job->pass->problem.storage);
    RowCopy *copy = bytes == sizeof(double) ? (goes_out ? copy_out_double : copy_in_double)
                                            : (goes_out ? copy_out_float : copy_in_float);
    int64_t counts[FFT_RANK];
    int64_t start = 0;
    for (int i = 0; i < FFT_RANK; i++) {
        counts[i] = smaller(side->tile[i], side->shape[i] - tile[i] * side->tile[i]);
        start += tile[i] * side->tile[i] * array->strides[i];
    }
    int across = counts[1] > 1 ? 1 : 0;
    bool is_scattered = array->strides[ROW] == 1 && array->strides[across] > 2 * counts[ROW];
    for (int64_t plane = 0; plane < counts[0]; plane++) {
        for (int64_t line = 0; line < counts[1]; line++) {
            int64_t offset = (start + plane * array->strides[0] + line * array->strides[1]) * bytes;
            Row row = {
                {array->parts[0] + offset, side->parts > 1 ? array->parts[1] + offset : NULL},
                room + (plane * side->strides[0] + line * side->strides[1]) * side->parts * bytes,
                counts[ROW],
                array->strides[ROW],
                job->scale};
            if (is_scattered && (across ? line : plane) + ROWS_AHEAD < counts[across])
                prefetch_row(&row, ROWS_AHEAD * array->strides[across] * bytes, bytes);
            copy(&row);
        }
    }
}

// FFTW would otherwise work on what it left there, which may grow or become denormal.
static bool is_partial(const FftPass *pass, const int64_t *tile) {
    for (int i = 0; i < FFT_RANK; i++)
        if ((tile[i] + 1) * pass->input.tile[i] > pass->input.shape[i])
            return true;
    return false;
}

void fft_pass_run_share(const void *pass_job, int thread, int threads) {
    const PassJob *job = pass_job;
    const FftPass *pass = job->pass;
    char *input = job->rooms + 2 * pass->room_bytes * thread;
    char *output = input + pass->room_bytes;
    int64_t limit = fft_pass_tiles(pass) * (thread + 1) / threads;
    for (int64_t number = fft_pass_tiles(pass) * thread / threads; number < limit; number++) {
        int64_t tile[FFT_RANK] = {number / pass->tiles[ROW] / pass->tiles[1],
                                  number / pass->tiles[ROW] % pass->tiles[1],
                                  number % pass->tiles[ROW]};
        if (is_partial(pass, tile))
            memset(input, 0, (size_t)pass->room_bytes);
        copy_tile(job, false, tile, input);
        fftw_run_plan(&pass->problem, pass->plan, input, output);
        copy_tile(job, true, tile, output);
    }
}
