// The default launch fills its waves and its memory sectors, whatever the array's shape and order.
// The double counts each wave-wide load and store of the real kernel. To keep that quick, the long
// axes are cut down, unless $STENJIT_TEST_FULL_SHAPES is set, which also prints the counts.
#include <stdio.h>
#include <stdlib.h>

#include "gpu_support.h"

typedef enum { LIBRARY, C_ORDER, FORTRAN_ORDER } Placement;

typedef struct {
    const char *name;
    int rank;
    int64_t full[3], quick[3];
    Placement placement;
} Shape;

static const Shape SHAPES[] = {
    {"line", 1, {10000019}, {600011}, LIBRARY},
    {"line", 1, {10000019}, {100003}, C_ORDER},
    {"thin last", 3, {4096, 4096, 3}, {64, 4096, 3}, LIBRARY},
    {"thin last", 3, {4096, 4096, 3}, {44, 4096, 3}, C_ORDER},
    {"thin last", 3, {4096, 4096, 3}, {4096, 44, 3}, FORTRAN_ORDER},
    {"thin first", 3, {3, 4096, 4096}, {3, 64, 4096}, LIBRARY},
    {"thin first", 3, {3, 4096, 4096}, {3, 44, 4096}, C_ORDER},
    {"thin first", 3, {3, 4096, 4096}, {3, 4096, 44}, FORTRAN_ORDER},
    {"pairs", 2, {1000000, 2}, {300000, 2}, LIBRARY},
    {"pairs", 2, {1000000, 2}, {300000, 2}, C_ORDER},
    {"square", 2, {4093, 4093}, {1021, 523}, FORTRAN_ORDER},
    {"cube", 3, {255, 255, 255}, {255, 47, 47}, FORTRAN_ORDER},
    {"short rows", 2, {1000000, 17}, {30000, 17}, LIBRARY},
};

static bool is_full(void) {
    return getenv("STENJIT_TEST_FULL_SHAPES") != NULL;
}

static double sum_logged(const char *log, const char *key) {
    double sum = 0;
    for (const char *at = strstr(log, key); at; at = strstr(at + 1, key))
        sum += strtod(at + strlen(key), NULL);
    return sum;
}

static double sector_use(const char *log, const char *kind) {
    char bytes[32], sectors[32];
    snprintf(bytes, sizeof bytes, " %s_bytes=", kind);
    snprintf(sectors, sizeof sectors, " %s_sectors=", kind);
    return sum_logged(log, bytes) / (32 * sum_logged(log, sectors));
}

// A single load may use less of its sectors than the whole wave does: in a row of two or three,
// some lanes have the same neighbour.
static void check_launch(sj_program *program, const char *proc, const char *label) {
    ASSERT_OK(program, sj_run(program, 0));
    clear_log();
    setenv("GPU_DOUBLE_COUNT", "1", 1);
    ASSERT_OK(program, sj_call(program, proc));
    char *log = read_whole_file(getenv("GPU_DOUBLE_LOG"), NULL);
    double lanes = sum_logged(log, " active_threads=") / sum_logged(log, " threads=");
    double waves = sector_use(log, "wave");
    double loads = sector_use(log, "load");
    double stores = sector_use(log, "store");
    char counts[256];
    snprintf(counts, sizeof counts,
             "%s: lanes %.1f%%; sectors %.1f%% by wave, %.1f%% by load, %.1f%% by store", label,
             100 * lanes, 100 * waves, 100 * loads, 100 * stores);
    if (is_full())
        printf("%s\n", counts);
    ck_assert_msg(lanes >= 0.9 && waves >= 0.8 && stores >= 0.8 && loads >= 0.7, "%s", counts);
    free(log);
    sj_close(program);
}

static void bind_in_order(sj_program *program, const char *name, Placement placement) {
    sj_type type;
    int rank;
    int64_t shape[SJ_MAX_RANK], strides[SJ_MAX_RANK];
    ASSERT_OK(program, sj_shape(program, name, &type, &rank, shape));
    int64_t count = 1;
    for (int i = 0; i < rank; i++) {
        int dimension = placement == FORTRAN_ORDER ? i : rank - 1 - i;
        strides[dimension] = count;
        count *= shape[dimension];
    }
    void *device;
    SUCCEEDS(gpu.allocate(&device, (size_t)count * (type == SJ_F32 ? 4 : 8)));
    ASSERT_OK(program, sj_bind(program, name, device, type, SJ_DEVICE, rank, shape, strides));
}

// The loop's index goes through the shapes three times: CUDA in f64 and f32, then HIP in f32.
START_TEST(a_laplacian_is_coalesced) {
    static const char *const placements[] = {"library", "C order", "Fortran order"};
    const Shape *shape = &SHAPES[_i % COUNT_OF(SHAPES)];
    bool is_single = _i >= COUNT_OF(SHAPES);
    char spec[512] = "";
    for (int i = 0; i < shape->rank; i++)
        snprintf(spec + strlen(spec), sizeof spec - strlen(spec), "axis %c = %ld cells\n", 'x' + i,
                 (long)(is_full() ? shape->full : shape->quick)[i]);
    snprintf(spec + strlen(spec), sizeof spec - strlen(spec),
             "real %s\nfield A, B\nboundary A: gradient 0\nproc apply { B = laplace(A) }",
             is_single ? "f32" : "f64");
    sj_program *program = open_on(start_host(_i < 2 * COUNT_OF(SHAPES) ? CUDA : HIP), spec);
    if (shape->placement != LIBRARY) {
        bind_in_order(program, "A", shape->placement);
        bind_in_order(program, "B", shape->placement);
    }
    char label[128];
    snprintf(label, sizeof label, "%s, %s, %s", shape->name, placements[shape->placement],
             is_single ? "f32" : "f64");
    check_launch(program, "apply", label);
}
END_TEST

START_TEST(vector_jacobi_is_coalesced) {
    const char *backend = use_double(_i);
    sj_program *program = sj_open_file("bench/vector_jacobi.stencil");
    sj_set_option(program, "backend", backend);
    sj_set(program, "n", is_full() ? 2048 : 640);
    check_launch(program, "sweep", "vector_jacobi");
}
END_TEST

// The measure can fail: a block that runs across the rows wastes the sectors.
START_TEST(a_bad_block_shows_in_the_counts) {
    sj_program *program = open_on(use_double(CUDA), SJ_SPEC(
        axis x = 64 cells;  axis y = 64 cells;  field A;  proc apply { A += 1; }
    ));
    sj_set_option(program, "schedule", "block=1x20");
    setenv("GPU_DOUBLE_COUNT", "1", 1);
    ASSERT_OK(program, sj_call(program, "apply"));
    char *log = read_whole_file(getenv("GPU_DOUBLE_LOG"), NULL);
    ck_assert_double_eq(sum_logged(log, " active_threads=") / sum_logged(log, " threads="), 0.5);
    ck_assert_double_eq(sector_use(log, "load"), 0.25);
    ck_assert_double_eq(sector_use(log, "wave"), 0.25);
    EXPECT_CONTAINS(plan_of(program), "50.0% of lanes active");
    free(log);
    sj_close(program);
}
END_TEST

Suite *gpu_shapes_suite(void) {
    Suite *suite = suite_create("gpu_shapes");
    TCase *tests = add_case(suite, "gpu_shapes");
    tcase_add_loop_test(tests, a_laplacian_is_coalesced, 0, 3 * COUNT_OF(SHAPES));
    add_on_each_vendor(tests, vector_jacobi_is_coalesced);
    tcase_add_test(tests, a_bad_block_shows_in_the_counts);
    return suite;
}
