// GPU kernels at sizes that the language tests and the random specs do not reach.
#include <stdlib.h>

#include "command_support.h"
#include "gpu_support.h"

#define ROUNDING 1e-13

// Large enough for the model to give a thread several points, and a block a fitted tile.
static const char WIDE_HEAT[] =
    SJ_SPEC(
    axis x = 1027 cells periodic;  axis y = 1029 nodes;
    field T;  boundary T { y.lo: value 1  y.hi: gradient 2 }
    init { T = random(1); }  step { T += 0.1 * laplace(T); }
    output top = maxval(T);
);

static const char WIDE_WAVE[] =
    SJ_SPEC(
    real f32;
    axis x = 9 cells periodic;  axis y = 270 cells periodic;  axis z = 197 cells;
    field u, old;  boundary u: clamp;
    init { u = random(1); }  step { u, old = 2 * u - old + 0.05 * laplace(u, 4), u; }
);

typedef struct {
    const char *spec, *schedule;
    const char *says; // its plan
} Modelled;

static const Modelled MODELLED_SPECS[] = {{WIDE_HEAT, "default", "2x4 points"},
                                          {WIDE_WAVE, "form=stream", "1 shared tile"}};

START_TEST(the_models_own_choices_give_the_cpus_bits) {
    const char *backend = use_double(_i % VENDOR_COUNT);
    const Modelled *entry = &MODELLED_SPECS[_i / VENDOR_COUNT];
    sj_program *program = open_on(backend, entry->spec);
    sj_set_option(program, "schedule", entry->schedule);
    EXPECT_CONTAINS(plan_of(program), entry->says);
    sj_close(program);
    assert_agrees_with_cpu(backend, entry->schedule, entry->spec, 1, 0);
}
END_TEST

START_TEST(the_model_streams_only_wide_stencils_on_large_grids) {
    static const struct {
        const char *path;
        int size;
        bool streams;
    } cases[] = {{"bench/wave3d.stencil", 384, true},
                 {"bench/wave3d.stencil", 160, false},
                 {"bench/heat3d.stencil", 384, false}};
    setenv("STENJIT_NVRTC", "absent", 1);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        sj_program *program = sj_open_file(cases[i].path);
        sj_set_option(program, "arch", "sm_90");
        sj_set(program, "n", cases[i].size);
        const char *plan = plan_of(program);
        ck_assert_msg((strstr(plan, "1 shared tile") != NULL) == cases[i].streams, "%s", plan);
        sj_close(program);
    }
}
END_TEST

START_TEST(partial_reductions_split_their_work) {
    assert_agrees_with_cpu(use_double(_i), "default", SJ_SPEC(
        axis x = 3 cells;  axis y = 1100 cells;  axis z = 37 cells;
        scalar limit = 700;
        field u;
        field by_x over x;  field by_z over z;  field by_xz over x, z;  field by_xy over x, y;
        init { u = random(1); }
        step {
            by_x = sum(u over y, z);
            by_z = maxval(u over x, y);
            by_xz = sum(u where iy < limit over y);
            by_xy = minval(u over z);
        }
    ), 1, ROUNDING);
}
END_TEST

START_TEST(many_sources_add_in_the_cpus_order) {
    assert_agrees_with_cpu(use_double(_i), "default", SJ_SPEC(
        axis x = 5 cells periodic;  axis y = 4 cells;  axis s = 700 cells;
        field density over x, y;
        field mass, px, py over s;
        init { mass = random(1);  px = 9 * random(2);  py = 5 * random(3); }
        step { density += deposit(mass, px, py); }
    ), 2, 0);
}
END_TEST

START_TEST(more_than_65535_rows_and_a_capped_grid_work) {
    static const char TALL[] = SJ_SPEC(
        axis x = 70001 cells periodic;  axis y = 17 cells periodic;
        field u;
        init { u = ix + 0.5 * iy; }  step { u = u[ix - 1] - u[iy + 1]; }
        output low = minval(u);
    );
    assert_agrees_with_cpu(use_double(_i), _i == CUDA ? "block=32x1" : "x-blocks=7", TALL, 1, 0);
}
END_TEST

// Only the far corner is touched, since the double is slow.
START_TEST(offsets_beyond_32_bits_work) {
    sj_program *program = open_on(use_double(CUDA), SJ_SPEC(
        axis x = 1300 cells;  axis y = 1290 cells;  axis z = 1291 cells;
        field f : u8;
        step { where ix >= nx - 2 && iy >= ny - 3 { f += 1 + (iz == nz - 1); } }
        output corner = sum(f where ix >= nx - 3 && iy >= ny - 4);
        output last = f[nx - 1, ny - 1, nz - 1];
    ));
    ASSERT_OK(program, sj_run(program, 1));
    ck_assert_double_eq(number_named(program, "corner"), 2 * 3 * 1292);
    ck_assert_double_eq(number_named(program, "last"), 2);
    sj_close(program);
}
END_TEST

START_TEST(offsets_have_32_bits_where_the_array_allows) {
    for (int is_huge = 0; is_huge <= 1; is_huge++) {
        sj_program *program = sj_open_file("bench/heat3d.stencil");
        sj_set_option(program, "arch", "sm_90");
        sj_set(program, "n", is_huge ? 1300 : 1280);
        const char *source = sj_source(program);
        ck_assert_msg(source, "%s", sj_error(program));
        const char *step = strstr(source, "kernel1(");
        ck_assert_ptr_nonnull(step);
        const char *wide = strstr(step, "i64");
        ck_assert_int_eq(wide && wide < strstr(step, "kernel2("), is_huge);
        sj_close(program);
    }
}
END_TEST

START_TEST(a_kernel_takes_more_arrays_than_fit_in_its_arguments) {
    assert_agrees_with_cpu(
        use_double(CUDA), "default",
        SJ_SPEC(
        axis x = 3 cells periodic;
        field f[260];
        init { f[q < 260] = q + ix; }
        step { f[q < 260] = f[q][ix - 1] + 1; }
    ), 2, 0);
}
END_TEST

START_TEST(files_larger_than_the_staging_memory_load_and_save) {
    const char *backend = use_double(HIP);
    write_scratch("copy.stencil", "axis x = 3 cells; axis y = 700 cells; axis z = 601 cells\n"
                                  "field u[2] : f32\nstep { u[1] += u[0] }");
    run_numpy("u = np.random.default_rng(1).random((2, 3, 700, 601)).astype(np.float32)\n"
              "np.save('u.npy', np.asfortranarray(u))");
    EXPECT_STATUS(0, "run", "copy.stencil", "--backend", backend, "--steps", "1", "--load",
                  "u=u.npy", "--save", "u=out.npy");
    run_numpy("u = np.load('u.npy')\nu[1] += u[0]\nassert (np.load('out.npy') == u).all()");
}
END_TEST

START_TEST(a_plane_larger_than_the_staging_memory_is_copied) {
    enum { LONG = 1100000 };
    sj_program *program =
        open_on(use_double(CUDA), SJ_SPEC(axis x = 2 cells; axis y = 1100000 cells; field u;));
    float *values = malloc(sizeof(float) * 2 * LONG);
    for (int i = 0; i < 2 * LONG; i++)
        values[i] = (float)i;
    ASSERT_OK(program, sj_write(program, "u", values, SJ_F32, 2, SIZES(2, LONG), SIZES(1, 2)));
    ASSERT_OK(program, sj_read(program, "u", values, SJ_F32, 2, SIZES(2, LONG), NULL));
    int wrong = 0;
    for (int i = 0; i < 2 * LONG; i++)
        wrong += (int)values[i] != i % LONG * 2 + i / LONG;
    ck_assert_int_eq(wrong, 0);
    free(values);
    sj_close(program);
}
END_TEST

START_TEST(a_cpu_without_fma_does_not_change_a_gpus_bits) {
    const char *backend = use_double(CUDA);
    write_scratch("fused.stencil", "axis x = 50 cells\nfield u\ninit { u = random(1) }\n"
                                   "step { u = 0.1 * u + u * u }\nrun 3 steps");
    EXPECT_STATUS(0, "run", "fused.stencil", "--backend", backend, "--save", "u=first.npy");
#if defined(__x86_64__)
    setenv("STENJIT_ARCH", "sse2", 1);
#endif
    EXPECT_STATUS(0, "run", "fused.stencil", "--backend", backend, "--save", "u=second.npy");
    EXPECT_CONTAINS(EXPECT_STATUS(0, "verify", "fused.stencil", "--backend", backend).out,
                    "bit for bit");
    run_numpy("assert (np.load('first.npy') == np.load('second.npy')).all()");
}
END_TEST

Suite *gpu_kernels_suite(void) {
    Suite *suite = suite_create("gpu_kernels");
    TCase *tests = add_case(suite, "api");
    tcase_add_loop_test(tests, the_models_own_choices_give_the_cpus_bits, 0,
                        VENDOR_COUNT * COUNT_OF(MODELLED_SPECS));
    tcase_add_test(tests, the_model_streams_only_wide_stencils_on_large_grids);
    add_on_each_vendor(tests, partial_reductions_split_their_work);
    add_on_each_vendor(tests, many_sources_add_in_the_cpus_order);
    add_on_each_vendor(tests, more_than_65535_rows_and_a_capped_grid_work);
    tcase_add_test(tests, offsets_beyond_32_bits_work);
    tcase_add_test(tests, offsets_have_32_bits_where_the_array_allows);
    tcase_add_test(tests, a_kernel_takes_more_arrays_than_fit_in_its_arguments);
    tcase_add_test(tests, a_plane_larger_than_the_staging_memory_is_copied);
    TCase *command = command_case_create("command");
    suite_add_tcase(suite, command);
    tcase_add_test(command, files_larger_than_the_staging_memory_load_and_save);
    tcase_add_test(command, a_cpu_without_fma_does_not_change_a_gpus_bits);
    return suite;
}
