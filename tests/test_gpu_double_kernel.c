// The test double of the GPU drivers: the running and checking of kernels.
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "gpu_support.h"

START_TEST(arguments_may_come_one_by_one_but_must_all_come) {
    rig_start(CUDA);
    void *function;
    double *out = rig_pinned_array(1);
    long long n = 5;
    SUCCEEDS(gpu.function(&function, gpu.module, "put"));
    SUCCEEDS(gpu.launch(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&out, &out, &n}, NULL));
    SUCCEEDS(gpu.wait(NULL));
    ck_assert_double_eq(*out, 5);

    size_t too_few = 8;
    void *extra[] = {(void *)1, &out, (void *)2, &too_few, NULL};
    ck_assert_int_eq(gpu.launch(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra),
                     ERROR_INVALID_VALUE);
    ck_assert_int_eq(gpu.function(&function, gpu.module, "absent"), ERROR_NOT_FOUND);
}
END_TEST

START_TEST(launches_have_the_limits_of_hardware) {
    static const struct {
        const char *kernel;
        Triple grid, block;
        bool is_allowed[VENDOR_COUNT];
    } launches[] = {
        {"put", {1, 1, 1}, {256, 1, 1}, {true, true}},
        {"put", {1, 1, 1}, {257, 1, 1}, {false, false}},
        {"put", {0, 1, 1}, {1, 1, 1}, {false, false}},
        {"put", {1, 1, 1}, {1, 0, 1}, {false, false}},
        {"unbounded", {1, 65535, 65535}, {4, 4, 64}, {true, true}},
        {"unbounded", {1, 1, 1}, {41, 25, 1}, {false, false}},
        {"unbounded", {1, 1, 1}, {1, 1, 65}, {false, false}},
        {"unbounded", {1, 65536, 1}, {1, 1, 1}, {false, false}},
        {"unbounded", {1, 1, 65536}, {1, 1, 1}, {false, false}},
        {"unbounded", {0x7fffffff, 1, 1}, {2, 1, 1}, {true, true}},
        {"unbounded", {0x80000000, 1, 1}, {1, 1, 1}, {false, false}},
        {"unbounded", {1 << 24, 1, 1}, {256, 1, 1}, {true, false}},
    };
    rig_start(_i);
    for (size_t i = 0; i < sizeof launches / sizeof *launches; i++) {
        int status =
            rig_launch_in(launches[i].kernel, launches[i].grid, launches[i].block, NULL, NULL, 0);
        ck_assert_msg(status == (launches[i].is_allowed[_i] ? SUCCESS : ERROR_INVALID_VALUE),
                      "launch %zu gives %d", i, status);
    }
}
END_TEST

START_TEST(parameters_are_limited_to_4096_bytes) {
    int count = 512 + _i;
    char source[8192], *end = stpcpy(source, "extern \"C\" __global__ void wide(");
    void *parameters[513], *function;
    long long zero = 0;
    for (int i = 0; i < count; i++) {
        end = stpcpy(end, i + 1 < count ? "long long, " : "long long) {}");
        parameters[i] = &zero;
    }
    rig_start(CUDA);
    SUCCEEDS(gpu.module_load(&gpu.module, rig_compile(source, NULL, NULL).binary));
    SUCCEEDS(gpu.function(&function, gpu.module, "wide"));
    ck_assert_int_eq(gpu.launch(function, 1, 1, 1, 1, 1, 1, 0, NULL, parameters, NULL),
                     _i ? ERROR_INVALID_VALUE : SUCCESS);
    SUCCEEDS(gpu.wait(NULL));
}
END_TEST

START_TEST(device_and_shared_memory_start_as_nan) {
    rig_start(_i);
    double *fresh, *out = rig_pinned_array(4);
    SUCCEEDS(gpu.allocate(&fresh, 8));
    SUCCEEDS(rig_run("add_one", 1, 1, out, fresh, 1));
    ck_assert_double_nan(out[0]);
    SUCCEEDS(rig_run("one_block_fills", 4, 1, out, NULL, 0));
    ck_assert(out[0] == 1 && isnan(out[1]) && isnan(out[2]) && isnan(out[3]));
}
END_TEST

// Each kernel is sound with the first `n` and faults with the second.
static const struct {
    const char *kernel;
    unsigned threads;
    long long sound, faulty;
    const char *message;
} flaws[] = {
    {"add_one", 101, 100, 101,
     "kernel add_one, block (0,0,0), thread (100,0,0): out-of-bounds load of 8 bytes at 0x"},
    {"broadcast", 50, 2, 3, "out-of-bounds store of 8 bytes"},
    {"load_byte", 1, 799, 800, "out-of-bounds load of 1 bytes"},
    {"load_byte", 1, 0, -1, "out-of-bounds load of 1 bytes"},
    {"swap_pairs", 4, 2, 1, "misaligned load of 16 bytes"},
    {"store_quad", 1, 4, 1, "misaligned store of 32 bytes"},
    {"store_constants", 1, 2, 1, "misaligned store of 8 bytes"},
    {"look_up", 1, 2, 3, "out-of-bounds index 3"},
    {"load_shared", 1, 7, 8, "out-of-bounds load of 8 bytes"},
    {"load_shared", 1, 0, -1, "out-of-bounds load of 8 bytes"},
    {"split_barrier", 100, 100, 70, "another barrier"},
    {"sum_waves", 64, 64, 63, "has exited or is absent"},
};
enum { FLAW_COUNT = sizeof flaws / sizeof *flaws };

START_TEST(a_flaw_in_a_kernel_faults_the_device) {
    int flaw = _i / VENDOR_COUNT;
    rig_start(_i % VENDOR_COUNT);
    double *in = rig_device_array(100), *out = rig_device_array(100);
    SUCCEEDS(rig_run(flaws[flaw].kernel, 1, flaws[flaw].threads, out, in, flaws[flaw].sound));
    SUCCEEDS(rig_launch(flaws[flaw].kernel, 1, flaws[flaw].threads, out, in, flaws[flaw].faulty));
    assert_faults(flaws[flaw].message);
}
END_TEST

START_TEST(a_kernel_cannot_reach_pageable_or_freed_memory) {
    rig_start(CUDA);
    double pageable = 0, *freed = rig_device_array(1);
    SUCCEEDS(gpu.release(freed));
    put_in(NULL, _i ? freed : &pageable, 1);
    assert_faults("out-of-bounds store");
}
END_TEST

START_TEST(waves_have_the_width_of_the_architecture) {
    static const char *const arches[] = {"sm_90", "gfx90a", "gfx1100"};
    int width = _i == 1 ? 64 : 32;
    setenv("GPU_DOUBLE_ARCH", arches[_i], 1);
    rig_start(_i ? HIP : CUDA);
    double *in = rig_device_array(128), *out = rig_pinned_array(2);
    SUCCEEDS(rig_run("sum_waves", 1, 128, out, in, 128));
    ck_assert_double_eq(2 * out[0], width * (width - 1));
    ck_assert_double_eq(out[1], width);
    SUCCEEDS(rig_launch("sum_waves", 1, width + 1, out, in, 128));
    assert_faults("has exited or is absent");
}
END_TEST

static int count_misplaced_by_reverse(unsigned threads) {
    double *in = rig_device_array(3 * threads), *out = rig_pinned_array(3 * threads);
    SUCCEEDS(rig_run("reverse", 3, threads, out, in, 0));
    int misplaced = 0;
    for (unsigned i = 0; i < 3 * threads; i++) {
        unsigned source = i / threads * threads + threads - 1 - i % threads;
        misplaced += out[i] != source;
    }
    return misplaced;
}

START_TEST(a_dropped_barrier_shows) {
    rig_start(_i);
    ck_assert_int_eq(count_misplaced_by_reverse(256) + count_misplaced_by_reverse(77), 0);
    setenv("GPU_DOUBLE_FAULT", "barrier", 1);
    ck_assert_int_gt(count_misplaced_by_reverse(256), 0);
    ck_assert_int_gt(count_misplaced_by_reverse(2), 0);
}
END_TEST

START_TEST(a_bound_off_by_one_shows) {
    setenv("GPU_DOUBLE_FAULT", "bound", 1);
    rig_start(_i);
    SUCCEEDS(rig_launch("add_one", 1, 32, rig_device_array(10), rig_device_array(10), 10));
    assert_faults("thread (10,0,0): out-of-bounds");
}
END_TEST

START_TEST(the_first_block_runs_neither_first_nor_last) {
    rig_start(CUDA);
    for (int launch = 0; launch < 2; launch++) {
        double *out = rig_pinned_array(9);
        SUCCEEDS(rig_run("note_block_order", 8, 1, out, NULL, 0));
        ck_assert(out[0] == 8 && out[1] != 0 && out[1] != 7);
    }
}
END_TEST

START_TEST(lanes_and_sectors_are_counted) {
    setenv("GPU_DOUBLE_COUNT", "1", 1);
    rig_start(_i);
    double *in = rig_device_array(256), *out = rig_device_array(256);
    SUCCEEDS(rig_run("add_one", 2, 100, out, in + 1, 64));
    assert_logged(_i == CUDA ? "threads=256 active_threads=64 load_bytes=512 load_sectors=18 "
                             : "threads=256 active_threads=64 load_bytes=512 load_sectors=17 ");
    assert_logged(_i == CUDA ? "wave_bytes=1024 wave_sectors=34 "
                             : "wave_bytes=1024 wave_sectors=33 ");
    SUCCEEDS(rig_run("increment", 1, 64, out, NULL, 3));
    assert_logged("wave_bytes=512 wave_sectors=48 ");
    assert_logged("load_bytes=512 load_sectors=48 store_bytes=512 store_sectors=48\n");
    SUCCEEDS(rig_run("swap_pairs", 1, 64, out, in, 0));
    assert_logged("load_bytes=1024 load_sectors=32 store_bytes=1024 store_sectors=32\n");
    SUCCEEDS(rig_run("broadcast", 1, 32, out, in, 3));
    assert_logged("load_bytes=24 load_sectors=3 store_bytes=768 store_sectors=24\n");
}
END_TEST

static void *reverse_many_times(void *unused) {
    (void)unused;
    rig_select_device(0);
    for (int i = 0; i < 20; i++)
        ck_assert_int_eq(count_misplaced_by_reverse(100), 0);
    return NULL;
}

START_TEST(host_threads_may_share_a_device) {
    rig_start(HIP);
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, reverse_many_times, NULL), 0);
    reverse_many_times(NULL);
    pthread_join(other, NULL);
}
END_TEST

Suite *gpu_double_kernel_suite(void) {
    TCase *tests = tcase_create("kernels");
    tcase_add_test(tests, arguments_may_come_one_by_one_but_must_all_come);
    add_on_each_vendor(tests, launches_have_the_limits_of_hardware);
    tcase_add_loop_test(tests, parameters_are_limited_to_4096_bytes, 0, 2);
    add_on_each_vendor(tests, device_and_shared_memory_start_as_nan);
    tcase_add_loop_test(tests, a_flaw_in_a_kernel_faults_the_device, 0, FLAW_COUNT * VENDOR_COUNT);
    tcase_add_loop_test(tests, a_kernel_cannot_reach_pageable_or_freed_memory, 0, 2);
    tcase_add_loop_test(tests, waves_have_the_width_of_the_architecture, 0, 3);
    add_on_each_vendor(tests, a_dropped_barrier_shows);
    add_on_each_vendor(tests, a_bound_off_by_one_shows);
    tcase_add_test(tests, the_first_block_runs_neither_first_nor_last);
    add_on_each_vendor(tests, lanes_and_sectors_are_counted);
    tcase_add_test(tests, host_threads_may_share_a_device);
    Suite *suite = suite_create("gpu_double_kernel");
    suite_add_tcase(suite, tests);
    return suite;
}
