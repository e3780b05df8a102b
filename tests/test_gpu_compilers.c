// The real NVRTC and hiprtc take the generated source, and make lean code of it. None of this needs
// a GPU. $STENJIT_TEST_ARCHS, such as "sm_60 gfx942", replaces the two architectures.
#include <stdio.h>
#include <stdlib.h>

#include "gpu_support.h"
#include "jit/compiler.h"
#include "random_spec.h"
#include "spec_runner.h"

static const char *const WORKLOADS[] = {"heat2d", "heat3d", "wave3d",
                                        "d2q9",   "d3q19",  "vector_jacobi"};

static glob_t gallery;

// The architecture to build for, or NULL if the test is to be skipped.
static const char *arch_of(Vendor vendor) {
    static char archs[VENDOR_COUNT][ARCH_CAPACITY] = {"sm_90", "gfx90a"};
    const char *chosen = getenv("STENJIT_TEST_ARCHS");
    if (chosen)
        ck_assert_int_eq(sscanf(chosen, "%15s %15s", archs[CUDA], archs[HIP]), 2);
    Target target;
    Error error = {""};
    char found[512];
    ck_assert(target_describe(&target, archs[vendor], &error));
    if ((vendor == CUDA ? &CUDA_COMPILER : &HIP_COMPILER)
            ->probe(&target, found, sizeof found, &error))
        return archs[vendor];
    has_gpu_tool(vendor == CUDA ? "NVRTC" : "hiprtc");
    return NULL;
}

// Returns the plan, which has what the compiler reported, for the caller to free.
static char *compiled_plan(const char *path, const char *arch, const char *schedule) {
    CommandResult result = STENJIT("check", path, "--arch", arch, "--schedule", schedule);
    ck_assert_msg(result.status == 0 && strstr(result.out, " registers, "), "%s for %s, %s:\n%s%s",
                  path, arch, schedule, result.out, result.err);
    free(result.err);
    return result.out;
}

START_TEST(the_gallery_compiles) {
    for (Vendor vendor = CUDA; vendor < VENDOR_COUNT; vendor++) {
        const char *arch = arch_of(vendor);
        if (arch)
            free(compiled_plan(gallery.gl_pathv[_i], arch, "default"));
    }
}
END_TEST

// Between them, these have every function, every kind of kernel, tables and every storage type.
START_TEST(the_rest_of_the_language_compiles) {
    static const char *const specs[] = {"functions_on_grids",
                                        "operators_on_grids",
                                        "reductions_over",
                                        "deposit_many",
                                        "storage_types",
                                        "gathers",
                                        "stiff"};
    const char *arch = arch_of(_i);
    for (int i = 0; arch && i < COUNT_OF(specs); i++) {
        char path[128];
        snprintf(path, sizeof path, "tests/language/%s.stencil", specs[i]);
        free(compiled_plan(path, arch, "default"));
    }
}
END_TEST

START_TEST(a_large_stiff_network_compiles) {
    const char *arch = arch_of(_i);
    if (arch)
        free(compiled_plan("bench/network.stencil", arch, "default"));
}
END_TEST

START_TEST(random_streaming_kernels_compile) {
    const char *arch = arch_of(_i);
    for (int seed = 1; arch && seed <= 2; seed++) {
        char *schedule = random_gpu_schedule(seed, "stream");
        ck_assert(random_spec_save(seed, scratch_path("random.stencil")));
        free(compiled_plan(scratch_path("random.stencil"), arch, schedule));
        free(schedule);
    }
}
END_TEST

// Between them, these have queues, rings, mirrors and a wrapped march.
START_TEST(fused_steps_compile_and_do_not_spill) {
    const char *arch = arch_of(_i);
    if (!arch)
        return;
    char *plan = compiled_plan(_i == CUDA ? "stencils/heat3d.stencil" : "bench/d2q9.stencil", arch,
                               "depth=4");
    const char *fused = strstr(plan, "4 steps fused\n");
    ck_assert_msg(fused, "%s", plan);
    const char *resources = strstr(fused, " registers, ");
    ck_assert_msg(resources &&
                      resources == strstr(fused, " registers, 0 bytes spilled, 0 bytes local"),
                  "%s", plan);
    free(plan);
}
END_TEST

START_TEST(denormals_can_be_flushed) {
    const char *arch = arch_of(_i);
    if (arch)
        expect_success(
            STENJIT("compile", "bench/start.stencil", "--arch", arch, "--flush-denormals"));
}
END_TEST

START_TEST(the_packing_kernels_of_transforms_compile) {
    static const char *const reals[] = {"f32", "f64"};
    const char *arch = arch_of(_i);
    const char *spec = write_scratch("line.stencil",
                                     "axis x = 8 cells periodic field u step { u = ifft(fft(u)) }");
    for (int i = 0; arch && i < COUNT_OF(reals); i++)
        expect_success(STENJIT("compile", spec, "--arch", arch, "--real", reals[i]));
}
END_TEST

START_TEST(an_unknown_card_is_refused_without_a_crash) {
    if (!arch_of(_i))
        return;
    const char *arch = _i == CUDA ? "sm_999" : "gfx999";
    CommandResult result = STENJIT("compile", "bench/start.stencil", "--arch", arch);
    ck_assert_int_eq(result.status, 1);
    EXPECT_CONTAINS(result.err, "cannot build for");
    command_result_free(&result);
}
END_TEST

static void assert_no_local_memory(const char *path, const char *arch) {
    char *plan = compiled_plan(path, arch, "default");
    ck_assert_msg(count_of(plan, " 0 bytes spilled, 0 bytes local") == count_of(plan, "kernel "),
                  "%s", plan);
    ck_assert_msg(!strstr(plan, " 0 registers"), "%s", plan);
    free(plan);
}

START_TEST(the_workloads_use_no_local_memory) {
    char path[128];
    snprintf(path, sizeof path, "bench/%s.stencil", WORKLOADS[_i]);
    const char *arch = arch_of(CUDA);
    if (arch)
        assert_no_local_memory(path, arch);
}
END_TEST

START_TEST(heavy_kernels_do_not_spill_by_default) {
    static const char *const specs[] = {
        "axis x = 300 cells periodic  axis y = 300 cells periodic  axis z = 300 cells periodic\n"
        "field u\n"
        "step { u = sum(sum(sum((1 + a + b * c) * u[ix+a, iy+b, iz+c] for -2 <= a <= 2)\n"
        "                   for -2 <= b <= 2) for -2 <= c <= 2) }",
        "axis x = 1000000 cells  field u  scalar s = 0\n"
        "step { s = sum(maxval(u * (q + 1)) for q < 150) }"};
    const char *arch = arch_of(CUDA);
    if (arch)
        assert_no_local_memory(write_scratch("heavy.stencil", specs[_i]), arch);
}
END_TEST

// A block of 1024 threads leaves each only 64 registers, and the tile is 2 x 72 x 72 floats.
START_TEST(spills_and_shared_memory_are_reported) {
    const char *arch = arch_of(_i);
    if (!arch)
        return;
    char *plan = compiled_plan("bench/wave3d.stencil", arch, "block=16x64");
    EXPECT_CONTAINS(plan, " 41472 bytes shared");
    if (_i == CUDA)
        ck_assert_int_eq(count_of(plan, " 0 bytes spilled, 0 bytes local"),
                         count_of(plan, "kernel ") - 1);
    free(plan);
}
END_TEST

static long registers_of_step(const char *arch, const char *schedule) {
    char *plan = compiled_plan("bench/wave3d.stencil", arch, schedule);
    const char *number = strstr(strstr(plan, "kernel 1 "), " registers, ");
    while (number[-1] != ' ')
        number--;
    long registers = strtol(number, NULL, 10);
    free(plan);
    return registers;
}

// Eight blocks of 256 threads leave each 32 of NVIDIA's 65536 registers, and 64 of AMD's 131072.
START_TEST(launch_bounds_limit_the_registers) {
    const char *arch = arch_of(_i);
    if (!arch)
        return;
    long most = _i == CUDA ? 32 : 64;
    ck_assert_int_gt(registers_of_step(arch, "block=16x16,shared=0,bounds=0"), most);
    ck_assert_int_le(registers_of_step(arch, "block=16x16,shared=0,bounds=8"), most);
}
END_TEST

// The PTX of the kernel that the step launches, which follows those of init.
static char *step_ptx(const char *path, const char *real, int kernel) {
    CommandResult source = STENJIT("emit", path, "--arch", "sm_90", "--real", real);
    CommandResult compiled =
        RUN_PROGRAM("/usr/local/cuda/bin/nvcc", "-ptx", "-arch=sm_90", "--fmad=false", "-w", "-o",
                    "/dev/stdout", write_scratch("unit.cu", source.out));
    char entry[32];
    snprintf(entry, sizeof entry, ".entry kernel%d(", kernel);
    const char *start = strstr(compiled.out, entry);
    ck_assert_msg(start, "%s", compiled.err);
    const char *end = strstr(start + 1, ".entry");
    char *ptx = strndup(start, end ? (size_t)(end - start) : strlen(start));
    command_result_free(&source);
    command_result_free(&compiled);
    return ptx;
}

START_TEST(single_precision_steps_have_no_double_instruction) {
    if (!has_gpu_tool("/usr/local/cuda/bin/nvcc"))
        return;
    const char *path = _i == 0 ? "bench/wave3d.stencil" : "bench/d3q19.stencil";
    for (int is_double = 0; is_double <= 1; is_double++) {
        char *ptx = step_ptx(path, is_double ? "f64" : "f32", _i == 0 ? 2 : 1);
        ck_assert_int_gt(count_of(ptx, is_double ? "fma.rn.f64" : "fma.rn.f32"), 8);
        ck_assert_int_eq(count_of(ptx, ".f64") > 0, is_double);
        free(ptx);
    }
}
END_TEST

// The instructions of a spec's only kernel, for the caller to free. Older disassemblers know
// gfx90a.
static char *amd_instructions(const char *spec) {
    use_cold_cache();
    expect_success(STENJIT("cache", "clear"));
    free(compiled_plan(write_scratch("one.stencil", spec), "gfx90a", "default"));
    glob_t binaries;
    ck_assert_int_eq(glob(scratch_path("cache/binaries/*.bin"), 0, NULL, &binaries), 0);
    CommandResult result =
        succeeded(RUN_PROGRAM("llvm-objdump", "-d", "--mcpu=gfx90a", binaries.gl_pathv[0]));
    globfree(&binaries);
    free(result.err);
    return result.out;
}

// AMD's instruction for a square root is not exact, so fused multiply-adds must refine it. A
// coordinate is a product and a sum, which must not be fused.
START_TEST(hiprtc_rounds_as_the_language_promises) {
    if (!arch_of(HIP) || !has_gpu_tool("/usr/bin/llvm-objdump"))
        return;
    char *root = amd_instructions("real f32 axis x = 9 cells field a step { a = sqrt(a) }");
    EXPECT_CONTAINS(root, "v_fma");
    char *coordinate = amd_instructions("axis x = 9 cells from 0.3 to 7 field a step { a = x }");
    EXPECT_CONTAINS(coordinate, "v_mul_f64");
    ck_assert_ptr_null(strstr(coordinate, "v_fma"));
    free(root);
    free(coordinate);
}
END_TEST

Suite *gpu_compilers_suite(void) {
    Suite *suite = suite_create("gpu_compilers");
    add_file_cases(suite, the_gallery_compiles, "stencils/*.stencil", &gallery);
    TCase *tests = add_case(suite, "gpu_compilers");
    add_on_each_vendor(tests, the_rest_of_the_language_compiles);
    add_on_each_vendor(tests, a_large_stiff_network_compiles);
    add_on_each_vendor(tests, random_streaming_kernels_compile);
    add_on_each_vendor(tests, fused_steps_compile_and_do_not_spill);
    add_on_each_vendor(tests, denormals_can_be_flushed);
    add_on_each_vendor(tests, the_packing_kernels_of_transforms_compile);
    add_on_each_vendor(tests, an_unknown_card_is_refused_without_a_crash);
    add_on_each_vendor(tests, spills_and_shared_memory_are_reported);
    add_on_each_vendor(tests, launch_bounds_limit_the_registers);
    tcase_add_loop_test(tests, the_workloads_use_no_local_memory, 0, COUNT_OF(WORKLOADS));
    tcase_add_loop_test(tests, single_precision_steps_have_no_double_instruction, 0, 2);
    tcase_add_test(tests, hiprtc_rounds_as_the_language_promises);
    tcase_add_loop_test(tests, heavy_kernels_do_not_spill_by_default, 0, 2);
    return suite;
}
