// Fused steps give the reference's bits, in fewer launches. Each run makes several steps in one
// call, since only those can be fused.
#include <stdlib.h>

#include "gpu_support.h"
#include "random_loop.h"
#include "random_spec.h"

// A spec on the double, and on the reference.
typedef struct {
    sj_program *fused, *reference;
} Pair;

static Pair open_pair(const char *backend, const char *schedule, const char *spec) {
    Pair pair = {open_on(backend, spec), open_on("reference", spec)};
    ASSERT_OK(pair.fused, sj_set_option(pair.fused, "schedule", schedule));
    return pair;
}

static void close_pair(Pair pair) {
    sj_close(pair.fused);
    sj_close(pair.reference);
}

// Returns the launches that the steps took.
static int run_pair(Pair pair, int64_t steps) {
    ASSERT_OK(pair.fused, sj_run(pair.fused, 0));
    clear_log();
    ASSERT_OK(pair.fused, sj_run(pair.fused, steps));
    int launches = count_logged("launch");
    ck_assert_int_eq(count_logged("allocate"), 0);
    ASSERT_OK(pair.reference, sj_run(pair.reference, steps));
    assert_same_state(pair.fused, pair.reference);
    return launches;
}

// Two fused launches with a step left over, and then one with none.
static void assert_fuses(Pair pair, int depth) {
    int launches_in_a_step = run_pair(pair, 1);
    ck_assert_int_eq(run_pair(pair, 2 * depth + 1), 2 + launches_in_a_step);
    ck_assert_int_eq(run_pair(pair, depth), 1);
}

static const char EVERY_RULE[] = SJ_SPEC(
    axis x = 17 cells;  axis y = 19 cells;  axis z = 23 cells;
    field T;
    boundary T { x.lo: value t  x.hi: robin 0.1, t  y.lo: clamp  y.hi: gradient 2
                 z.lo: fill istep  z.hi: gradient 0 }
    init { T = random(1); }
    step { T += 0.1 * laplace(T) + 0.01 * T[ix-1, iy+1, iz-1] + t * random(2);  t += 0.25; }
);

// Mirrors make the stencil reach the other way too. Held points are on the sides.
static const char ONE_SIDED[] = SJ_SPEC(
    axis x = 17 nodes;  axis y = 29 nodes;
    field u;
    boundary u { x.lo: gradient 1  x.hi: value t  y.lo: value 1  y.hi: clamp }
    init { u = random(1); }
    step { u = 0.5 * u[ix-3] + 0.25 * u[iy-2] + 0.125 * u[ix-1, iy-1];  t += 1; }
);

// Every axis is shorter than the halo.
static const char TINY_AXES[] = SJ_SPEC(
    real f32;
    axis x = 1 cells periodic;  axis y = 2 cells;  axis z = 3 cells periodic;
    field u, old, v;  boundary u: gradient 0;
    init { u = random(1);  old = random(2);  v = 0.1 * random(3); }
    step { u, old = 2 * u - old + v * laplace(u, 4), u; }
);

// A state outlives the fused launch in the buffer that it began in.
static const char LONG_HISTORY[] = SJ_SPEC(
    axis x = 19 cells periodic;  axis y = 17 cells periodic;
    field a, b, c, d;
    init { a = random(1);  b = random(2);  c = random(3);  d = random(4); }
    step { a, b, c, d = 0.5 * a[ix+1, iy-1] - b[iy+1] + 0.25 * d[ix-2], a, b, c; }
);

static const char EVERY_TYPE[] =
    "axis x = 17 cells  axis y = 31 cells periodic\n"
    "field narrow : f32  field whole : i32  field byte, mask : u8\n"
    "field by_x over x  field by_y over y\n"
    "boundary narrow, whole, byte, by_x: clamp\n"
    "init { narrow, whole, byte = random(1), 999 * random(2), 255 * random(3)\n"
    "       mask, by_x, by_y = 3 * random(4), random(5), random(6) }\n"
    "def blend = by_x[ix+1] * narrow[iy-1] + byte[ix+1] / 7\n"
    "def decay = 0.9 * whole[ix-1, iy+1] - narrow\n"
    "def mixed = by_y[iy+1] * whole[iy-1] + mask[nx-1-ix, iy]\n"
    "step { where mask > 0 { narrow, whole, byte = blend, decay, mixed } }\n";

// Several kernels a step, with boxes of different sizes, one of them a single point.
static const char STAGGERED[] = SJ_SPEC(
    axis x = 19 cells;  axis y = 23 cells;
    field p;  field u staggered x;  field v staggered y;
    boundary p: gradient 0;
    init { p = random(1); }
    step {
        u += 0.3 * sdiff(p, x);
        where inner(1) { v += 0.3 * sdiff(p, y); }
        p += 0.3 * (sdiff(u, x) + sdiff(v, y));
        where ix == 7 && iy == 9 { p += istep; }
    }
);

typedef struct {
    const char *spec, *schedule;
    int depth;
} Case;

static const Case CASES[] = {
    {EVERY_RULE, "depth=3,block=9x7,chunk=4", 3},
    {ONE_SIDED, "depth=4,block=23,chunk=3,x-blocks=2", 4},
    {TINY_AXES, "depth=3,block=11x10", 3},
    {LONG_HISTORY, "depth=2,block=7,chunk=5", 2},
    {EVERY_TYPE, "depth=3,block=13,chunk=6", 3},
    {STAGGERED, "depth=2,block=11,chunk=7", 2},
};

START_TEST(each_case_gives_the_references_bits) {
    const Case *tested = &CASES[_i / VENDOR_COUNT];
    Pair pair = open_pair(use_double(_i % VENDOR_COUNT), tested->schedule, tested->spec);
    assert_fuses(pair, tested->depth);
    close_pair(pair);
}
END_TEST

START_TEST(a_random_loop_gives_the_references_bits) {
    char *spec = random_loop_spec(_i);
    char *schedule = random_loop_schedule(_i);
    Pair pair = open_pair(use_double(_i % VENDOR_COUNT), schedule, spec);
    int depth = described_depth(plan_of(pair.fused));
    if (depth > 1)
        assert_fuses(pair, depth);
    else
        run_pair(pair, 5);
    close_pair(pair);
    free(spec);
    free(schedule);
}
END_TEST

// For a plan alone, with no compiler.
static sj_program *planned(sj_program *program, const char *schedule) {
    setenv("STENJIT_NVRTC", "absent", 1);
    sj_set_option(program, "arch", "sm_90");
    ASSERT_OK(program, sj_set_option(program, "schedule", schedule));
    return program;
}

START_TEST(most_random_loops_are_fused) {
    enum { SEEDS = 40 };
    int fused = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        char *spec = random_loop_spec(seed);
        char *schedule = random_loop_schedule(seed);
        sj_program *program = planned(sj_open_text(spec), schedule);
        fused += described_depth(plan_of(program)) > 1;
        sj_close(program);
        free(spec);
        free(schedule);
    }
    ck_assert_int_ge(fused, SEEDS * 8 / 10);
}
END_TEST

#define PLANE "axis x = 17 cells periodic  axis y = 19 cells periodic  field u, old\n"
#define RANDOM_PLANE PLANE "init { u = random(1)  old = random(2) }\n"
#define WAVE_STEP " u, old = 2 * u - old + (0.1 + t / 4096) * laplace(u), u  t += 1 "

// Steps 0 to 2 are fused, and 3 is cut short by the other kernel. Steps 4 to 6 are fused, 7 is cut
// short by a rotation, and 8 to 10 are fused. Step 11 is left over when the assert fails.
START_TEST(whatever_interrupts_a_loop_finds_its_state) {
    Pair pair = open_pair(use_double(_i), "depth=3,block=11",
                          RANDOM_PLANE "scalar top = 0\n"
                                       "step { assert istep != 12, \"far enough\"\n"
                                       "       if istep == 4 { top = maxval(u) }\n"
                                       "       if istep == 8 { u, old = old, u }\n" WAVE_STEP "}");
    ASSERT_OK(pair.fused, sj_run(pair.fused, 0));
    clear_log();
    ASSERT_REFUSED(pair.fused, sj_run(pair.fused, 20), "far enough");
    int launches = count_logged("launch");
    ASSERT_REFUSED(pair.reference, sj_run(pair.reference, 20), "far enough");
    assert_same_state(pair.fused, pair.reference);
    enum { FUSED = 3, SINGLE = 3, REDUCING = 2 };
    ck_assert_int_eq(launches, FUSED + SINGLE + REDUCING);
    close_pair(pair);
}
END_TEST

START_TEST(a_repeat_is_fused_in_a_call_that_does_not_wait) {
    Pair pair = open_pair(start_host(_i), "depth=3",
                          RANDOM_PLANE "proc advance { repeat 8 {" WAVE_STEP "} }");
    ASSERT_OK(pair.fused, sj_run(pair.fused, 0));
    clear_log();
    ASSERT_OK(pair.fused, sj_enqueue(pair.fused, "advance"));
    SUCCEEDS(gpu.wait(NULL));
    ck_assert_int_eq(count_logged("launch"), 2 + 2);
    ASSERT_OK(pair.reference, sj_call(pair.reference, "advance"));
    assert_same_state(pair.fused, pair.reference);
    close_pair(pair);
}
END_TEST

START_TEST(fused_launches_are_replayed_up_to_an_end_time) {
    Pair pair = open_pair(use_double(_i), "depth=2,block=32,x-graph=1",
                          RANDOM_PLANE "step {" WAVE_STEP "}  run to 401");
    ASSERT_OK(pair.fused, sj_run(pair.fused, 0));
    clear_log();
    ASSERT_OK(pair.fused, sj_run(pair.fused, SJ_TO_END));
    ck_assert_int_eq(count_logged("launch"), 201);
    ck_assert_int_gt(count_logged("graph_launch"), 1);
    ASSERT_OK(pair.reference, sj_run(pair.reference, SJ_TO_END));
    assert_same_state(pair.fused, pair.reference);
    close_pair(pair);
}
END_TEST

// Since init leaves bound fields alone.
static void copy_field(Pair pair, const char *name) {
    ASSERT_OK(pair.reference, sj_run(pair.reference, 0));
    double *values = values_named(pair.reference, name, NULL);
    write_values(pair.fused, name, values);
    free(values);
}

// They are in Fortran order, with a gap after each column.
START_TEST(bound_device_arrays_get_their_results) {
    enum { NX = 17, NY = 19, PITCH = 18, GAP = -7 };
    static const char *const NAMES[] = {"u", "old"};
    Pair pair =
        open_pair(start_host(_i), "depth=2,block=9,chunk=5", RANDOM_PLANE "step {" WAVE_STEP "}");
    double values[NY * PITCH];
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = GAP;
    void *arrays[COUNT_OF(NAMES)];
    for (int i = 0; i < COUNT_OF(NAMES); i++) {
        arrays[i] = device_copy_of(values, sizeof values);
        ASSERT_OK(pair.fused, sj_bind(pair.fused, NAMES[i], arrays[i], SJ_F64, SJ_DEVICE, 2,
                                      SIZES(NX, NY), SIZES(1, PITCH)));
    }
    for (int i = 0; i < COUNT_OF(NAMES); i++)
        copy_field(pair, NAMES[i]);
    for (int steps = 2; steps <= 5; steps++) {
        run_pair(pair, steps);
        ck_assert_int_eq(count_logged("launch kernel=kernel"), steps / 2 + steps % 2);
        for (int i = 0; i < COUNT_OF(NAMES); i++) {
            double *expected = values_named(pair.reference, NAMES[i], NULL);
            copy_to_host(values, arrays[i], sizeof values);
            for (int j = 0; j < COUNT_OF(values); j++)
                ck_assert_double_eq(values[j],
                                    j % PITCH < NX ? expected[j % PITCH * NY + j / PITCH] : GAP);
            free(expected);
        }
    }
    close_pair(pair);
}
END_TEST

START_TEST(the_lattice_boltzmann_specs_give_the_references_bits) {
    char *spec =
        read_whole_file(_i == CUDA ? "stencils/lbm_cavity.stencil" : "bench/d3q19.stencil", NULL);
    Pair pair = open_pair(use_double(_i), "depth=2,block=5x4,chunk=4", spec);
    free(spec);
    int size = _i == CUDA ? 23 : 5;
    sj_set(pair.fused, "n", size);
    sj_set(pair.reference, "n", size);
    assert_fuses(pair, 2);
    close_pair(pair);
}
END_TEST

static void assert_plan_says(sj_program *program, const char *schedule, const char *words) {
    EXPECT_CONTAINS(plan_of(planned(program, schedule)), words);
    sj_close(program);
}

START_TEST(the_workloads_are_fused_only_when_asked) {
    static const char *const PATHS[] = {"bench/heat2d.stencil",
                                        "bench/heat3d.stencil",
                                        "bench/wave3d.stencil",
                                        "bench/d2q9.stencil",
                                        "bench/d3q19.stencil",
                                        "bench/vector_jacobi.stencil",
                                        "stencils/heat2d.stencil",
                                        "stencils/heat3d.stencil",
                                        "stencils/waves.stencil",
                                        "stencils/lbm_cavity.stencil",
                                        "stencils/staggered_acoustic.stencil",
                                        "stencils/advection_diffusion.stencil"};
    static const char *const UNFUSED[] = {"default", "depth=1"};
    for (int i = 0; i < COUNT_OF(PATHS); i++) {
        assert_plan_says(sj_open_file(PATHS[i]), "depth=2", " 2 steps fused\n");
        sj_program *program = planned(sj_open_file(PATHS[i]), UNFUSED[i % 2]);
        ck_assert_ptr_null(strstr(plan_of(program), "fused"));
        sj_close(program);
    }
}
END_TEST

START_TEST(check_says_why_no_more_steps_are_fused) {
    static const char *const REFUSALS[][3] = {
        {PLANE "step { u = laplace(u) }", "depth=9,block=7", "4 steps fused, not 9: the halo"},
        {PLANE "step { u = laplace(u) }", "depth=9,block=1024",
         "4 steps fused, not 9: the planes would not fit in shared memory"},
        {PLANE "step { u = u[ix-8] + u[ix+8] }", "depth=9,block=1024", "fit in the registers"},
        {PLANE "step { u = u[iy-8] + u[iy+8] }", "depth=30", "not 30: no block has room"},
        {PLANE "step { u += 1 }", "depth=256", "32 steps fused, not 256: the kernel would be too"},
        {PLANE "step { if t < 5 { u = laplace(u) } }", "depth=2", "2 steps fused"},
        {PLANE "step { u = laplace(u)  t += maxval(u) }", "depth=2", "has a reduction"},
        {PLANE "step { u = laplace(u) }  run until maxval(u) > 1", "depth=2",
         "the run's stop test"},
        {PLANE "step { u = u[old, iy] }", "depth=2", "no steps fused: u is read far"},
        {PLANE "step { u = u[nx - 1 - ix, iy] }", "depth=2", "no steps fused: u is read far"},
        {PLANE "step { where ix < t { u += 1 } }", "depth=2", "depends on scalars"},
        {PLANE "step { u += 1  repeat 9 { u = laplace(u) } }", "depth=2", "has another inside"},
        {PLANE "field w over x  step { w += 1  u += w[ix+1] }", "depth=2", "two or three axes"},
        {PLANE "field w over x  step { u += w[ix+1]  w += u[ix, 0] }", "depth=2", "different axes"},
    };
    for (int i = 0; i < COUNT_OF(REFUSALS); i++)
        assert_plan_says(sj_open_text(REFUSALS[i][0]), REFUSALS[i][1], REFUSALS[i][2]);
}
END_TEST

// A quarter of the seeds, since each takes a compile.
static void add_some_seeds(TCase *tests, const TTest *test) {
    int first = random_first_seed();
    tcase_add_loop_test(tests, test, first, first + (random_seed_count() + 3) / 4);
}

Suite *gpu_steps_suite(void) {
    Suite *suite = suite_create("gpu_steps");
    tcase_add_loop_test(add_case(suite, "cases"), each_case_gives_the_references_bits, 0,
                        VENDOR_COUNT * COUNT_OF(CASES));
    add_some_seeds(add_case(suite, "random"), a_random_loop_gives_the_references_bits);
    TCase *runs = add_case(suite, "runs");
    add_on_each_vendor(runs, whatever_interrupts_a_loop_finds_its_state);
    add_on_each_vendor(runs, a_repeat_is_fused_in_a_call_that_does_not_wait);
    add_on_each_vendor(runs, fused_launches_are_replayed_up_to_an_end_time);
    add_on_each_vendor(runs, bound_device_arrays_get_their_results);
    add_on_each_vendor(runs, the_lattice_boltzmann_specs_give_the_references_bits);
    TCase *plans = add_case(suite, "plans");
    tcase_add_test(plans, most_random_loops_are_fused);
    tcase_add_test(plans, the_workloads_are_fused_only_when_asked);
    tcase_add_test(plans, check_says_why_no_more_steps_are_fused);
    return suite;
}
