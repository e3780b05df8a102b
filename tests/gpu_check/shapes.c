// Arrays that pass the limits of 32-bit offsets and of a launch's grid.
#include <inttypes.h>
#include <stdio.h>

#include "api/internal.h"
#include "base/numbers.h"
#include "sections.h"
#include "verdict.h"

typedef struct {
    const char *name;
    int64_t sizes[3], tiny_sizes[3];
} Shape;

static const Shape SHAPES[] = {
    {"more than 2^31 elements", {1301, 1302, 1304}, {5, 6, 8}},
    {"more than 65535 rows", {2, 600001, 33}, {2, 19, 33}},
    {"more than 65535 planes", {600001, 2, 33}, {19, 2, 33}},
};

// The last ones take a block for each row, to make the launch as long as it can be.
static const char *const SHAPE_SCHEDULES[] = {
    "form=direct",
    "form=stream",
    "form=direct,map=tiled,block=64x1x1,unroll=1",
    "form=stream,map=tiled,block=64x1x1,chunk=1",
};

static const char PATTERN_SPEC[] =
    "axis x = 4 cells periodic\n"
    "axis y = 4 cells periodic\n"
    "axis z = 4 cells periodic\n"
    "field u : u8\n"
    "def pattern(i, j, k) = (i % nx + 3 * (j % ny) + 7 * (k % nz)) % 83\n"
    "init { u = pattern(ix, iy, iz) }\n"
    "step { u = u[ix+1] + u[iy+1] + u[iz+1] }\n"
    "def expected = pattern(ix+1, iy, iz) + pattern(ix, iy+1, iz) + pattern(ix, iy, iz+1)\n"
    "output right = sum(u == expected ? 1 : 0)\n";

static int pattern(const int64_t *sizes, int64_t i, int64_t j, int64_t k) {
    return (int)((i % sizes[0] + 3 * (j % sizes[1]) + 7 * (k % sizes[2])) % 83);
}

static int expected_element(const int64_t *sizes, int64_t index) {
    int64_t i = index / sizes[2] / sizes[1];
    int64_t j = index / sizes[2] % sizes[1];
    int64_t k = index % sizes[2];
    return pattern(sizes, i + 1, j, k) + pattern(sizes, i, j + 1, k) + pattern(sizes, i, j, k + 1);
}

// The host looks too, since the GPU's own count shares any mistake in its offsets.
static void check_window(sj_program *program, const int64_t *sizes, int64_t middle) {
    static uint8_t values[1 << 16];
    int64_t total = sizes[0] * sizes[1] * sizes[2];
    int64_t count = smaller(total, COUNT_OF(values));
    int64_t first = clamp(middle - count / 2, 0, total - count);
    program_read_range(program, "u", &(ElementRange){values, SJ_U8, first, count, false});
    require_success(program);
    for (int64_t i = 0; i < count; i++)
        if (values[i] != expected_element(sizes, first + i))
            fail_check("element %" PRId64 " is %d, not %d", first + i, values[i],
                       expected_element(sizes, first + i));
}

static void check_pattern(const Checklist *checklist, const int64_t *sizes, const char *schedule) {
    int64_t total = sizes[0] * sizes[1] * sizes[2];
    double right = 0;
    printf("with the schedule %s\n", schedule);
    sj_program *program = on_gpu(checklist, sj_open_text(PATTERN_SPEC), schedule);
    sj_set(program, "nx", (double)sizes[0]);
    sj_set(program, "ny", (double)sizes[1]);
    sj_set(program, "nz", (double)sizes[2]);
    sj_run(program, 1);
    sj_get(program, "right", &right);
    require_success(program);
    if (right != (double)total)
        fail_check("%.0f of %" PRId64 " elements are right with %s", right, total, schedule);
    check_window(program, sizes, 0);
    check_window(program, sizes, INT32_MAX);
    check_window(program, sizes, total);
    sj_close(program);
}

static void check_shape(const Checklist *checklist, const void *subject) {
    const Shape *shape = subject;
    const int64_t *sizes = is_rehearsal(checklist) ? shape->tiny_sizes : shape->sizes;
    int schedule_count = is_rehearsal(checklist) ? FORM_COUNT : COUNT_OF(SHAPE_SCHEDULES);
    // There are two arrays, and their rows are padded.
    require_memory(checklist, 2.0 * (double)(sizes[0] * sizes[1] * round_up(sizes[2], 128)));
    for (int i = 0; i < schedule_count; i++)
        check_pattern(checklist, sizes, SHAPE_SCHEDULES[i]);
    pass_check("%" PRId64 " x %" PRId64 " x %" PRId64 " bytes, in both forms", sizes[0], sizes[1],
               sizes[2]);
}

void list_shapes(Checklist *checklist) {
    for (int i = 0; i < COUNT_OF(SHAPES); i++)
        add_function(checklist, SHAPES[i].name, check_shape, &SHAPES[i]);
}
