// Transforms and solves on the GPU back ends: their values, and what they ask of the FFT library.
#include <stdlib.h>

#include "command_support.h"
#include "gpu_support.h"

#define TRANSFORMS "tests/gpu_check/transforms.stencil"
#define DIRECT_SOLVES "tests/gpu_check/direct_solves.stencil"

typedef struct {
    Vendor vendor;
    const char *spec, *real, *sizes[3];
} Case;

// Rows of 67 points are padded, and an axis of under 16 goes outside the longer ones.
static const Case CASES[] = {
    {CUDA, TRANSFORMS, "f64", {"nx=5", "ny=6", "nz=7"}},
    {HIP, TRANSFORMS, "f32", {"nx=4", "ny=3", "nz=8"}},
    {CUDA, TRANSFORMS, "f32", {"nx=2", "ny=3", "nz=67"}},
    {HIP, TRANSFORMS, "f64", {"nx=1", "ny=4", "nz=34"}},
    {CUDA, TRANSFORMS, "f64", {"nx=17", "ny=6", "nz=2"}},
    {HIP, TRANSFORMS, "f64", {"nx=3", "ny=4", "nz=1"}},
    {CUDA, TRANSFORMS, "f64", {"nx=1", "ny=1", "nz=1"}},
    {CUDA, DIRECT_SOLVES, "f64", {"nx=35", "ny=7", "nz=4"}},
    {HIP, DIRECT_SOLVES, "f32", {"nx=1", "ny=3", "nz=5"}},
};

START_TEST(values_are_the_references) {
    const Case *chosen = &CASES[_i];
    EXPECT_STATUS(0, "verify", chosen->spec, "--backend", use_double(chosen->vendor), "--real",
                  chosen->real, "--set", chosen->sizes[0], "--set", chosen->sizes[1], "--set",
                  chosen->sizes[2]);
}
END_TEST

START_TEST(iterative_solves_converge) {
    EXPECT_STATUS(0, "run", "tests/gpu_check/iterative_solves.stencil", "--backend",
                  use_double(HIP));
}
END_TEST

// A step moves each component one point along y, with two batches of three transforms.
static const char SHIFT[] = SJ_SPEC(
    axis x = 6 cells periodic;  axis y = 10 cells periodic;
    field v[3];
    init { v[i < 3] = 100 * i + 10 * ix + iy; }
    step { v[i < 3] = ifft(exp(I * ky) * fft(v[i])); }
    proc again { v[i < 3] = ifft(fft(v[i])); }
    proc wider { v[i < 3] = re(ifft(fft(v[i] + I))); }
    output corner = v[2][0, 0];
);

static sj_program *started(const char *backend, const char *spec) {
    sj_program *program = open_on(backend, spec);
    sj_prepare(program);
    ASSERT_OK(program, sj_run(program, 0));
    return program;
}

static void assert_shifted(sj_program *program, int steps) {
    ck_assert_double_eq_tol(number_named(program, "corner"), 200 + steps % 10, 1e-9);
}

START_TEST(a_batch_is_one_call_and_plans_are_shared) {
    sj_program *program = started(use_double(_i), SHIFT);
    ASSERT_OK(program, sj_run(program, 7));
    ASSERT_OK(program, sj_call(program, "again"));
    ck_assert_int_eq(count_logged("fft_plan type=D2Z"), 1);
    ck_assert_int_eq(count_logged("fft_plan type=Z2D"), 1);
    ck_assert_int_eq(count_logged("fft type=D2Z count=3 sizes=1,6,10"), 8);
    ck_assert_int_eq(count_logged("fft "), 16);
    assert_shifted(program, 7);
    sj_close(program);
    ck_assert_int_eq(count_logged("fft_destroy"), count_logged("fft_plan"));
    ck_assert_int_eq(count_logged("free"), count_logged("allocate"));
}
END_TEST

START_TEST(steps_stay_on_the_device_and_replay_as_a_graph) {
    sj_program *program = started(use_double(_i), SHIFT);
    clear_log();
    ASSERT_OK(program, sj_run(program, 203));
    ck_assert_int_eq(count_logged("wait"), 1);
    ck_assert_int_eq(count_logged("copy direction=to_host") + count_logged("launch kernel=copy"),
                     0);
    ck_assert_int_eq(count_logged("allocate") + count_logged("fft_plan"), 0);
    ck_assert_int_ge(count_logged("graph_launch"), 40);
    assert_shifted(program, 203);
    sj_close(program);
}
END_TEST

START_TEST(work_arrays_can_grow_after_a_graph_is_made) {
    sj_program *program = open_on(
        use_double(_i),
        SJ_SPEC(
        axis x = 20 cells periodic;
        field u;
        init { u = ix; }
        step { u = ifft(exp(I * kx) * fft(u)); }
        output first = re(ifft(fft(u + I))[0]);
    ));
    ASSERT_OK(program, sj_run(program, 103));
    clear_log();
    ck_assert_double_eq_tol(number_named(program, "first"), 3, 1e-9);
    ck_assert_int_ge(count_logged("free kind=device"), 1);
    ASSERT_OK(program, sj_run(program, 103));
    ck_assert_double_eq_tol(number_named(program, "first"), 6, 1e-9);
    sj_close(program);
}
END_TEST

START_TEST(transforms_follow_the_stream) {
    sj_program *program = started(start_host(_i), SHIFT);
    void *streams[] = {create_stream(NON_BLOCKING), create_stream(NON_BLOCKING), NULL};
    for (int i = 0; i < COUNT_OF(streams); i++) {
        ASSERT_OK(program, sj_set_stream(program, streams[i]));
        clear_log();
        ASSERT_OK(program, sj_enqueue(program, "step"));
        ck_assert_int_eq(count_logged("fft") + count_logged("wait"), 0);
        SUCCEEDS(gpu.wait(streams[i]));
        ck_assert_int_eq(count_logged("fft "), 2);
        assert_shifted(program, i + 1);
    }
    sj_close(program);
}
END_TEST

// The first input must be kept, and the second need not be.
START_TEST(real_arrays_are_copied_only_if_they_must_be) {
    static const char SPEC[] = SJ_SPEC(
        axis x = 3 cells periodic;  axis y = 32 cells periodic;
        field a, b, c;
        init { a = random(1); }
        step { b = ifft(fft(a));  c = ifft(fft(2 * b)); }
        output error = maxval(abs(c - 2 * a));
    );
    const char *backend = use_double(_i);
    for (int padded = 0; padded < 2; padded++) {
        sj_program *program = open_on(backend, SPEC);
        sj_set(program, "ny", 32 + padded);
        clear_log();
        ASSERT_OK(program, sj_run(program, 1));
        ck_assert_int_eq(count_logged("launch kernel=pack_real"), padded || _i == HIP);
        ck_assert_int_eq(count_logged("launch kernel=unpack_real"), 0);
        ck_assert_double_lt(number_named(program, "error"), 1e-14);
        sj_close(program);
    }
}
END_TEST

// Each half spectrum has a little over a third of the bytes that may share a call.
START_TEST(a_call_is_capped_by_bytes) {
    sj_program *program = open_on(use_double(CUDA), SHIFT);
    sj_set(program, "nx", 1024);
    sj_set(program, "ny", 720);
    ASSERT_OK(program, sj_run(program, 1));
    ck_assert_int_eq(count_logged("fft type=D2Z count=2"), 1);
    ck_assert_int_eq(count_logged("fft type=D2Z count=1"), 1);
    assert_shifted(program, 1);
    sj_close(program);
}
END_TEST

START_TEST(only_a_spec_with_transforms_needs_the_library) {
    const char *backend = use_double(_i);
    setenv(_i == CUDA ? "STENJIT_CUFFT" : "STENJIT_HIPFFT", scratch_path("absent.so"), 1);
    assert_agrees_with_cpu(backend, "default", "axis x = 8 cells field u step { u += 1 }", 1, 0);
    ck_assert_int_eq(count_logged("module_load"), 1);
    sj_program *program = open_on(backend, SHIFT);
    ASSERT_REFUSED(program, sj_run(program, 1), _i == CUDA ? "package libcufft" : "package hipfft");
    setenv(_i == CUDA ? "STENJIT_CUFFT" : "STENJIT_HIPFFT", "libm.so.6", 1);
    ASSERT_REFUSED(program, sj_run(program, 1), "it has no ");
    sj_close(program);
}
END_TEST

START_TEST(failures_of_the_library_are_named) {
    sj_program *program = open_on(use_double(_i), SHIFT);
    setenv("GPU_DOUBLE_FAULT", "fft_plan", 1);
    ASSERT_REFUSED(program, sj_run(program, 1),
                   "FFT failed to plan a transform: there is too little memory");
    setenv("GPU_DOUBLE_FAULT", "fft_call", 1);
    ASSERT_REFUSED(program, sj_run(program, 1), "FFT failed to run a transform (status 6)");
    sj_close(program);
    ck_assert_int_eq(count_logged("free"), count_logged("allocate"));
}
END_TEST

START_TEST(a_lack_of_memory_for_work_arrays_is_named) {
    setenv("GPU_DOUBLE_MEMORY_MB", "8", 1);
    sj_program *program =
        open_on(use_double(CUDA), SJ_SPEC(
        axis x = 160000 cells periodic;
        field u: complex;
        step { u = ifft(fft(u)); }
    ));
    ASSERT_REFUSED(program, sj_run(program, 1), "a transform needs ");
    sj_close(program);
}
END_TEST

START_TEST(a_login_node_compiles_the_packing_kernels) {
    const char *backend = use_double(CUDA);
    const char *spec = write_scratch(
        "line.stencil",
        "axis x = 8 cells periodic field u step { u = ifft(kx * fft(u)) } run 1 steps");
    use_cold_cache();
    setenv("GPU_DOUBLE_DEVICES", "0", 1);
    EXPECT_STATUS(0, "compile", spec, "--arch", "sm_90");
    ck_assert_int_eq(count_logged("compile"), 2);
    unsetenv("GPU_DOUBLE_DEVICES");
    EXPECT_STATUS(0, "run", spec, "--backend", backend);
    ck_assert_int_eq(count_logged("compile"), 2);
}
END_TEST

Suite *gpu_transforms_suite(void) {
    Suite *suite = suite_create("gpu_transforms");
    TCase *values = add_case(suite, "values");
    tcase_add_loop_test(values, values_are_the_references, 0, COUNT_OF(CASES));
    tcase_add_test(values, iterative_solves_converge);
    TCase *calls = add_case(suite, "calls");
    add_on_each_vendor(calls, a_batch_is_one_call_and_plans_are_shared);
    add_on_each_vendor(calls, steps_stay_on_the_device_and_replay_as_a_graph);
    tcase_add_test(calls, work_arrays_can_grow_after_a_graph_is_made);
    add_on_each_vendor(calls, transforms_follow_the_stream);
    add_on_each_vendor(calls, real_arrays_are_copied_only_if_they_must_be);
    tcase_add_test(calls, a_call_is_capped_by_bytes);
    TCase *errors = add_case(suite, "errors");
    add_on_each_vendor(errors, only_a_spec_with_transforms_needs_the_library);
    add_on_each_vendor(errors, failures_of_the_library_are_named);
    tcase_add_test(errors, a_lack_of_memory_for_work_arrays_is_named);
    tcase_add_test(errors, a_login_node_compiles_the_packing_kernels);
    return suite;
}
