// The C API: fields that live in the caller's memory. The random_bound suite tries more layouts.
#include <sys/mman.h>

#include "api_support.h"

static const char PAIR[] = SJ_SPEC(
    axis x = 4 cells periodic;
    field a, b;
    init { a = -1; b = -2; }
    step { a = a[ix+1]; }
    proc difference { b = laplace(a); }
    proc swap { a, b = b, a; }
    proc leap { a, b = a + b[ix+1], a; }
    proc copy { b = a; }
);

static const char PLANES[] =
    SJ_SPEC(
    axis x = 17 cells;
    axis y = 29 cells;
    field a, b;
    step { a, b = a + 1, b + 2; }
);

static sj_status bind_line(sj_program *program, const char *name, double *data, int64_t stride) {
    return sj_bind(program, name, data, SJ_F64, SJ_HOST, 1, SIZES(4), &stride);
}

static sj_status bind_plane(sj_program *program, const char *name, double *data,
                            const int64_t *strides) {
    return sj_bind(program, name, data, SJ_F64, SJ_HOST, 2, SIZES(17, 29), strides);
}

START_TEST(a_bound_field_counts_as_loaded_and_holds_each_result) {
    double a[] = {1, 2, 3, 4};
    sj_program *program = open_on(BACKEND, PAIR);
    ASSERT_OK(program, sj_bind(program, "a", a, SJ_F64, SJ_HOST, 1, SIZES(4), NULL));
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_ARRAY(a, 2, 3, 4, 1);
    ASSERT_OK(program, sj_run(program, 2));
    ASSERT_ARRAY(a, 4, 1, 2, 3);
    ASSERT_OK(program, sj_enqueue(program, "step"));
    ASSERT_OK(program, sj_wait(program));
    ASSERT_ARRAY(a, 1, 2, 3, 4);
    ASSERT_VALUES(program, "b", -2, -2, -2, -2);
    sj_close(program);
    ASSERT_ARRAY(a, 1, 2, 3, 4);
}
END_TEST

START_TEST(the_host_and_the_copying_calls_see_the_same_memory) {
    double a[] = {1, 2, 3, 4};
    sj_program *program = open_on(BACKEND, PAIR);
    ASSERT_OK(program, bind_line(program, "a", a, 1));
    ASSERT_OK(program, sj_run(program, 1));
    a[1] = 50;
    ASSERT_VALUES(program, "a", 2, 50, 4, 1);
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_ARRAY(a, 50, 4, 1, 2);
    write_values(program, "a", (double[]){5, 6, 7, 8});
    ASSERT_ARRAY(a, 5, 6, 7, 8);
    sj_close(program);
}
END_TEST

START_TEST(copying_from_another_view_of_a_bound_array_is_refused) {
    double a[] = {0, 1, 2, 3};
    sj_program *program = open_on("reference", PAIR);
    ASSERT_OK(program, bind_line(program, "a", a, 1));
    ASSERT_REFUSED(program, sj_write(program, "a", a + 3, SJ_F64, 1, SIZES(4), SIZES(-1)),
                   "overlap");
    ASSERT_ARRAY(a, 0, 1, 2, 3);
    sj_close(program);
}
END_TEST

START_TEST(fixed_reads_of_wider_storage_are_rounded) {
    double tenths[2][2] = {{0.1, 0.1}, {0.1, 0.1}};
    sj_program *program = open_on(BACKEND, "real f32  axis x = 2 cells  field a, b: f64 "
                                           "output total = a[1] + b[1]");
    ASSERT_OK(program, sj_bind(program, "a", tenths[0], SJ_F64, SJ_HOST, 1, SIZES(2), NULL));
    ASSERT_OK(program, sj_bind(program, "b", tenths[1], SJ_F64, SJ_HOST, 1, SIZES(2), NULL));
    ck_assert_double_eq(number_named(program, "total"), 2 * (double)0.1F);
    sj_close(program);
}
END_TEST

// Every alignment of the output, with rows that start anywhere in a cache line.
START_TEST(streaming_stores_fill_exactly_an_unaligned_array) {
    enum { ROWS = 7, COLUMNS = 53, POINTS = ROWS * COLUMNS, MARGIN = 16 };
    sj_program *program = open_on(BACKEND, "axis x = 7 cells  axis y = 53 cells  field a "
                                           "proc count { a = 1 + ix * ny + iy }");
    ASSERT_OK(program, sj_set_option(program, "schedule", "nontemporal=1,unroll=4"));
    for (int start = 0; start < MARGIN; start++) {
        double memory[POINTS + MARGIN] = {0};
        ASSERT_OK(program, sj_bind(program, "a", memory + start, SJ_F64, SJ_HOST, 2,
                                   SIZES(ROWS, COLUMNS), NULL));
        ASSERT_OK(program, sj_call(program, "count"));
        for (int i = 0; i < POINTS + MARGIN; i++)
            ck_assert_double_eq(memory[i], i >= start && i < start + POINTS ? 1 + i - start : 0);
    }
    sj_close(program);
}
END_TEST

START_TEST(swaps_leave_their_results_in_the_bound_arrays) {
    double a[] = {1, 2, 3, 4}, b[] = {10, 20, 30, 40};
    sj_program *program = open_on(BACKEND, PAIR);
    ASSERT_OK(program, bind_line(program, "a", a, 1));
    ASSERT_OK(program, bind_line(program, "b", b, 1));
    ASSERT_OK(program, sj_call(program, "swap"));
    ASSERT_ARRAY(a, 10, 20, 30, 40);
    ASSERT_ARRAY(b, 1, 2, 3, 4);
    ASSERT_OK(program, sj_call(program, "leap"));
    ASSERT_ARRAY(a, 12, 23, 34, 41);
    ASSERT_ARRAY(b, 10, 20, 30, 40);
    sj_close(program);
}
END_TEST

START_TEST(no_other_field_ends_up_in_a_bound_array) {
    double a[] = {1, 2, 3, 4};
    sj_program *program = open_on(BACKEND, PAIR);
    ASSERT_OK(program, bind_line(program, "a", a, 1));
    ASSERT_OK(program, sj_call(program, "swap"));
    ASSERT_ARRAY(a, -2, -2, -2, -2);
    ASSERT_VALUES(program, "b", 1, 2, 3, 4);
    ASSERT_OK(program, sj_call(program, "copy"));
    a[0] = 99;
    ASSERT_VALUES(program, "b", -2, -2, -2, -2);
    sj_close(program);
}
END_TEST

START_TEST(an_array_that_is_only_read_is_never_written) {
    double b[4] = {0};
    double *a = mmap(NULL, sizeof b, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(a, MAP_FAILED);
    a[1] = 1;
    ck_assert_int_eq(mprotect(a, sizeof b, PROT_READ), 0);
    sj_program *program = open_on(BACKEND, PAIR);
    ASSERT_OK(program, bind_line(program, "a", a, 1));
    ASSERT_OK(program, bind_line(program, "b", b, 1));
    ASSERT_OK(program, sj_call(program, "difference"));
    ASSERT_ARRAY(b, 1, -2, 1, 0);
    sj_close(program);
    munmap(a, sizeof b);
}
END_TEST

START_TEST(the_shape_and_strides_are_copied) {
    double a[] = {1, 0, 2, 0, 3, 0, 4};
    int64_t shape[] = {4}, strides[] = {2};
    sj_program *program = open_on(BACKEND, PAIR);
    ASSERT_OK(program, sj_bind(program, "a", a, SJ_F64, SJ_HOST, 1, shape, strides));
    shape[0] = strides[0] = 1;
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_ARRAY(a, 2, 0, 3, 0, 4, 0, 1);
    sj_close(program);
}
END_TEST

START_TEST(rebinding_with_the_same_strides_costs_no_compile) {
    double first[] = {1, 2, 3, 4}, second[] = {0, 5, 6, 7, 8};
    use_cold_cache();
    sj_program *program = open_on(BACKEND, PAIR);
    ASSERT_OK(program, sj_bind(program, "a", first, SJ_F64, SJ_HOST, 1, SIZES(4), NULL));
    ASSERT_OK(program, sj_run(program, 1));
    int compiled = facts_of(program).compiled;
    ASSERT_OK(program, bind_line(program, "a", second + 1, 1));
    ASSERT_OK(program, sj_run(program, 1));
    ck_assert_int_eq(facts_of(program).compiled, compiled);
    ASSERT_ARRAY(first, 2, 3, 4, 1);
    ASSERT_ARRAY(second, 0, 6, 7, 8, 5);
    sj_close(program);
}
END_TEST

START_TEST(binding_after_a_run_with_other_strides_keeps_the_rest_of_the_state) {
    double dense[] = {1, 2, 3, 4}, reversed[] = {8, 7, 6, 5};
    sj_program *program = open_on(BACKEND, PAIR);
    ASSERT_OK(program, sj_prepare(program));
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_OK(program, bind_line(program, "a", dense, 1));
    ASSERT_OK(program, sj_call(program, "difference"));
    ASSERT_OK(program, bind_line(program, "a", &reversed[3], -1));
    ASSERT_OK(program, sj_run(program, 1));
    ASSERT_ARRAY(dense, 1, 2, 3, 4);
    ASSERT_ARRAY(reversed, 5, 8, 7, 6);
    ASSERT_VALUES(program, "b", 4, 0, 0, -4);
    ck_assert_double_eq(number_named(program, "istep"), 2);
    sj_close(program);
}
END_TEST

START_TEST(kernels_are_specialised_on_the_strides) {
    double a[8] = {0};
    use_cold_cache();
    sj_program *program = open_on(BACKEND, PAIR);
    ASSERT_OK(program, bind_line(program, "a", a, 1));
    ASSERT_OK(program, sj_run(program, 1));
    int compiled = facts_of(program).compiled;
    ASSERT_OK(program, bind_line(program, "a", a, 2));
    ASSERT_OK(program, sj_run(program, 1));
    ck_assert_int_gt(facts_of(program).compiled, compiled);
    sj_close(program);
}
END_TEST

// In the tests of refusals, a mistake may be found by sj_bind or by the run after it.
START_TEST(a_wrong_shape_names_both) {
    static double a[31 * 13];
    sj_program *program = open_on(BACKEND, PLANES);
    sj_bind(program, "a", a, SJ_F64, SJ_HOST, 2, SIZES(31, 13), NULL);
    ck_assert_int_eq(sj_run(program, 1), SJ_ERROR);
    static const char *const sizes[] = {"17", "29", "31", "13"};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        EXPECT_CONTAINS(sj_error(program), sizes[i]);
    sj_close(program);
}
END_TEST

START_TEST(a_size_set_after_binding_cannot_outgrow_the_array) {
    double a[4] = {0};
    sj_program *program = open_on(BACKEND, PAIR);
    ASSERT_OK(program, bind_line(program, "a", a, 1));
    sj_set(program, "nx", 4000);
    ASSERT_REFUSED(program, sj_run(program, 1), "bound before its shape");
    sj_close(program);
}
END_TEST

static double spare[4];

static const struct {
    const char *name;
    void *data;
    sj_type type;
    sj_memory memory;
    int rank;
    const char *mentioned;
} BAD_BINDINGS[] = {
    {"absent", spare, SJ_F64, SJ_HOST, 1, "absent"},
    {"swap", spare, SJ_F64, SJ_HOST, 1, "swap"},
    {"a", NULL, SJ_F64, SJ_HOST, 1, "NULL"},
    {"a", spare, SJ_F32, SJ_HOST, 1, "f32"},
    {"a", spare, (sj_type)99, SJ_HOST, 1, "not an sj_type"},
    {"a", spare, SJ_F64, SJ_DEVICE, 1, "device"},
    {"a", spare, SJ_F64, SJ_HOST, 2, "(4, 1)"},
    {"a", spare, SJ_F64, SJ_HOST, -1, "rank -1"},
    {"a", spare, SJ_F64, SJ_HOST, SJ_MAX_RANK + 1, "rank 5"},
};

START_TEST(a_bad_binding_is_refused) {
    for (int i = 0; i < COUNT_OF(BAD_BINDINGS); i++) {
        sj_program *program = open_on(BACKEND, PAIR);
        sj_bind(program, BAD_BINDINGS[i].name, BAD_BINDINGS[i].data, BAD_BINDINGS[i].type,
                BAD_BINDINGS[i].memory, BAD_BINDINGS[i].rank, SIZES(4, 1, 1, 1, 1), NULL);
        ck_assert_msg(sj_run(program, 1) == SJ_ERROR, "binding %d was accepted", i);
        ck_assert_msg(strcasestr(sj_error(program), BAD_BINDINGS[i].mentioned), "binding %d: %s", i,
                      sj_error(program));
        sj_close(program);
    }
}
END_TEST

// `a` starts at element 0 of one buffer.
typedef struct {
    int64_t a_strides[2];
    int b_start;
    int64_t b_strides[2];
} Sharing;

enum { SHARED_ELEMENTS = 2 * 17 * 29 };

static const Sharing OVERLAPPING[] = {
    {{29, 1}, 0, {29, 1}},           // the same array
    {{29, 1}, 17 * 29 - 1, {29, 1}}, // one element in common
    {{29, 1}, 0, {1, 17}},           // transposed
    {{58, 2}, 2, {58, 2}},           // the same parity
    {{58, 1}, 28, {58, 1}},          // one column in common
    {{29, 1}, 600, {-29, 1}},        // reaching back
    {{0, 1}, 17 * 29, {29, 1}},      // `a` repeats one row
    {{28, 1}, 17 * 29, {29, 1}},     // the rows of `a` run into each other
};

static const Sharing DISJOINT[] = {
    {{29, 1}, 17 * 29, {29, 1}},               // one after the other
    {{58, 2}, 1, {58, 2}},                     // members of an array of structures
    {{58, 1}, 29, {58, 1}},                    // side by side in a wider array
    {{58, 2}, SHARED_ELEMENTS - 1, {-58, -2}}, // interleaved, and one reversed
};

static sj_program *open_sharing(const char *backend, double *buffer, const Sharing *sharing) {
    sj_program *program = open_on(backend, PLANES);
    bind_plane(program, "a", buffer, sharing->a_strides);
    bind_plane(program, "b", buffer + sharing->b_start, sharing->b_strides);
    return program;
}

START_TEST(overlap_is_refused) {
    static double buffer[SHARED_ELEMENTS + 2];
    sj_program *program = open_sharing("reference", buffer, &OVERLAPPING[_i]);
    ASSERT_REFUSED(program, sj_run(program, 1), "overlap");
    sj_close(program);
}
END_TEST

START_TEST(disjoint_arrays_may_share_a_buffer) {
    for (int i = 0; i < COUNT_OF(DISJOINT); i++) {
        double buffer[SHARED_ELEMENTS] = {0};
        sj_program *program = open_sharing(BACKEND, buffer, &DISJOINT[i]);
        ck_assert_msg(sj_run(program, 1) == SJ_OK, "layout %d: %s", i, sj_error(program));
        int ones = 0, twos = 0;
        for (int e = 0; e < SHARED_ELEMENTS; e++) {
            ones += buffer[e] == 1;
            twos += buffer[e] == 2;
        }
        ck_assert_int_eq(ones, 17 * 29);
        ck_assert_int_eq(twos, 17 * 29);
        sj_close(program);
    }
}
END_TEST

Suite *api_binding_suite(void) {
    Suite *suite = suite_create("api_binding");
    TCase *tests = add_case(suite, "results");
    add_on_each_backend(tests, a_bound_field_counts_as_loaded_and_holds_each_result);
    add_on_each_backend(tests, the_host_and_the_copying_calls_see_the_same_memory);
    add_on_each_backend(tests, swaps_leave_their_results_in_the_bound_arrays);
    add_on_each_backend(tests, no_other_field_ends_up_in_a_bound_array);
    add_on_each_backend(tests, an_array_that_is_only_read_is_never_written);
    add_on_each_backend(tests, the_shape_and_strides_are_copied);
    add_on_each_backend(tests, disjoint_arrays_may_share_a_buffer);
    add_on_each_backend(tests, fixed_reads_of_wider_storage_are_rounded);
    add_on_each_backend(tests, streaming_stores_fill_exactly_an_unaligned_array);

    tests = add_case(suite, "rebinding");
    add_on_each_backend(tests, rebinding_with_the_same_strides_costs_no_compile);
    add_on_each_backend(tests, binding_after_a_run_with_other_strides_keeps_the_rest_of_the_state);
    add_on_backend(tests, kernels_are_specialised_on_the_strides, "cpu");

    tests = add_case(suite, "refusals");
    add_on_each_backend(tests, a_wrong_shape_names_both);
    add_on_each_backend(tests, a_size_set_after_binding_cannot_outgrow_the_array);
    add_on_each_backend(tests, a_bad_binding_is_refused);
    tcase_add_test(tests, copying_from_another_view_of_a_bound_array_is_refused);
    tcase_add_loop_test(tests, overlap_is_refused, 0, COUNT_OF(OVERLAPPING));
    return suite;
}
