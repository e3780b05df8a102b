// What is said when a GPU cannot be used, and how the back end is chosen.
#include <stdio.h>
#include <stdlib.h>

#include "command_support.h"
#include "gpu_support.h"

static const char LINE[] =
    SJ_SPEC(axis x = 64 cells; field u; step { u += 1; } output total = sum(u););

static void expect_cpu_and_warning(const char *warning) {
    CommandResult result = EXPECT_STATUS(0, "run", RAMP, "--json");
    EXPECT_CONTAINS(result.out, "\"cpu\"");
    if (warning)
        EXPECT_CONTAINS(result.err, warning);
    else
        ck_assert_str_eq(result.err, "");
}

START_TEST(auto_takes_a_gpu) {
    use_double(CUDA);
    CommandResult result = EXPECT_STATUS(0, "run", RAMP, "--json");
    expect_json(result.out, "assert j['backend'] == 'cuda' and j['outputs']['total'] == 312");
}
END_TEST

START_TEST(with_no_device_only_auto_falls_back) {
    setenv("GPU_DOUBLE_DEVICES", "0", 1);
    const char *backend = use_double(_i);
    EXPECT_ERROR(1, "found no device; check", "run", RAMP, "--backend", backend);
    expect_cpu_and_warning(NULL);
}
END_TEST

// A machine with a real driver has had its devices hidden.
START_TEST(with_no_driver_only_auto_falls_back) {
    CommandResult result = EXPECT_STATUS(1, "run", RAMP, "--backend", "cuda");
    ck_assert(strstr(result.err, "install NVIDIA's driver") || strstr(result.err, "no device"));
    EXPECT_CONTAINS(EXPECT_STATUS(1, "emit", RAMP, "--backend", "cuda").err, "--arch");
    EXPECT_ERROR(1, "HIP", "run", RAMP, "--backend", "hip");
    expect_cpu_and_warning(NULL);
}
END_TEST

START_TEST(a_card_that_nvrtc_cannot_target_is_named) {
    setenv("GPU_DOUBLE_ARCH", "sm_60", 1);
    use_double(CUDA);
    setenv("STENJIT_NVRTC", build_path("gpu-double/libnvrtc.so.13"), 1);
    EXPECT_ERROR(1, "cannot build for sm_60, only for cards from sm_75", "run", RAMP, "--backend",
                 "cuda");
    expect_cpu_and_warning(
        "warning: running on the CPU, because the GPU cannot be used: NVRTC 13.0");
    expect_json(EXPECT_STATUS(0, "doctor", "--json").out,
                "assert not j['cuda']['works'] and 'install an older one' in j['cuda']['detail']");
}
END_TEST

START_TEST(a_driver_older_than_nvrtc_is_named) {
    setenv("GPU_DOUBLE_DRIVER_VERSION", "12040", 1);
    use_double(CUDA);
    setenv("STENJIT_NVRTC", build_path("gpu-double/libnvrtc.so.13"), 1);
    EXPECT_ERROR(1, "update the driver, or install NVRTC 12", "run", RAMP, "--backend", "cuda");
    setenv("GPU_DOUBLE_DRIVER_VERSION", "11080", 1);
    EXPECT_ERROR(1, "update it to one for CUDA 12", "run", RAMP, "--backend", "cuda");
}
END_TEST

START_TEST(a_missing_compiler_is_named) {
    const char *backend = use_double(_i);
    setenv(_i == CUDA ? "STENJIT_NVRTC" : "STENJIT_HIPRTC", "/no/such/library.so", 1);
    EXPECT_ERROR(1, "/no/such/library.so", "run", RAMP, "--backend", backend);
    EXPECT_CONTAINS(EXPECT_STATUS(0, "check", RAMP, "--arch", _i == CUDA ? "sm_90" : "gfx90a").out,
                    "are not known");
}
END_TEST

START_TEST(too_little_memory_is_refused_with_the_bytes_needed) {
    setenv("GPU_DOUBLE_MEMORY_MB", "40", 1);
    const char *backend = use_double(_i);
    EXPECT_ERROR(1, "2400000000 bytes (2.2 GiB) of memory on ", "run", RAMP, "--backend", backend,
                 "--set", "n=1e8");
    EXPECT_ERROR(1, "48000000 bytes (45.8 MiB)", "run", RAMP, "--backend", backend, "--set",
                 "n=2e6");
}
END_TEST

START_TEST(a_device_that_does_not_exist_is_refused) {
    setenv("GPU_DOUBLE_DEVICES", "2", 1);
    const char *backend = use_double(_i);
    EXPECT_STATUS(0, "run", RAMP, "--backend", backend, "--device", "1");
    EXPECT_ERROR(1, "there is no device 2", "run", RAMP, "--backend", backend, "--device", "2");
    EXPECT_ERROR(1, "there is no device 2", "run", RAMP, "--device", "2");
}
END_TEST

START_TEST(bad_schedules_and_archs_are_refused) {
    use_double(CUDA);
    EXPECT_ERROR(2, "cannot launch", "run", RAMP, "--schedule", "block=64x32");
    EXPECT_ERROR(2, "cannot launch", "run", RAMP, "--schedule", "block=99999999999999999999x2");
    static const char *const blocks[] = {"block=", "block=0", "block=8x", "block=2x2x2x2",
                                         "block=-8"};
    for (int i = 0; i < COUNT_OF(blocks); i++)
        EXPECT_ERROR(2, "one to three sizes", "run", RAMP, "--schedule", blocks[i]);
    EXPECT_ERROR(2, "direct or stream", "run", RAMP, "--schedule", "form=1");
    EXPECT_ERROR(2, "1, 2 or 4", "run", RAMP, "--schedule", "width=3");
    EXPECT_ERROR(2, "sm_90", "emit", RAMP, "--arch", "sm90");
    EXPECT_ERROR(1, "cannot build for gfx90a", "emit", RAMP, "--backend", "cuda", "--arch",
                 "gfx90a");
    EXPECT_ERROR(1, "cannot build for sm_90", "emit", RAMP, "--backend", "cpu", "--arch", "sm_90");
    EXPECT_ERROR(1, "is sm_90, and cannot run code for sm_80", "run", RAMP, "--arch", "sm_80");
}
END_TEST

START_TEST(the_schedule_that_ran_can_be_given_again) {
    use_double(CUDA);
    const char *text = "unroll=2,form=stream,block=3x5x2,map=tiled,width=2,shared=1,chunk=3";
    EXPECT_CONTAINS(EXPECT_STATUS(0, "run", RAMP, "--json", "--schedule", text).out, text);
}
END_TEST

START_TEST(a_login_node_fills_the_cache) {
    const char *backend = use_double(_i);
    use_cold_cache();
    setenv("GPU_DOUBLE_DEVICES", "0", 1);
    EXPECT_STATUS(0, "compile", RAMP, "--arch", _i == CUDA ? "sm_90" : "gfx90a");
    unsetenv("GPU_DOUBLE_DEVICES");
    CommandResult result =
        EXPECT_STATUS(0, "run", RAMP, "--backend", backend, "--json", "--save", "doubled=d.npy");
    ck_assert_double_eq(json_number(result.out, "compiled"), 0);
}
END_TEST

START_TEST(doctor_shows_the_cards) {
    setenv("GPU_DOUBLE_DEVICES", "2", 1);
    use_double(CUDA);
    expect_json(EXPECT_STATUS(0, "doctor", "--json").out,
                "for part, arch in ('cuda', 'sm_90'), ('hip', 'gfx90a'):\n"
                "    assert j[part]['works'] and 'device 1' in j[part]['detail']\n"
                "    assert arch in j[part]['detail'] and 'ran a trial' in j[part]['detail']");
}
END_TEST

START_TEST(an_array_in_the_wrong_memory_is_refused) {
    setenv("GPU_DOUBLE_DEVICES", "2", 1);
    sj_program *program = open_on(start_host(_i), LINE);
    double host[64] = {0};
    double *device = device_copy_of(host, sizeof host);
    rig_select_device(1);
    double *elsewhere = device_copy_of(host, sizeof host);
    rig_select_device(0);
#define BIND(data, memory, strides)                                                                \
    sj_bind(program, "u", data, SJ_F64, memory, 1, SIZES(64), strides)
    ASSERT_REFUSED(program, BIND(host, SJ_DEVICE, NULL), "bind it with SJ_HOST");
    ASSERT_REFUSED(program, BIND(elsewhere, SJ_DEVICE, NULL), "is on device 1");
    ASSERT_REFUSED(program, BIND(device, SJ_DEVICE, SIZES(2)), "reaches beyond");
    ASSERT_REFUSED(program, BIND(device, SJ_DEVICE, SIZES(-1)), "reaches beyond");
    BIND(device, SJ_HOST, NULL);
    ASSERT_REFUSED(program, sj_run(program, 1), "bind it with SJ_DEVICE");
    ASSERT_OK(program, BIND(device, SJ_DEVICE, NULL));
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_REFUSED(program, BIND(host, SJ_DEVICE, NULL), "bind it with SJ_HOST");
    ASSERT_REFUSED(program, BIND(elsewhere, SJ_HOST, NULL), "is on device 1");
    ASSERT_REFUSED(program, sj_read(program, "u", elsewhere, SJ_F64, 1, SIZES(64), NULL),
                   "host's memory");
    ck_assert_double_eq(number_named(program, "total"), 64);
    sj_close(program);
}
END_TEST

START_TEST(a_stream_of_another_device_is_refused_and_can_be_replaced) {
    setenv("GPU_DOUBLE_DEVICES", "2", 1);
    sj_program *program = open_on(start_host(_i), LINE);
    rig_select_device(1);
    void *foreign = create_stream(BLOCKING);
    rig_select_device(0);
    ASSERT_OK(program, sj_set_stream(program, foreign));
    ASSERT_REFUSED(program, sj_run(program, 1), "the stream cannot be used on device 0");
    sj_set_stream(program, NULL);
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_REFUSED(program, sj_set_stream(program, foreign), "the stream cannot be used");
    ASSERT_OK(program, sj_run(program, 1));
    ck_assert_double_eq(number_named(program, "total"), 128);
    sj_close(program);
}
END_TEST

START_TEST(binding_a_device_array_settles_the_device) {
    setenv("GPU_DOUBLE_DEVICES", "2", 1);
    sj_program *program = open_on(start_host(_i), LINE);
    rig_select_device(1);
    ASSERT_OK(program, BIND(device_copy_of((double[64]){0}, 512), SJ_DEVICE, NULL));
    rig_select_device(0);
    ASSERT_OK(program, sj_run(program, 1));
    ck_assert_double_eq(number_named(program, "total"), 64);
    sj_close(program);
}
END_TEST

START_TEST(auto_runs_where_the_bound_arrays_are) {
    start_host(CUDA);
    double host[64] = {0};
    for (sj_memory memory = SJ_HOST; memory <= SJ_DEVICE; memory++) {
        sj_program *program = sj_open_text(LINE);
        BIND(memory == SJ_HOST ? host : device_copy_of(host, sizeof host), memory, NULL);
        ASSERT_OK(program, sj_run(program, 0));
        ck_assert_str_eq(facts_of(program).backend, memory == SJ_HOST ? "cpu" : "cuda");
        sj_close(program);
    }
}
END_TEST

START_TEST(a_cpu_refuses_an_array_that_was_bound_for_a_gpu) {
    start_host(CUDA);
    sj_program *program = sj_open_text(LINE);
    ASSERT_OK(program, BIND(device_copy_of((double[64]){0}, 512), SJ_DEVICE, NULL));
    sj_set_option(program, "backend", "cpu");
    ASSERT_REFUSED(program, sj_run(program, 1), "runs on the CPU");
    sj_close(program);
}
END_TEST

// The results of a failed GPU are NaN, which the test must not be blamed for.
START_TEST(a_fault_on_the_gpu_is_the_error_of_every_later_call) {
    sj_program *program = open_on(start_host(_i), SJ_SPEC(
        axis x = 64 cells; field u; step { u += 1; assert sum(u) > 0; }
    ));
    void *device = device_copy_of((double[64]){0}, 512);
    BIND(device, SJ_DEVICE, NULL);
    ASSERT_OK(program, sj_run(program, 1));
    SUCCEEDS(gpu.release(device));
    ck_assert_ptr_nonnull(freopen(scratch_path("stderr"), "w", stderr));
    ASSERT_REFUSED(program, sj_run(program, 1), "failed to run the kernels");
    ASSERT_REFUSED(program, sj_enqueue(program, "step"), "failed to run the kernels");
    sj_close(program);
}
END_TEST

Suite *gpu_errors_suite(void) {
    Suite *suite = suite_create("gpu_errors");
    TCase *command = command_case_create("command");
    suite_add_tcase(suite, command);
    tcase_add_test(command, auto_takes_a_gpu);
    add_on_each_vendor(command, with_no_device_only_auto_falls_back);
    tcase_add_test(command, with_no_driver_only_auto_falls_back);
    tcase_add_test(command, a_card_that_nvrtc_cannot_target_is_named);
    tcase_add_test(command, a_driver_older_than_nvrtc_is_named);
    add_on_each_vendor(command, a_missing_compiler_is_named);
    add_on_each_vendor(command, too_little_memory_is_refused_with_the_bytes_needed);
    add_on_each_vendor(command, a_device_that_does_not_exist_is_refused);
    tcase_add_test(command, bad_schedules_and_archs_are_refused);
    tcase_add_test(command, the_schedule_that_ran_can_be_given_again);
    add_on_each_vendor(command, a_login_node_fills_the_cache);
    tcase_add_test(command, doctor_shows_the_cards);
    TCase *api = add_case(suite, "api");
    add_on_each_vendor(api, an_array_in_the_wrong_memory_is_refused);
    add_on_each_vendor(api, a_stream_of_another_device_is_refused_and_can_be_replaced);
    add_on_each_vendor(api, binding_a_device_array_settles_the_device);
    tcase_add_test(api, auto_runs_where_the_bound_arrays_are);
    tcase_add_test(api, a_cpu_refuses_an_array_that_was_bound_for_a_gpu);
    add_on_each_vendor(api, a_fault_on_the_gpu_is_the_error_of_every_later_call);
    return suite;
}
