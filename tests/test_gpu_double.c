// The test double of the GPU drivers: it runs sound kernels, and each of its checks fires.
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "gpu_double/rig/rig.h"

enum { BLOCKING, NON_BLOCKING };
enum { INVALID_OPTION = 5, COMPILATION_FAILED = 6 };

static void *create_stream(unsigned flags) {
    void *stream;
    SUCCEEDS(gpu.stream_create(&stream, flags));
    return stream;
}

static void put_in(void *stream, double *place, int value) {
    gpu.stream = stream;
    SUCCEEDS(rig_launch("put", 1, 1, place, NULL, value));
}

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
    ck_assert_ptr_nonnull(strstr(compiled.log, "unit.cu:2"));
    ck_assert_int_eq(rig_compile("", "sm_60", NULL).status, INVALID_OPTION);
    ck_assert_int_eq(rig_compile("", NULL, "--fmad=true").status, INVALID_OPTION);

    compiled =
        rig_compile("extern \"C\" __global__ void large(long long *p) {"
                    "  __shared__ char a[40000], b[9153]; *p = a[*p] + b[*p]; a[0] = b[0] = 1; }",
                    NULL, NULL);
    ck_assert_ptr_nonnull(strstr(compiled.log, "too much shared data (49153 bytes)"));
    ck_assert_int_eq(compiled.status, COMPILATION_FAILED);
    ck_assert_ptr_nonnull(
        strstr(rig_compile(NULL, NULL, "--ptxas-options=-v").log, "2048 bytes smem"));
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
    ck_assert_ptr_nonnull(strstr(compiled.log, "host"));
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

START_TEST(a_missing_wait_shows) {
    setenv("GPU_DOUBLE_FAULT", "wait", 1);
    rig_start(_i);
    double *out = rig_pinned_array(1);
    void *event;
    SUCCEEDS(gpu.event_create(&event, 0));
    SUCCEEDS(rig_run("put", 1, 1, out, NULL, 1));
    SUCCEEDS(gpu.event_record(event, NULL));
    SUCCEEDS(gpu.event_wait(event));
    ck_assert_double_eq(*out, 0);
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

START_TEST(a_wait_runs_only_what_it_is_entitled_to) {
    rig_start(_i);
    void *blocking = create_stream(BLOCKING), *other = create_stream(BLOCKING);
    void *apart = create_stream(NON_BLOCKING);
    double *out = rig_pinned_array(4);
    put_in(NULL, &out[0], 9);
    put_in(blocking, &out[1], 9);
    put_in(other, &out[2], 9);
    put_in(apart, &out[3], 9);
    SUCCEEDS(gpu.wait(create_stream(NON_BLOCKING)));
    ck_assert(out[0] != 9 && out[1] != 9 && out[2] != 9 && out[3] != 9);
    SUCCEEDS(gpu.wait(blocking));
    ck_assert(out[0] == 9 && out[1] == 9 && out[2] != 9 && out[3] != 9);
    SUCCEEDS(gpu.wait(NULL));
    ck_assert(out[2] == 9 && out[3] != 9);
    SUCCEEDS(gpu.wait(apart));
    ck_assert_double_eq(out[3], 9);
    SUCCEEDS(gpu.stream_destroy(apart));
    ck_assert_int_eq(gpu.wait(apart), ERROR_INVALID_HANDLE);
}
END_TEST

START_TEST(an_event_waits_for_earlier_work_only) {
    rig_start(_i);
    double *out = rig_pinned_array(1);
    void *start, *end;
    float time;
    SUCCEEDS(gpu.event_create(&start, 0));
    SUCCEEDS(gpu.event_create(&end, 0));
    SUCCEEDS(gpu.event_record(start, NULL));
    put_in(NULL, out, 1);
    SUCCEEDS(gpu.event_record(end, NULL));
    put_in(NULL, out, 2);
    ck_assert_int_eq(gpu.elapsed(&time, start, end), ERROR_NOT_READY);
    SUCCEEDS(gpu.event_wait(end));
    ck_assert_double_eq(*out, 1);
    SUCCEEDS(gpu.elapsed(&time, start, end));
    ck_assert_float_gt(time, 0);
}
END_TEST

START_TEST(pinned_memory_is_read_late_and_pageable_memory_at_once) {
    rig_start(_i);
    double *memory = rig_device_array(2), *pinned = rig_pinned_array(1), pageable = 0, result[2];
    SUCCEEDS(gpu.upload(memory, pinned, 8, NULL));
    SUCCEEDS(gpu.upload(memory + 1, &pageable, 8, NULL));
    *pinned = 5;
    *(volatile double *)&pageable = 5;
    SUCCEEDS(gpu.download(result, memory, sizeof result, NULL));
    SUCCEEDS(gpu.wait(NULL));
    ck_assert(result[0] == 5 && result[1] == 0);
}
END_TEST

START_TEST(the_queue_is_bounded) {
    rig_start(CUDA);
    double *count = rig_pinned_array(1);
    for (int i = 0; i < 3000; i++)
        SUCCEEDS(rig_launch("increment", 1, 1, count, NULL, 1));
    ck_assert(*count > 1000 && *count < 3000);
    SUCCEEDS(gpu.wait(NULL));
    ck_assert_double_eq(*count, 3000);
}
END_TEST

START_TEST(a_graph_replays_frozen_arguments) {
    rig_start(_i);
    void *stream = create_stream(NON_BLOCKING), *graph, *replay;
    double *out = rig_pinned_array(1);
    SUCCEEDS(gpu.capture_begin(stream, 0));
    put_in(stream, out, 7);
    SUCCEEDS(rig_launch("increment", 1, 1, out, NULL, 1));
    SUCCEEDS(gpu.capture_end(stream, &graph));
    SUCCEEDS(gpu.instantiate(&replay, graph, 0));
    SUCCEEDS(gpu.graph_destroy(graph));
    SUCCEEDS(gpu.wait(stream));
    ck_assert_double_eq(*out, 0);

    put_in(stream, out, 100);
    SUCCEEDS(gpu.graph_launch(replay, stream));
    SUCCEEDS(gpu.wait(stream));
    ck_assert_double_eq(*out, 8);
    assert_logged("graph_instantiate nodes=2\n");
    assert_logged("graph_launch nodes=2\n");

    SUCCEEDS(gpu.module_unload(gpu.module));
    SUCCEEDS(gpu.graph_launch(replay, stream));
    assert_faults("unloaded");
}
END_TEST

START_TEST(a_capture_cannot_wait_or_use_the_legacy_stream) {
    rig_start(_i);
    void *stream = create_stream(BLOCKING), *graph;
    ck_assert_int_eq(gpu.capture_begin(NULL, 0), ERROR_STREAM_CAPTURE_UNSUPPORTED);
    SUCCEEDS(gpu.capture_begin(stream, 0));
    ck_assert_int_eq(gpu.wait(stream), ERROR_STREAM_CAPTURE_UNSUPPORTED);
    ck_assert_int_eq(gpu.capture_end(stream, &graph), ERROR_STREAM_CAPTURE_INVALIDATED);
    SUCCEEDS(gpu.wait(stream));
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

START_TEST(a_program_linked_with_the_real_runtime_runs) {
    if (!has_gpu_tool("/usr/local/cuda/lib64/libcudart.so.13"))
        return;
    const char *program = scratch_path("host");
    CommandResult result = run_program((const char *const[]){
        "cc", "-xc", "tests/gpu_double/rig/runtime_host.cu", "-I/usr/local/cuda/include",
        "-L/usr/local/cuda/lib64", "-lcudart", "-o", program, NULL});
    ck_assert_msg(result.status == 0, "%s", result.err);
    command_result_free(&result);
    setenv("LD_LIBRARY_PATH", build_path("gpu-double"), 1);
    result = run_program((const char *const[]){program, NULL});
    ck_assert_str_eq(result.err, "");
    ck_assert_int_eq(result.status, 0);
    command_result_free(&result);
}
END_TEST

static void add_for_each_vendor(TCase *tests, const TTest *test) {
    tcase_add_loop_test(tests, test, 0, VENDOR_COUNT);
}

static TCase *compiler_tests(void) {
    TCase *tests = tcase_create("compiler");
    add_for_each_vendor(tests, arithmetic_rounds_as_written_whatever_the_host_does);
    tcase_add_test(tests, the_compiler_refuses_what_the_real_one_would);
    add_for_each_vendor(tests, each_vendor_has_only_its_own_shuffle);
    add_for_each_vendor(tests, the_real_compiler_can_be_asked_first);
    add_for_each_vendor(tests, a_binary_must_be_sound_and_fit_the_device);
    return tests;
}

static TCase *device_tests(void) {
    TCase *tests = tcase_create("devices");
    add_for_each_vendor(tests, data_goes_to_a_kernel_and_back);
    tcase_add_test(tests, cuda_needs_a_current_context);
    add_for_each_vendor(tests, there_may_be_no_device);
    tcase_add_test(tests, devices_describe_themselves);
    add_for_each_vendor(tests, things_belong_to_one_device);
    add_for_each_vendor(tests, memory_runs_out_but_huge_arrays_are_cheap);
    tcase_add_test_raise_signal(tests, the_host_cannot_read_device_memory, SIGSEGV);
    add_for_each_vendor(tests, copies_are_checked);
    tcase_add_test(tests, host_threads_may_share_a_device);
    tcase_add_test(tests, a_program_linked_with_the_real_runtime_runs);
    return tests;
}

static TCase *kernel_tests(void) {
    TCase *tests = tcase_create("kernels");
    tcase_add_test(tests, arguments_may_come_one_by_one_but_must_all_come);
    add_for_each_vendor(tests, launches_have_the_limits_of_hardware);
    tcase_add_loop_test(tests, parameters_are_limited_to_4096_bytes, 0, 2);
    add_for_each_vendor(tests, device_and_shared_memory_start_as_nan);
    tcase_add_loop_test(tests, a_flaw_in_a_kernel_faults_the_device, 0, FLAW_COUNT * VENDOR_COUNT);
    tcase_add_loop_test(tests, a_kernel_cannot_reach_pageable_or_freed_memory, 0, 2);
    tcase_add_loop_test(tests, waves_have_the_width_of_the_architecture, 0, 3);
    add_for_each_vendor(tests, a_dropped_barrier_shows);
    add_for_each_vendor(tests, a_bound_off_by_one_shows);
    tcase_add_test(tests, the_first_block_runs_neither_first_nor_last);
    add_for_each_vendor(tests, lanes_and_sectors_are_counted);
    return tests;
}

static TCase *stream_tests(void) {
    TCase *tests = tcase_create("streams");
    add_for_each_vendor(tests, a_missing_wait_shows);
    add_for_each_vendor(tests, a_wait_runs_only_what_it_is_entitled_to);
    add_for_each_vendor(tests, an_event_waits_for_earlier_work_only);
    add_for_each_vendor(tests, pinned_memory_is_read_late_and_pageable_memory_at_once);
    tcase_add_test(tests, the_queue_is_bounded);
    add_for_each_vendor(tests, a_graph_replays_frozen_arguments);
    add_for_each_vendor(tests, a_capture_cannot_wait_or_use_the_legacy_stream);
    return tests;
}

Suite *gpu_double_suite(void) {
    Suite *suite = suite_create("gpu_double");
    suite_add_tcase(suite, compiler_tests());
    suite_add_tcase(suite, device_tests());
    suite_add_tcase(suite, kernel_tests());
    suite_add_tcase(suite, stream_tests());
    return suite;
}
