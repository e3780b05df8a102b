// The test double of the GPU drivers: devices, memory and launches.
#include <signal.h>
#include <stdlib.h>

#include "gpu_support.h"

START_TEST(data_goes_to_a_kernel_and_back) {
    rig_start(_i);
    double *in = rig_device_array(1000), *out = rig_device_array(1000), result[1000];
    SUCCEEDS(rig_launch("add_one", 11, 96, out, in, 1000));
    SUCCEEDS(gpu.copy(in, out, sizeof result, NULL));
    SUCCEEDS(gpu.download(result, in, sizeof result, NULL));
    SUCCEEDS(gpu.wait(NULL));
    for (int i = 0; i < 1000; i++)
        ck_assert_double_eq(result[i], i + 1);
    assert_logged("allocate kind=device bytes=8000 device=0\n");
    assert_logged("copy direction=to_device bytes=8000\n"
                  "launch kernel=add_one grid=11,1,1 block=96,1,1\n"
                  "copy direction=on_device bytes=8000\n"
                  "copy direction=to_host bytes=8000\n"
                  "wait on=stream\n");
    SUCCEEDS(gpu.release(in));
    SUCCEEDS(gpu.module_unload(gpu.module));
}
END_TEST

START_TEST(cuda_needs_a_current_context) {
    rig_open(CUDA);
    void *memory;
    ck_assert_int_eq(gpu.allocate(&memory, 8), ERROR_NOT_INITIALIZED);
    SUCCEEDS(gpu.initialize(0));
    ck_assert_int_eq(gpu.allocate(&memory, 8), ERROR_INVALID_CONTEXT);
    rig_select_device(0);
    SUCCEEDS(gpu.allocate(&memory, 8));
    int (*pop)(void **) = rig_symbol("libcuda.so.1", "cuCtxPopCurrent_v2");
    SUCCEEDS(pop(NULL));
    ck_assert_int_eq(gpu.release(memory), ERROR_INVALID_CONTEXT);
}
END_TEST

START_TEST(there_may_be_no_device) {
    setenv("GPU_DOUBLE_DEVICES", "0", 1);
    rig_open(_i);
    ck_assert_int_eq(gpu.initialize(0), ERROR_NO_DEVICE);
}
END_TEST

START_TEST(devices_describe_themselves) {
    setenv("GPU_DOUBLE_ARCH", "sm_86", 1);
    setenv("GPU_DOUBLE_DRIVER_VERSION", "12020", 1);
    rig_start(CUDA);
    int (*attribute)(int *, int, int) = rig_symbol("libcuda.so.1", "cuDeviceGetAttribute");
    int (*get_version)(int *) = rig_symbol("libcuda.so.1", "cuDriverGetVersion");
    int major, minor, version;
    SUCCEEDS(attribute(&major, 75, 0));
    SUCCEEDS(attribute(&minor, 76, 0));
    SUCCEEDS(get_version(&version));
    ck_assert(major == 8 && minor == 6 && version == 12020);

    int (*get_properties)(void *, int) =
        rig_symbol("libamdhip64.so.7", "hipGetDevicePropertiesR0600");
    char properties[2048] = "";
    SUCCEEDS(get_properties(properties, 0));
    ck_assert_str_eq(memmem(properties, sizeof properties, "gfx", 3), "gfx90a:sramecc+:xnack-");
}
END_TEST

START_TEST(things_belong_to_one_device) {
    enum { MEMORY_TYPE = 2, DEVICE_ORDINAL = 9 };
    setenv("GPU_DOUBLE_DEVICES", "2", 1);
    rig_start(_i);
    rig_select_device(1);
    void *stream = create_stream(BLOCKING), *function;
    double *memory = rig_device_array(4);
    ck_assert_int_eq(gpu.function(&function, gpu.module, "put"), ERROR_INVALID_HANDLE);

    rig_select_device(0);
    int ordinal, device_type, pinned_type;
    SUCCEEDS(gpu.attribute(&ordinal, DEVICE_ORDINAL, memory + 3));
    SUCCEEDS(gpu.attribute(&device_type, MEMORY_TYPE, memory + 3));
    SUCCEEDS(gpu.attribute(&pinned_type, MEMORY_TYPE, rig_pinned_array(1)));
    ck_assert(ordinal == 1 && device_type == 2 && pinned_type == 1);
    ck_assert_int_eq(gpu.attribute(&ordinal, MEMORY_TYPE, &ordinal), ERROR_INVALID_VALUE);
    ck_assert_int_eq(gpu.wait(stream), ERROR_INVALID_HANDLE);
    put_in(NULL, memory, 1);
    assert_faults("out-of-bounds store");
}
END_TEST

START_TEST(memory_runs_out_but_huge_arrays_are_cheap) {
    setenv("GPU_DOUBLE_MEMORY_MB", "65536", 1);
    rig_start(_i);
    size_t bytes = (size_t)60 << 30, left, total;
    char *huge, *another;
    SUCCEEDS(gpu.allocate(&huge, bytes));
    SUCCEEDS(gpu.fill(huge, 0, bytes, NULL));
    double *out = rig_pinned_array(1);
    SUCCEEDS(rig_run("add_one", 1, 1, out, huge + 4096, 1));
    ck_assert_double_eq(*out, 1);
    SUCCEEDS(gpu.memory_left(&left, &total));
    ck_assert(total == (size_t)64 << 30 && left == total - bytes);
    ck_assert_int_eq(gpu.allocate(&another, left + 1), ERROR_OUT_OF_MEMORY);
    SUCCEEDS(gpu.release(huge));
    SUCCEEDS(gpu.allocate(&another, left + 1));
}
END_TEST

START_TEST(the_host_cannot_read_device_memory) {
    rig_start(CUDA);
    volatile double *memory = rig_device_array(1);
    SUCCEEDS(gpu.wait(NULL));
    signal(SIGSEGV, SIG_DFL);
    ck_assert_double_eq(*memory, 0);
}
END_TEST

START_TEST(copies_are_checked) {
    rig_start(_i);
    double host[4] = {0}, *memory = rig_device_array(4);
    ck_assert_int_eq(gpu.upload(memory + 1, host, sizeof host, NULL), ERROR_INVALID_VALUE);
    ck_assert_int_eq(gpu.upload(memory, memory + 2, 8, NULL), ERROR_INVALID_VALUE);
    ck_assert_int_eq(gpu.download(host, host + 2, 8, NULL), ERROR_INVALID_VALUE);
    ck_assert_int_eq(gpu.copy(memory, memory + 1, 16, NULL), ERROR_INVALID_VALUE);
    ck_assert_int_eq(gpu.fill(memory, 0, 33, NULL), ERROR_INVALID_VALUE);
    ck_assert_int_eq(gpu.release(memory + 1), ERROR_INVALID_VALUE);
}
END_TEST

START_TEST(a_program_linked_with_the_real_runtime_runs) {
    if (!has_gpu_tool("/usr/local/cuda/lib64/libcudart.so.13"))
        return;
    const char *program = scratch_path("host");
    expect_success(RUN_PROGRAM("cc", "-xc", "tests/gpu_double/rig/runtime_host.cu",
                               "-I/usr/local/cuda/include", "-L/usr/local/cuda/lib64", "-lcudart",
                               "-o", program));
    setenv("LD_LIBRARY_PATH", build_path("gpu-double"), 1);
    CommandResult result = RUN_PROGRAM(program);
    ck_assert_str_eq(result.err, "");
    ck_assert_int_eq(result.status, 0);
    command_result_free(&result);
}
END_TEST

Suite *gpu_double_device_suite(void) {
    TCase *tests = tcase_create("devices");
    add_on_each_vendor(tests, data_goes_to_a_kernel_and_back);
    tcase_add_test(tests, cuda_needs_a_current_context);
    add_on_each_vendor(tests, there_may_be_no_device);
    tcase_add_test(tests, devices_describe_themselves);
    add_on_each_vendor(tests, things_belong_to_one_device);
    add_on_each_vendor(tests, memory_runs_out_but_huge_arrays_are_cheap);
    tcase_add_test_raise_signal(tests, the_host_cannot_read_device_memory, SIGSEGV);
    add_on_each_vendor(tests, copies_are_checked);
    tcase_add_test(tests, a_program_linked_with_the_real_runtime_runs);
    Suite *suite = suite_create("gpu_double_device");
    suite_add_tcase(suite, tests);
    return suite;
}
