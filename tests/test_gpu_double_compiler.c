// The test double of the GPU drivers: its compilers.
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "gpu_support.h"

START_TEST(arithmetic_rounds_as_written_whatever_the_host_does) {
    rig_start(_i);
    double *in = rig_pinned_array(4), *out = rig_pinned_array(5);
    memcpy(in, (double[]){1 + 0x1p-30, 1 - 0x1p-30, -1, 0x1p-126}, 4 * sizeof *in);
    fesetround(FE_DOWNWARD);
    SUCCEEDS(rig_run("compute", 1, 1, out, in, 0));
    ck_assert_int_eq(fegetround(), FE_DOWNWARD);
    fesetround(FE_TONEAREST);
    double expected[] = {0, -0x1p-60, 1, erf(in[0]), 0x1p-127};
    for (int i = 0; i < 5; i++)
        ck_assert_double_eq(out[i], expected[i]);

    const char *flush = _i == CUDA ? "--ftz=true" : "-fgpu-flush-denormals-to-zero";
    SUCCEEDS(gpu.module_load(&gpu.module, rig_compile(NULL, NULL, flush).binary));
    SUCCEEDS(rig_run("compute", 1, 1, out, in, 0));
    ck_assert_double_eq(out[4], 0);
}
END_TEST

START_TEST(the_compiler_refuses_what_the_real_one_would) {
    rig_open(CUDA);
    Compiled compiled = rig_compile("\nint wrong = ;", NULL, NULL);
    ck_assert_int_eq(compiled.status, COMPILATION_FAILED);
    EXPECT_CONTAINS(compiled.log, "unit.cu:2");
    ck_assert_int_eq(rig_compile("", "sm_60", NULL).status, INVALID_OPTION);
    ck_assert_int_eq(rig_compile("", NULL, "--fmad=true").status, INVALID_OPTION);

    compiled =
        rig_compile("extern \"C\" __global__ void large(long long *p) {"
                    "  __shared__ char a[40000], b[9153]; *p = a[*p] + b[*p]; a[0] = b[0] = 1; }",
                    NULL, NULL);
    EXPECT_CONTAINS(compiled.log, "too much shared data (49153 bytes)");
    ck_assert_int_eq(compiled.status, COMPILATION_FAILED);
    EXPECT_CONTAINS(rig_compile(NULL, NULL, "--ptxas-options=-v").log, "2048 bytes smem");
}
END_TEST

START_TEST(each_vendor_has_only_its_own_shuffle) {
    rig_open(_i);
    const char *plain = "__device__ float f(float x) { return __shfl_down(x, 1, 32); }";
    const char *masked = "__device__ float f(float x) { return __shfl_down_sync(~0u, x, 1, 32); }";
    SUCCEEDS(rig_compile(_i == CUDA ? masked : plain, NULL, NULL).status);
    ck_assert_int_eq(rig_compile(_i == CUDA ? plain : masked, NULL, NULL).status,
                     COMPILATION_FAILED);
}
END_TEST

START_TEST(the_real_compiler_can_be_asked_first) {
    if (!has_gpu_tool(_i == CUDA ? "/usr/local/cuda/lib64/libnvrtc.so"
                                 : "/usr/include/hip/hiprtc.h"))
        return;
    rig_open(_i);
    const char *host_call = "void host(); extern \"C\" __global__ void k() { host(); }";
    SUCCEEDS(rig_compile(host_call, NULL, NULL).status);
    setenv("GPU_DOUBLE_CHECK", "1", 1);
    Compiled compiled = rig_compile(NULL, NULL, NULL);
    ck_assert_msg(!compiled.status, "%s", compiled.log);
    compiled = rig_compile(host_call, NULL, NULL);
    ck_assert_int_eq(compiled.status, COMPILATION_FAILED);
    EXPECT_CONTAINS(compiled.log, "host");
}
END_TEST

START_TEST(a_binary_must_be_sound_and_fit_the_device) {
    rig_start(_i);
    void *module;
    char *binary = rig_compile("", _i == CUDA ? "sm_80" : "gfx942", NULL).binary;
    ck_assert_int_eq(gpu.module_load(&module, binary), ERROR_NO_BINARY_FOR_GPU);
    binary[500] ^= 1;
    ck_assert_int_eq(gpu.module_load(&module, binary), ERROR_INVALID_IMAGE);
    ck_assert_int_eq(gpu.module_load(&module, "text"), ERROR_INVALID_IMAGE);
}
END_TEST

Suite *gpu_double_compiler_suite(void) {
    TCase *tests = tcase_create("compiler");
    add_on_each_vendor(tests, arithmetic_rounds_as_written_whatever_the_host_does);
    tcase_add_test(tests, the_compiler_refuses_what_the_real_one_would);
    add_on_each_vendor(tests, each_vendor_has_only_its_own_shuffle);
    add_on_each_vendor(tests, the_real_compiler_can_be_asked_first);
    add_on_each_vendor(tests, a_binary_must_be_sound_and_fit_the_device);
    Suite *suite = suite_create("gpu_double_compiler");
    suite_add_tcase(suite, tests);
    return suite;
}
