// The test double of the GPU drivers: streams, events and graphs.
#include <stdlib.h>
#include <string.h>

#include "gpu_support.h"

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

Suite *gpu_double_stream_suite(void) {
    TCase *tests = tcase_create("streams");
    add_on_each_vendor(tests, a_missing_wait_shows);
    add_on_each_vendor(tests, a_wait_runs_only_what_it_is_entitled_to);
    add_on_each_vendor(tests, an_event_waits_for_earlier_work_only);
    add_on_each_vendor(tests, pinned_memory_is_read_late_and_pageable_memory_at_once);
    tcase_add_test(tests, the_queue_is_bounded);
    add_on_each_vendor(tests, a_graph_replays_frozen_arguments);
    add_on_each_vendor(tests, a_capture_cannot_wait_or_use_the_legacy_stream);
    Suite *suite = suite_create("gpu_double_stream");
    suite_add_tcase(suite, tests);
    return suite;
}
