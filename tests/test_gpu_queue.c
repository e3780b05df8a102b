// When the host waits for a GPU, what it replays, and which stream and device it uses.
#include <pthread.h>
#include <stdlib.h>

#include "gpu_support.h"

// Every step has a parameter of its own, and a reduction that nothing needs until the end.
static const char DRIFT[] = SJ_SPEC(
    axis x = 40 cells periodic;
    scalar top = 0, sum_of_tops = 0, gain = 1;
    field u;
    init { u = ix; }
    step {
        u = u[ix-1] + t;
        top = maxval(u);
        sum_of_tops += gain * top;
        gain += 1;
        t += 1;
    }
    proc bump { u += 1; }
    output total = sum(u);
);

// After n steps the largest value is 39 + n (n - 1) / 2.
static double sum_of_tops(int steps) {
    double sum = 0;
    for (int n = 1; n <= steps; n++)
        sum += n * (39 + n * (n - 1.0) / 2);
    return sum;
}

static sj_program *started(const char *backend, const char *spec, const char *schedule) {
    sj_program *program = open_on(backend, spec);
    sj_set_option(program, "schedule", schedule);
    sj_prepare(program);
    ASSERT_OK(program, sj_run(program, 0));
    clear_log();
    return program;
}

START_TEST(a_number_that_no_step_needs_causes_no_wait) {
    sj_program *program = started(use_double(_i), DRIFT, "default");
    ASSERT_OK(program, sj_run(program, 300));
    ck_assert_int_eq(count_logged("wait on=stream"), 1);
    ck_assert_int_eq(count_logged("copy direction=to_host"), 0);
    ck_assert_int_eq(count_logged("allocate"), 0);
    ck_assert_double_eq(number_named(program, "sum_of_tops"), sum_of_tops(300));
    sj_close(program);
}
END_TEST

START_TEST(more_pending_numbers_than_fit_are_all_right) {
    sj_program *program = started(use_double(_i), DRIFT, "block=32");
    ASSERT_OK(program, sj_run(program, 5000));
    ck_assert_int_lt(count_logged("wait on=stream"), 10);
    ck_assert_double_eq(number_named(program, "sum_of_tops"), sum_of_tops(5000));
    sj_close(program);
}
END_TEST

START_TEST(a_stop_test_on_a_reduction_waits_once_a_step) {
    sj_program *program = started(
        use_double(_i), SJ_SPEC(
        axis x = 700 cells;
        field u;
        step { u += 1; }
        run until sum(u) >= 700 * 25;
    ), "default");
    ASSERT_OK(program, sj_run(program, SJ_TO_END));
    ck_assert_int_eq(sj_steps_made(program), 25);
    ck_assert_int_eq(count_logged("wait on=stream"), 25);
    sj_close(program);
}
END_TEST

START_TEST(a_time_step_from_a_reduction_ends_the_run) {
    assert_agrees_with_cpu(use_double(_i), "default", SJ_SPEC(
        axis x = 300 cells;
        field u;
        init { u = 1 + ix; }
        step { u = u * 1.5; t += 100 / maxval(u); }
        run to 0.6;
    ), 100, 0);
}
END_TEST

START_TEST(small_steps_replay_as_a_graph) {
    sj_program *program = started(use_double(_i), DRIFT, "default");
    ASSERT_OK(program, sj_run(program, 1000));
    ck_assert_int_le(count_logged("graph_instantiate"), 2);
    ck_assert_int_ge(count_logged("graph_launch"), 15);
    ck_assert_double_eq(number_named(program, "sum_of_tops"), sum_of_tops(1000));
    sj_close(program);
}
END_TEST

START_TEST(graphs_can_be_turned_off) {
    sj_program *program = started(use_double(_i), DRIFT, "x-graph=0");
    ASSERT_OK(program, sj_run(program, 1000));
    ck_assert_int_eq(count_logged("graph"), 0);
    ck_assert_double_eq(number_named(program, "sum_of_tops"), sum_of_tops(1000));
    sj_close(program);
}
END_TEST

START_TEST(a_moving_source_and_rotating_buffers_replay_rightly) {
    assert_agrees_with_cpu(use_double(_i), "x-graph=1", SJ_SPEC(
        axis x = 12 cells periodic;  axis y = 9 cells periodic;
        field a, b, c;
        step {
            a, b, c = 0.5 * b[ix+1] + 0.25 * c[iy-1], c, a;
            a += deposit(1, 0.37 * istep, 0.11 * istep);
        }
    ), 400, 0);
}
END_TEST

START_TEST(enqueued_work_is_left_for_the_wait) {
    sj_program *program = started(use_double(_i), DRIFT, "default");
    for (int i = 0; i < 5; i++)
        ASSERT_OK(program, sj_enqueue(program, "step"));
    ck_assert_int_eq(count_logged("launch") + count_logged("wait"), 0);
    ASSERT_OK(program, sj_wait(program));
    ck_assert_int_ge(count_logged("launch"), 5);
    ck_assert_double_eq(number_named(program, "sum_of_tops"), sum_of_tops(5));
    sj_close(program);
}
END_TEST

START_TEST(asking_or_setting_after_an_enqueue_sees_its_work) {
    sj_program *program = started(use_double(_i), DRIFT, "default");
    sj_enqueue(program, "step");
    ck_assert_double_eq(number_named(program, "top"), 39);
    sj_enqueue(program, "step");
    sj_set(program, "sum_of_tops", 1000);
    sj_enqueue(program, "step");
    sj_enqueue(program, "bump");
    double *u = values_named(program, "u", NULL);
    ck_assert_double_eq(u[3], 0 + 3 + 1);
    ck_assert_double_eq(number_named(program, "sum_of_tops"), 1000 + 3 * 42);
    free(u);
    sj_enqueue(program, "step");
    sj_close(program);
}
END_TEST

// Nothing but the caller's stream orders its own copies with the program's work.
START_TEST(work_goes_on_the_callers_stream) {
    enum { COUNT = 40 };
    sj_program *program = open_on(start_host(_i), DRIFT);
    double *pinned = rig_pinned_array(COUNT);
    void *stream = create_stream(NON_BLOCKING), *device;
    SUCCEEDS(gpu.allocate(&device, COUNT * sizeof *pinned));
    sj_set_stream(program, stream);
    sj_bind(program, "u", device, SJ_F64, SJ_DEVICE, 1, SIZES(COUNT), NULL);
    ASSERT_OK(program, sj_prepare(program));
    SUCCEEDS(gpu.upload(device, pinned, COUNT * sizeof *pinned, stream));
    sj_enqueue(program, "step");
    ASSERT_OK(program, sj_enqueue(program, "bump"));
    SUCCEEDS(gpu.download(pinned, device, COUNT * sizeof *pinned, stream));
    SUCCEEDS(gpu.wait(stream));
    for (int i = 0; i < COUNT; i++)
        ck_assert_double_eq(pinned[i], (i + COUNT - 1) % COUNT + 1);
    ASSERT_OK(program, sj_wait(program));
    SUCCEEDS(gpu.stream_destroy(stream));
    clear_log();
    sj_close(program);
    ck_assert_int_eq(count_logged("refusal"), 0);
}
END_TEST

START_TEST(a_complex_field_is_bound_to_pairs_on_the_device) {
    sj_program *program = open_on(start_host(_i), "axis x = 3 cells periodic  field z : complex\n"
                                                  "step { z = I * z[ix-1] }");
    double pairs[] = {1, 2, 3, 4, 5, 6};
    void *device = device_copy_of(pairs, sizeof pairs);
    sj_bind(program, "z", device, SJ_C128, SJ_DEVICE, 1, SIZES(3), NULL);
    ASSERT_OK(program, sj_run(program, 1));
    copy_to_host(pairs, device, sizeof pairs);
    ASSERT_ARRAY(pairs, -6, 5, -2, 1, -4, 3);
    ASSERT_OK(program, sj_write(program, "z", (double[]){7, 8, 9}, SJ_F64, 1, SIZES(3), NULL));
    ASSERT_OK(program, sj_read(program, "z", pairs, SJ_C128, 1, SIZES(3), NULL));
    ASSERT_ARRAY(pairs, 7, 0, 8, 0, 9, 0);
    sj_close(program);
}
END_TEST

START_TEST(the_stream_can_change_between_calls) {
    sj_program *program = started(start_host(_i), DRIFT, "default");
    void *stream = create_stream(NON_BLOCKING);
    sj_enqueue(program, "step");
    sj_set_stream(program, stream);
    sj_run(program, 200);
    sj_set_stream(program, NULL);
    ASSERT_OK(program, sj_run(program, 200));
    ck_assert_double_eq(number_named(program, "sum_of_tops"), sum_of_tops(401));
    sj_close(program);
}
END_TEST

START_TEST(the_device_is_the_hosts_unless_it_is_chosen) {
    setenv("GPU_DOUBLE_DEVICES", "3", 1);
    const char *backend = start_host(_i);
    rig_select_device(1);
    for (int chosen = 1; chosen <= 2; chosen++) {
        sj_program *program = open_on(backend, DRIFT);
        if (chosen == 2)
            sj_set_option(program, "device", "2");
        clear_log();
        ASSERT_OK(program, sj_run(program, 3));
        assert_logged(chosen == 2 ? "bytes=320 device=2" : "bytes=320 device=1");
        sj_close(program);
        device_copy_of(&(char[7]){0}, 7);
        assert_logged("bytes=7 device=1");
    }
}
END_TEST

START_TEST(closing_frees_all_that_was_allocated) {
    sj_program *program = open_on(use_double(_i), DRIFT);
    write_values(program, "u", (double[40]){1});
    ASSERT_OK(program, sj_run(program, 200));
    sj_close(program);
    ck_assert_int_gt(count_logged("allocate"), 4);
    ck_assert_int_eq(count_logged("free"), count_logged("allocate"));
}
END_TEST

static void *run_drift(void *result) {
    sj_program *program = sj_open_text(DRIFT);
    sj_set_option(program, "backend", gpu.vendor == CUDA ? "cuda" : "hip");
    sj_run(program, 200);
    sj_get(program, "sum_of_tops", result);
    sj_close(program);
    return NULL;
}

START_TEST(programs_run_on_separate_threads) {
    enum { THREADS = 3 };
    use_double(_i);
    pthread_t threads[THREADS];
    double results[THREADS] = {0};
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_drift, &results[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_double_eq(results[i], sum_of_tops(200));
    }
}
END_TEST

Suite *gpu_queue_suite(void) {
    Suite *suite = suite_create("gpu_queue");
    TCase *tests = add_case(suite, "gpu_queue");
    add_on_each_vendor(tests, a_number_that_no_step_needs_causes_no_wait);
    add_on_each_vendor(tests, more_pending_numbers_than_fit_are_all_right);
    add_on_each_vendor(tests, a_stop_test_on_a_reduction_waits_once_a_step);
    add_on_each_vendor(tests, a_time_step_from_a_reduction_ends_the_run);
    add_on_each_vendor(tests, small_steps_replay_as_a_graph);
    add_on_each_vendor(tests, graphs_can_be_turned_off);
    add_on_each_vendor(tests, a_moving_source_and_rotating_buffers_replay_rightly);
    add_on_each_vendor(tests, enqueued_work_is_left_for_the_wait);
    add_on_each_vendor(tests, asking_or_setting_after_an_enqueue_sees_its_work);
    add_on_each_vendor(tests, work_goes_on_the_callers_stream);
    add_on_each_vendor(tests, a_complex_field_is_bound_to_pairs_on_the_device);
    add_on_each_vendor(tests, the_stream_can_change_between_calls);
    add_on_each_vendor(tests, the_device_is_the_hosts_unless_it_is_chosen);
    add_on_each_vendor(tests, closing_frees_all_that_was_allocated);
    add_on_each_vendor(tests, programs_run_on_separate_threads);
    return suite;
}
