// Runs the random specs on the caller's own arrays, in random layouts, beside a reference run on
// the library's. A test's index is its seed, and its spec stays in the build folder if it fails.
#include <stdio.h>
#include <stdlib.h>

#include "gpu_support.h"
#include "guarded_array.h"
#include "random_spec.h"

enum { MOST_FIELDS = 8 };

typedef struct {
    const char *name;
    bool is_bound;
    GuardedArray array;
    unsigned char *mirror; // of its pages, if it is bound on a GPU
} TrialField;

typedef struct {
    Dice dice;
    sj_program *program, *reference;
    bool is_on_gpu;
    TrialField fields[MOST_FIELDS];
    int field_count;
    FILE *log; // what a failure prints
    char *log_text;
    size_t log_length;
} Trial;

static const char *trial_log(Trial *trial) {
    fflush(trial->log);
    return trial->log_text;
}

static void assert_no_error(Trial *trial) {
    const char *error = sj_error(trial->program);
    if (!error)
        error = sj_error(trial->reference);
    ck_assert_msg(!error, "%s%s", trial_log(trial), error);
}

static void open_programs(Trial *trial, const char *path, const char *backend, int seed) {
    static const char *const thread_counts[] = {"1", "2", "3"};
    const char *threads = DICE_PICK(&trial->dice, thread_counts);
    char *random = trial->is_on_gpu ? random_gpu_schedule(seed, seed % 2 ? "stream" : "direct")
                                    : random_schedule(seed);
    const char *schedule = dice_chance(&trial->dice, 50) ? random : "default,x-grain=1";
    fprintf(trial->log, "seed %d: %s --backend %s --threads %s --schedule %s\n", seed, path,
            backend, threads, schedule);
    trial->reference = sj_open_file(path);
    sj_set_option(trial->reference, "backend", "reference");
    trial->program = sj_open_file(path);
    sj_set_option(trial->program, "backend", backend);
    sj_set_option(trial->program, "threads", threads);
    sj_set_option(trial->program, "schedule", schedule);
    free(random);
    assert_no_error(trial);
}

static void bind_field(Trial *trial, TrialField *field) {
    GuardedArray *array = &field->array;
    sj_shape(trial->program, field->name, &array->type, &array->rank, array->shape);
    assert_no_error(trial);
    guarded_array_create(array, &trial->dice);
    fprintf(trial->log, "%s is bound at byte %td of %zu, with strides", field->name,
            array->data - array->pages, array->bytes);
    for (int d = 0; d < array->rank; d++)
        fprintf(trial->log, " %ld", (long)array->strides[d]);
    fprintf(trial->log, "\n");
    if (trial->is_on_gpu && dice_chance(&trial->dice, 80))
        field->mirror = device_copy_of(array->pages, array->bytes);
    sj_bind(trial->program, field->name,
            field->mirror ? field->mirror + (array->data - array->pages) : array->data, array->type,
            field->mirror ? SJ_DEVICE : SJ_HOST, array->rank, array->shape, array->strides);
    assert_no_error(trial);
}

// Changes the array behind the library's back, and gives the reference the same values.
static void refill_field(Trial *trial, const TrialField *field) {
    const GuardedArray *array = &field->array;
    bool is_integer = array->type == SJ_I32 || array->type == SJ_U8;
    double *values = calloc((size_t)array->count, sizeof *values);
    for (int64_t i = 0; i < array->count; i++) {
        int whole = dice_between(&trial->dice, 0, 250);
        guarded_array_set(array, i, is_integer ? whole : whole / 123.0 - 1);
        values[i] = guarded_array_get(array, i);
    }
    if (field->mirror)
        copy_to_device(field->mirror, array->pages, array->bytes);
    write_values(trial->reference, field->name, values);
    free(values);
}

// The first field is always bound.
static void bind_most_fields(Trial *trial) {
    const char *name;
    while ((name = sj_name(trial->program, SJ_FIELD, trial->field_count))) {
        ck_assert_int_lt(trial->field_count, MOST_FIELDS);
        TrialField *field = &trial->fields[trial->field_count++];
        field->name = name;
        field->is_bound = trial->field_count == 1 || dice_chance(&trial->dice, 75);
        if (!field->is_bound)
            continue;
        bind_field(trial, field);
        refill_field(trial, field);
    }
    assert_no_error(trial);
}

static void compare_field(Trial *trial, const TrialField *field) {
    if (field->mirror)
        copy_to_host(field->array.pages, field->mirror, field->array.bytes);
    int64_t count;
    double *expected = values_named(trial->reference, field->name, &count);
    double *copied = field->is_bound ? NULL : values_named(trial->program, field->name, NULL);
    for (int64_t i = 0; i < count; i++) {
        double found = copied ? copied[i] : guarded_array_get(&field->array, i);
        if (!have_same_bits(found, expected[i]))
            ck_abort_msg("%selement %ld of %s is %.17g, not %.17g", trial_log(trial), (long)i,
                         field->name, found, expected[i]);
    }
    free(copied);
    free(expected);
    if (field->is_bound && !guarded_array_is_intact(&field->array))
        ck_abort_msg("%smemory beside %s was written", trial_log(trial), field->name);
}

static void compare_numbers(Trial *trial, sj_kind kind) {
    const char *name;
    for (int i = 0; (name = sj_name(trial->reference, kind, i)); i++) {
        int rank;
        ASSERT_OK(trial->reference, sj_shape(trial->reference, name, NULL, &rank, NULL));
        if (rank > 0)
            continue;
        double found = number_named(trial->program, name);
        double expected = number_named(trial->reference, name);
        ck_assert_msg(have_same_bits(found, expected), "%s%s is %.17g, not %.17g", trial_log(trial),
                      name, found, expected);
    }
}

static void run_and_compare(Trial *trial, int steps) {
    fprintf(trial->log, "sj_run for %d steps\n", steps);
    sj_run(trial->reference, steps);
    sj_run(trial->program, steps);
    assert_no_error(trial);
    for (int f = 0; f < trial->field_count; f++)
        compare_field(trial, &trial->fields[f]);
    compare_numbers(trial, SJ_SCALAR);
}

static void close_trial(Trial *trial) {
    sj_close(trial->program);
    sj_close(trial->reference);
    for (int f = 0; f < trial->field_count; f++)
        if (trial->fields[f].is_bound)
            guarded_array_destroy(&trial->fields[f].array);
    fclose(trial->log);
    free(trial->log_text);
}

// Runs of odd and even length leave rotating buffers in different places.
static void try_seed(int seed, const char *backend) {
    char name[64];
    snprintf(name, sizeof name, "random-bound-%s-%d.stencil", backend, seed);
    const char *path = build_path(name);
    ck_assert(random_spec_save(seed, path));
    Trial trial = {.dice = {(uint64_t)seed << 32 | (uint64_t)backend[0]},
                   .is_on_gpu = !strcmp(backend, "cuda") || !strcmp(backend, "hip")};
    trial.log = open_memstream(&trial.log_text, &trial.log_length);
    open_programs(&trial, path, backend, seed);
    bind_most_fields(&trial);
    run_and_compare(&trial, 1);
    run_and_compare(&trial, 2);
    refill_field(&trial, &trial.fields[0]);
    run_and_compare(&trial, 1);
    compare_numbers(&trial, SJ_OUTPUT);
    close_trial(&trial);
    remove(path);
}

START_TEST(on_reference) {
    try_seed(_i, "reference");
}
END_TEST

START_TEST(on_cpu) {
    try_seed(_i, "cpu");
}
END_TEST

START_TEST(on_tcc) {
    try_seed(_i, "tcc");
}
END_TEST

START_TEST(on_cuda) {
    try_seed(_i, start_host(CUDA));
}
END_TEST

START_TEST(on_hip) {
    try_seed(_i, start_host(HIP));
}
END_TEST

static void add_backend(Suite *suite, const char *backend, const TTest *test) {
    if (is_backend_tested(backend))
        add_seeds(suite, backend, test);
}

Suite *random_bound_suite(void) {
    Suite *suite = suite_create("random_bound");
    add_backend(suite, "reference", on_reference);
    add_backend(suite, "cpu", on_cpu);
    add_backend(suite, "tcc", on_tcc);
    add_backend(suite, "cuda", on_cuda);
    add_backend(suite, "hip", on_hip);
    return suite;
}
