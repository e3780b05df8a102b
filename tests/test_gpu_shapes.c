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
    const char *value; // in place of laplace(A)
} Shape;

// In a row of two, both lanes have the same neighbour along the row, so that load uses half of
// sectors that the wave's other loads use whole.
static const Shape SHAPES[] = {
    {"line", 1, {10000019}, {600011}, .placement = LIBRARY},
    {"line", 1, {10000019}, {100003}, .placement = C_ORDER},
    {"thin last", 3, {4096, 4096, 3}, {64, 4096, 3}, .placement = LIBRARY},
    {"thin last", 3, {4096, 4096, 3}, {44, 4096, 3}, .placement = C_ORDER},
    {"thin last", 3, {4096, 4096, 3}, {4096, 44, 3}, .placement = FORTRAN_ORDER},
    {"thin first", 3, {3, 4096, 4096}, {3, 64, 4096}, .placement = LIBRARY},
    {"thin first", 3, {3, 4096, 4096}, {3, 44, 4096}, .placement = C_ORDER},
    {"thin first", 3, {3, 4096, 4096}, {3, 4096, 44}, .placement = FORTRAN_ORDER},
    {"pairs", 2, {1000000, 2}, {300000, 2}, .placement = LIBRARY},
    {"pairs", 2, {1000000, 2}, {300000, 2}, C_ORDER, "diff2(A, x)"},
    {"square", 2, {4093, 4093}, {1021, 523}, .placement = FORTRAN_ORDER},
    {"cube", 3, {255, 255, 255}, {255, 47, 47}, .placement = FORTRAN_ORDER},
    {"short rows", 2, {1000000, 17}, {30000, 17}, .placement = LIBRARY},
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

static void check_launch(sj_program *program, const char *proc, const char *label) {
    ASSERT_OK(program, sj_run(program, 0));
    clear_log();
    setenv("GPU_DOUBLE_COUNT", "1", 1);
    ASSERT_OK(program, sj_call(program, proc));
    char *log = read_whole_file(getenv("GPU_DOUBLE_LOG"), NULL);
    double lanes = sum_logged(log, " active_threads=") / sum_logged(log, " threads=");
    double loads = sum_logged(log, " load_bytes=") / (32 * sum_logged(log, " load_sectors="));
    double stores = sum_logged(log, " store_bytes=") / (32 * sum_logged(log, " store_sectors="));
    char counts[256];
    snprintf(counts, sizeof counts,
             "%s: lanes %.1f%%, sectors %.1f%% in loads and %.1f%% in stores", label, 100 * lanes,
             100 * loads, 100 * stores);
    if (is_full())
        printf("%s\n", counts);
    ck_assert_msg(lanes >= 0.9 && loads >= 0.8 && stores >= 0.8, "%s", counts);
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

// The loop's index picks the shape, and with it alternately the vendor and the precision.
START_TEST(a_laplacian_is_coalesced) {
    static const char *const placements[] = {"library", "C order", "Fortran order"};
    const Shape *shape = &SHAPES[_i % LENGTH_OF(SHAPES)];
    bool is_single = _i >= LENGTH_OF(SHAPES);
    char spec[512] = "";
    for (int i = 0; i < shape->rank; i++)
        snprintf(spec + strlen(spec), sizeof spec - strlen(spec), "axis %c = %ld cells\n", 'x' + i,
                 (long)(is_full() ? shape->full : shape->quick)[i]);
    snprintf(spec + strlen(spec), sizeof spec - strlen(spec),
             "real %s\nfield A, B\nboundary A: gradient 0\nproc apply { B = %s }",
             is_single ? "f32" : "f64", shape->value ? shape->value : "laplace(A)");
    sj_program *program = open_on(start_host(is_full() || _i % 4 ? CUDA : HIP), spec);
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
    ck_assert_double_eq(sum_logged(log, " load_bytes=") / sum_logged(log, " load_sectors="), 8);
    ASSERT_MENTIONS(program_describe(program), "50.0% of lanes active");
    free(log);
    sj_close(program);
}
END_TEST

Suite *gpu_shapes_suite(void) {
    Suite *suite = suite_create("gpu_shapes");
    TCase *tests = add_case(suite, "gpu_shapes");
    tcase_add_loop_test(tests, a_laplacian_is_coalesced, 0, 2 * LENGTH_OF(SHAPES));
    add_on_each_vendor(tests, vector_jacobi_is_coalesced);
    tcase_add_test(tests, a_bad_block_shows_in_the_counts);
    return suite;
}
